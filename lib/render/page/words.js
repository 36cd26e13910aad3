// Formats numbers, dates and test names for the page.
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
 * toFixed(), except that an exact tie goes to the even digit, as in C's printf().
 * @param {number} value @param {number} digits
 */
function fixed(value, digits) {
	const below = Math.floor(value * 10 ** digits);
	const isTie = (value * 2 ** (digits + 1)) % 2 === 1;
	return (isTie && below % 2 === 0 ? below / 10 ** digits : value).toFixed(digits);
}

/**
 * The same text as fg_percent() in lib/base: never 0% or 100% for a share that is neither.
 * @param {number} share
 */
function percent(share) {
	const value = 100 * Math.max(0, Math.min(1, share));
	if (value > 0 && value < 0.01) return "<0.01%";
	if (value > 99 && value < 100) return `${fixed(Math.min(value, 99.9), 1)}%`;
	if (value === 0 || value >= 9.95) return `${fixed(value, 0)}%`;
	return `${fixed(value, value >= 0.995 ? 1 : 2)}%`;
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
