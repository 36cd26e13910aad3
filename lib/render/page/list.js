// What needs a decision: the ranked entries, to search, filter and sort.

const FEW_ENTRIES = 15;
const STRIP_RUNS = 30;

/** @param {Card} card */
const failRate = (card) => (card.executions ? card.failures / card.executions : 0);

/** @type {Record<string, {title: string, order: (a: Test, b: Test) => number}>} */
const SORTS = {
	rank: { title: "Rank", order: () => 0 },
	red: { title: "Red runs", order: (a, b) => b.card.red_runs - a.card.red_runs },
	recent: {
		title: "Recent red runs",
		order: (a, b) => b.card.recent_red_runs - a.card.recent_red_runs,
	},
	rate: { title: "Failure rate", order: (a, b) => failRate(b.card) - failRate(a.card) },
	name: { title: "Name", order: (a, b) => a.test.localeCompare(b.test, "en", { numeric: true }) },
};

/** @param {Card} card */
const verdictBadge = (card) => el("span", { class: `badge section-${card.section}` }, card.verdict);

/** @typedef {{entry: Entry, test: Test, rank: number}} Listed `test` speaks for the entry. */

/**
 * A search looks through every section and every member of a group, unless a section is chosen.
 * @param {{q: string, show: string, sort: string}} choice
 * @returns {Listed[]}
 */
function chosenEntries({ q, show, sort }) {
	const words = q.toLowerCase().split(/\s+/).filter(Boolean);
	const matches = (/** @type {Test} */ { test, card }) => {
		const text = `${test} ${card.verdict} ${card.step} ${card.message ?? ""}`.toLowerCase();
		return words.every((word) => text.includes(word));
	};
	const listed = data.entries.flatMap((entry, at) => {
		const section = data.sections[entry.section];
		const wanted = show ? section.title === show : section.pressing || words.length > 0;
		const test = wanted && entry.members.map((member) => data.tests[member]).find(matches);
		return test ? [{ entry, test, rank: at + 1 }] : [];
	});
	return listed.sort((a, b) => SORTS[sort].order(a.test, b.test));
}

/** @param {Listed[]} listed @param {boolean} inSections */
function entryTable(listed, inSections) {
	const most = Math.max(1, ...data.tests.map((test) => test.card.red_runs));
	const about = (/** @type {Listed} */ { entry, test }) => [
		testLink(test.test),
		entry.size > 1 &&
			el("span", { class: "group" }, `and ${number(entry.size - 1)} more that fail with it`),
		test.card.message && el("span", { class: "gist" }, test.card.message),
	];
	const cost = (/** @type {Listed} */ { test }) => [
		number(test.card.red_runs),
		meter(test.card.red_runs / most, "cost"),
	];
	return table(
		[
			{ title: "Rank", class: "rank", cell: ({ rank }) => rank },
			{ title: "Test", class: "about", cell: about },
			{ title: "Verdict", class: "verdict", cell: ({ test }) => verdictBadge(test.card) },
			{
				title: "Latest runs",
				class: "latest",
				cell: ({ test }) => test.strip && strip(test.strip, STRIP_RUNS),
			},
			{ title: "Red runs", class: "number red-runs", cell: cost },
			{ title: "Fails", class: "number rate", cell: ({ test }) => percent(failRate(test.card)) },
			{ title: "Next", class: "step", cell: ({ test }) => link(test.card.ticket, test.card.step) },
		],
		listed,
		({ entry }) => (inSections ? data.sections[entry.section].title : ""),
	);
}

/** @param {number} breaks @param {number} flakes */
function mendedWords(breaks, flakes) {
	const broken = breaks > 0 && (breaks > 1 ? `the ${number(breaks)} breaks` : "the break");
	const flaky = flakes > 0 && (flakes > 1 ? `the top ${number(flakes)} flakes` : "the top flake");
	return present([broken, flaky]).join(" and ");
}

/** How green CI would have been without the breaks and the first few flakes. */
function whatIf() {
	if (!data.without) return null;
	const { jobs, runs, breaks, passed } = data.without;
	const [least, most] = [breaks ? 0 : 1, passed.length - 1];
	const told = el("output", { for: "without" });
	const gain = el("span", { class: "gain" });
	const slider = el("input", { id: "without", type: "range", min: least, max: most });
	const share = (/** @type {Json} */ tally, /** @type {number} */ then, unit = "") => [
		el("strong", null, `${percent(then / tally.total)} of ${unit}s`),
		el("span", { class: "muted" }, ` (was ${percent(passRate(tally))})`),
	];
	const tell = () => {
		const then = passed[slider.valueAsNumber];
		fill(told, null, [
			`Without ${mendedWords(breaks, slider.valueAsNumber)}, `,
			jobs.total > runs.total && [share(jobs, then.jobs, "job"), " and "],
			share(runs, then.runs, "run"),
			runs.total < summary.runs?.total && ` among the latest ${number(runs.total)}`,
			" would have passed.",
		]);
		gain.style.width = `${(100 * (then.runs - runs.passed)) / runs.total}%`;
	};
	const bar = meter(passRate(runs), "run");
	bar.append(gain);
	slider.valueAsNumber = Math.min(5, most);
	slider.addEventListener("input", tell);
	tell();
	const control = most > least && el("label", null, "Flakes fixed", slider);
	return el("div", { class: "panel what-if" }, el("div", null, told, bar), control);
}

/** @param {() => void} changed */
function listControls(changed) {
	const pressing = data.sections.reduce((sum, each) => sum + (each.pressing ? each.entries : 0), 0);
	const filter = (/** @type {string} */ value, /** @type {number} */ entries) =>
		el(
			"label",
			null,
			el("input", { type: "radio", name: "show", value }),
			value || "All open",
			el("span", null, number(entries)),
		);
	const filters = data.sections.map(({ title, entries }) => entries > 0 && filter(title, entries));
	const sorts = Object.entries(SORTS).map(([value, { title }]) => el("option", { value }, title));
	const onsubmit = (/** @type {Event} */ event) => event.preventDefault();
	return el(
		"form",
		{ class: "controls", role: "search", oninput: changed, onsubmit },
		el(
			"div",
			{ class: "filters", role: "radiogroup", "aria-label": "Show" },
			filter("", pressing),
			filters,
		),
		el("input", {
			type: "search",
			name: "q",
			id: "search",
			placeholder: "Search tests",
			"aria-label": "Search",
			"aria-keyshortcuts": "/",
		}),
		el("label", { class: "sort" }, "Sort", el("select", { name: "sort" }, sorts)),
	);
}

/** @type {(address: URLSearchParams) => void} Sets the list as the page's address says. */
let chooseFromAddress = () => {};

function drawList() {
	if (!data.entries.length)
		return (
			summary.executions > 0 &&
			!summary.failing_tests &&
			el("p", { class: "lede" }, "Nothing: no test failed.")
		);
	const results = el("div", { class: "entries" });
	const status = el("p", { class: "muted status", role: "status" });
	const form = listControls(() => {
		const given = Object.entries(choice()).filter(([key, value]) => value !== defaults[key]);
		history.replaceState(null, "", `#${new URLSearchParams(given)}`);
		redraw();
	});
	/** @type {Record<string, string>} */
	const defaults = { q: "", show: "", sort: "rank" };
	const choice = () => ({
		q: form.q.value,
		show: form.show.value,
		sort: form.sort.value || "rank",
	});
	const redraw = () => {
		const listed = chosenEntries(choice());
		const marks = listed.map(({ test }) => test.strip?.slice(-STRIP_RUNS)).join("");
		const none = form.q.value ? "No test that failed matches." : "Nothing needs a decision.";
		fill(status, null, listed.length ? spoken(count(listed.length, "entry", "entries")) : none);
		fill(
			results,
			null,
			listed.length > 0 && [
				firstFew(listed, FEW_ENTRIES, (few) => entryTable(few, choice().sort === "rank")),
				legend(STRIP_MEANINGS, marks),
			],
		);
	};
	let drawn = "";
	chooseFromAddress = (address) => {
		const before = drawn && JSON.stringify(choice());
		form.q.value = address.get("q") ?? "";
		const filters = [...form.show];
		(filters.find(({ value }) => value === address.get("show")) ?? filters[0]).checked = true;
		form.sort.value = Object.hasOwn(SORTS, address.get("sort") ?? "")
			? address.get("sort")
			: "rank";
		drawn = JSON.stringify(choice());
		if (drawn !== before) redraw();
	};
	const { not_shown } = data.headline;
	const cut = not_shown && el("p", { class: "muted" }, `${not_shown} fg-report --all lists them.`);
	return [whatIf(), form, status, results, cut];
}

views.push({ id: "decide", title: "What needs a decision", short: "Tests", draw: drawList });
