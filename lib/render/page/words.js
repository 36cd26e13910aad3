// Numbers, dates and names as the page writes them.
const DAY = 86400000;

/** @param {number | undefined} value */
const number = (value) => String(value ?? 0).replace(/(?<!\.\d*)\B(?=(\d{3})+(?!\d))/g, ",");

/** @param {number} value @param {string} one @param {string} [many] */
const count = (value, one, many = `${one}s`) => `${number(value)} ${value === 1 ? one : many}`;

/** @param {string} sentence One of the text report's, whose counts have no commas. */
const groupCounts = (sentence) =>
	sentence.replace(/(?<=^|[ (])(\d+) /g, (_, digits) => `${number(+digits)}\u00a0`);

const shortCommit = (commit = "") => (/^[0-9a-f]{9,}$/.test(commit) ? commit.slice(0, 8) : commit);

/** @param {string | undefined} time */
const day = (time) => (time ?? "").slice(0, 10);

/**
 * Never 0% or 100% for a share that is neither.
 * @param {number} share
 */
function percent(share) {
	if (share > 0 && share < 0.001) return "<0.1%";
	if (share < 1 && share > 0.999) return ">99.9%";
	const fine = (share > 0 && share < 0.0995) || (share < 1 && share > 0.99);
	return `${(100 * share).toFixed(fine ? 1 : 0)}%`;
}

/**
 * A place's date, or its run where the history has no times.
 * @param {Json} place
 */
const when = (place) => day(place.time) || `run ${place.run}`;

/** @param {string | undefined} first @param {string | undefined} last */
const period = (first, last) =>
	day(first) === day(last) ? day(first) : `${day(first)} to ${day(last)}`;

const MONTHS = "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec".split(" ");

/** @param {number} time In milliseconds. */
const shortDay = (time) => `${new Date(time).getUTCDate()} ${MONTHS[new Date(time).getUTCMonth()]}`;

/**
 * A test's id as its module or class, and its own name with any parameters.
 * @param {string} id
 */
function splitName(id) {
	const stem = id.split(/[[( ]/)[0];
	const at = id.includes("::") ? stem.lastIndexOf("::") + 2 : stem.lastIndexOf(".") + 1;
	return at > 1 && at < id.length ? [id.slice(0, at), id.slice(at)] : ["", id];
}

/** @param {string} id */
const testAddress = (id) => `#${new URLSearchParams({ test: id })}`;

/** @param {string} id */
function testName(id) {
	const [home, own] = splitName(id);
	const [place, joint] = home.split(/(\.|::)$/);
	return [
		home && el("span", { class: "home" }, place, el("span", { class: "joint" }, joint)),
		el(
			"span",
			{ class: "own" },
			own.split(/(?<=_)/).map((word, at) => [at > 0 && el("wbr"), word]),
		),
	];
}

/**
 * A link to the test's view, if the page has one.
 * @param {string} id @param {Content} [label]
 */
function testLink(id, label = testName(id)) {
	const href = testsById.has(id) && testAddress(id);
	return el(href ? "a" : "span", { class: "name", href }, label);
}
