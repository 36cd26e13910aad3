#include "explain/print.h"

#include "explain/parts.h"
#include "render/text/sanitize.h"
#include "render/text/terminal.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { INDENT = 4 };

static void put_title(struct fg_terminal *screen, const char *title)
{
	fg_terminal_end_line(screen);
	fg_terminal_put(screen, FG_STYLE_BOLD, title);
	fg_terminal_end_line(screen);
}

/* The mark in front keeps a CI runner from taking the line for a command. */
static void put_line(struct fg_terminal *screen, const char *line)
{
	if (*line == FG_QUOTED) {
		fg_terminal_putf(screen, FG_STYLE_DIM, "    | %s", line + 1);
		fg_terminal_end_line(screen);
	} else {
		fg_terminal_put(screen, FG_STYLE_PLAIN, "  - ");
		fg_terminal_wrap(screen, FG_STYLE_PLAIN, line, INDENT);
	}
}

/* At once, for a model may then take minutes. */
static void flush(struct fg_terminal *screen)
{
	fputs(fg_buf_text(&screen->text), stdout);
	fflush(stdout);
	fg_buf_release(&screen->text);
}

void fg_print_evidence(const struct fg_subject *subject, bool full)
{
	struct fg_terminal screen = fg_terminal_for_stdout();
	struct fg_time_text date = fg_date_text(fg_json_time(subject->record, "as_of"));
	char *test = fg_sanitize(fg_json_text(subject->record, "test"), FG_MAX_PHRASE);

	fg_terminal_putf(&screen, FG_STYLE_BOLD, "Test %s", test);
	if (*date.text)
		fg_terminal_putf(&screen, FG_STYLE_DIM, ", as of %s", date.text);
	fg_terminal_end_line(&screen);
	for (const struct fg_part_kind *kind = fg_part_kinds; kind->name; kind++) {
		fg_strings lines = fg_part_lines(kind, subject, full);

		if (lines.count)
			put_title(&screen, kind->title);
		for (size_t i = 0; i < lines.count; i++)
			put_line(&screen, lines.items[i]);
		fg_strings_release(&lines);
	}
	flush(&screen);
	free(test);
}

void fg_print_inquiry(const cJSON *inquiry)
{
	struct fg_terminal screen = fg_terminal_for_stdout();
	char *answer = fg_strdup(fg_json_text(inquiry, "answer")), *rest = NULL;
	struct fg_buf title = { 0 };
	const char *lead = ", after reading ";
	const cJSON *part;

	if (fg_json_is(inquiry, "provider", "mock"))
		fg_buf_adds(&title, "A placeholder (provider: mock)");
	else
		fg_buf_addf(&title, "%s from %s (provider: %s)",
			    *answer ? "An answer" : "No answer", fg_json_text(inquiry, "model"),
			    fg_json_text(inquiry, "provider"));
	cJSON_ArrayForEach (part, fg_json_get(inquiry, "read")) {
		fg_buf_addf(&title, "%s%s", lead, fg_json_string(part));
		lead = ", ";
	}
	put_title(&screen, title.data);
	if (!*answer)
		put_line(&screen, fg_json_text(inquiry, "dropped"));
	for (char *line = strtok_r(answer, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest)) {
		fg_terminal_put(&screen, FG_STYLE_PLAIN, "  > ");
		fg_terminal_wrap(&screen, FG_STYLE_PLAIN, line, INDENT);
	}
	flush(&screen);
	fg_buf_release(&title);
	free(answer);
}

void fg_print_explained_record(const struct fg_subject *subject, bool full, cJSON *inquiry)
{
	cJSON *explain = fg_json_set_object(subject->record, "explain");

	for (const struct fg_part_kind *kind = fg_part_kinds; kind->name; kind++) {
		fg_strings lines = fg_part_lines(kind, subject, full);
		cJSON *list = fg_json_set_array(explain, kind->name);

		for (size_t i = 0; i < lines.count; i++)
			fg_json_set_text(list, NULL, lines.items[i]);
		fg_strings_release(&lines);
	}
	if (inquiry)
		fg_json_set(explain, "model", inquiry);
	fg_jsonl_print(subject->record);
}
