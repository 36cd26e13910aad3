// Headless Chromium, for the page's tests, its benchmark and its picture.
const fs = require("node:fs");
const path = require("node:path");
const { pathToFileURL } = require("node:url");

const tools = path.join(__dirname, "../../build/page-tools/node_modules");
if (!fs.existsSync(tools)) throw new Error("the page's tools are missing; run make setup");
const { chromium } = require(path.join(tools, "playwright-core"));

/** Starts $FG_TEST_BROWSER, or else the Chromium on PATH. */
function launch() {
	const folders = (process.env.PATH ?? "").split(path.delimiter);
	const candidates = ["chromium-headless-shell", "chromium", "google-chrome"].flatMap((name) =>
		folders.map((folder) => path.join(folder, name)),
	);
	const executablePath = process.env.FG_TEST_BROWSER ?? candidates.find(fs.existsSync);
	if (!executablePath)
		throw new Error("no Chromium on PATH; run make setup, or set FG_TEST_BROWSER");
	return chromium.launch({
		executablePath,
		args: ["--disable-gpu", "--disable-quic", "--font-render-hinting=none"],
	});
}

/** @param {string} file @param {string} [hash] */
const addressOf = (file, hash = "") => pathToFileURL(file).href + hash;

module.exports = { addressOf, launch, tools };
