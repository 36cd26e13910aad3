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
 * @param {Choice} choice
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
	const most = data.tests.reduce((red, test) => Math.max(red, test.card.red_runs), 1);
	const about = (/** @type {Listed} */ { entry, test }) => [
		testLink(test.test),
		entry.size > 1 &&
			el("span", { class: "group" }, `and ${number(entry.size - 1)} more that fail with it`),
		test.card.message && el("span", { class: "message-line" }, test.card.message),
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
function describeFixed(breaks, flakes) {
	const broken = breaks > 0 && (breaks > 1 ? `the ${number(breaks)} breaks` : "the break");
	const flaky = flakes > 0 && (flakes > 1 ? `the top ${number(flakes)} flakes` : "the top flake");
	return present([broken, flaky]).join(" and ");
}

/** How green CI would have been without the breaks and the first few flakes. */
function whatIf() {
	if (!data.without) return null;
	const { jobs, runs, breaks, passed } = data.without;
	const [least, most] = [breaks ? 0 : 1, passed.length - 1];
	const caption = el("output", { for: "without" });
	const gain = el("span", { class: "gain" });
	const slider = el("input", { id: "without", type: "range", min: least, max: most });
	const share = (/** @type {Json} */ tally, /** @type {number} */ then, unit = "") => [
		el("strong", null, `${percent(then / tally.total)} of ${unit}s`),
		el("span", { class: "muted" }, ` (was ${percent(passRate(tally))})`),
	];
	const tell = () => {
		const then = passed[slider.valueAsNumber];
		fill(caption, null, [
			`Without ${describeFixed(breaks, slider.valueAsNumber)}, `,
			jobs.total > runs.total && [share(jobs, then.jobs, "job"), " and "],
			share(runs, then.runs, "run"),
			runs.total < summary.runs?.total && ` among the latest ${number(runs.total)}`,
			" would have passed.",
		]);
		gain.style.width = `${(100 * (then.runs - runs.passed)) / runs.total}%`;
	};
	const bar = meter(passRate(runs), "run");
	bar.append(gain);
	slider.valueAsNumber = Math.min(5, Math.ceil(most / 2));
	slider.addEventListener("input", tell);
	tell();
	const control = most > least && el("label", null, "Flakes fixed", slider);
	return el("div", { class: "panel what-if" }, el("div", null, caption, bar), control);
}

/** @typedef {{q: string, show: string, sort: string}} Choice The keys are the address's too. */

/** @type {Choice} */
const DEFAULT_CHOICE = { q: "", show: "", sort: "rank" };

/** @param {(choice: Choice) => void} changed */
function listControls(changed) {
	const open = data.sections.reduce((sum, each) => sum + (each.pressing ? each.entries : 0), 0);
	const filters = [{ title: "", entries: open }, ...data.sections.filter((each) => each.entries)];
	const radios = filters.map(({ title }) =>
		el("input", { type: "radio", name: "show", value: title }),
	);
	const labels = filters.map(({ title, entries }, at) =>
		el("label", null, radios[at], title || "All open", el("span", null, number(entries))),
	);
	const search = el("input", {
		type: "search",
		id: "search",
		placeholder: "Search tests",
		"aria-label": "Search",
		"aria-keyshortcuts": "/",
	});
	const sort = el(
		"select",
		null,
		Object.entries(SORTS).map(([value, { title }]) => el("option", { value }, title)),
	);
	/** @returns {Choice} */
	const read = () => ({
		q: search.value,
		show: radios.find((radio) => radio.checked)?.value ?? "",
		sort: sort.value,
	});
	/** @param {Choice} choice */
	const write = (choice) => {
		search.value = choice.q;
		(radios.find((radio) => radio.value === choice.show) ?? radios[0]).checked = true;
		sort.value = Object.hasOwn(SORTS, choice.sort) ? choice.sort : DEFAULT_CHOICE.sort;
	};
	const controls = el(
		"div",
		{ class: "controls", role: "search", oninput: () => changed(read()) },
		el("div", { class: "filters", role: "radiogroup", "aria-label": "Show" }, labels),
		search,
		el("label", { class: "sort" }, "Sort", sort),
	);
	return { controls, read, write };
}

/** @param {Choice} choice */
function addressOfChoice(choice) {
	const defaults = new URLSearchParams(DEFAULT_CHOICE);
	const given = Object.entries(choice).filter(([key, value]) => value !== defaults.get(key));
	return `#${new URLSearchParams(given)}`;
}

/** @param {Listed[]} listed @param {Choice} choice */
function entryList(listed, choice) {
	const marks = listed.map(({ test }) => test.strip?.slice(-STRIP_RUNS)).join("");
	return [
		firstFew(listed, FEW_ENTRIES, (few) => entryTable(few, choice.sort === "rank")),
		legend(STRIP_MEANINGS, marks),
	];
}

/** @type {(address: URLSearchParams) => void} Sets the list as the page's address says. */
let chooseFromAddress = () => {};

function drawList() {
	const green = summary.executions > 0 && !summary.failing_tests;
	if (!data.entries.length)
		return green && el("p", { class: "lede" }, "Nothing: no test failed in these runs.");
	const results = el("div", { class: "entries" });
	const status = el("p", { class: "muted status", role: "status" });
	/** @param {Choice} choice */
	const redraw = (choice) => {
		const listed = chosenEntries(choice);
		const none =
			choice.q || choice.show ? "No test on this page matches." : "Nothing needs a decision.";
		fill(status, null, listed.length ? spoken(count(listed.length, "entry", "entries")) : none);
		fill(results, null, listed.length > 0 && entryList(listed, choice));
	};
	const { controls, read, write } = listControls((choice) => {
		redraw(choice);
		history.replaceState(null, "", addressOfChoice(choice));
	});
	// The list stays as it is for a reader who comes back from a test.
	chooseFromAddress = (address) => {
		const before = addressOfChoice(read());
		write({ ...DEFAULT_CHOICE, ...Object.fromEntries(address) });
		if (addressOfChoice(read()) !== before) redraw(read());
	};
	write(DEFAULT_CHOICE);
	redraw(DEFAULT_CHOICE);
	const { not_shown } = data.headline;
	const cut = not_shown && el("p", { class: "muted" }, `${not_shown} fg-report --all lists them.`);
	return [whatIf(), controls, status, results, cut];
}

views.push({ id: "decide", title: "What needs a decision", short: "Tests", draw: drawList });
