// Loaded by mocha --require; see evidence.cjs.
'use strict';
const { facts, folder, watch, writeReport } = require('./evidence.cjs');

// Mocha calls this with its runner, and in a parallel run only in the main process.
function mochaGlobalSetup() {
  const tests = [];
  const add = (test, errors, skipped) =>
    tests.push({
      classname: test.parent?.fullTitle(),
      name: test.title,
      tab: '&#9;',
      file: test.file,
      milliseconds: test.duration,
      errors: errors.map((error) => ({ stack: `${error.message}\n${error.stack}` })),
      skipped,
    });
  this.on('pass', (test) => add(test, [], false));
  this.on('pending', (test) => add(test, [], true));
  this.on('fail', (test, error) => add(test, [error], false));
  this.once('end', () => {
    facts.failed = this.stats.failures;
    // The main process of a parallel run does not know how many tests there are.
    if (!this.isParallelMode?.()) facts.unrun = Math.max(this.total - this.stats.tests, 0);
    else if (this.suite.bail()) facts.stopped = 'Mocha stopped at a failure';
  });
  report = () => writeReport(tests);
}

let report;
if (folder) {
  watch({ finish: () => report() });
  exports.mochaGlobalSetup = mochaGlobalSetup;
}
