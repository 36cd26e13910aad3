// Marks of runs, and charts of rates by week. Each mark has a shape as well as a colour.

/**
 * The outline of each mark of a test's `strip` and `grid`, in a box at x, y.
 * @type {Record<string, {class: string, path: (x: number, y: number, w: number, h: number) => string}>}
 */
const MARKS = {
	".": { class: "pass", path: (x, y, w, h) => `M${x} ${y + h * 0.72}h${w}v${h * 0.28}h${-w}z` },
	x: { class: "some", path: (x, y, w, h) => `M${x} ${y + h * 0.36}h${w}v${h * 0.64}h${-w}z` },
	F: { class: "fail", path: (x, y, w, h) => `M${x} ${y}h${w}v${h}h${-w}z` },
	f: { class: "retry", path: (x, y, w, h) => `M${x} ${y + h}l${w / 2} ${-h}l${w / 2} ${h}z` },
	i: {
		class: "incident",
		path: (x, y, w, h) => `M${x + 0.5} ${y + 0.5}h${w - 1}v${h - 1}h${1 - w}z`,
	},
	s: { class: "skip", path: (x, y, w, h) => `M${x + w / 4} ${y + h - 2}h${w / 2}v2h${-w / 2}z` },
};

/**
 * One path for each kind of mark, however many runs there are.
 * @param {string} marks @param {{x: number, y: number, step: number, height: number}} box
 */
function markPaths(marks, { x, y, step, height }) {
	const width = step - (step > 6 ? 2 : 1);
	return Object.entries(MARKS).map(([mark, shape]) => {
		const d = [...marks].map((each, at) =>
			each === mark ? shape.path(x + at * step, y, width, height) : "",
		);
		return marks.includes(mark) && svg("path", { class: `mark ${shape.class}`, d: d.join("") });
	});
}

/** @param {Record<string, string>} meanings @param {string} used The marks to explain. */
function legend(meanings, used) {
	const items = Object.entries(meanings).map(([mark, meaning]) => {
		const shape = markPaths(mark, { x: 0, y: 0, step: 9, height: 14 });
		const key = svg("svg", { width: 8, height: 14, "aria-hidden": "true" }, shape);
		return used.includes(mark) && el("li", null, key, meaning);
	});
	return el("ul", { class: "legend" }, items);
}

const STRIP_MEANINGS = {
	".": "passed",
	x: "some cells failed",
	F: summary.cells > 1 ? "all failed" : "failed",
	f: "passed on retry",
	i: "incident",
	s: "skipped",
};

/** @param {string} marks @param {number} runs How many to draw, the newest on the right. */
function strip(marks, runs, step = 5, height = 18) {
	const latest = marks.slice(-runs);
	const failed = latest.replace(/[.s]/g, "").length;
	const label = `Failed in ${failed} of its last ${count(latest.length, "run")}`;
	const paths = markPaths(latest, { x: (runs - latest.length) * step, y: 0, step, height });
	const frame = { class: "strip", width: runs * step, height, role: "img", "aria-label": label };
	return svg("svg", frame, paths);
}

/** @param {number} share */
const meter = (share, kind = "") =>
	el(
		"span",
		{ class: `meter ${kind}`, "aria-hidden": "true" },
		el("span", { style: `width: ${100 * Math.min(1, share || 0)}%` }),
	);

/**
 * The 95% Wilson interval, as fg_wilson() in lib/math has it.
 * @param {number} hits @param {number} total
 */
function wilson(hits, total) {
	const z = 1.959963984540054;
	const centre = (hits + (z * z) / 2) / (total + z * z);
	const reach = (z * Math.sqrt((hits * (total - hits)) / total + (z * z) / 4)) / (total + z * z);
	return [hits ? centre - reach : 0, hits < total ? centre + reach : 1];
}

/**
 * The least round share that is not below `share`.
 * @param {number} share
 */
const roundTop = (share) => [0.01, 0.02, 0.04, 0.1, 0.2, 0.4, 0.6].find((top) => top >= share) ?? 1;

/**
 * @typedef {{time: number, hits: number, total: number}} Week `time` is that of its start.
 * @typedef {{name: string, class: string, weeks: Week[], band?: boolean}} Series
 * @typedef {{x: (time: number) => number, y: (share: number) => number}} Scales
 */

/** @param {Series} series @param {Scales} scales */
function seriesShapes(series, { x, y }) {
	const middle = (/** @type {Week} */ week) => x(week.time + 3.5 * DAY);
	const bands = series.weeks.map(({ time, hits, total }) => {
		const [low, high] = wilson(hits, total).map(y);
		return `M${x(time) + 0.5} ${low}V${high}H${x(time + 7 * DAY) - 0.5}V${low}z`;
	});
	// A week with no run leaves a gap.
	const line = series.weeks.map((week, at) => {
		const joined = at > 0 && week.time - series.weeks[at - 1].time < 8 * DAY;
		return `${joined ? "L" : "M"}${middle(week)} ${y(week.hits / week.total)}`;
	});
	const r = x(7 * DAY) - x(0) > 12 ? 3.5 : 2;
	const dots = series.weeks.map((week) => {
		const figures = `${week.hits} of ${week.total} (${percent(week.hits / week.total)})`;
		const title = svg("title", null, `${series.name}, week of ${shortDay(week.time)}: ${figures}`);
		return svg("circle", { cx: middle(week), cy: y(week.hits / week.total), r }, title);
	});
	return svg(
		"g",
		{ class: `series ${series.class}` },
		series.band && svg("path", { class: "band", d: bands.join("") }),
		svg("path", { class: "line", d: line.join("") }),
		dots,
	);
}

/**
 * A chart of rates over the weeks of the summary's trend.
 * @param {string} label What it shows, for those who cannot see it.
 * @param {Series[]} all
 * @param {{top: number, over?: (scales: Scales) => Content}} options
 */
function weeklyChart(label, all, { top, over }) {
	const first = Date.parse(summary.trend[0].time);
	const weeks = Math.round((Date.parse(summary.trend.at(-1).time) - first) / (7 * DAY)) + 1;
	return fitted((width) => {
		const [left, above, plot] = [40, 24, 160];
		/** @type {Scales} */
		const scales = {
			x: (time) => left + ((width - left - 1) * (time - first)) / (weeks * 7 * DAY),
			y: (share) => above + plot * (1 - Math.min(1, share / top)),
		};
		const rules = [0, top / 2, top].map((share) => [
			svg("path", { class: "rule", d: `M${left} ${scales.y(share)}H${width}` }),
			svg(
				"text",
				{ x: left - 6, y: scales.y(share) + 4, class: "end" },
				`${+(100 * share).toFixed(1)}%`,
			),
		]);
		const every = Math.ceil(weeks / Math.max(1, (width - left) / 72));
		const dates = Array.from({ length: Math.ceil(weeks / every) }, (_, at) => {
			const time = first + at * every * 7 * DAY;
			const x = scales.x(time);
			return (
				x < width - 44 && [
					svg("path", { class: "rule", d: `M${x} ${above + plot}v5` }),
					svg("text", { x, y: above + plot + 18 }, shortDay(time)),
				]
			);
		});
		const frame = { width, height: above + plot + 24, role: "img", "aria-label": label };
		const shapes = all.map((series) => seriesShapes(series, scales));
		return svg("svg", frame, rules, dates, shapes, over?.(scales));
	});
}

/** @param {[Node, string][]} items Each a sample, drawn in 24 by 14, and its meaning. */
function plotKey(items) {
	const sample = { width: 24, height: 14, "aria-hidden": "true" };
	return el(
		"ul",
		{ class: "legend" },
		items.map(([drawing, meaning]) => el("li", null, svg("svg", sample, drawing), meaning)),
	);
}

/** @param {string} name */
const lineSample = (name) => svg("g", { class: name }, svg("polyline", { points: "0,7 24,7" }));
