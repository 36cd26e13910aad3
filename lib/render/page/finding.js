// What the page opens with: one job beside a whole run, and a real run as its matrix.

const MOST_LABELLED_CELLS = 48;
const MOST_COLUMNS = 6;
const MOST_RED_JOBS = 4;

/** @param {Iterable<string>} words */
const distinct = (words) =>
	[...new Set(words)].sort((a, b) => a.localeCompare(b, "en", { numeric: true }));

/**
 * The words of a cell's name are its place in the matrix. Words that all cells share are dropped.
 * @param {Json[]} cells
 * @returns {{cell: Json, words: string[]}[]}
 */
function withAxes(cells) {
	const split = cells.map(({ cell }) =>
		String(cell)
			.split(/[-\s,/()]+/)
			.filter(Boolean),
	);
	const shared = split[0].filter((word) => split.every((words) => words.includes(word)));
	return cells.map((cell, at) => ({ cell, words: split[at].filter((w) => !shared.includes(w)) }));
}

/** @param {Json} cell @param {string} label */
function tile(cell, label) {
	const caption = `${cell.cell} ${cell.red ? "failed" : "passed"}`;
	const href = isWebUrl(cell.url) && cell.url;
	return el(
		href ? "a" : "span",
		{ class: cell.red ? "tile red" : "tile", title: caption, href },
		el("span", { "aria-hidden": "true" }, el("b", null, cell.red ? "✕" : "✓"), label),
		spoken(caption),
	);
}

/**
 * Rows and columns are the first two axes, where that makes a table; else the tiles just flow.
 * @param {Json[]} cells
 */
function matrix(cells) {
	const named = withAxes(cells);
	const [rows, columns] = [0, 1].map((axis) =>
		distinct(named.map(({ words }) => words[axis] ?? "")),
	);
	const labelled = cells.length <= MOST_LABELLED_CELLS;
	const tabular = labelled && rows.length < cells.length && columns.length <= MOST_COLUMNS;
	if (!tabular || rows.includes("") || columns.includes("")) {
		const tiles = named.map(({ cell, words }) =>
			tile(cell, labelled ? words.join(" ") || cell.cell : ""),
		);
		return el("div", { class: labelled ? "tiles" : "tiles small" }, tiles);
	}
	const axis = (/** @type {string} */ word, side = "") =>
		el("span", { class: `axis ${side}`, "aria-hidden": "true" }, word);
	const lines = rows.map((row) => [
		el("span", { class: "divider" }),
		axis(row, "side"),
		columns.map((column) => {
			const here = named.filter(({ words }) => words[0] === row && words[1] === column);
			const tiles = here.map(({ cell, words }) => tile(cell, words.slice(2).join(" ")));
			return el("div", { class: "tile-group" }, tiles);
		}),
	]);
	const style = `--columns: ${columns.length}`;
	return el(
		"div",
		{ class: "matrix", style },
		axis(""),
		columns.map((word) => axis(word)),
		lines,
	);
}

/** @param {Json} cell */
function redJob(cell) {
	const [first, ...others] = cell.tests ?? [];
	const more = others.length + (cell.more_tests ?? 0);
	return el(
		"li",
		null,
		el("span", { class: "muted" }, cell.cell),
		first ? testLink(first, splitName(first)[1]) : el("span", null, "no test named"),
		el("span", { class: "muted" }, more > 0 && `+${number(more)} more`),
	);
}

function exampleRun() {
	const run = summary.example_run;
	if (!(run?.cells?.length > 1)) return null;
	const red = run.cells.filter((/** @type {Json} */ cell) => cell.red);
	const caption = el(
		"figcaption",
		null,
		el(
			"strong",
			null,
			`A typical red run: ${number(red.length)} of ${count(run.cells.length, "job")} failed`,
		),
		el(
			"span",
			{ class: "muted" },
			link(run.url, when(run)),
			run.commit && ` · ${shortCommit(run.commit)}`,
		),
	);
	const named = red.length > MOST_RED_JOBS ? red.slice(0, MOST_RED_JOBS - 1) : red;
	const rest = red.length > named.length && `and ${count(red.length - named.length, "more job")}`;
	const jobs = el(
		"ul",
		{ class: "red-jobs" },
		named.map(redJob),
		rest && el("li", { class: "muted" }, rest),
	);
	return el("figure", { class: "panel example" }, caption, matrix(run.cells), jobs);
}

/** @param {Json} tally */
const passRate = (tally) => tally.passed / tally.total;

/** @param {Json} tally @param {string} unit */
function passBar(tally, unit) {
	const caption = `${number(tally.passed)} of ${count(tally.total, unit)} passed`;
	return el("p", { class: "pass-bar" }, meter(passRate(tally), unit), caption);
}

function passRates() {
	const { jobs, runs } = summary;
	const figure = (/** @type {Json} */ tally, /** @type {string} */ unit) =>
		el("em", { class: unit }, percent(passRate(tally)));
	if (!(jobs?.total > runs.total))
		return [
			el("h1", null, "A run passes ", figure(runs, "run"), " of the time."),
			passBar(runs, "run"),
		];
	return [
		el(
			"h1",
			null,
			el("span", null, "One job passes ", figure(jobs, "job"), " of\u00a0the\u00a0time, "),
			el("span", null, "a whole run ", figure(runs, "run"), "."),
		),
		passBar(jobs, "job"),
		passBar(runs, "run"),
	];
}

function unstableIds() {
	const { unstable, id_rules } = data.headline;
	return (
		unstable &&
		el("div", { class: "notice" }, el("p", null, unstable), el("pre", null, id_rules.join("\n")))
	);
}

function drawFinding() {
	if (!swept) return null;
	const { findings, pass_rates } = data.headline;
	const grouped = findings && groupCounts(findings);
	const words = pass_rates
		? [passRates(), el("p", { class: "findings" }, grouped)]
		: el("h1", null, grouped);
	return [el("div", { class: "finding" }, el("div", null, words), exampleRun()), unstableIds()];
}

views.push({ id: "finding", title: "", headed: true, draw: drawFinding });
