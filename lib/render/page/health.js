// The suite over time: its quarantine, incidents and trend, and what was not counted.

/** @param {Test} test */
function timeInQuarantine({ quarantine }) {
	if (!quarantine?.since) return "since an unknown date";
	const days = Math.floor((Date.parse(summary.as_of) - Date.parse(quarantine.since)) / DAY);
	const since = `since ${day(quarantine.since)}`;
	return days >= 0 ? [count(days, "day"), el("span", { class: "muted" }, ` ${since}`)] : since;
}

/** @param {Test} test */
function releaseProgress({ quarantine }) {
	if (!quarantine) return null;
	const { clean_runs: clean, needed_runs: needed } = quarantine;
	const caption =
		clean > needed
			? `${count(clean, "clean run")}; ${number(needed)} needed`
			: `${number(clean)} of ${count(needed, "clean run")}`;
	return el("span", { class: "progress" }, meter(clean / needed, "job"), caption);
}

function drawQuarantine() {
	const { total, members } = data.quarantine;
	if (!total) return null;
	const since = (/** @type {Test} */ test) => Date.parse(test.quarantine?.since ?? "") || 0;
	const oldestFirst = members
		.map((at) => data.tests[at])
		.sort((a, b) => since(a) - since(b) || b.card.red_runs - a.card.red_runs);
	/** @type {Column<Test>[]} */
	const columns = [
		{ title: "Test", class: "about", cell: (test) => testLink(test.test) },
		{ title: "Verdict", cell: (test) => verdictBadge(test.card) },
		{ title: "In quarantine", class: "date", cell: timeInQuarantine },
		{ title: "Towards release", cell: releaseProgress },
		{ title: "Next", class: "step", cell: ({ card }) => link(card.ticket, card.step) },
	];
	const listed = total > members.length && ` ${number(members.length)} are listed.`;
	return [
		el(
			"p",
			{ class: "lede" },
			`${count(total, "test")}, the longest there first. A quarantined test still runs, and earns its release by passing.`,
			listed,
		),
		firstFew(oldestFirst, 10, (tests) => table(columns, tests)),
	];
}

function drawIncidents() {
	if (!data.incidents.length) return null;
	const began = (/** @type {Json} */ { start, end, first_run }) =>
		link(first_run?.url, start ? period(start, end) : first_run && when(first_run));
	/** @type {Column<Json>[]} */
	const columns = [
		{ title: "When", class: "date", cell: began },
		{
			title: "Commonest failure",
			class: "about",
			cell: (each) => el("span", { class: "message-line whole" }, each.message),
		},
		{ title: "Tests", class: "number", cell: (each) => number(each.tests) },
		{ title: "Jobs", class: "number", cell: (each) => number(each.jobs) },
		{ title: "Runs", class: "number", cell: (each) => number(each.runs) },
	];
	const listed =
		data.incident_count > data.incidents.length &&
		` The latest ${number(data.incidents.length)} of ${number(data.incident_count)} are listed.`;
	return [
		el(
			"p",
			{ class: "lede" },
			"Many tests failed together and then healed. That counts against none of them.",
			listed,
		),
		firstFew(data.incidents, 5, (incidents) => table(columns, incidents)),
	];
}

function drawTrend() {
	/** @type {Json[]} */
	const trend = summary.trend ?? [];
	if (trend.length < 2) return null;
	const units = summary.jobs?.total > summary.runs?.total ? ["job", "run"] : ["run"];
	const all = units.map((unit) => ({
		name: `${unit}s passed`,
		class: unit,
		weeks: trend
			.map((week) => ({
				time: Date.parse(week.time),
				hits: week[`${unit}s`].passed,
				total: week[`${unit}s`].total,
			}))
			.filter((week) => week.total > 0),
	}));
	const starts = data.incidents
		.map((each) => Date.parse(each.start))
		.filter((time) => time >= Date.parse(trend[0].time));
	const over = (/** @type {Scales} */ { x }) =>
		svg("path", { class: "flag", d: starts.map((time) => `M${x(time) - 4} 8h8l-4 8z`).join("") });
	const key = (/** @type {string} */ name, /** @type {Content} */ shape) =>
		el("li", null, svg("svg", { width: 24, height: 12, "aria-hidden": "true" }, shape), name);
	const keys = all.map((series) =>
		key(
			series.name,
			svg(
				"g",
				{ class: `series ${series.class}` },
				svg("path", { class: "line", d: "M0 6h24" }),
				svg("circle", { cx: 12, cy: 6, r: 3.5 }),
			),
		),
	);
	const passed = (/** @type {Json} */ tally) => `${number(tally.passed)} of ${number(tally.total)}`;
	/** @type {Column<Json>[]} */
	const columns = [
		{ title: "Week of", cell: (week) => day(week.time) },
		{ title: "Jobs passed", class: "number", cell: (week) => passed(week.jobs) },
		{ title: "Runs passed", class: "number", cell: (week) => passed(week.runs) },
		{ title: "Tests that failed", class: "number", cell: (week) => number(week.failing_tests) },
	];
	return [
		el(
			"p",
			{ class: "lede" },
			`The share of ${units.map((unit) => `${unit}s`).join(" and of whole ")} that passed, week by week.`,
		),
		weeklyChart("Pass rates by week", all, { top: 1, over }),
		el(
			"ul",
			{ class: "legend" },
			keys,
			starts.length > 0 && key("incident", svg("path", { class: "flag", d: "M8 2h8l-4 8z" })),
		),
		folded("As a table", () => table(columns, trend)),
	];
}

function drawNotes() {
	const { notes } = data.headline;
	return (
		notes.length > 0 &&
		el(
			"ul",
			{ class: "notes" },
			notes.map((note) => el("li", null, groupCounts(note))),
		)
	);
}

views.push(
	{ id: "quarantine", title: "Quarantine", draw: drawQuarantine },
	{ id: "trend", title: "Trend", draw: drawTrend },
	{ id: "incidents", title: "Incidents", draw: drawIncidents },
	{ id: "notes", title: "Notes", draw: drawNotes },
);
