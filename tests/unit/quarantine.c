#include "base/glob.h"
#include "io/files.h"
#include "quarantine/match.h"
#include "unit.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static char *random_text(uint64_t *seed, const char *const *pieces, uint32_t count, uint32_t least)
{
	struct fg_buf text = { 0 };

	fg_buf_adds(&text, "");
	for (uint32_t length = least + random_below(seed, 6); length; length--)
		fg_buf_adds(&text, pieces[random_below(seed, count)]);
	return fg_buf_take(&text);
}

#define FAILURE(version_1)                                                                         \
	(&(struct fg_quarantine_failure){                                                          \
		.signatures = &(struct fg_reported_failure){ .raw = { version_1 } } })

TEST(globs_agree_with_fnmatch_where_there_are_no_brackets)
{
	static const char *const globs[] = { "a", "b", "*", "?", "\\*", "\\\\" };
	static const char *const texts[] = { "a", "b", "a", "*", "\\" };
	uint64_t seed = 1;

	for (int i = 0; i < 20000; i++) {
		char *glob = random_text(&seed, globs, FG_LENGTH(globs), 0);
		char *text = random_text(&seed, texts, FG_LENGTH(texts), 0);

		assert_int_equal(fg_glob_match(glob, text), !fnmatch(glob, text, 0));
		free(glob);
		free(text);
	}
}

TEST(brackets_are_plain_and_a_question_mark_is_a_whole_character)
{
	assert_true(fg_glob_match("t[1-3]*", "t[1-3]x"));
	assert_false(fg_glob_match("t[1-3]*", "t2x"));
	assert_true(fg_glob_match("caf?", "caf\xc3\xa9"));
	assert_false(fg_glob_match("*??", "\xc3\xa9"));
	assert_false(
		fg_glob_match("*a*a*a*a*a*a*a*a*a*a*a*a*a*a*a*a*b",
			      "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa"));
}

static void read_text(struct fg_quarantine *list, const char *text)
{
	char path[] = "/tmp/fg-quarantine-XXXXXX";
	int fd = mkstemp(path);

	fg_write_all(fd, path, text, strlen(text));
	close(fd);
	fg_quarantine_read(list, path);
	unlink(path);
}

TEST(any_name_and_cell_survive_being_written)
{
	static const char *const pieces[] = { "a",	" ",	    "\t",	"\n",  "\r",
					      "\\",	"t",	    "#",	"\"",  "*",
					      " rate=", "<<<<<<< ", "\xc3\xa9", FG_BOM };
	uint64_t seed = 2;

	for (int i = 0; i < 500; i++) {
		struct fg_quarantine_line line = { .test = random_text(&seed, pieces,
								       FG_LENGTH(pieces), 1),
						   .since = FG_NO_TIME };
		char *cell = random_text(&seed, pieces, FG_LENGTH(pieces), 1);
		struct fg_buf glob = { 0 }, text = { 0 };
		struct fg_quarantine list = { 0 };

		fg_glob_escape(&glob, cell);
		if (i % 2)
			fg_strings_add(&line.cells, glob.data);
		fg_quarantine_format(&text, &line);
		read_text(&list, text.data);
		assert_non_null(fg_quarantine_match(&list, line.test, cell, FAILURE("1:aa")));
		assert_int_equal(!fg_quarantine_match(&list, line.test, "other", FAILURE("1:aa")),
				 i % 2);
		fg_quarantine_release(&list);
		fg_quarantine_line_release(&line);
		fg_buf_release(&glob);
		fg_buf_release(&text);
		free(cell);
	}
}

TEST(one_line_must_cover_both_the_cell_and_the_signature)
{
	struct fg_quarantine list = { 0 };

	read_text(&list,
		  "t\tcell=win*\tsignature=1:AA\nt\t\"cell=mac*\"\t\"\"\tsignature=1:bb\nu*\n");
	assert_non_null(fg_quarantine_match(&list, "t", "windows", FAILURE("1:aa")));
	assert_non_null(fg_quarantine_match(&list, "t", "macos", FAILURE("1:bb")));
	assert_null(fg_quarantine_match(&list, "t", "windows", FAILURE("1:bb")));
	assert_null(fg_quarantine_match(&list, "t", "", FAILURE("1:aa")));
	assert_null(fg_quarantine_match(&list, "u2", NULL, NULL));
	fg_quarantine_release(&list);
}

TEST(file_names_never_change)
{
	char *name = fg_quarantine_file_name("a::b[1]");

	assert_string_equal(name, "a-b-1-087189b6c358.txt");
	free(name);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(globs_agree_with_fnmatch_where_there_are_no_brackets),
		cmocka_unit_test(brackets_are_plain_and_a_question_mark_is_a_whole_character),
		cmocka_unit_test(any_name_and_cell_survive_being_written),
		cmocka_unit_test(one_line_must_cover_both_the_cell_and_the_signature),
		cmocka_unit_test(file_names_never_change),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
