// A reporter that PW_TEST_REPORTER adds to the project's own; see evidence.cjs.
'use strict';
const { isAbsolute } = require('node:path');
const { facts, watch, watchReporter, writeReport } = require('./evidence.cjs');

function entry(test) {
  const [, project, file, ...titles] = test.titlePath();
  const { errors = [], duration } = test.results.at(-1) ?? {};
  // Playwright's JUnit report has the first line of a message, without the error's name.
  const described = errors.map(({ message = '', stack }) => ({
    message: message.replace(/^\w+: /, '').split('\n')[0],
    stack,
  }));
  return {
    classname: file,
    name: (project ? `[${project}] ` : '') + titles.filter(Boolean).join(' › '),
    milliseconds: duration,
    skipped: test.outcome() === 'skipped',
    errors: test.outcome() !== 'unexpected' ? [] : described.length ? described : [{}],
  };
}

module.exports = class {
  constructor() {
    delete process.env.PW_TEST_REPORTER;
    watch();
  }

  printsToStdio() {
    return false;
  }

  onBegin(config, suite) {
    this.config = config;
    this.suite = suite;
    for (const [name] of config.reporter)
      if (isAbsolute(name))
        watchReporter(require.cache[name]?.exports, 'onEnd', (answer) => answer?.status && answer.status !== 'passed');
  }

  onError() {
    facts.errors++;
  }

  onEnd({ status }) {
    const tests = this.suite?.allTests() ?? [];
    const ended = (outcome) => tests.filter((test) => test.outcome() === outcome);
    facts.failed = ended('unexpected').length;
    facts.unrun = ended('skipped').filter((test) => test.expectedStatus !== 'skipped').length;
    // Playwright reports its stop at the limit of failures as an error too.
    if (this.config?.maxFailures && facts.failed >= this.config.maxFailures) {
      facts.errors = 0;
      facts.stopped = 'Playwright stopped at a failure';
    }
    if (status !== 'failed' && status !== 'passed') facts.doubt = `the run ended as ${status}`;
    if (ended('flaky').length && this.config.failOnFlakyTests) facts.doubt = 'a retried test fails the run';
    writeReport(tests.map(entry));
  }
};
