#include "unit.h"

#include "git/diff.h"

#include <stdlib.h>
#include <string.h>

static void paths_lose_their_prefix_and_nothing_else(void **state)
{
	static const char *const cases[][2] = {
		{ "diff --git i/t/a w/t/a\n--- i/t/a\n+++ w/t/a\n", "t/a" },
		{ "diff --git b/a b/a\n--- /dev/null\n+++ b/a\n", "b/a" },
		{ "diff --git t/a u/b\nrename from t/a\nrename to u/b\n--- t/a\n+++ u/b\n", "u/b" },
		{ "diff --git a/a b b/a b\n--- a/a b\t\n+++ b/a b\t\n", "a b" },
		{ "--- /dev/null\n+++ \"b/\\303\\251\\t\\\\\"\n", "\303\251\t\\" },
		{ "--- old/a\t2026-01-01\n+++ ./new/a\t2026-01-02\r\n", "new/a" },
	};

	(void)state;
	for (size_t i = 0; i < FG_LENGTH(cases); i++) {
		struct fg_buf text = { 0 };
		fg_diff diff = { 0 };

		fg_buf_adds(&text, cases[i][0]);
		fg_diff_parse(&diff, &text, "case");
		assert_int_equal(diff.count, 1);
		assert_string_equal(diff.items[0].path, cases[i][1]);
		fg_diff_release(&diff);
		fg_buf_release(&text);
	}
}

/* Adds a hunk of lines that look like a diff's own, and what a reader should make of them. */
static void add_hunk(struct fg_buf *text, struct fg_buf *expected, long first, unsigned *seed)
{
	static const char *const bodies[] = {
		"", "-- a/x", "++ b/x", "@@ -1 +1 @@", "diff --git a b", "\\ x"
	};
	struct fg_buf lines = { 0 };
	long old = 0, new = 0;

	for (int left = 1 + rand_r(seed) % 8; left; left--) {
		char sign = "+- "[rand_r(seed) % 3];
		const char *body = bodies[rand_r(seed) % FG_LENGTH(bodies)];

		fg_buf_addf(&lines, "%c%s%s\n", sign, body, rand_r(seed) % 2 ? "\r" : "");
		if (rand_r(seed) % 8 == 0)
			fg_buf_adds(&lines, "\\ No newline at end of file\n");
		old += sign != '+';
		if (sign != '-')
			fg_buf_addf(expected, "%ld%c%s\n", first + new ++, sign, body);
	}
	fg_buf_addf(text, "@@ -%ld,%ld +%ld,%ld @@\n%s", first, old, first, new, lines.data);
	fg_buf_release(&lines);
}

static void no_content_is_taken_for_a_header(void **state)
{
	(void)state;
	for (unsigned round = 0; round < 500; round++) {
		struct fg_buf text = { 0 }, expected = { 0 }, got = { 0 };
		fg_diff diff = { 0 };
		unsigned seed = round;

		fg_buf_adds(&text, "--- a/a\n+++ b/a\n");
		for (long first = 1; first < 60; first += 20)
			add_hunk(&text, &expected, first, &seed);
		fg_buf_cut(&text, text.length - round % 2);
		fg_diff_parse(&diff, &text, "round");
		assert_int_equal(diff.count, 1);
		for (size_t i = 0; i < diff.items[0].lines.count; i++) {
			const struct fg_diff_line *line = &diff.items[0].lines.items[i];

			fg_buf_addf(&got, "%ld%c%.*s\n", line->number, line->added ? '+' : ' ',
				    (int)line->length, line->text);
		}
		assert_string_equal(fg_buf_text(&got), fg_buf_text(&expected));
		fg_diff_release(&diff);
		fg_buf_release(&text);
		fg_buf_release(&expected);
		fg_buf_release(&got);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(paths_lose_their_prefix_and_nothing_else),
		cmocka_unit_test(no_content_is_taken_for_a_header),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
