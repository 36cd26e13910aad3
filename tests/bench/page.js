// usage: node page.js PAGE [PICTURE]
// Prints a page's size and the time from its navigation to its first painted frame.
// With PICTURE, saves the top of the page there instead; see page-picture.sh.
const fs = require("node:fs");
const { addressOf, launch } = require("../page/browser.js");

const LOADS = 7;
const [file, picture] = process.argv.slice(2);

/**
 * Each load has a new context, so no script is cached.
 * @param {import("playwright-core").Browser} browser
 * @returns {Promise<number>} Milliseconds.
 */
async function timeToReady(browser) {
	const page = await browser.newPage();
	await page.addInitScript(() => {
		window.ready = new Promise((done) =>
			addEventListener("load", () =>
				requestAnimationFrame(() => setTimeout(() => done(performance.now()))),
			),
		);
	});
	await page.goto(addressOf(file));
	const time = await page.evaluate(() => window.ready);
	if (!(await page.locator("h1").count())) throw new Error("the page drew nothing");
	await page.close();
	return Math.round(time);
}

/** @param {import("playwright-core").Browser} browser */
async function measure(browser) {
	const times = [];
	while (times.length < LOADS) times.push(await timeToReady(browser));
	times.sort((a, b) => a - b);
	const { size } = fs.statSync(file);
	console.log(
		`${size} bytes, ready in ${times[LOADS >> 1]} ms (median), ${times.at(-1)} ms (worst)`,
	);
}

/** @param {import("playwright-core").Browser} browser */
async function photograph(browser) {
	const page = await browser.newPage({
		viewport: { width: 1160, height: 1400 },
		deviceScaleFactor: 1.5,
	});
	await page.goto(addressOf(file));
	const last = await page.locator(".entries tr:has(td)").nth(3).boundingBox();
	await page.screenshot({
		path: picture,
		clip: { x: 0, y: 0, width: 1160, height: last.y + last.height },
	});
}

launch().then((browser) =>
	(picture ? photograph : measure)(browser).finally(() => browser.close()),
);
