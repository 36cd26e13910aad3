// A backtest: what would have been explained, missed, saved and hidden, in all and from sweep to sweep.

/** @typedef {{ total: any, sweeps: any[] }} Replay */

/** The key of each figure, its name, and whether it is a part of the one before. */
const REPLAY_FIGURES = /** @type {[string, string, boolean?][]} */ ([
	["red_jobs", "Red jobs"],
	["jobs_explainable", "with only flakes or older breaks", true],
	["jobs_explained", "explained", true],
	["breaks", "Runs in which a break began"],
	["breaks_missed", "missed", true],
	["red_runs", "Red runs"],
	["red_runs_saved", "saved", true],
	["false_greens", "saved though a break was in them", true],
	["failures", "Failures"],
	["failures_excused", "excused", true],
	["breaks_masked", "excused though part of a break", true],
	["tickets_opened", "Tickets opened"],
	["issues", "issues", true],
	["quarantines", "Tests quarantined"],
	["listed", "most at one time", true],
	["updates", "Quarantine lines updated"],
	["releases", "Releases"],
	["relapses", "Relapses"],
	["reviews", "Longest review queue"],
]);

/** Each chart's key, its title, and whether it shows a running total over the sweeps. */
const REPLAY_CHARTS = /** @type {[string, string, boolean][]} */ ([
	["jobs_explained", "Red jobs explained, so far", true],
	["breaks_missed", "Breaks missed, so far", true],
	["red_runs_saved", "Red runs saved, so far", true],
	["false_greens", "Saved though a break was in them, so far", true],
	["tickets_opened", "Tickets opened, so far", true],
	["listed", "Tests in quarantine", false],
]);

const replaySeries = (/** @type {number} */ index) =>
	index % 2 ? "series-second" : "series-first";

/** @returns {Replay[]} A total ends each replay, since two may have one name. */
function replays() {
	const found = [];
	let sweeps = [];
	for (const record of recordsOf("backtest")) {
		if (record.scope !== "total") {
			sweeps.push(record);
			continue;
		}
		found.push({ total: record, sweeps });
		sweeps = [];
	}
	return found;
}

/** @param {Replay} replay */
const replayName = ({ total }) =>
	total.settings === "/dev/null" ? "defaults" : (total.settings ?? "this list");

/** Records that an earlier release saved lack the figures on calls. @param {Replay[]} all @param {string} key */
const replaysHave = (all, key) => all.every(({ total }) => key in total);

/** @param {Replay} replay */
function replayCalls({ total }) {
	const jobs = total.red_jobs
		? `Of ${count(total.red_jobs, "red job")}, ${number(total.jobs_explained)} would have been explained`
		: "No job was red";
	return total.breaks
		? `${jobs}; of ${count(total.breaks, "break")}, ${number(total.breaks_missed)} would have been missed.`
		: `${jobs}; no break began.`;
}

/** @param {Replay[]} all */
function replaySavings(all) {
	const [{ total }, other] = all;
	if (!total.red_runs) return "No run was red, so there was none to save.";
	const saved = `${number(total.red_runs_saved)} of ${count(total.red_runs, "red run")}`;
	if (all.length !== 2) return `Quarantine would have saved ${saved}.`;
	if (other.total.red_runs_saved === total.red_runs_saved)
		return `Either way, quarantine would have saved ${saved}.`;
	const name = (/** @type {Replay} */ replay) => el("bdi", null, replayName(replay));
	return [
		"With ",
		name(all[0]),
		`, quarantine would have saved ${saved}; with `,
		name(other),
		`, ${number(other.total.red_runs_saved)}.`,
	];
}

/** @param {Replay[]} all */
function replayPrice(all) {
	/** @param {string} key @param {string} noun */
	const each = (key, noun) =>
		[count(all[0].total[key], noun), ...all.slice(1).map(({ total }) => number(total[key]))].join(
			" against ",
		);
	return `The price: ${each("tickets_opened", "ticket")}, and a break hidden in ${each("false_greens", "saved run")}.`;
}

/** A bar that divides the runs of one replay by how they would have ended. @param {Replay} replay */
function replayBar(replay) {
	const { runs, red_runs: red, red_runs_saved: saved, false_greens: hidden } = replay.total;
	/** @type {[string, number, string][]} */
	const parts = [
		["green", runs - red, "green anyway"],
		["saved", saved - hidden, "saved"],
		["hidden", hidden, "saved, hiding a break"],
		["red", red - saved, "still red"],
	];
	const share = (/** @type {number} */ part) => percent(runs ? part / runs : 0);
	return el(
		"div",
		{ class: "replay-results" },
		el(
			"p",
			null,
			el("b", null, el("bdi", null, replayName(replay))),
			` ${share(runs - red + saved)} of runs green, from ${share(runs - red)}`,
		),
		el(
			"div",
			{ class: "replay-bar" },
			parts.map(
				([result, size]) =>
					size > 0 && el("span", { class: `result-${result}`, style: `flex-grow: ${size}` }),
			),
		),
		el(
			"ul",
			{ class: "legend" },
			parts.map(([result, size, meaning]) =>
				el("li", null, el("span", { class: `result-${result}` }), `${number(size)} ${meaning}`),
			),
		),
	);
}

/** @param {Replay} replay @param {string} key @param {boolean} adds @returns {number[][]} Times and values. */
function replayPoints({ sweeps }, key, adds) {
	let value = 0;
	return sweeps.flatMap((sweep) => {
		const before = adds ? value : sweep[key];
		value = before + (adds ? sweep[key] : 0);
		return [
			[Date.parse(sweep.from), before],
			[Date.parse(sweep.to), value],
		];
	});
}

/** @param {Replay[]} all @param {[string, string, boolean]} figure @param {number} width */
function replayChart(all, [key, title, adds], width) {
	const lines = all.map((replay) => replayPoints(replay, key, adds));
	const ends = lines.map((points) => points[points.length - 1][1]);
	const [from, to] = [all[0].total.from, all[0].total.to];
	const most = lines.flat().reduce((so, [, value]) => Math.max(so, value), 1);
	const unit = 10 ** Math.floor(Math.log10(most));
	const ceiling =
		unit * ([2, 3, 4, 6, 8].find((top) => top * unit >= most && (top * unit) % 2 === 0) ?? 10);
	const [left, right, top, floor] = [38, width - 42, 10, 160];
	const x = (/** @type {number} */ time) =>
		left + ((right - left) * (time - Date.parse(from))) / (Date.parse(to) - Date.parse(from) || 1);
	const y = (/** @type {number} */ value) => floor - ((floor - top) * value) / ceiling;
	const crowding = ends.length === 2 ? Math.max(0, 14 - Math.abs(y(ends[0]) - y(ends[1]))) / 2 : 0;
	const nudges = ends[0] >= ends[1] ? [-crowding, crowding] : [crowding, -crowding];
	const label = `${title}. At the end: ${all.map((replay, index) => `${replayName(replay)} ${ends[index]}`).join(", ")}.`;
	return svg(
		"svg",
		{ width, height: floor + 22, role: "img", "aria-label": label },
		[0, ceiling / 2, ceiling].map((value) => [
			svg("path", { class: "rule", d: `M${left} ${y(value)}H${right}` }),
			svg("text", { x: left - 6, y: y(value) + 4, class: "end" }, number(value)),
		]),
		svg("text", { x: left, y: floor + 17 }, day(from)),
		svg("text", { x: right, y: floor + 17, class: "end" }, day(to)),
		lines.map((points, index) =>
			svg(
				"g",
				{ class: replaySeries(index) },
				svg("polyline", {
					points: points.map(([time, value]) => `${x(time)},${y(value)}`).join(" "),
				}),
				svg(
					"text",
					{ x: right + 6, y: y(ends[index]) + 4 + (nudges[index] ?? 0) },
					number(ends[index]),
				),
			),
		),
	);
}

/** @param {Replay[]} all */
function replayCharts(all) {
	/** @param {[string, string, boolean]} figure */
	const chart = (figure) =>
		el(
			"figure",
			null,
			el("figcaption", null, figure[1]),
			fitted((width) => replayChart(all, figure, width)),
		);
	return [
		all.length > 1 &&
			plotKey(all.map((replay, index) => [lineSample(replaySeries(index)), replayName(replay)])),
		el(
			"div",
			{ class: "replay-pair" },
			REPLAY_CHARTS.filter(([key]) => replaysHave(all, key)).map(chart),
		),
	];
}

/** @param {Replay[]} all */
function replayTable(all) {
	/** @param {string} key */
	function change(key) {
		const more = all[1].total[key] - all[0].total[key];
		return more ? `${more > 0 ? "+" : "−"}${number(Math.abs(more))}` : "same";
	}
	/** @param {[string, string, boolean?]} figure */
	const row = ([key, name, part]) =>
		el(
			"tr",
			{ class: part && "replay-part" },
			el("th", { scope: "row" }, name),
			all.map(({ total }) => el("td", null, number(total[key]))),
			all.length === 2 && el("td", { class: "muted" }, change(key)),
		);
	const titles = present(["Figure", all.map(replayName), all.length === 2 && "Change"]);
	return el(
		"table",
		{ class: "replay-table" },
		el(
			"thead",
			null,
			el(
				"tr",
				null,
				titles.map((title) => el("th", { scope: "col" }, title)),
			),
		),
		el("tbody", null, REPLAY_FIGURES.filter(([key]) => replaysHave(all, key)).map(row)),
	);
}

/** @param {Replay[]} all */
function replayMasked(all) {
	const tests = [...new Set(all.flatMap(({ total }) => total.masked_tests))].sort();
	/** @param {string} test */
	function item(test) {
		const masking = all.filter(({ total }) => total.masked_tests.includes(test));
		const sweeps = masking.flatMap((replay) =>
			replay.sweeps.filter((sweep) => sweep.masked_tests.includes(test)),
		);
		const first = sweeps.map((sweep) => sweep.from).sort()[0];
		const notes = [
			first && `first after the sweep of ${day(first)}`,
			masking.length < all.length && `only with ${masking.map(replayName).join(", ")}`,
		];
		return el("li", null, testLink(test), el("div", { class: "muted" }, present(notes).join("; ")));
	}
	if (!tests.length)
		return el("p", null, "None: no excused failure was one of four or more in a row in its cell.");
	return [
		el(
			"p",
			null,
			"These tests were excused while they failed four or more times in a row in one cell. A very frequent flake can do that by chance.",
		),
		firstFew(tests, 10, (shown) => el("ul", { class: "replay-masked" }, shown.map(item))),
	];
}

/** @param {Replay[]} all */
function replayMissed(all) {
	const tests = [...new Set(all.flatMap(({ total }) => total.missed_tests))].sort();
	if (!tests.length) return el("p", null, "None.");
	const item = (/** @type {string} */ test) => el("li", null, testLink(test));
	return [
		el("p", null, "A break began in these tests, and none of its first failures was called new."),
		firstFew(tests, 10, (shown) => el("ul", { class: "replay-masked" }, shown.map(item))),
	];
}

function drawBacktest() {
	const all = replays();
	if (!all.length)
		return (
			recordsOf("backtest").length > 0 &&
			el("p", null, "This backtest is cut short: its total is missing.")
		);
	const { total } = all[0];
	const [title, heading] = ownHeadings();
	const judged = replaysHave(all, "red_jobs");
	return [
		el(title, null, judged ? replayCalls(all[0]) : replaySavings(all)),
		total.red_jobs > 0 &&
			el(
				"p",
				{ class: "own-lead" },
				`In hindsight ${count(total.jobs_explainable, "red job")} had only flakes or older breaks. `,
				"Such a job is explained if none of its failures was called new.",
			),
		el("p", { class: "own-lead" }, judged && [replaySavings(all), " "], replayPrice(all)),
		el(
			"p",
			{ class: "muted" },
			`${count(total.sweeps, "sweep")} replayed over ${count(total.runs, "run")}, ${day(total.from)} to ${day(total.to)}, `,
			"as if every proposal had been merged at once. Nobody in a replay fixes a test sooner for having been told.",
		),
		all.map(replayBar),
		all.every((replay) => replay.sweeps.length) && [
			el(heading, null, "From sweep to sweep"),
			replayCharts(all),
		],
		el(
			"div",
			{ class: "replay-pair" },
			el("div", null, el(heading, null, "In all"), replayTable(all)),
			el(
				"div",
				null,
				judged && [el(heading, null, "Breaks missed"), replayMissed(all)],
				el(heading, null, "Breaks masked"),
				replayMasked(all),
			),
		),
	];
}

views.push({ id: "backtest", title: "Backtest", headed: true, draw: drawBacktest });
