// Loaded before each of Jest's test files, to reorder and repeat its tests; see scan.cjs.
/* global beforeAll, expect, jest */
'use strict';
const { reorderer, withCopies } = require('./scan-order.cjs');
const reorder = reorderer(process.env.FLAKEGUARD_SCAN_ORDER);

// Snapshots are numbered by name as they are taken, so tests of one name keep their order, and a
// file that takes any is not repeated.
function visit(block, repeats) {
  const { children } = block;
  if (new Set(children.map((child) => child.name)).size === children.length) reorder(children);
  children.forEach((child) => child.children && visit(child, repeats));
  if (!repeats) return;
  block.children = children.flatMap((child) =>
    child.children || child.concurrent ? [child] : withCopies(child, () => ({ ...child, errors: [], retryReasons: [] })),
  );
}

const key = Object.getOwnPropertySymbols(globalThis).find((symbol) => symbol.description === 'JEST_STATE_SYMBOL');
if (key && typeof beforeAll === 'function') {
  const file = expect.getState?.().testPath;
  const repeats = file && !/Snapshot\(/.test(jest.requireActual('fs').readFileSync(file, 'utf8'));
  beforeAll(() => visit(globalThis[key].rootDescribeBlock, repeats));
}
