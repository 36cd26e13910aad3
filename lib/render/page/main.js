// The masthead, and which view the address shows: #test=ID, or else the front page.

/** @param {string} id */
const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

const frontPage = el("div");
const testPage = el("article", { class: "test" });
const pageTitle = present(["FlakeGuard", summary.repo]).join(": ");

/** Where the reader left the front page. */
const left = { address: "#", scroll: 0, focus: /** @type {Element | null} */ (null) };

/** @returns {View[]} Those that have something to show. */
function drawFrontPage() {
	const shown = views.filter((view) => {
		const body = present(view.draw());
		const heading = !view.headed && el("h2", null, view.title);
		if (body.length) frontPage.append(el("section", { id: view.id, tabindex: -1 }, heading, body));
		return body.length;
	});
	if (!frontPage.querySelector("h1")) frontPage.prepend(el("h1", { class: "spoken" }, pageTitle));
	return shown;
}

function themeButton() {
	const isDark = () =>
		(document.documentElement.style.colorScheme ||
			(matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light")) === "dark";
	const onclick = () => {
		document.documentElement.style.colorScheme = isDark() ? "light" : "dark";
	};
	const label = "Switch between light and dark";
	return el("button", {
		type: "button",
		class: "theme",
		title: label,
		"aria-label": label,
		onclick,
	});
}

/** @param {View[]} shown */
function drawMasthead(shown) {
	const named = shown.filter((view) => view.title);
	const links = named.map((view) => el("a", { href: `#${view.id}` }, view.short ?? view.title));
	const logo = svg(
		"svg",
		{ width: 17, height: 17, "aria-hidden": "true" },
		svg("path", { class: "mark pass", d: "M0 0h7.5v7.5H0zM0 9.5h7.5V17H0zM9.5 9.5H17V17H9.5z" }),
		svg("circle", { class: "mark fail", cx: 13.25, cy: 3.75, r: 3.75 }),
	);
	fill(byId("masthead"), null, [
		el("a", { class: "brand", href: "#" }, logo, "FlakeGuard"),
		el(
			"p",
			{ class: "scope" },
			data.headline.scope?.split(/(?<=, )/).map((words) => el("span", null, words)),
		),
		links.length > 1 && el("nav", { "aria-label": "Parts of the report" }, links),
		themeButton(),
	]);
}

/** @param {string} id */
function showTest(id) {
	if (!frontPage.hidden) Object.assign(left, { scroll: scrollY, focus: document.activeElement });
	fill(testPage, null, [
		el("a", { class: "back", href: left.address }, "← All tests"),
		drawTest(id),
	]);
	[frontPage.hidden, testPage.hidden] = [true, false];
	document.title = `${visible(splitName(id)[1])} · ${pageTitle}`;
	fitCharts();
	testPage.querySelector("h1")?.focus();
	scrollTo(0, 0);
}

/** @param {URLSearchParams} address */
function showFrontPage(address) {
	const returning = frontPage.hidden && (location.hash || "#") === left.address;
	[frontPage.hidden, testPage.hidden] = [false, true];
	document.title = pageTitle;
	const anchor = document.getElementById(location.hash.slice(1));
	if (!anchor) chooseFromAddress(address);
	fitCharts();
	if (returning) {
		if (left.focus instanceof HTMLElement) left.focus.focus();
		scrollTo(0, left.scroll);
	} else if (anchor || address.size) {
		(anchor ?? document.getElementById("decide"))?.scrollIntoView();
	}
}

/** @param {HashChangeEvent} [event] */
function route(event) {
	const address = new URLSearchParams(location.hash.slice(1));
	const id = address.get("test");
	if (event && !frontPage.hidden) left.address = new URL(event.oldURL).hash || "#";
	if (id === null) showFrontPage(address);
	else showTest(id);
}

/** @param {KeyboardEvent} event */
function shortcut(event) {
	if (event.ctrlKey || event.metaKey || event.altKey) return;
	const search = document.getElementById("search");
	if (event.key === "Escape" && frontPage.hidden) {
		location.hash = left.address;
	} else if (event.key === "/" && search && !frontPage.hidden && event.target !== search) {
		event.preventDefault();
		search.focus();
	}
}

drawMasthead(drawFrontPage());
// Outside both views, since a link may lead straight to a test.
const { notice, problems = [] } = data.headline;
fill(byId("main"), null, [
	notice && el("p", { class: "notice" }, notice),
	problems.map(({ message, url }) =>
		el("p", { class: "notice" }, message, " ", url && link(url, url)),
	),
	frontPage,
	testPage,
]);
route();
addEventListener("hashchange", route);
addEventListener("keydown", shortcut);
addEventListener("resize", fitCharts);
