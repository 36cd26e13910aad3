// The HTML report is drawn in the browser by the scripts of this folder. render/html/html.c joins
// them into one module, so they share their names and import nothing. This file reads the JSON that
// render/html/data.c embeds, and holds the list of views, to which each other script adds its own.

/** @typedef {any} Json A record or a part of one, as in flakeguard-records(5). */

/**
 * @typedef {object} Card What the list shows of a test; see render/report/entry_text.h.
 * @property {number} failures In the cells that the verdict concerns, like `executions`.
 * @property {number} executions
 * @property {number} red_runs
 * @property {number} recent_red_runs
 * @property {number} section An index into `data.sections`.
 * @property {string} verdict
 * @property {string} step
 * @property {string} advice
 * @property {string} [message]
 * @property {string} [failing]
 * @property {string} [cost]
 * @property {string} [hold]
 * @property {string} [ticket]
 */

/**
 * @typedef {object} Test
 * @property {string} test
 * @property {Card} card
 * @property {string} [strip]
 * @property {boolean} [quarantined]
 * @property {{since?: string, clean_runs: number, needed_runs: number}} [quarantine]
 * @property {Json} [evidence] Absent where the page had no room for it.
 */

/**
 * @typedef {object} Entry One test, or a group that failed together.
 * @property {number} section
 * @property {number} size How many tests it has; `members` may name fewer.
 * @property {number[]} members Indexes into `data.tests`.
 */

/**
 * @typedef {object} Data
 * @property {{findings?: string, pass_rates?: string, scope?: string, unstable?: string,
 *   notice?: string, problems?: {message: string, url?: string}[], not_shown?: string,
 *   notes: string[], id_rules: string[]}} headline
 * @property {{title: string, entries: number, pressing: boolean}[]} sections Only the `pressing`
 *   ones are listed by default.
 * @property {Json} [summary]
 * @property {Test[]} tests
 * @property {Entry[]} entries In order of rank.
 * @property {Json} [without] See render/html/what_if.h.
 * @property {{total: number, members: number[]}} quarantine
 * @property {Json[]} incidents
 * @property {number} incident_count
 * @property {Json[]} records Those of a backtest, a bisection or a hunt.
 */

/** @type {Data} */
const data = JSON.parse(document.getElementById("data")?.textContent ?? "");
const summary = data.summary ?? {};
const testsById = new Map(data.tests.map((test) => [test.test, test]));
const swept = Boolean(data.summary) || data.tests.length > 0;

/** @param {string} kind */
const recordsOf = (kind) => data.records.filter((record) => record.kind === kind);

/**
 * @typedef {object} View A part of the front page.
 * @property {string} id
 * @property {string} title Its name in the masthead, and its heading.
 * @property {boolean} [headed] It draws its own heading.
 * @property {string} [short] In the masthead, in place of a long title.
 * @property {() => Content} draw Its nodes, or nothing if it has nothing to show.
 */

/** @type {View[]} In the order of the page. */
const views = [];

/**
 * The tags for a view's headings. Without a sweep the view is the whole page, so it gets the h1.
 * @returns {("h1" | "h2" | "h3")[]}
 */
const ownHeadings = () => (swept ? ["h2", "h3"] : ["h1", "h2"]);
