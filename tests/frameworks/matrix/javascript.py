"""The projects for Jest, Vitest, Mocha, Playwright and node:test, which share their tests."""

from dataclasses import replace

from .framework import Change, Framework, harmless

LINK = 'ln -s "$NODE_MODULES" node_modules'
FS = 'const fs = process.getBuiltinModule("fs");\n'
COUNTS = 'test("counts", () => { fs.appendFileSync(process.env.STATE + "/runs", "run\\n"); });\n'
FLAKES = """\
let cache = false;
test("flakes", () => {
  const luck = process.env.STATE + "/unlucky";
  const unlucky = fs.existsSync(luck) && !fs.unlinkSync(luck);
  if (unlucky || fs.existsSync("broken") || cache || process.env.BACKEND) throw new Error("no answer");
});
test("is later", () => {});
"""
FAILS = 'test("adds", () => { throw new Error("wrong total"); });\n'
REJECTS = """\
test("forgets a promise", async () => {
  setTimeout(() => Promise.reject(new Error("lost")), 1);
  await new Promise((resolve) => setTimeout(resolve, 50));
});
"""
NET, LAST = "test/net.test.js", "test/z.test.js"
REJECTION = Change("a promise is rejected unhandled", {LAST: REJECTS})  # Mocha exits with 0 after one.
UNTESTED = {"shop.js": "export function refund() {\n  return 1;\n}\n"}


def project(name: str, head: str, command: str, files: dict[str, str], after_all: str,
            changes: list[Change]) -> Framework:
    """`head` starts each test file, and `after_all` names the hook that runs after a file's tests."""
    tests = {"test/a.test.js": COUNTS, NET: FLAKES, LAST: 'test("is last", () => {});\n'}
    return Framework(
        name, f'"$NODE_MODULES/.bin/{name}" --version',
        {path: head + FS + text for path, text in tests.items()} | {"package.json": "{}\n"} | files,
        command,
        [
            Change("another test fails", {LAST: FAILS}),
            Change("a file does not load", {LAST: 'throw new Error("gone");\n'}, quick=True),
            Change("the process dies", {LAST: 'test("dies", () => { process.kill(process.pid, "SIGKILL"); });\n'}),
            Change("a hook fails", {NET: after_all + '(() => { throw new Error("still open"); });\n'}),
            Change("an option breaks the flake", command="env BACKEND=postgres " + command),
            Change("a new test pollutes the flake",
                   edit=(NET, 'test("flakes"', 'test("fills", () => { cache = true; });\ntest("flakes"')),
            harmless(Change("one file is run on purpose", flags=NET)),
            *changes,
        ],
        prepare=LINK, environment=lambda scratch: {"npm_config_offline": "true", "npm_config_update_notifier": "false"},
    )


def stops(flags: str, setting: tuple[str, str, str]) -> list[Change]:
    return [
        Change("a flag stops the run before a failure", {NET: FAILS, LAST: FAILS}, flags=flags),
        Change("a setting stops the run before a failure", {LAST: FAILS}, setting),
        harmless(Change("the run stops early, and nothing else", flags=flags), one_run=False),
    ]


def configured(file: str, setting: str) -> tuple[str, str, str]:
    return (file, "/* more */", setting + ",")


def teardown(file: str, setting: str, text: str) -> Change:
    return Change("the suite's hook fails", {"teardown.js": text}, configured(file, setting))


JEST_SETTINGS = "jest.config.js"
JEST = project(
    "jest", "", "npx jest --runInBand",
    {
        JEST_SETTINGS: 'module.exports = { /* more */ testSequencer: "./order.js", transform: {},\n'
                       '  reporters: ["default", ["jest-junit", { addFileAttribute: "true" }]] };\n',
        "order.js": 'module.exports = class extends require("@jest/test-sequencer").default {\n'
                    "  sort(tests) { return [...tests].sort((a, b) => a.path.localeCompare(b.path)); }\n};\n",
    },
    "afterAll",
    [
        REJECTION,
        *stops("--bail", configured(JEST_SETTINGS, "bail: 1")),
        teardown(JEST_SETTINGS, 'globalTeardown: "./teardown.js"',
                 'module.exports = () => { throw new Error("still open"); };\n'),
        Change("coverage is below its floor", {"shop.js": "exports.refund = () => 1;\n"}, configured(
            JEST_SETTINGS, 'collectCoverageFrom: ["shop.js"], coverageThreshold: { global: { lines: 90 } }'),
            flags="--coverage"),
        harmless(Change("the framework retries the flake", edit=(NET, "let cache", "jest.retryTimes(1);\nlet cache"))),
    ],
)

VITEST_SETTINGS = "vitest.config.mjs"
VITEST = project(
    "vitest", 'import { test, afterAll } from "vitest";\n',
    "npx vitest run --reporter=default --reporter=junit --outputFile.junit=junit.xml",
    {VITEST_SETTINGS: "export default { test: { /* more */ fileParallelism: false } };\n"},
    "afterAll",
    [
        REJECTION,
        *stops("--bail=1", configured(VITEST_SETTINGS, "bail: 1")),
        teardown(VITEST_SETTINGS, 'globalSetup: "./teardown.js"',
                 "export function teardown() { process.exitCode = 1; }\n"),
        Change("coverage is below its floor", UNTESTED, configured(
            VITEST_SETTINGS, 'coverage: { include: ["shop.js"], thresholds: { lines: 90 } }'), flags="--coverage"),
        harmless(Change("the framework retries the flake", flags="--retry=1")),
    ],
)

MOCHA_SETTINGS = ".mocharc.js"
MOCHA = project(
    "mocha", "const test = it;\n", "npx mocha --reporter xunit --reporter-option output=junit.xml",
    {MOCHA_SETTINGS: "module.exports = { /* more */ };\n"},
    "after",
    [
        *stops("--bail", configured(MOCHA_SETTINGS, "bail: true")),
        teardown(MOCHA_SETTINGS, 'require: "./teardown.js"',
                 'exports.mochaGlobalTeardown = () => { throw new Error("still open"); };\n'),
        Change("an exit handler fails", {LAST: 'process.on("exit", () => { process.reallyExit(1); });\n'}),
        harmless(Change("the framework retries the flake", flags="--retries=1")),
    ],
)

PLAYWRIGHT_SETTINGS = "playwright.config.js"
PLAYWRIGHT = project(
    "playwright", 'const { test } = require("@playwright/test");\n', "npx playwright test",
    {PLAYWRIGHT_SETTINGS: 'module.exports = { /* more */ workers: 1,\n'
                          '  reporter: [["line"], ["junit", { outputFile: "junit.xml" }]] };\n'},
    "test.afterAll",
    [
        REJECTION,
        *stops("-x", configured(PLAYWRIGHT_SETTINGS, "maxFailures: 1")),
        teardown(PLAYWRIGHT_SETTINGS, 'globalTeardown: "./teardown.js"',
                 'module.exports = () => { throw new Error("still open"); };\n'),
        Change("a failure is skipped behind the flake", {NET: FAILS},
               (NET, "let cache", 'test.describe.configure({ mode: "serial" });\nlet cache')),
        harmless(Change("the framework retries the flake", flags="--retries=1")),
    ],
)

NODE = replace(
    project(
        "node", 'const { test, after } = require("node:test");\n',
        "node --test --test-reporter=junit --test-reporter-destination=junit.xml", {}, "after",
        [REJECTION,
         Change("an exit handler fails", {NET: 'process.on("exit", () => { process.exitCode = 1; });\n'})],
    ),
    version="node -e 'process.getBuiltinModule(\"fs\")'; node --version", prepare="", quick=True,
)

FRAMEWORKS = [JEST, VITEST, MOCHA, PLAYWRIGHT, NODE]
