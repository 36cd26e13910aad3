// Loaded by NODE_OPTIONS; see evidence.cjs. A reporter on the command line would replace those in
// the project's settings, so this finds the running Vitest through the class that orders its files.
'use strict';
const { realpathSync } = require('node:fs');
const { createRequire } = require('node:module');
const { relative } = require('node:path');
const { pathToFileURL } = require('node:url');
const { facts, isProgram, watch, writeReport } = require('./evidence.cjs');

let vitest;

function visit(task, classname, titles, tests) {
  const { state, errors = [], duration } = task.result ?? {};
  if (task.tasks) {
    facts.errors += errors.length;
    for (const inner of task.tasks) visit(inner, classname, [...titles, inner.name], tests);
    return;
  }
  if (state === 'fail') facts.failed++;
  tests.push({
    classname,
    name: titles.join(' > '),
    milliseconds: duration,
    skipped: state !== 'pass' && state !== 'fail',
    errors: state === 'fail' ? errors : [],
  });
}

function finish() {
  const { bail, coverage, root, dangerouslyIgnoreUnhandledErrors } = vitest.config;
  const tests = [];
  facts.failed = 0;
  for (const file of vitest.state.getFiles()) visit(file, relative(root, file.filepath), [], tests);
  if (!dangerouslyIgnoreUnhandledErrors) facts.errors += vitest.state.getUnhandledErrors().length;
  if (bail && facts.failed >= bail) facts.stopped = 'Vitest stopped at a failure';
  if (coverage.enabled && !coverage.reportOnFailure && Object.keys(coverage.thresholds ?? {}).length)
    facts.stopped = 'Vitest checks no coverage floor after a failure, unless coverage.reportOnFailure is set';
  writeReport(tests);
}

if (isProgram(/\/vitest\/vitest\.mjs$/)) {
  const program = realpathSync(process.argv[1]);
  watch({ finish });
  Promise.resolve()
    .then(() => import(pathToFileURL(createRequire(program).resolve('vitest/node'))))
    .then(({ BaseSequencer: { prototype } }) => {
      const { sort } = prototype;
      prototype.sort = function (...args) {
        vitest = this.ctx;
        return sort.apply(this, args);
      };
    })
    .catch(() => {}); // Without the facts, fg-test runs the suite again.
}
