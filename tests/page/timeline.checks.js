// The timeline and the backtest. tests/cli/timelines.bash makes their pages.
const texts = (page, selector) => page.locator(selector).allTextContents();
const steps = (page) => texts(page, ".hunt-step > :first-child");
const records = (page, kind) =>
	page.evaluate(
		(wanted) =>
			JSON.parse(document.getElementById("data").textContent).records.filter(
				(each) => each.kind === wanted,
			),
		kind,
	);

module.exports = ({ assert, open, test, violations }) => {
	test("a hunt shows the culprit, each patch with its three checks, and the mock", async () => {
		const page = await open("hunt", "", "dark");
		assert.match(
			await page.textContent("h1"),
			/^Commit \w{8} broke the test, and the mock’s patch is verified\.$/,
		);
		assert.match(await page.textContent(".notice"), /No model was asked/);
		assert.deepEqual((await steps(page)).slice(2), [
			"Patch 1 mock ✕ refuted",
			"Patch 2 mock ✓ verified",
		]);
		assert.equal(
			(await texts(page, ".hunt-checks .toned")).join(),
			"✓ passed,– not run,✕ failed,✓ passed,– not run,✓ passed",
		);
		assert.match(await page.textContent(".guilty"), /Work out the share once/);
		assert.match(await page.locator(".diff-removed").first().textContent(), /^-\tleft=/);
		assert.deepEqual(await violations({ runOnly: ["color-contrast"] }), []);
	});

	test("each run is drawn on its commit's row, and the keyboard steps through them", async () => {
		const page = await open("hunt");
		const probes = await records(page, "probe");
		const drawn = await page.evaluate(() => {
			const middle = (node) => node.getBBox().y + node.getBBox().height / 2;
			const rows = [...document.querySelectorAll(".search-row")];
			const rowOf = (mark) =>
				rows.find((row) => Math.abs(middle(row.firstChild) - middle(mark)) < 1);
			return [...document.querySelectorAll(".chart [class^=probe-]")].map(
				(mark) => `${rowOf(mark).querySelector(".search-hash").textContent} ${mark.classList}`,
			);
		});
		assert.deepEqual(
			drawn,
			probes.map((probe) => `${probe.commit.slice(0, 8)} probe-${probe.outcome}`),
		);
		assert.match(await page.textContent(".search-levels"), /×(3|7|15)/);
		assert.match(await page.textContent(".chart"), /resumed/);
		await page.getByRole("slider").press("Home");
		await page.getByRole("slider").press("ArrowRight");
		assert.ok(
			(await page.textContent(".search-readout")).startsWith(
				`Run 2, from the log: ${probes[1].commit.slice(0, 8)}`,
			),
		);
	});

	test("a search without a culprit or a patch claims none", async () => {
		for (const [name, headline, last] of [
			["more/spent", /^The search named no culprit/, /^Culprit – undecided/],
			["more/unfinished", /^The search has not finished/, /^Culprit – undecided/],
			["more/no-culprit", /^No commit/, /^Culprit – none/],
			["more/no-model", /broke the test\.$/, /^Patch – not sought/],
			["more/untestable", /^The search named no culprit/, /^Culprit – undecided/],
		]) {
			const page = await open(name);
			assert.match(await page.textContent("h1"), headline);
			assert.match((await steps(page)).at(-1), last);
			assert.equal(await page.locator(".guilty").count(), Number(name === "more/no-model"));
			assert.doesNotMatch(await page.innerHTML("main"), /mock|undefined|NaN/);
			assert.equal(
				(await page.textContent(".chart")).includes("untestable"),
				name === "more/untestable",
			);
		}
	});

	test("a backtest sets two settings side by side, and its charts end at the totals", async () => {
		const page = await open("more/backtest");
		const totals = (await records(page, "backtest")).filter((each) => each.scope === "total");
		const [{ red_runs: red, red_runs_saved: saved }] = totals;
		assert.ok(saved > 0);
		const [{ red_jobs: jobs, jobs_explained: explained }] = totals;
		assert.ok(explained > 0);
		assert.equal(
			await page.textContent("h1"),
			`Of ${jobs} red jobs, ${explained} would have been explained; no break began.`,
		);
		assert.ok(
			(await texts(page, ".own-lead"))[1].startsWith(
				`With defaults, quarantine would have saved ${saved} of ${red} red runs; with timid.ini, 0.`,
			),
		);
		assert.deepEqual(await texts(page, "tbody tr:nth-child(7) > *"), [
			"saved",
			`${saved}`,
			"0",
			`−${saved}`,
		]);
		assert.deepEqual(
			await texts(page, ".chart g text"),
			[
				"jobs_explained",
				"breaks_missed",
				"red_runs_saved",
				"false_greens",
				"tickets_opened",
				"listed",
			].flatMap((key) => totals.map((total) => `${total[key]}`)),
		);
		assert.match(
			await page.locator(".replay-masked").last().textContent(),
			/^wobbly.*only with defaults$/,
		);
	});

	test("hostile subjects, diffs, answers and names stay text", async () => {
		const page = await open("hostile-timeline");
		assert.equal(await page.locator("main img, main script").count(), 0);
		for (const place of [
			".own-lead bdi",
			".replay-masked",
			".search-readout",
			".hunt-diff",
			"blockquote",
		])
			assert.match(await page.locator(place).first().textContent(), /<img src=x/, place);
	});
};
