// The timeline of a hunt or a bisection: the answer, then each step that led to it.

/** @typedef {"good" | "bad" | "open"} Tone */

/**
 * @typedef {object} Hunt
 * @property {Json[]} probes
 * @property {Json} bisect
 * @property {{ patch?: Json, verify?: Json }[]} attempts
 * @property {Json} hunt
 * @property {number} earlier How many other searches the records hold.
 */

const TONE_SIGNS = { good: "✓", bad: "✕", open: "–" };

/** @type {Record<string, Tone>} */
const RESULT_TONES = { verified: "good", passed: "good", refuted: "bad", failed: "bad" };

/** @returns {Hunt} The last search among the records, and what followed it. */
function lastHunt() {
	/** @type {Hunt} */
	let found = { probes: [], bisect: null, attempts: [], hunt: null, earlier: 0 };
	for (const record of data.records) {
		const attempt = found.attempts.at(-1);
		if (record.kind === "probe" && record.number === 1 && found.probes.length)
			found = { probes: [], bisect: null, attempts: [], hunt: null, earlier: found.earlier + 1 };
		if (record.kind === "probe") found.probes.push(record);
		else if (record.kind === "bisect") found.bisect = record;
		else if (record.kind === "hunt") found.hunt = record;
		else if (record.kind === "patch") found.attempts.push({ patch: record });
		else if (record.kind === "verify" && attempt && !attempt.verify) attempt.verify = record;
		else if (record.kind === "verify") found.attempts.push({ verify: record });
	}
	return found;
}

/** @param {Tone} tone @param {string} words */
const toned = (tone, words) =>
	el(
		"span",
		{ class: `toned ${tone}` },
		el("span", { "aria-hidden": "true" }, `${TONE_SIGNS[tone]} `),
		words,
	);

/** @param {string} [text] */
const printed = (text) => text && el("pre", { class: "panel hunt-text" }, text);

/** @param {string} caption @param {Content} content */
const captioned = (caption, content) =>
	content && el("figure", null, el("figcaption", { class: "muted" }, caption), content);

/** @param {string} [diff] */
function diffBlock(diff) {
	let inHunk = false;
	/** @param {string} line */
	function lineOf(line) {
		inHunk = line.startsWith("@@") || (inHunk && !line.startsWith("diff "));
		const sort = inHunk && { "+": "added", "-": "removed", " ": "kept" }[line[0]];
		return el("span", { class: `diff-${sort || "head"}` }, `${line}\n`);
	}
	const lines = (diff ?? "")
		.trimEnd()
		.split("\n")
		.filter((line) => !/^index [0-9a-f]+\.\./.test(line));
	return diff && el("pre", { class: "panel hunt-text hunt-diff" }, lines.map(lineOf));
}

/** @param {Hunt} found */
function huntHeadline({ probes, bisect, attempts, hunt }) {
	const whose = hunt?.mock ? "the mock’s patch" : "a patch";
	const unfixed = attempts.length ? ", and no patch is verified." : ".";
	const ending = hunt?.result === "fixed" ? `, and ${whose} is verified.` : unfixed;
	if (hunt && !bisect)
		return hunt.finding ? ["The flake was provoked", ending] : "The flake could not be provoked.";
	if (!bisect) return probes.length ? "The search has not finished." : "The checks of a patch.";
	if (bisect.result === "no_culprit") return "No commit clearly made the test fail more often.";
	if (bisect.result !== "culprit")
		return bisect.runs ? "The search named no culprit." : "The test could not be run.";
	const commit = ["Commit ", el("code", null, shortCommit(bisect.commit))];
	const effect = bisect.before.failures ? " made the test fail more often" : " broke the test";
	return [commit, effect, ending];
}

/** @param {{ patch?: Json, verify?: Json }} attempt @returns {string} */
const attemptResult = ({ patch, verify }) =>
	verify?.result ?? (patch.diff ? "not checked" : "none given");

/**
 * @typedef {object} HuntStep
 * @property {string} title
 * @property {Tone} tone
 * @property {string} outcome In a few words.
 * @property {Content} body
 * @property {boolean} [mock]
 */

/** @param {Hunt} found @returns {HuntStep} */
function searchStep({ probes, bisect }) {
	const commits = new Set(probes.map((probe) => probe.commit)).size;
	const resumed = probes.filter((probe) => probe.resumed).length;
	const untestable = new Set(
		probes.filter((probe) => probe.untestable).map((probe) => probe.commit),
	).size;
	const obstacle = probes.find((probe) => probe.untestable);
	const sentences = [
		bisect &&
			`The range ${shortCommit(bisect.good)}..${shortCommit(bisect.bad)} has ${count(bisect.commits, "commit")}.`,
		"Each run goes where it will teach most, so a lucky pass does not mislead the search.",
		obstacle &&
			`${count(untestable, "commit")} could not be tested, such as ${shortCommit(obstacle.commit)} (${obstacle.how}).`,
		resumed > 0 && `${count(resumed, "run")} came from the log of an earlier start.`,
	];
	return {
		title: "Search",
		tone: bisect && bisect.result !== "undecided" ? "good" : "open",
		outcome: `${count(probes.length, "run")} of ${count(commits, "commit")}`,
		body: [el("p", null, present(sentences).join(" ")), searchPart(probes, bisect)],
	};
}

/** @param {[Content, number, string][]} rows Each a label, a share and that in words. */
function shareBars(rows) {
	/** @param {[Content, number, string]} row */
	const bar = ([label, share, words]) =>
		el("li", null, el("span", null, label), meter(share, "run"), el("b", null, words));
	return el("ul", { class: "share-bars" }, rows.map(bar));
}

/** @param {Hunt} found @returns {HuntStep} */
function culpritStep({ bisect, hunt }) {
	/** @param {string} label @param {Json} side @returns {[string, number, string]} */
	const rate = (label, side) => [
		label,
		side.failures / side.runs,
		`${number(side.failures)} of ${number(side.runs)}`,
	];
	return {
		title: "Culprit",
		tone: "good",
		outcome: `${shortCommit(bisect.commit)}, ${percent(bisect.confidence)} likely`,
		body: [
			el(
				"p",
				null,
				el("b", null, el("bdi", null, bisect.subject)),
				el("br"),
				el("code", null, bisect.commit),
			),
			shareBars([rate("Failed without it", bisect.before), rate("Failed with it", bisect.after)]),
			captioned("A typical failure", printed(bisect.output ?? bisect.message)),
			captioned("What the commit changed", diffBlock(hunt?.diff)),
		],
	};
}

/** @param {Json} finding @returns {HuntStep} */
function findingStep(finding) {
	const tally = (/** @type {number} */ failures, /** @type {number} */ runs) =>
		runs > 0 && `${number(failures)} of ${count(runs, "run")}`;
	return {
		title: "Cause",
		tone: finding.axis ? "good" : "open",
		outcome: finding.axis ?? "not known",
		body: [
			finding.detail && el("p", null, finding.detail),
			facts([
				["Under", finding.under.join(", ")],
				["Failed", tally(finding.failures, finding.runs)],
				["Without it", tally(finding.control_failures, finding.control_runs)],
				["Polluter", finding.polluters?.join(", ")],
			]),
			captioned("The failure", printed(finding.message)),
		],
	};
}

/** @param {Json} state The search's last record, finished or not. @returns {HuntStep} */
function candidatesStep(state) {
	const SHOWN = 8;
	/** @param {Content} label @param {number} share @returns {[Content, number, string]} */
	const odds = (label, share) => [label, share, percent(share)];
	const commits = state.candidates
		.slice(0, SHOWN)
		.map((/** @type {Json} */ one) =>
			odds(
				[el("code", null, shortCommit(one.commit)), " ", el("bdi", null, one.subject)],
				one.probability,
			),
		);
	const rest = commits.reduce(
		(/** @type {number} */ left, /** @type {Json[]} */ row) => left - row[1],
		1 - state.unchanged,
	);
	const rows = [...commits, odds("Nothing changed", state.unchanged)].sort((a, b) => b[1] - a[1]);
	if (rest >= 0.001) rows.push(odds("Any other commit", rest));
	return {
		title: "Culprit",
		tone: "open",
		outcome:
			state.result === "no_culprit" ? `none, ${percent(state.unchanged)} likely` : "undecided",
		body: [
			(state.kind === "probe" || state.runs > 0) && shareBars(rows),
			captioned("A run that did not pass", printed(state.output ?? state.message)),
		],
	};
}

/** The three checks; an earlier stage shows only if it stopped them. @param {Json} verify */
function patchChecks(verify) {
	/** @type {Record<string, string>} */
	const titles = { target: "The test", smoke: "Smoke check", invariant: "Invariant" };
	const stopped = verify.stages.find((/** @type {Json} */ stage) => stage.status === "failed");
	const baseline = verify.stages.find((/** @type {Json} */ stage) => stage.name === "baseline");
	/** @param {Json} stage */
	const check = (stage) =>
		el(
			"li",
			{ class: RESULT_TONES[stage.status] ?? "open" },
			el("b", null, titles[stage.name]),
			toned(RESULT_TONES[stage.status] ?? "open", stage.status.replace("_", " ")),
			stage.command && el("p", null, el("code", null, stage.command)),
			el(
				"p",
				null,
				stage.name === "target" && baseline?.status === "passed" && `${baseline.why} `,
				stage.why,
			),
		);
	return [
		el(
			"ul",
			{ class: "hunt-checks" },
			verify.stages.filter((/** @type {Json} */ stage) => titles[stage.name]).map(check),
		),
		!titles[stopped?.name] && el("p", null, verify.why),
		captioned("What the failed check printed", printed(stopped?.output)),
		verify.protected?.length > 0 &&
			verify.test_changes_allowed &&
			el(
				"p",
				null,
				`It was allowed to change tests or their settings: ${verify.protected.join(", ")}.`,
			),
	];
}

/** @param {{ patch?: Json, verify?: Json }} attempt @param {number} index @returns {HuntStep} */
function attemptStep(attempt, index) {
	const { patch, verify } = attempt;
	const author = patch?.model?.mock
		? "The mock’s words"
		: `The words of ${patch?.model?.name}, unchecked`;
	return {
		title: `Patch ${index + 1}`,
		tone: RESULT_TONES[attemptResult(attempt)] ?? "open",
		outcome: attemptResult(attempt),
		mock: patch?.model?.mock,
		body: [
			patch?.explanation &&
				el(
					"blockquote",
					null,
					el("p", { class: "muted" }, author),
					el("p", null, patch.explanation),
				),
			patch?.problem && el("p", null, `No patch came from ${patch.model?.name}: ${patch.problem}`),
			patch ? diffBlock(patch.diff) : el("p", null, el("code", null, verify.patch)),
			verify && patchChecks(verify),
		],
	};
}

/** @param {Hunt} found @returns {HuntStep[]} */
function huntSteps(found) {
	const { probes, bisect, attempts, hunt } = found;
	const steps = probes.length ? [searchStep(found)] : [];
	if (bisect?.result === "culprit") steps.push(culpritStep(found));
	else if (bisect || probes.length) steps.push(candidatesStep(bisect ?? probes.at(-1)));
	if (hunt?.finding) steps.push(findingStep(hunt.finding));
	steps.push(...attempts.map(attemptStep));
	if (["culprit", "cause"].includes(hunt?.result))
		steps.push({
			title: "Patch",
			tone: "open",
			outcome: "not sought",
			body: el("p", null, "No model is configured."),
		});
	return steps;
}

/** @param {Hunt} found */
function huntAdvice({ bisect, attempts, hunt }) {
	if (hunt?.result === "fixed")
		return [
			" The patch has passed the checks below and no others: read ",
			el("code", null, hunt.patch),
			" before you apply it.",
		];
	const unexplained = attempts.length > 0 || !bisect;
	return unexplained && hunt?.result === "undecided" && ` The hunt is undecided: ${hunt.why}.`;
}

function drawHunt() {
	const found = lastHunt();
	const steps = huntSteps(found);
	if (!steps.length && !found.hunt) return null;
	const [title, heading] = ownHeadings();
	const mockLabel = (/** @type {HuntStep} */ step) =>
		step.mock && [" ", el("span", { class: "mock-label" }, "mock")];
	const test = found.bisect?.test ?? found.hunt?.test;
	return [
		el(title, null, huntHeadline(found)),
		el(
			"p",
			{ class: "own-lead" },
			test && [el("code", null, test), el("br")],
			found.bisect?.why,
			huntAdvice(found),
		),
		(found.hunt?.mock || steps.some((step) => step.mock)) &&
			el(
				"p",
				{ class: "notice" },
				el("span", { class: "mock-label" }, "mock"),
				" No model was asked: a mock stood in for one. The search, the runs and the verdicts are real.",
			),
		found.earlier > 0 &&
			el("p", null, `This is the last of ${found.earlier + 1} searches in the records.`),
		steps.length > 2 &&
			el(
				"ol",
				{ class: "hunt-overview", "aria-label": "In short" },
				steps.map((step) =>
					el(
						"li",
						null,
						el("b", null, step.title, mockLabel(step)),
						toned(step.tone, step.outcome),
					),
				),
			),
		el(
			"ol",
			{ class: "hunt-steps" },
			steps.map((step) =>
				el(
					"li",
					{ class: `hunt-step ${step.tone}` },
					el(heading, null, step.title, mockLabel(step), " ", toned(step.tone, step.outcome)),
					step.body,
				),
			),
		),
	];
}

views.push({ id: "timeline", title: "Timeline", headed: true, draw: drawHunt });
