// What the hooks for the JavaScript frameworks share. Under fg-test, each notes facts about a run
// from inside it, and lib/suite/frameworks/javascript.c judges them. They change no result and no exit status.
'use strict';
const fs = require('node:fs');
const path = require('node:path');

// Kept here, since a test may replace any of them.
const real = process;
const { writeFileSync } = fs;
const { stringify } = JSON;
const folder = real.env.FLAKEGUARD_EVIDENCE;

const facts = {
  errors: 0, // outside any test
  unrun: 0, // tests that a failure kept from running
  stopped: '', // what else a failure kept from running
  doubt: '', // anything else that might have failed the run
  statusSet: 0, // how often a failing exit status was set
};

// Hides the hook from the tests and from the programs that they start.
function hide() {
  const options = (real.env.NODE_OPTIONS ?? '').replace(/ ?--require "(?:[^"\\]|\\.)*evidence-[a-z]+\.cjs"/, '');
  delete real.env.FLAKEGUARD_EVIDENCE;
  if (options) real.env.NODE_OPTIONS = options;
  else if (options !== real.env.NODE_OPTIONS) delete real.env.NODE_OPTIONS;
}

// Whether this process is the framework's, and not a launcher such as npx.
function isProgram(pattern) {
  try {
    return Boolean(folder) && pattern.test(fs.realpathSync(real.argv[1]));
  } catch {
    return false;
  }
}

// A framework sets the exit status once for its failed tests. If anything else sets it too, the
// run has another fault, but Node has no event for that. So the status is looked at whenever code
// reaches for the global `process`, and one that was seen gets 256 added. The system drops that
// bit, and it lets a second assignment of the same number show.
const SEEN = 256;
function statusWasSet() {
  const status = Number(real.exitCode ?? 0);
  if (status <= 0 || status >= SEEN) return false;
  real.exitCode = status + SEEN;
  return true;
}

const FRAMEWORK = /^\/(exit|exit-x|jest-cli|vitest|mocha|playwright|playwright-core)\//;
function countStatus() {
  if (statusWasSet()) facts.statusSet++;
}

// Calls `look` wherever the status may have changed, and at the very end writes the facts to `name`.
function watch({ name = 'facts.json', look = countStatus, finish = () => {} } = {}) {
  const { emit, exit } = real;
  let current = real;
  hide();
  Object.defineProperty(globalThis, 'process', {
    configurable: true,
    get() {
      look(true);
      return current;
    },
    set(value) {
      current = value;
    },
  });
  real.exit = function (...args) {
    const status = Number(args[0]);
    const caller = String(new Error().stack).split('\n')[2] ?? '';
    look(false);
    if (!(status > 0 && status < SEEN)) return exit.apply(this, args);
    if (!FRAMEWORK.test(caller.split('node_modules').slice(1).pop() ?? '')) facts.doubt = 'process.exit() was called';
    return exit.call(this, status + SEEN);
  };
  real.emit = function (event, ...args) {
    if (event !== 'exit') return emit.call(this, event, ...args);
    look(false);
    const heard = emit.call(this, event, args[0] % SEEN);
    look(false);
    try {
      finish();
      facts.status = Number(real.exitCode ?? 0) % SEEN;
      writeFileSync(path.join(folder, name), stringify(facts));
    } catch {
      // Without the facts, fg-test runs the suite again.
    }
    return heard;
  };
}

// A reporter may fail a run by what one of its methods returns.
function watchReporter(exported, method, fails) {
  const prototype = (exported?.default ?? exported)?.prototype;
  const original = prototype?.[method];
  const note = (answer) => {
    if (fails(answer)) facts.doubt = 'a reporter failed the run';
    return answer;
  };
  if (typeof original !== 'function') return;
  prototype[method] = function (...args) {
    const answer = original.apply(this, args);
    return answer instanceof Promise ? answer.then(note) : note(answer);
  };
}

// For a command that writes no report. A test has classname, name, file, milliseconds, and either
// skipped or a list of errors.
function writeReport(tests) {
  const text = (value) => String(value ?? '').replace(/[&<>"]/g, (mark) => `&#${mark.charCodeAt(0)};`);
  const failure = (error) => `<failure message="${text(error.message)}">${text(error.stack)}</failure>`;
  const entry = (test) =>
    `<testcase classname="${text(test.classname)}" name="${text(test.name).replaceAll('\t', test.tab ?? ' ')}" ` +
    `file="${text(test.file)}" time="${(test.milliseconds ?? 0) / 1000}">` +
    `${test.skipped ? '<skipped/>' : test.errors.map(failure).join('')}</testcase>\n`;
  writeFileSync(path.join(folder, 'report.xml'), `<testsuite>\n${tests.map(entry).join('')}</testsuite>\n`);
}

module.exports = { folder, facts, isProgram, statusWasSet, watch, watchReporter, writeReport };
