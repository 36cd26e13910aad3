// Loaded by fg-scan into every Node process. In Jest's, Mocha's or Vitest's, it asks for a report
// and reorders or repeats the tests, whatever script started it. lib/scan/hooks.h describes the
// variables that it reads and the files that it writes.
'use strict';
const fs = require('node:fs');
const Module = require('node:module');
const path = require('node:path');
const { pathToFileURL } = require('node:url');

const { FLAKEGUARD_SCAN: folder, FLAKEGUARD_SCAN_ORDER: order } = process.env;
const { reorderer, repeat, withCopies } = require('./scan-order.cjs');
const reorder = reorderer(order);
const varies = order || repeat > 1;
const words = process.argv.slice(2);
const addFlags = (...flags) => process.argv.splice(words.includes('--') ? 2 + words.indexOf('--') : Infinity, 0, ...flags);

// lib/suite has asked for a report already if it could see the framework in the command.
function reportFolder() {
  if (process.env.FLAKEGUARD_EVIDENCE) return '';
  const own = path.join(folder, 'reports', String(process.pid));
  fs.mkdirSync(own, { recursive: true });
  return (process.env.FLAKEGUARD_EVIDENCE = own);
}

function onLoad(change) {
  const load = Module._load;
  Module._load = function (request, ...rest) {
    const exported = load.call(this, request, ...rest);
    return change(request, exported) ?? exported;
  };
}

function jest() {
  const own = reportFolder();
  if (own && !words.includes('--json')) addFlags('--json', `--outputFile=${own}/report.json`);
  // The flag --setupFilesAfterEnv would replace the project's own list.
  const addSetup = (config) => ({
    ...config,
    setupFilesAfterEnv: [...config.setupFilesAfterEnv, path.join(__dirname, 'scan-jest.cjs')],
  });
  onLoad((request, exported) => {
    if (order && request.includes('/@jest/test-sequencer/') && exported.default)
      exported.default.prototype.sort = (files) => reorder([...files].sort((a, b) => (a.path < b.path ? -1 : 1)));
    if (request !== 'jest-config') return undefined;
    const readConfigs = async (...args) => {
      const read = await exported.readConfigs(...args);
      const globalConfig = { ...read.globalConfig, bail: 0 };
      return { ...read, globalConfig, configs: varies ? read.configs.map(addSetup) : read.configs };
    };
    return Object.create(exported, { readConfigs: { value: readConfigs } });
  });
}

function mocha() {
  if (reportFolder()) addFlags(`--require=${path.join(__dirname, 'evidence-mocha.cjs')}`);
  addFlags('--require', __filename, ...(varies ? ['--no-parallel'] : []));
}

// Mocha calls this with its runner, once the files are loaded.
exports.mochaGlobalSetup = function () {
  const visit = (suite) => {
    suite.bail(false);
    [suite.tests, suite.suites].forEach(reorder);
    suite.tests = suite.tests.flatMap((test) => (test.isPending() ? [test] : withCopies(test, () => test.clone())));
    suite.suites.forEach(visit);
  };
  visit(this.suite);
};

// No option adds a setup file.
function addVitestSetup(project) {
  const setup = path.join(__dirname, 'scan-vitest.mjs');
  if (project.config.browser?.enabled || project.config.setupFiles.includes(setup)) return;
  project.config.setupFiles.push(setup);
  (project.vite ?? project.server).config.server.fs.allow.push(setup);
}

// The files are reordered here, since Vitest's own shuffle would hide it from evidence-vitest.cjs.
function vitest(program) {
  const [major, minor] = require(path.join(program, '../package.json')).version.split('.').map(Number);
  const sortFiles = ({ BaseSequencer: { prototype } }) => {
    const { sort } = prototype;
    prototype.sort = async function (...args) {
      if (repeat > 1) this.ctx.projects?.forEach(addVitestSetup);
      return reorder([...(await sort.apply(this, args))]);
    };
  };
  if (reportFolder()) require('./evidence-vitest.cjs');
  if (!varies || (order && words.some((word) => word.startsWith('--sequence.')))) return;
  import(pathToFileURL(Module.createRequire(program).resolve('vitest/node'))).then(sortFiles, () => {});
  if (order && (major > 1 || (major === 1 && minor >= 4)))
    addFlags('--sequence.shuffle.tests=true', `--sequence.seed=${Number(order) || 1}`);
}

const program = folder && fs.existsSync(process.argv[1] ?? '') ? fs.realpathSync(process.argv[1]) : '';
for (const [hook, pattern] of [
  [jest, /\/jest(-cli)?\/bin\/jest\.js$/],
  [mocha, /\/mocha\/bin\/_?mocha(\.js)?$/],
  [vitest, /\/vitest\/vitest\.mjs$/],
]) {
  if (!pattern.test(program)) continue;
  // A framework that a test starts is left alone.
  delete process.env.FLAKEGUARD_SCAN;
  fs.writeFileSync(path.join(folder, 'command'), [hook.name, ...words, ''].join('\0'));
  hook(program);
}
