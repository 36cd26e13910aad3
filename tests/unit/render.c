#include "unit.h"

#include "base/text.h"
#include "render/text/markdown.h"
#include "render/text/terminal.h"

#include <stdlib.h>
#include <string.h>

static void assert_escaped(void (*escape)(struct fg_buf *, const char *), const char *text,
			   const char *expected)
{
	struct fg_buf out = { 0 };

	escape(&out, text);
	assert_string_equal(fg_buf_text(&out), expected);
	fg_buf_release(&out);
}

static char *random_text(uint64_t *seed)
{
	static const char *const pieces[] = { "`",  "``",      "|",  "\\", " ",	   " ",	  "\n",
					      "@a", "<b>",     "::", "[",  "](",   "é",	  "漢",
					      "#1", "\033[1m", "*",  "&",  "\xff", "word" };
	struct fg_buf text = { 0 };

	for (uint32_t left = random_below(seed, 60); left; left--)
		fg_buf_adds(&text, pieces[random_below(seed, FG_LENGTH(pieces))]);
	return fg_buf_take(&text);
}

TEST(prose_stays_prose_and_the_rest_becomes_code)
{
	assert_escaped(fg_md_text, "It fails: 4% (2 of 50).", "It fails: 4% (2 of 50).");
	assert_escaped(fg_md_text, "ask @all\non #1", "ask `@all` on `#1`");
	assert_escaped(fg_md_text,
		       "WWW.a.b http://a GH-1 :x:", "`WWW.a.b` `http://a` `GH-1` `:x:`");
	assert_escaped(fg_md_text, "1. a - b", "`1.` a - b");
	assert_escaped(fg_md_text, "---", "`---`");
	assert_escaped(fg_md_text, "", "");
}

static void add_cell(struct fg_buf *out, const char *markdown)
{
	struct fg_buf cell = { 0 };

	fg_buf_adds(&cell, markdown);
	fg_md_end_cell(out, &cell);
}

TEST(code_outlasts_the_backticks_inside_it)
{
	assert_escaped(fg_md_code, "a``b", "``` a``b ```");
	assert_escaped(fg_md_code, "", "");
	assert_escaped(fg_md_block, "a\r\n\t```\n ::error::x",
		       "````text\na\n    ```\n\\ ::error::x\n````\n");
	assert_escaped(add_cell, "`a|b\\|c`", "| `a\\|b\\ \\|c` ");
}

static void link_to(struct fg_buf *out, const char *url)
{
	fg_md_link(out, "run", url);
}

TEST(only_web_addresses_become_links)
{
	static const char *const others[] = { "",	   "javascript:alert(1)", "//a",
					      "https://",  "https://a b",	  "https://a\nb",
					      "file:///a", "https://a/\033[1m" };

	assert_escaped(link_to, "https://a/b?c=1&d#e", "[run](https://a/b?c=1&d#e)");
	assert_escaped(link_to, "http://a/)<|`\\", "[run](http://a/%29%3C%7C%60%5C)");
	for (size_t i = 0; i < FG_LENGTH(others); i++)
		assert_escaped(link_to, others[i], "run");
}

/* What follows the code span at `at`, by CommonMark's rule: the next run of the same length. */
static const char *after_code(const char *at)
{
	size_t opening = strspn(at, "`"), closing = 0;

	for (at += opening; closing != opening; at += closing) {
		at += strcspn(at, "`");
		assert_true(*at);
		closing = strspn(at, "`");
	}
	return at;
}

TEST(no_markup_is_ever_left_outside_code)
{
	uint64_t seed = 1;

	for (int round = 0; round < 2000; round++) {
		char *text = random_text(&seed);
		struct fg_buf out = { 0 };

		(round % 2 ? fg_md_text : fg_md_code)(&out, text);
		assert_null(strpbrk(fg_buf_text(&out), "\n\033"));
		for (const char *at = fg_buf_text(&out); *at;
		     at = *at == '`' ? after_code(at) : at + 1)
			assert_null(strchr("@<[]#*&|\\", *at));
		fg_buf_release(&out);
		free(text);
	}
}

TEST(cut_text_fits_and_wrapped_text_starts_no_command)
{
	uint64_t seed = 2;

	for (int round = 0; round < 2000; round++) {
		struct fg_terminal screen = { .columns = 10 + random_below(&seed, 40) };
		char *text = random_text(&seed);

		fg_terminal_put(&screen, FG_STYLE_PLAIN, "a ");
		fg_terminal_put_head(&screen, FG_STYLE_RED, text);
		fg_terminal_end_line(&screen);
		fg_terminal_put(&screen, FG_STYLE_PLAIN, "a ");
		fg_terminal_put_tail(&screen, FG_STYLE_RED, text, 2);
		assert_true(screen.column + 2 <= screen.columns);
		fg_terminal_end_line(&screen);
		assert_int_equal(screen.lines, 2);
		fg_terminal_put(&screen, FG_STYLE_PLAIN, "a ");
		fg_terminal_wrap(&screen, FG_STYLE_RED, text, 2);
		assert_true(fg_utf8_valid(screen.text.data, screen.text.length));
		assert_null(strchr(screen.text.data, '\033'));
		for (const char *line = screen.text.data; *line; line += strcspn(line, "\n") + 1)
			assert_false(fg_starts_with(line + strspn(line, " "), "::"));
		fg_buf_release(&screen.text);
		free(text);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(prose_stays_prose_and_the_rest_becomes_code),
		cmocka_unit_test(code_outlasts_the_backticks_inside_it),
		cmocka_unit_test(only_web_addresses_become_links),
		cmocka_unit_test(no_markup_is_ever_left_outside_code),
		cmocka_unit_test(cut_text_fits_and_wrapped_text_starts_no_command),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
