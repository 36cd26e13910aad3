// usage: node numbers.js percent|wilson <ITEMS.json
// Compares a function of the page's scripts with what the C code made of the same counts.
const assert = require("node:assert/strict");
const fs = require("node:fs");
const path = require("node:path");
const vm = require("node:vm");

const source = ["words.js", "charts.js"]
	.map((name) => fs.readFileSync(path.join(__dirname, "../../lib/render/page", name), "utf8"))
	.join("\n");
const page = vm.runInThisContext(`const summary = {};\n${source}\n({ percent, wilson })`);

const checks = {
	percent({ failures, executions, failing }) {
		assert.equal(`${failures} of ${executions} (${page.percent(failures / executions)})`, failing);
	},
	// Records have six digits, but 0 and 1 are exact, since only they print as 0% and 100%.
	wilson({ failures, executions, interval }) {
		const ends = page
			.wilson(failures, executions)
			.map((end, side) => (interval[side] === side ? end : Number(end.toPrecision(6))));
		assert.deepEqual(ends, interval, `${failures} of ${executions}`);
	},
};

const items = JSON.parse(fs.readFileSync(0, "utf8"));
for (const item of items) checks[process.argv[2]](item);
console.log(`${items.length} agree`);
