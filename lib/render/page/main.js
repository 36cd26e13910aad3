// Draws the front page.
for (const view of views) {
	const body = present(view.draw());
	if (body.length)
		document.getElementById("main").append(el("section", { id: view.id }, !view.headed && el("h2", null, view.title), body));
}
fitCharts();
addEventListener("resize", fitCharts);
