// Helpers that build DOM nodes. No other script makes any, so untrusted text never becomes markup.

/** @typedef {unknown} Content A node, text, a number or a list of such; all else is left out. */
/** @typedef {Record<string, unknown> | null} Attributes A function listens: { onclick }. */

/** @param {string | undefined} url */
const isWebUrl = (url) => /^https?:\/\/[^\s]+$/i.test(url ?? "");

/** @param {Content} children */
const present = (children) => [children].flat(20).filter((child) => child || child === 0);

/**
 * Spells out the characters that would hide or reorder the text around them.
 * @param {unknown} text
 */
function visible(text) {
	return String(text).replace(/(?![\n\t\r])[\p{Cc}\p{Bidi_Control}]/gu, (mark) => {
		return `‹U+${mark.charCodeAt(0).toString(16).toUpperCase().padStart(4, "0")}›`;
	});
}

/**
 * Sets the attributes, and replaces the children.
 * @template {Element} T
 * @param {T} node @param {Attributes} attributes @param {Content} children
 */
function fill(node, attributes, children) {
	for (const [name, value] of Object.entries(attributes ?? {})) {
		if (value === undefined || value === null || value === false) continue;
		if (typeof value === "function")
			node.addEventListener(name.slice(2), /** @type {EventListener} */ (value));
		else if (name !== "href" || isWebUrl(String(value)) || String(value).startsWith("#"))
			node.setAttribute(name, visible(value));
	}
	node.replaceChildren();
	for (const child of present(children))
		node.append(child instanceof Node ? child : visible(child));
	return node;
}

/**
 * el("p", { class: "note", onclick }, "text", node, [more], null)
 * @template {keyof HTMLElementTagNameMap} K
 * @param {K} tag @param {Attributes} [attributes] @param {...Content} children
 */
function el(tag, attributes = null, ...children) {
	return fill(document.createElement(tag), attributes, children);
}

/** @param {string} tag @param {Attributes} [attributes] @param {...Content} children */
function svg(tag, attributes = null, ...children) {
	return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/**
 * A link if `url` is a web address, and else just its label.
 * @param {string | undefined} url @param {...Content} label
 */
function link(url, ...label) {
	return isWebUrl(url) ? el("a", { href: url }, label) : el("span", null, label);
}

/** @param {...Content} text For screen readers alone. */
const spoken = (...text) => el("span", { class: "spoken" }, text);

/**
 * @template Row
 * @typedef {{title: string, class?: string, cell: (row: Row) => Content}} Column
 */

/**
 * On a phone, each row becomes a block of labelled cells.
 * @template Row
 * @param {Column<Row>[]} columns @param {Row[]} rows
 * @param {(row: Row) => string} [groupOf] A title over each stretch of rows that share it.
 */
function table(columns, rows, groupOf = () => "") {
	const heads = columns.map((column) =>
		el("th", { scope: "col", class: column.class }, column.title),
	);
	const whole = el("table", null, el("thead", null, el("tr", null, heads)));
	rows.forEach((row, at) => {
		const group = groupOf(row);
		if (at === 0 || group !== groupOf(rows[at - 1])) {
			const title = el("th", { scope: "rowgroup", colspan: columns.length }, group);
			whole.append(el("tbody", null, group && el("tr", { class: "heading" }, title)));
		}
		const cells = columns.map((column) =>
			el("td", { class: column.class, "data-title": column.title }, column.cell(row)),
		);
		whole.lastElementChild?.append(el("tr", null, cells));
	});
	return whole;
}

/** @param {[string, Content][]} pairs Terms with no description are left out. */
function facts(pairs) {
	const known = pairs.filter(([, description]) => present(description).length);
	const lines = known.map(([term, text]) => [el("dt", null, term), el("dd", null, text)]);
	return el("dl", { class: "facts" }, lines);
}

/**
 * Content that is drawn when it is first opened.
 * @param {string} title @param {() => Content} draw
 */
function folded(title, draw) {
	const body = el("div");
	const ontoggle = () => body.hasChildNodes() || fill(body, null, draw());
	return el("details", { ontoggle }, el("summary", null, title), body);
}

/**
 * The first `few` items, and a button for the rest.
 * @template Item
 * @param {Item[]} items @param {number} few @param {(items: Item[]) => Content} draw
 */
function firstFew(items, few, draw) {
	const box = el("div", { tabindex: -1 });
	const onclick = () => {
		const next = box.querySelectorAll("a").length;
		fill(box, null, draw(items));
		(box.querySelectorAll("a")[next] ?? box).focus({ preventScroll: true });
	};
	const more = el("button", { type: "button", class: "more", onclick });
	fill(more, null, `Show all ${number(items.length)}`);
	return fill(box, null, [draw(items.slice(0, few)), items.length > few && more]);
}

/** @type {WeakMap<Element, () => void>} */
const fitters = new WeakMap();

/**
 * A chart that is drawn anew for each width, so that its text keeps its size.
 * @param {(width: number) => Content} draw
 */
function fitted(draw) {
	const box = el("div", { class: "chart" });
	let drawnAt = 0;
	fitters.set(box, () => {
		if (!box.clientWidth || box.clientWidth === drawnAt) return;
		drawnAt = box.clientWidth;
		fill(box, null, draw(drawnAt));
	});
	return box;
}

function fitCharts() {
	for (const box of document.querySelectorAll(".chart")) fitters.get(box)?.();
}
