// Loaded before each of Vitest's test files, to repeat its tests; see scan.cjs.
import { beforeAll, vi } from 'vitest';

const { readFileSync } = await vi.importActual('node:fs');
const repeats = Number(process.env.FLAKEGUARD_SCAN_REPEAT) - 1;

function visit(task) {
  if (task.tasks) task.tasks.forEach(visit);
  else if (!task.fails) task.repeats ||= repeats;
}

// Versions differ in which argument is the file. Some number a snapshot anew in each repeat.
beforeAll(function () {
  const file = [...arguments].find((each) => each?.tasks);
  if (!/Snapshot\(/.test(readFileSync(file.filepath, 'utf8'))) visit(file);
});
