// Loaded before each of Jest's test files, to reorder its tests; see scan.cjs.
/* global beforeAll */
'use strict';
const reorder = require('./scan-order.cjs').reorderer(process.env.FLAKEGUARD_SCAN_ORDER);

// Tests of one name find their snapshots by their order.
function visit({ children = [] }) {
  if (new Set(children.map((child) => child.name)).size === children.length) reorder(children);
  children.forEach(visit);
}

const key = Object.getOwnPropertySymbols(globalThis).find((symbol) => symbol.description === 'JEST_STATE_SYMBOL');
if (key) beforeAll(() => visit(globalThis[key].rootDescribeBlock));
