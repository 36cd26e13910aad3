// A search for a culprit, run by run: commits down, runs across, and the probabilities below.

/**
 * @typedef {object} SearchRow One commit, or a stretch of commits that were not run.
 * @property {number} first The first position that it holds.
 * @property {number} last
 * @property {string} [commit]
 * @property {string} [subject]
 * @property {number} runs
 * @property {number} failures
 * @property {boolean} [untestable]
 */

const SEARCH_NAMED_ROWS = 40;
const SEARCH_LIKELY = 0.05;

/**
 * The commits that were run or are likely, oldest first.
 * @param {Json[]} probes
 * @param {Json[]} candidates
 * @returns {SearchRow[]}
 */
function searchedCommits(probes, candidates) {
	const rows = new Map();
	for (const each of [...candidates.filter((one) => one.probability >= SEARCH_LIKELY), ...probes])
		rows.set(each.commit, {
			first: each.position,
			last: each.position,
			commit: each.commit,
			subject: each.subject,
			runs: each.runs ?? 0,
			failures: each.failures ?? 0,
			untestable: each.untestable || rows.get(each.commit)?.untestable,
		});
	return [...rows.values()].sort((a, b) => a.first - b.first);
}

/**
 * @param {SearchRow[]} commits
 * @param {number} suspects
 * @returns {SearchRow[]}
 */
function withStretches(commits, suspects) {
	const rows = [];
	let next = 1;
	for (const row of [...commits, null]) {
		const last = row ? row.first - 1 : suspects;
		if (last >= next) rows.push({ first: next, last, runs: 0, failures: 0 });
		if (row) rows.push(row);
		next = last + 2;
	}
	return rows;
}

/** @param {SearchRow} row */
function searchTally(row) {
	if (!row.runs) return row.untestable ? "untestable" : "not run";
	return `${number(row.failures)} of ${number(row.runs)}`;
}

/**
 * A dot, a cross or a triangle.
 * @param {string} outcome
 * @param {number} x
 * @param {number} y
 * @param {number} r
 */
function probeMark(outcome, x, y, r) {
	if (outcome === "pass") return svg("circle", { class: "probe-pass", cx: x, cy: y, r: r * 0.7 });
	const cross = `M${x - r} ${y - r}l${2 * r} ${2 * r}m0 ${-2 * r}l${-2 * r} ${2 * r}`;
	const triangle = `M${x - r} ${y + r}h${2 * r}l${-r} ${-2 * r}z`;
	return outcome === "fail"
		? svg("path", { class: "probe-fail", d: cross })
		: svg("path", { class: "probe-skip", d: triangle });
}

/**
 * The chart's layout at one width. `x` takes a count of runs.
 * @param {SearchRow[]} rows
 * @param {number} runs
 * @param {number} width
 */
function searchLayout(rows, runs, width) {
	const wide = width >= 700;
	const named = rows.filter((row) => row.commit).length <= SEARCH_NAMED_ROWS;
	const left = wide ? 270 : 74;
	const right = width - (wide ? 84 : 68);
	const top = 22;
	const tops = [top];
	for (const row of rows)
		tops.push(tops[tops.length - 1] + (named ? (row.commit ? 22 : 15) : 520 / rows.length));
	const step = (right - left) / runs;

	/** The top of a position, which may lie inside a stretch. @param {number} position */
	function y(position) {
		const at = rows.findIndex((row) => row.last >= position);
		if (at < 0) return tops[rows.length];
		const share = (position - rows[at].first) / (rows[at].last + 1 - rows[at].first);
		return tops[at] + share * (tops[at + 1] - tops[at]);
	}

	const x = (/** @type {number} */ run) => left + run * step;
	const middle = (/** @type {number} */ at) => (tops[at] + tops[at + 1]) / 2;
	return { wide, named, width, left, right, top, bottom: tops[rows.length], step, x, y, middle };
}

/** @typedef {ReturnType<typeof searchLayout>} SearchLayout */

/**
 * @param {Json[]} probes
 * @param {SearchLayout} at
 */
function searchBand(probes, at) {
	/** @param {number} side */
	const edge = (side) =>
		probes.flatMap((probe, run) => {
			const y = at.y(probe.spread[side] + side);
			return [`${at.x(run)},${y}`, `${at.x(run + 1)},${y}`];
		});
	return svg("polygon", {
		class: "search-band",
		points: [...edge(0), ...edge(1).reverse()].join(" "),
	});
}

/**
 * @param {SearchRow} row
 * @param {number} y
 * @param {boolean} guilty
 * @param {SearchLayout} at
 */
function searchRow(row, y, guilty, at) {
	const text = (/** @type {object} */ place, /** @type {string} */ words) =>
		svg("text", { y: y + 4, ...place }, words);
	if (!row.commit)
		return text(
			{ class: "search-stretch", x: 0 },
			`+ ${number(row.last + 1 - row.first)}${at.wide ? " not run" : ""}`,
		);
	const subject = [...`${row.first ? "" : "(good) "}${row.subject ?? ""}`];
	return svg(
		"g",
		{ class: guilty ? "search-row guilty" : "search-row" },
		svg("line", { x1: at.left, x2: at.right, y1: y, y2: y }),
		guilty && svg("rect", { x: -5, y: y - 10, width: at.width + 10, height: 20, rx: 4 }),
		text({ class: "search-hash", x: 0 }, shortCommit(row.commit)),
		// A viewport of its own clips a subject of wide letters.
		at.wide &&
			svg(
				"svg",
				{ x: 72, width: at.left - 80 },
				text({}, subject.length > 27 ? `${subject.slice(0, 26).join("")}…` : subject.join("")),
			),
		text({ x: at.width, class: "end" }, searchTally(row)),
	);
}

/**
 * Labels for when there are too many rows to name all: the culprit's, and as many others as fit.
 * @param {SearchRow[]} rows
 * @param {string | null} culprit
 * @param {SearchLayout} at
 */
function searchRows(rows, culprit, at) {
	const guilty = rows.findIndex((row) => row.commit === culprit);
	const taken = guilty < 0 ? [] : [at.middle(guilty)];
	return rows.map((row, index) => {
		const y = at.middle(index);
		const fits = at.named || (row.commit && taken.every((other) => Math.abs(other - y) >= 28));
		if (!fits && index !== guilty) return null;
		taken.push(y);
		return searchRow(row, y, index === guilty, at);
	});
}

/**
 * Each stretch of confirming runs, as a bracket with its level.
 * @param {Json[]} probes
 * @param {number} y
 * @param {SearchLayout} at
 */
function searchEscalations(probes, y, at) {
	const parts = [];
	let free = 0;
	for (let from = 0, to = 1; from < probes.length; from = to++) {
		const level = probes[from].level;
		while (to < probes.length && probes[to].level === level) to++;
		if (!level) continue;
		const x = (at.x(from) + at.x(to)) / 2;
		parts.push(svg("path", { d: `M${at.x(from) + 0.5} ${y}v5H${at.x(to) - 0.5}v-5` }));
		if (x < free) continue;
		parts.push(svg("text", { x, y: y + 18, class: "middle" }, `×${level}`));
		free = x + 24;
	}
	const title = svg(
		"text",
		{ x: 0, y: y + 18 },
		at.wide ? "Confirming: runs due on each side" : "Confirm",
	);
	return parts.length ? svg("g", { class: "search-levels" }, title, parts) : null;
}

/**
 * @param {Json[]} probes
 * @param {number} top
 * @param {number} bottom
 * @param {SearchLayout} at
 */
function searchOdds(probes, top, bottom, at) {
	const y = (/** @type {number} */ share) => bottom - share * (bottom - top);
	/** @param {string} name @param {number[]} shares @param {number} labelY */
	const line = (name, shares, labelY) =>
		svg(
			"g",
			{ class: name },
			svg("polyline", {
				points: shares.map((share, run) => `${at.x(run + 0.5)},${y(share)}`).join(" "),
			}),
			svg("text", { x: at.width, y: labelY + 4, class: "end" }, percent(shares[shares.length - 1])),
		);
	const likeliest = probes.map((probe) => probe.candidates[0]?.probability ?? 0);
	const unchanged = probes.map((probe) => probe.unchanged);
	const [first, second] = [likeliest, unchanged].map((shares) => y(shares[shares.length - 1]));
	const nudge = (Math.max(0, 14 - Math.abs(first - second)) / 2) * (first < second ? 1 : -1);
	return [
		at.wide && svg("text", { x: 0, y: top + 4 }, "Probability after each run"),
		[0, 0.5, 1].map((share) => [
			svg("path", { class: "rule", d: `M${at.left} ${y(share)}H${at.right}` }),
			svg("text", { x: at.left - 8, y: y(share) + 4, class: "end" }, percent(share)),
		]),
		line("series-second", unchanged, second + nudge),
		line("series-first", likeliest, first - nudge),
	];
}

/**
 * @param {Json[]} probes
 * @param {SearchRow[]} rows
 * @param {string | null} culprit
 * @param {SearchLayout} at
 */
function searchChart(probes, rows, culprit, at) {
	const rowOf = new Map(rows.map((row, index) => [row.commit, index]));
	const escalations = searchEscalations(probes, at.bottom + 6, at);
	const oddsTop = at.bottom + (escalations ? 46 : 22);
	const floor = oddsTop + 96;
	const resumed = probes.filter((probe) => probe.resumed).length;
	const radius = Math.max(2, Math.min(4, at.step * 0.42));
	const label = `${count(probes.length, "run")} by commit. The slider and the table below give the same in words.`;
	return svg(
		"svg",
		{ width: at.width, height: floor + 22, role: "img", "aria-label": label },
		svg(
			"text",
			{ x: 0, y: 12 },
			at.named ? "Commits" : "Some commits",
			at.wide && ", oldest first",
		),
		svg("text", { x: at.width, y: 12, class: "end" }, "Failed"),
		searchBand(probes, at),
		searchRows(rows, culprit, at),
		resumed > 0 &&
			resumed < probes.length && [
				svg("line", {
					class: "search-resumed",
					x1: at.x(resumed),
					x2: at.x(resumed),
					y1: 16,
					y2: floor,
				}),
				svg("text", { x: at.x(resumed), y: 12, class: "middle" }, "resumed"),
			],
		svg("line", { class: "search-cursor", y1: at.top, y2: floor }),
		probes.map((probe, run) =>
			probeMark(probe.outcome, at.x(run + 0.5), at.middle(rowOf.get(probe.commit) ?? 0), radius),
		),
		escalations,
		searchOdds(probes, oddsTop, floor, at),
		svg("text", { x: at.left, y: floor + 17 }, "run 1"),
		svg("text", { x: at.right, y: floor + 17, class: "end" }, `run ${number(probes.length)}`),
	);
}

/** @param {Json[]} probes */
function searchKey(probes) {
	const meanings = { pass: "passed", fail: "failed", skip: "did not count" };
	/** @type {[Node, string][]} */
	const marks = Object.entries(meanings)
		.filter(([outcome]) => probes.some((probe) => probe.outcome === outcome))
		.map(([outcome, meaning]) => [probeMark(outcome, 16, 7, 4), meaning]);
	return plotKey([
		...marks,
		[
			svg("rect", { class: "search-band", width: 24, height: 14 }),
			"where a culprit would be, at 95%",
		],
		[lineSample("series-first"), "the likeliest commit"],
		[lineSample("series-second"), "nothing changed"],
	]);
}

/** @param {Json} probe */
function probeSentence(probe) {
	if (probe.outcome === "pass") return "passed";
	if (probe.outcome === "fail") return `failed: ${probe.how}`;
	return probe.other_failure
		? "failed in another way, which does not count"
		: `could not be tested: ${probe.how}`;
}

/** @param {Json} probe */
function probeReadout(probe) {
	const likeliest = probe.candidates[0];
	const purpose = probe.level ? `, to confirm with ${probe.level} on each side` : "";
	return [
		el(
			"p",
			null,
			el("b", null, `Run ${number(probe.number)}`),
			`${purpose}${probe.resumed ? ", from the log" : ""}: `,
			el("code", null, shortCommit(probe.commit)),
			" ",
			el("bdi", null, probe.subject),
			" — ",
			el("b", null, probeSentence(probe)),
		),
		probe.message && el("p", null, el("code", null, probe.message)),
		likeliest &&
			el(
				"p",
				{ class: "muted" },
				`After it, ${shortCommit(likeliest.commit)} was likeliest at ${percent(likeliest.probability)}, `,
				`and no change stood at ${percent(probe.unchanged)}.`,
			),
	];
}

/**
 * The chart, and a slider that steps through its runs.
 * @param {Json[]} probes
 * @param {SearchRow[]} rows
 * @param {string | null} culprit
 */
function searchFigure(probes, rows, culprit) {
	const readout = el("div", { class: "panel search-readout", "aria-live": "polite" });
	const slider = el("input", {
		type: "range",
		min: 1,
		max: probes.length,
		value: probes.length,
		oninput: show,
	});
	let at = searchLayout(rows, probes.length, 0);
	let cursor = svg("line");
	const chart = fitted((width) => {
		at = searchLayout(rows, probes.length, width);
		const drawing = searchChart(probes, rows, culprit, at);
		cursor = drawing.querySelector(".search-cursor") ?? cursor;
		show();
		return drawing;
	});

	function show() {
		const x = at.x(slider.valueAsNumber - 0.5);
		fill(cursor, { x1: x, x2: x }, []);
		fill(readout, null, probeReadout(probes[slider.valueAsNumber - 1]));
	}

	chart.addEventListener("click", (event) => {
		slider.valueAsNumber = Math.ceil(
			(event.clientX - chart.getBoundingClientRect().left - at.left) / at.step,
		);
		show();
	});
	return [
		searchKey(probes),
		chart,
		el("label", { class: "search-slider" }, "Step through the runs", slider),
		readout,
	];
}

/**
 * @param {Json[]} probes
 * @param {Json} bisect The search's last record, if it got so far.
 */
function searchPart(probes, bisect) {
	const commits = searchedCommits(probes, bisect?.candidates ?? []);
	const suspects =
		bisect?.commits ??
		probes.reduce((most, probe) => Math.max(most, probe.position, probe.spread[1]), 0);
	/** @type {Column<SearchRow>[]} */
	const columns = [
		{ title: "Commit", cell: (row) => el("code", null, shortCommit(row.commit)) },
		{ title: "Subject", cell: (row) => row.subject },
		{ title: "Position", cell: (row) => (row.first ? number(row.first) : "good end") },
		{ title: "Failed", cell: searchTally },
	];
	return [
		searchFigure(probes, withStretches(commits, suspects), bisect?.commit ?? null),
		folded("The commits as a table", () => table(columns, commits)),
	];
}
