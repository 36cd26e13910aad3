/* What people type: quarantine lists, settings, and a glob with a text on the next line. */
#include "fuzz.h"

#include "base/glob.h"
#include "config/settings.h"
#include "quarantine/match.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

static void check_same(const fg_strings *a, const fg_strings *b)
{
	CHECK(a->count == b->count);
	for (size_t i = 0; i < a->count; i++)
		CHECK(fg_equal(a->items[i], b->items[i]));
}

static void check_rewritten(const struct fg_quarantine_line *line)
{
	struct fg_quarantine again = { 0 };
	struct fg_buf text = { 0 };

	fg_quarantine_format(&text, line);
	fg_buf_addc(&text, '\n');
	fg_quarantine_parse(&again, "rewritten", text.data);
	CHECK(again.lines.count == 1);
	CHECK(fg_equal(again.lines.items[0].test, line->test));
	CHECK(again.lines.items[0].since == line->since);
	check_same(&again.lines.items[0].cells, &line->cells);
	check_same(&again.lines.items[0].signatures, &line->signatures);
	fg_quarantine_release(&again);
	fg_buf_release(&text);
}

static void check_list(struct fg_quarantine *list)
{
	fuzz_expect_acceptance();
	for (size_t i = 0; i < list->lines.count; i++) {
		const struct fg_quarantine_line *line = &list->lines.items[i];
		char *name = fg_quarantine_file_name(line->test);

		CHECK(!fg_quarantine_ignores_file(name) && !strchr(name, '/'));
		CHECK(fg_quarantine_match(list, line->test, NULL, NULL));
		fg_quarantine_match(list, line->test, "linux-3.12",
				    &(struct fg_quarantine_failure){
					    .signatures = &(struct fg_reported_failure){
						    .raw = { "1:0123456789abcdef" } } });
		check_rewritten(line);
		free(name);
	}
	fg_quarantine_release(list);
}

static void read_list(const struct fg_buf *input)
{
	struct fg_quarantine list = { 0 };

	fg_quarantine_read(&list, fuzz_file(0, input));
	check_list(&list);
}

static void parse_list(const struct fg_buf *input)
{
	struct fg_quarantine list = { 0 };

	fg_quarantine_parse(&list, "list", input->data);
	check_list(&list);
}

struct values {
	fg_strings ignore;
	long days;
	double rate;
	bool infer;
};

/* Reads a file, and prints what it set to slot 1. */
static void reprint(const char *path, struct values *values)
{
	const struct fg_option options[] = {
		FG_SETTING(LIST, "ignore", &values->ignore, "", ""),
		FG_SETTING(COUNT, "days", &values->days, "", ""),
		FG_SETTING(SHARE, "rise-rate", &values->rate, "", ""),
		FG_SETTING(FLAG, "infer-passes", &values->infer, "", ""),
		{ 0 },
	};

	fg_settings_read(path, options);
	fuzz_capture(1);
	fg_settings_print(options);
}

static void read_settings(const struct fg_buf *input)
{
	struct values first = { 0 }, second = { 0 };

	reprint(fuzz_file(0, input), &first);
	fuzz_expect_acceptance();
	reprint(fuzz_captured(1), &second);
	fuzz_captured(1);
	check_same(&first.ignore, &second.ignore);
	CHECK(first.days == second.days && first.infer == second.infer);
	fg_strings_release(&first.ignore);
	fg_strings_release(&second.ignore);
}

/* Where fnmatch() means the same as we do: ASCII, with no brackets and no backslash at the end. */
static bool is_common_ground(const char *text)
{
	for (const char *at = text; *at; at++)
		if (*at == '[' || *at & 0x80)
			return false;
	return !fg_ends_with(text, "\\");
}

static void match_glob(const struct fg_buf *input)
{
	char *glob = fg_strndup(input->data, strcspn(input->data, "\n"));
	const char *text = input->data + strlen(glob);
	struct fg_buf escaped = { 0 };

	text += *text == '\n';
	bool matched = fg_glob_match(glob, text);

	if (is_common_ground(glob) && is_common_ground(text))
		CHECK(matched == !fnmatch(glob, text, 0));
	fg_glob_escape(&escaped, text);
	CHECK(fg_glob_match(fg_buf_text(&escaped), text));
	CHECK(fg_glob_match(fg_buf_text(&escaped), glob) == fg_equal(text, glob));
	fg_buf_release(&escaped);
	free(glob);
}

void fuzz_one(const struct fg_buf *input)
{
	/* Opening a file takes far longer than the rest. */
	fuzz_attempt(input->length % 8 ? parse_list : read_list, input);
	if (strstr(input->data, "gnore") || strstr(input->data, "days"))
		fuzz_attempt(read_settings, input);
	match_glob(input);
}
