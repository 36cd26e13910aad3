// usage: node run.js FOLDER
// Audits every page in the folder, then runs each *.checks.js here, all in one browser.
// tests/cli/page.bats makes the pages.
const assert = require("node:assert/strict");
const fs = require("node:fs");
const path = require("node:path");
const { after, afterEach, before, test } = require("node:test");
const { addressOf, launch, tools } = require("./browser.js");

const folder = path.resolve(process.argv[2]);
const axe = fs.readFileSync(path.join(tools, "axe-core/axe.min.js"), "utf8");
const WIDE = { width: 1280, height: 800 };
const PHONE = { width: 320, height: 640 };

let browser;
let page;
const trouble = [];

before(async () => {
	browser = await launch();
	page = await (await browser.newContext({ offline: true })).newPage();
	page.on("pageerror", (error) => trouble.push(error.stack));
	page.on("console", (message) => trouble.push(message.text()));
	page.on("dialog", (dialog) => trouble.push("a dialog") && dialog.dismiss());
	page.on("request", (request) => {
		if (!request.isNavigationRequest() || !request.url().startsWith("file:"))
			trouble.push(`a request for ${request.url()}`);
	});
});
afterEach(() => assert.deepEqual(trouble.splice(0), []));
after(() => browser?.close());

/** Loads NAME.html afresh. Any error, dialog or request fails the test. */
async function open(name, hash = "", colorScheme = "light") {
	await page.goto("about:blank");
	await page.setViewportSize(WIDE);
	await page.emulateMedia({ colorScheme });
	await page.goto(addressOf(path.join(folder, `${name}.html`), hash));
	return page;
}

/** The ids of the rules of accessibility that the page breaks, each with its first offender. */
async function violations(options = {}) {
	if (!(await page.evaluate(() => "axe" in window))) await page.evaluate(axe);
	const results = await page.evaluate((given) => window.axe.run(given), {
		resultTypes: ["violations"],
		...options,
	});
	return results.violations.map(
		({ id, nodes }) => `${id}: ${nodes[0].html} ${nodes[0].failureSummary}`,
	);
}

/** What is shown, with every fold open, has no holes, is accessible and fits a phone. */
async function audit() {
	await page.evaluate(() => {
		for (const fold of document.querySelectorAll("details:not([open])")) {
			fold.open = true;
			fold.dispatchEvent(new Event("toggle"));
		}
	});
	assert.doesNotMatch(await page.innerHTML("main"), /undefined|NaN|Infinity|\[object /);
	assert.deepEqual(await violations(), []);
	await page.setViewportSize(PHONE);
	const width = await page.evaluate(() => {
		dispatchEvent(new Event("resize"));
		return document.documentElement.scrollWidth;
	});
	assert.equal(width, PHONE.width, "it scrolls sideways");
}

for (const file of fs.readdirSync(folder).filter((name) => name.endsWith(".html")))
	test(`${file} passes the audit`, () => open(path.basename(file, ".html")).then(audit));

for (const file of fs.readdirSync(__dirname).filter((name) => name.endsWith(".checks.js")))
	require(`./${file}`)({ assert, audit, open, test, trouble, violations });
