#include "unit.h"

#include "base/alloc.h"
#include "signature/version1.h"

#include <stdbool.h>
#include <string.h>

#define PAGE "Welcome back, and here is a very long page of text that changes"

/* Quarantine lists hold these hashes. If this test fails, the change belongs in a version 2. */
TEST(version_1_never_changes)
{
	static const struct {
		const char *message, *masked, *signature;
	} cases[] = {
		{ "", "", "1:e3b0c44298fc1c14" },
		{ "assert 3 == -4", "assert # == #", "1:08ca4f2b590a3b72" },
		{ "OSError: no route to tcp://10.0.0.1:8786 after 30 s",
		  "OSError: no route to tcp://# after # s", "1:e9ff2f19ae5f8084" },
		{ "java.io.IOException: com.shop.db.PoolException: empty\n\tat Pool.take",
		  "IOException: PoolException: empty", "1:aaef0d708cbb5e6e" },
		{ "Expected:\n  <Cart at 0x7f3a>\nmore", "Expected: <Cart at #>",
		  "1:fbb3e02b69c8129d" },
		{ "cannot read /srv/shop/cart.json or /tmp/x9/y", "cannot read /cart.json or /",
		  "1:838382f4cf189f67" },
		{ "HTTP 503 from worker12 on Fri Dec 25", "HTTP 503 from worker# on #",
		  "1:48f597231be26a8b" },
		{ "left [<Job 1>, <Job 2>] in aB3x9Qz", "left [<Job #>] in #",
		  "1:c8c6117c064f3ace" },
	};

	for (size_t i = 0; i < FG_LENGTH(cases); i++) {
		struct fg_buf masked = { 0 };

		fg_buf_add_masked(&masked, cases[i].message);
		assert_string_equal(fg_buf_text(&masked), cases[i].masked);
		assert_string_equal(fg_signature_v1(cases[i].message).text, cases[i].signature);
		fg_buf_release(&masked);
	}
}

static bool merge(const char *const pair[2])
{
	return !strcmp(fg_signature_v1(pair[0]).text, fg_signature_v1(pair[1]).text);
}

TEST(what_varies_between_runs_is_masked)
{
	static const char *const pairs[][2] = {
		{ "expected [3] but found [-1]", "expected [10] but found [2]" },
		{ "took 1.5s", "took 900ms" },
		{ "drift 1e-05", "drift 0.25" },
		{ "sizes (1, -2, 3)", "sizes (4)" },
		{ "at 2026-01-02T03:04:05Z", "at 2027-11-12T13:14:15.5+02:00" },
		{ "due Fri, 25 Dec 2026 9:00 AM", "due Mon, 4 Jan 2027 1:30 PM" },
		{ "job 123e4567-e89b-42d3-a456-426614174000",
		  "job deadbeef-abcd-4bcd-beef-0a0b0c0d0e0f" },
		{ "<Pool at 0x7f3a2c>", "<Pool at 0x000001D2E>" },
		{ "no /home/ann/app/a.txt", "no D:\\work\\app\\a.txt" },
		{ "no /tmp/xkqpzr", "no /private/var/folders/zz/T/other" },
		{ "no file:///tmp/xkqpzr", "no C:\\Users\\a\\AppData\\Local\\Temp\\b" },
		{ "no tmpab_kqzwx.db", "no tmp0h3jjqpe.db" },
		{ "open: [<Conn 1>]", "open: [<Conn 7>, <Conn 8>, <Conn 9>]" },
		{ "asyncio.TimeoutError", "TimeoutError" },
		{ "boom\r\n  at a.js", " \x1b[31mboom#x1B[0m \n  at b.js" },
		{ "no \"Save\" in \"" PAGE "\"", "no \"Save\" in \"A \\\"new\\\" " PAGE "\"" },
	};

	for (size_t i = 0; i < FG_LENGTH(pairs); i++)
		if (!merge(pairs[i]))
			fail_msg("split: %s", pairs[i][0]);
}

TEST(different_faults_stay_apart)
{
	static const char *const pairs[][2] = {
		{ "KeyError: 'a'", "ValueError: 'a'" },
		{ "KeyError: 'name'", "KeyError: 'size'" },
		{ "assert 1 < 2", "assert 1 == 2" },
		{ "HTTP 503", "HTTP 404" },
		{ "failed with status code 500", "failed with status code 401" },
		{ "exit status 1", "exit status 137" },
		{ "no /app/a.txt", "no /app/b.txt" },
		{ "no /app/Templates/a.html", "no /app/Templates/b.html" },
		{ "no /app/tmpl/a.html", "no /app/tmpl/b.html" },
		{ "client.Get failed", "server.Get failed" },
		{ "ran ['git', 'clone']", "ran ['git', 'push']" },
		{ "panicked at a.rs:1:2:\noverflow", "panicked at a.rs:1:2:\ndeadlock" },
		{ "no \"Save\" in \"" PAGE "\"", "no \"Quit\" in \"" PAGE "\"" },
		{ "Traceback (most recent call last):\n  File \"a.py\"\nKeyError",
		  "Traceback (most recent call last):\n  File \"a.py\"\nOSError" },
		{ "保存できません", "接続できません" },
	};

	for (size_t i = 0; i < FG_LENGTH(pairs); i++)
		if (merge(pairs[i]))
			fail_msg("merged: %s", pairs[i][0]);
}

TEST(any_message_gives_a_short_line)
{
	static const char *const pieces[] = { "a",   "B",    "7",     ".",    ", ",  "-", ":",
					      "\n",  "/",    "\\",    "\"",   "[",   "]", " ",
					      "tmp", "code", "#x1B[", "\x1b", "\xe3" };
	struct fg_buf message = { 0 }, masked = { 0 };
	uint64_t seed = 1;

	for (int i = 0; i < 3000; i++) {
		fg_buf_cut(&message, 0);
		fg_buf_cut(&masked, 0);
		for (uint32_t left = random_below(&seed, i % 50 ? 20 : 3000); left; left--)
			fg_buf_adds(&message, pieces[random_below(&seed, FG_LENGTH(pieces))]);
		fg_buf_add_masked(&masked, fg_buf_text(&message));
		assert_true(masked.length <= 160);
		assert_null(strchr(fg_buf_text(&masked), '\n'));
	}
	fg_buf_release(&message);
	fg_buf_release(&masked);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(version_1_never_changes),
		cmocka_unit_test(what_varies_between_runs_is_masked),
		cmocka_unit_test(different_faults_stay_apart),
		cmocka_unit_test(any_message_gives_a_short_line),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
