// The page of a sweep, as a reader uses it.
const texts = (page, selector) => page.locator(selector).allTextContents();
const listed = (page) => texts(page, ".entries .own");
const focused = (page) => page.evaluate(() => document.activeElement.textContent);
const addressOf = (test) => `#${new URLSearchParams({ test })}`;

module.exports = ({ assert, audit, open, test, trouble, violations }) => {
	test("it opens with the finding and a red run's matrix", async () => {
		const page = await open("shop");
		assert.match(await page.textContent("h1"), /^One job passes 89% .* a whole run 67%\.$/);
		assert.deepEqual(await texts(page, ".axis"), ["", "1", "2", "linux", "mac"]);
		assert.deepEqual(await texts(page, ".tile.red"), ["✕mac-1 failed"]);
		assert.deepEqual(await texts(page, ".red-jobs a"), ["often"]);
	});

	test("the list is ranked, and can be searched, filtered and sorted", async () => {
		const page = await open("shop");
		assert.deepEqual(await listed(page), ["broken", "often", "seldom"]);
		await page.getByLabel("Sort").selectOption("Red runs");
		assert.deepEqual(await listed(page), ["often", "broken", "seldom"]);
		await page.getByRole("radio", { name: "Flakes" }).check();
		assert.deepEqual(await listed(page), ["often", "seldom"]);
		await page.getByRole("searchbox").fill("REFUSED shop");
		assert.deepEqual(await listed(page), ["often"]);
		await page.reload();
		assert.deepEqual(await listed(page), ["often"]);
		await page.getByRole("searchbox").fill("nothing of the kind");
		assert.match(await page.textContent(".status"), /^No test/);
		assert.deepEqual(await listed(await open("shop", "#q=healed&sort=constructor")), ["healed"]);
	});

	test("it says how green CI would be without the top few", async () => {
		const page = await open("shop");
		await page.getByRole("slider").press("End");
		assert.match(await page.textContent("output"), /the break and the top 2 flakes.* 95% of runs/);
		await page.getByRole("slider").press("Home");
		assert.match(
			await page.textContent("output"),
			/^Without the break, .* 77% of runs \(was 67%\)/,
		);
	});

	test("a test's own link leads to its evidence", async () => {
		const page = await open("shop", addressOf("shop::broken"));
		const text = await page.innerText("main");
		for (const part of ["regression", "last good c54", "linux-1", "6/60", "12 failures", "boom"])
			assert.ok(text.includes(part), part);
		assert.equal(await page.locator("path.onset").count(), 2);
		assert.equal(await page.locator("path.band").count(), 1);
		assert.equal(
			await page.getByRole("link", { name: "60" }).getAttribute("href"),
			"https://ci.example/60",
		);
		assert.equal(await page.locator("a[href='https://ci.example/issues/7']:visible").count(), 1);
		await audit();
		await open("shop", addressOf("shop::often"));
		assert.match(await page.innerText(".messages"), /likely cause: network/);
		await open("shop", addressOf("shop::absent"));
		assert.match(await page.innerText("main"), /no test by that name/);
	});

	test("a similar failure names its ticket, whether or not that has a number", async () => {
		const page = await open("similar", addressOf("t0"));
		assert.deepEqual(await texts(page, "[data-title=Ticket]"), ["#7 (open)", "QA-8 (closed)"]);
	});

	test("quarantine, incidents and the trend are told", async () => {
		const page = await open("shop");
		assert.match(
			await page.innerText("#quarantine"),
			/seldom.*21 days since 2026-01-10\s+\d+ of \d+ clean runs/s,
		);
		assert.match(await page.innerText("#incidents"), /2026-01-02\s+the mirror is down\s+30/);
		assert.equal(await page.locator("#trend .chart circle").count(), 10);
	});

	test("the keyboard reaches a test, and comes back to the same place", async () => {
		const page = await open("shop");
		await page.keyboard.type("/often");
		await page.keyboard.press("Tab");
		await page.keyboard.press("Tab");
		await page.keyboard.press("Enter");
		await page.waitForSelector(".test h1:focus");
		assert.equal(await page.title(), "often · FlakeGuard");
		await page.keyboard.press("Escape");
		await page.waitForSelector(".entries");
		assert.equal(await focused(page), "shop::often");
		assert.deepEqual(await listed(page), ["often"]);
	});

	test("the dark theme is legible, and the button overrules it", async () => {
		const page = await open("shop", "", "dark");
		const paper = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
		const dark = await paper();
		assert.deepEqual(await violations({ runOnly: ["color-contrast"] }), []);
		await page.getByRole("button", { name: "light and dark" }).click();
		assert.notEqual(await paper(), dark);
	});

	test("hostile names, messages and addresses stay text", async () => {
		const page = await open("hostile");
		const planted = "main :is(img, script, b:not(.tile b)), a:not([href^='#'])";
		assert.equal(await page.locator(planted).count(), 0);
		await page.click(".entries a");
		await page.waitForSelector(".test h1");
		await page.reload();
		assert.match(
			await page.textContent(".test h1"),
			/<\/script><img src=x onerror=alert\(1\)><!--&#1%‹U\+202E›/,
		);
		assert.match(await page.innerText(".messages"), /<b>bold<\/b>/);
		assert.equal(await page.innerText(".notice:visible"), "<b>Half</b> is missing.");
		await audit();
		assert.equal(await page.locator(planted).count(), 0);
	});

	test("records of the first release, and bare histories, have a test's view too", async () => {
		for (const name of ["released", "bare"]) {
			const page = await open(name);
			await page.click(".entries a");
			await page.getByRole("heading", { name: "Latest runs" }).waitFor();
			assert.doesNotMatch(await page.innerHTML("main"), /undefined|NaN/);
		}
	});

	test("one day's runs in one cell name the day once, and speak of no cells", async () => {
		const page = await open("day");
		assert.deepEqual(await texts(page, "#decide .legend li"), ["passed", "failed"]);
		await page.click(".entries a");
		await page.waitForSelector(".test h1");
		assert.equal(await page.locator(".test svg text", { hasText: "5 Jan" }).count(), 1);
	});

	test("green is told from unknown", async () => {
		assert.match(await (await open("green")).innerText("main"), /passes 100%.*no test failed/s);
		const unknown = await (await open("empty")).innerText("main");
		assert.match(unknown, /nothing is known/);
		assert.doesNotMatch(unknown, /no test failed|passes/);
	});

	test("a long list is shown a few at a time, and a group names its members", async () => {
		const page = await open("crowd");
		assert.equal((await listed(page)).length, 15);
		await page.getByRole("button", { name: "Show all 20" }).click();
		assert.equal((await listed(page)).length, 20);
		assert.equal(await focused(page), (await listed(page))[15]);
		await open("crowd", addressOf("t0"));
		assert.deepEqual(await texts(page, ".members a"), ["t1", "t2"]);
	});

	test("the audit can fail, and the page's policy stops a planted script", async () => {
		const page = await open("empty");
		await page.evaluate(() => {
			const script = Object.assign(document.createElement("script"), { text: "window.ran = 1" });
			document.querySelector("main").append(script, document.createElement("button"));
		});
		assert.equal(await page.evaluate(() => window.ran), undefined);
		await assert.rejects(audit, /button-name/);
		assert.match(trouble.splice(0).join(), /Content Security Policy/);
	});
};
