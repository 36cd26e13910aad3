// The data (see html_data.h), and the only code that makes nodes. Text never becomes markup.
const data = JSON.parse(document.getElementById("data").textContent);
const summary = data.summary ?? {};

// The parts of the front page, in order: { id, title, draw }. `draw` returns the part's nodes, or
// nothing if it has nothing to show. `title` names it in the masthead and, unless `headed`, heads it.
const views = [];

const recordsOf = (kind) => data.records.filter((record) => record.kind === kind);
const isWebUrl = (url) => /^https?:\/\/[^\s]+$/i.test(url ?? "");
const present = (children) =>
	[children].flat(Infinity).filter((child) => child || child === 0);

function fill(node, attributes, children) {
	for (const [name, value] of Object.entries(attributes ?? {})) {
		if (value === undefined || value === null || value === false) continue;
		if (typeof value === "function") node.addEventListener(name.slice(2), value);
		else if (name !== "href" || isWebUrl(value) || String(value).startsWith("#"))
			node.setAttribute(name, value);
	}
	for (const child of present(children)) node.append(child);
	return node;
}

// el("p", { class: "note", onclick }, "text", node, [more], null)
function el(tag, attributes, ...children) {
	return fill(document.createElement(tag), attributes, children);
}

function svg(tag, attributes, ...children) {
	return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

// A link if `url` is a web address, and else just its label.
function link(url, ...label) {
	return isWebUrl(url) ? el("a", { href: url }, label) : el("span", null, label);
}

// `columns` are { title, class, cell(row) }. On a phone, each row becomes a block of labelled cells.
function table(columns, rows) {
	const head = (column) => el("th", { scope: "col", class: column.class }, column.title);
	const cell = (column, row) =>
		el("td", { class: column.class, "data-title": column.title }, column.cell(row));
	const line = (row) => el("tr", null, columns.map((column) => cell(column, row)));
	return el(
		"table",
		null,
		el("thead", null, el("tr", null, columns.map(head))),
		el("tbody", null, rows.map(line)),
	);
}

// `pairs` are [term, description]; those with no description are left out.
function facts(pairs) {
	const known = pairs.filter(([, description]) => present(description).length);
	const pair = ([term, description]) => [el("dt", null, term), el("dd", null, description)];
	return el("dl", { class: "facts" }, known.map(pair));
}

// A chart that `draw(width)` draws anew for each width, so that its text keeps its size.
function fitted(draw) {
	const box = el("div", { class: "chart" });
	let drawnAt = 0;
	box.fit = () => {
		if (!box.clientWidth || box.clientWidth === drawnAt) return;
		drawnAt = box.clientWidth;
		box.replaceChildren(draw(drawnAt));
	};
	return box;
}

function fitCharts() {
	for (const box of document.querySelectorAll(".chart")) box.fit?.();
}
