// One test's view: the verdict, and all the evidence for it.

const GRID_MEANINGS = {
	".": "passed",
	F: "failed",
	f: "failed and passed",
	i: "incident",
	s: "skipped",
};
const LABEL_CHARACTER = 6.7; // pixels, in the charts' monospaced labels

/** @param {string} title @param {...Content} body */
const part = (title, ...body) =>
	present(body).length > 0 && el("section", null, el("h2", null, title), body);

/** @param {string} text @param {number} room In characters. */
const clipped = (text, room) =>
	text.length > room ? `${text.slice(0, room / 2 - 1)}…${text.slice(-room / 2)}` : text;

/**
 * A line across a chart, labelled on the side that has room.
 * @param {number} x @param {number} bottom @param {boolean} leftwards
 */
const onsetLine = (x, bottom, leftwards) => [
	svg("path", { class: "onset", d: `M${x} 4V${bottom}` }),
	svg(
		"text",
		{ class: leftwards ? "strong end" : "strong", x: x + (leftwards ? -5 : 5), y: 13 },
		"onset",
	),
];

/**
 * A failure's mark names its run, and leads to it. The failed jobs are also listed as text.
 * @param {string} marks @param {Json[]} runs @param {string} cell
 * @param {{x: number, y: number, step: number, height: number}} box
 */
function failureTargets(marks, runs, cell, { x, y, step, height }) {
	return [...marks.matchAll(/[Ffi]/g)].map(({ index }) => {
		const run = runs[index];
		const title = svg("title", null, `${cell}\n${when(run)} ${shortCommit(run.commit)}`);
		const area = svg(
			"rect",
			{ class: "target", x: x + index * step, y, width: step, height },
			title,
		);
		return isWebUrl(run.url) ? svg("a", { href: run.url, tabindex: -1 }, area) : area;
	});
}

/**
 * On a narrow screen each name goes above its row, and the oldest runs are left out.
 * @param {{cell: string, marks: string}[]} rows @param {Json} onset @param {number} width
 */
function heatMapAt(rows, onset, width) {
	const narrow = width < 640;
	const longest = Math.max(...rows.map(({ cell }) => cell.length));
	const room = Math.min(longest, narrow ? Math.floor(width / LABEL_CHARACTER) - 8 : 36);
	const left = narrow || !room ? 0 : Math.ceil(room * LABEL_CHARACTER) + 12;
	const lifetime = Math.max(...rows.map(({ marks }) => marks.trimStart().length));
	const span = width - left - (narrow ? 0 : 52);
	/** @type {Json[]} */
	const runs = summary.grid.runs.slice(-Math.min(lifetime, Math.floor(span / 3)));
	const step = Math.min(30, span / runs.length);
	const right = narrow ? width : left + step * runs.length + 52;
	const [top, height, pitch] = [22, 16, narrow ? 42 : 22];
	const lines = rows.map((row, at) => {
		const marks = row.marks.slice(-runs.length);
		const box = { x: left, y: top + (at + 1) * pitch - height - 4, step, height };
		const y = box.y + (narrow ? -4 : height - 4);
		const failed = marks.replace(/[.s ]/g, "").length;
		return [
			svg("text", { class: failed ? "cell strong" : "cell", x: 0, y }, clipped(row.cell, room)),
			svg("rect", { class: "grid-row", x: left, y: box.y, width: step * runs.length - 1, height }),
			markPaths(marks, box),
			failureTargets(marks, runs, row.cell, box),
			svg(
				"text",
				{ class: failed ? "end strong" : "end", x: right, y },
				`${failed}/${marks.replace(/[s ]/g, "").length}`,
			),
		];
	});
	const bottom = top + rows.length * pitch;
	const every = Math.ceil(96 / step);
	const labels = runs.map((run) =>
		run.time ? shortDay(Date.parse(run.time)) : clipped(when(run), 12),
	);
	const dates = labels.map((label, at) => {
		const x = left + at * step;
		return (
			at % every === 0 &&
			label !== labels[at - every] &&
			x < width - 44 && [
				svg("path", { class: "rule", d: `M${x} ${bottom}v5` }),
				svg("text", { x, y: bottom + 17 }, label),
			]
		);
	});
	const began = runs.findIndex((run) => run.run === onset?.run);
	const line = began >= 0 && onsetLine(left + began * step - 1, bottom, began > runs.length / 2);
	return svg("svg", { width, height: bottom + 22, "aria-hidden": "true" }, lines, dates, line);
}

/** @param {{cell: string, failures: number, executions: number}[]} cells */
function cellTable(cells) {
	const worst = [...cells].sort((a, b) => b.failures - a.failures);
	return table(
		[
			{ title: "Cell", class: "name", cell: (row) => row.cell || "all" },
			{
				title: "Failed",
				class: "number",
				cell: (row) => `${number(row.failures)} of ${number(row.executions)}`,
			},
			{
				title: "Rate",
				class: "number",
				cell: (row) => percent(row.failures / (row.executions || 1)),
			},
		],
		worst,
	);
}

/** @param {Test} test */
function runsByCell({ evidence, strip: marks }) {
	const { grid, onset, by_cell } = evidence ?? {};
	if (!grid?.rows?.length || !summary.grid) {
		const latest =
			marks &&
			fitted((width) => strip(marks, marks.length, Math.min(14, width / marks.length), 28));
		return [
			marks && part("Latest runs", latest, legend(STRIP_MEANINGS, marks)),
			by_cell?.length > 1 && part("By cell", firstFew(by_cell, 12, cellTable)),
		];
	}
	/** @type {{cell: string, marks: string}[]} */
	const rows = grid.rows.map((/** @type {string} */ row, /** @type {number} */ at) => ({
		cell: summary.grid.cells[grid.cells[at]] ?? "",
		marks: row.replaceAll("x", "f"),
	}));
	rows.sort((a, b) => a.cell.localeCompare(b.cell, "en", { numeric: true }));
	const tallies = rows.map(({ cell, marks }) => ({
		cell,
		failures: marks.replace(/[.s ]/g, "").length,
		executions: marks.replace(/[s ]/g, "").length,
	}));
	const more =
		grid.more_cells > 0 &&
		` ${count(grid.more_cells, "cell")} with no more failures than these: not drawn.`;
	return part(
		rows.length > 1 ? "Runs by cell" : "Latest runs",
		el(
			"p",
			{ class: "lede" },
			"Each column is a run, the newest on the right. The figures count failures in the runs drawn.",
			more,
		),
		fitted((width) => heatMapAt(rows, onset, width)),
		legend(GRID_MEANINGS, rows.map((row) => row.marks).join("")),
		folded("As a table", () => cellTable(tallies)),
	);
}

/** @param {Json} evidence */
function rateByWeek({ by_week, onset }) {
	/** @type {Week[]} */
	const weeks = String(by_week ?? "")
		.split(" ")
		.map((tally, at) => {
			const [hits, total] = tally.split("/").map(Number);
			return { time: Date.parse(summary.trend?.[at]?.time), hits, total };
		})
		.filter((week) => week.total > 0 && !Number.isNaN(week.time));
	if (weeks.length < 2) return null;
	// A week of few runs has a wide interval, which must not flatten all the others.
	const uppers = weeks.map(({ hits, total }) => wilson(hits, total)[1]).sort((a, b) => a - b);
	const highest = Math.max(
		uppers[uppers.length >> 1],
		...weeks.map((week) => week.hits / week.total),
	);
	const began = Date.parse(onset?.time);
	const [first, last] = [0, -1].map((at) => Date.parse(summary.trend.at(at).time));
	const over = (/** @type {Scales} */ { x, y }) =>
		began >= first && onsetLine(x(began), y(0), began > (first + last) / 2);
	const top = roundTop(1.3 * highest);
	const cut = uppers.some((upper) => upper > top + 1e-9) ? ", cut off at the top" : "";
	const series = { name: "Failed", class: "failures", weeks, band: true };
	/** @type {Column<Week>[]} */
	const columns = [
		{ title: "Week of", cell: (week) => day(new Date(week.time).toISOString()) },
		{
			title: "Failed",
			class: "number",
			cell: (week) => `${number(week.hits)} of ${number(week.total)}`,
		},
		{
			title: "95% interval",
			class: "number",
			cell: (week) => wilson(week.hits, week.total).map(percent).join(" to "),
		},
	];
	return part(
		"Failure rate by week",
		el(
			"p",
			{ class: "lede" },
			summary.cells > 1 && "Over all cells. ",
			`The shaded bars are 95% intervals${cut}.`,
		),
		weeklyChart("Failure rate by week", [series], { top, over }),
		folded("As a table", () => table(columns, weeks)),
	);
}

/** @param {Json} signature */
function failureMessage(signature) {
	const seen = period(signature.first, signature.last);
	return el(
		"li",
		{ class: "panel" },
		el(
			"p",
			{ class: "muted" },
			el("strong", null, count(signature.failures ?? 0, "failure")),
			seen && ` · ${seen}`,
			signature.cause && [
				" · likely cause: ",
				el("strong", null, signature.cause.replaceAll("_", " ")),
			],
		),
		el("pre", null, signature.message || "(no message)"),
		signature.detail && folded("Traceback", () => el("pre", null, signature.detail)),
	);
}

/** @param {Json} evidence */
function failureMessages({ signatures, signature_count }) {
	const more = signature_count - signatures.length;
	return (
		signatures.length > 0 &&
		part(
			"How it fails",
			el("ul", { class: "messages" }, signatures.map(failureMessage)),
			more > 0 && el("p", { class: "muted" }, `And ${count(more, "rarer message")}.`),
		)
	);
}

/** @param {Json} evidence */
const experimentFinding = ({ finding }) =>
	finding &&
	part(
		"Found by experiment",
		facts(finding.facts),
		finding.reproduce && el("pre", { class: "panel" }, finding.reproduce),
	);

/** @param {Json} evidence */
function failedJobs({ red_runs, last_failure }) {
	/** @type {Json[]} */
	const places = red_runs?.latest?.length ? red_runs.latest : present(last_failure);
	/** @type {Column<Json>[]} */
	const columns = [
		{ title: "Run", cell: (place) => link(place.url, place.run) },
		{ title: "Date", cell: (place) => day(place.time) },
		{ title: "Cell", class: "name", cell: (place) => place.cell },
		{ title: "Commit", class: "name", cell: (place) => shortCommit(place.commit) },
	];
	const known = columns.filter((column) => places.some(column.cell));
	return places.length > 0 && part("Latest failed jobs", table(known, places));
}

/** @param {Json} evidence */
function similarFailures({ similar }) {
	/** @type {Column<Json>[]} */
	const columns = [
		{
			title: "Test",
			cell: (each) => [
				each.test && testLink(each.test),
				el("span", { class: "message-line" }, each.message),
			],
		},
		{ title: "Last seen", cell: (each) => link(each.url, when(each)) },
		{
			title: "Ticket",
			cell: ({ ticket }) =>
				ticket && link(ticket.url, `${ticket.id ?? `#${ticket.number}`} (${ticket.state})`),
		},
		{ title: "Ended", cell: (each) => each.ended?.replaceAll("_", " ") },
	];
	return similar?.length > 0 && part("Similar failures", table(columns, similar));
}

/** @param {Test} test */
function groupOf(test) {
	const entry = data.entries.find(({ members }) => members.some((at) => data.tests[at] === test));
	if (!entry || entry.size < 2) return null;
	const others = entry.members.map((at) => data.tests[at]).filter((other) => other !== test);
	const unnamed = entry.size - entry.members.length;
	return part(
		`Fails together with ${count(entry.size - 1, "other test")}`,
		el(
			"ul",
			{ class: "members" },
			others.map((other) => el("li", null, testLink(other.test))),
		),
		unnamed > 0 &&
			el("p", { class: "muted" }, `And ${number(unnamed)} more; fg-report --all names them.`),
	);
}

/** @param {Json} onset */
function onsetWords(onset) {
	const { commit, last_good } = onset;
	return [
		link(onset.url, when(onset)),
		commit && [", at ", el("code", null, shortCommit(commit))],
		last_good &&
			(last_good === commit
				? ", which had passed before"
				: ["; last good ", el("code", null, shortCommit(last_good))]),
	];
}

/** @param {Test} test */
function testFacts(test) {
	const { card, evidence = {} } = test;
	return facts([
		["Failed", card.failing],
		["Cost", card.cost],
		["Onset", evidence.onset && onsetWords(evidence.onset)],
		["Suspect", evidence.suspect && link(evidence.suspect_url, evidence.suspect)],
		["Likely cause", evidence.cause],
		["Remedy", evidence.mitigation],
		["Quarantine", test.quarantined && [timeInQuarantine(test), releaseProgress(test)]],
		["Ticket", card.ticket && link(card.ticket, card.ticket)],
		["File", evidence.file && el("code", null, evidence.file)],
	]);
}

/** @param {Test} test */
function verdictPanel({ card, evidence = {} }) {
	const sure = evidence.confidence > 0 && `${percent(evidence.confidence)} confidence`;
	return el(
		"div",
		{ class: `panel verdict-panel section-${card.section}` },
		el("p", null, verdictBadge(card), el("span", { class: "muted" }, sure)),
		el("p", { class: "advice" }, card.advice),
		[evidence.why, card.hold].map((text) => text && el("p", null, text)),
		[evidence.decision, evidence.notes].map((text) => text && el("p", { class: "muted" }, text)),
	);
}

/** @param {string} id */
function drawTest(id) {
	const test = testsById.get(id);
	const heading = el("h1", { class: "name", tabindex: -1 }, testName(id));
	if (!test)
		return [
			heading,
			el(
				"p",
				{ class: "lede" },
				"This page has no test by that name. It lists only tests that failed or are in quarantine.",
			),
		];
	const { evidence } = test;
	const brief = "The page had no room for this test's evidence; fg-report --all includes it.";
	return [
		heading,
		el("div", { class: "overview" }, verdictPanel(test), testFacts(test)),
		evidence && experimentFinding(evidence),
		runsByCell(test),
		evidence
			? [rateByWeek, failureMessages, failedJobs, similarFailures].map((draw) => draw(evidence))
			: el("p", { class: "notice" }, brief),
		groupOf(test),
	];
}
