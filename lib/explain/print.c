#include "explain/print.h"

#include "explain/sections.h"
#include "io/jsonl.h"
#include "render/text/sanitize.h"
#include "render/text/terminal.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { INDENT = 4 };

static void put_title(struct fg_terminal *terminal, const char *title)
{
	fg_terminal_end_line(terminal);
	fg_terminal_put(terminal, FG_STYLE_BOLD, title);
	fg_terminal_end_line(terminal);
}

/* The mark in front keeps a CI runner from taking the line for a command. */
static void put_line(struct fg_terminal *terminal, const char *line)
{
	if (*line == FG_EXPLAIN_QUOTED) {
		fg_terminal_putf(terminal, FG_STYLE_DIM, "    | %s", line + 1);
		fg_terminal_end_line(terminal);
	} else {
		fg_terminal_put(terminal, FG_STYLE_PLAIN, "  - ");
		fg_terminal_wrap(terminal, FG_STYLE_PLAIN, line, INDENT);
	}
}

/* Output is flushed at once, because a model may then take minutes to answer. */
static void flush(struct fg_terminal *terminal)
{
	fputs(fg_buf_text(&terminal->text), stdout);
	fflush(stdout);
	fg_buf_release(&terminal->text);
}

void fg_explain_print(const struct fg_explain_context *context, bool full)
{
	struct fg_terminal terminal = fg_terminal_for_stdout();
	struct fg_time_text date = fg_date_text(context->record.test.as_of);
	char *test = fg_sanitize(context->record.test.test, FG_MAX_PHRASE);

	fg_terminal_putf(&terminal, FG_STYLE_BOLD, "Test %s", test);
	if (*date.text)
		fg_terminal_putf(&terminal, FG_STYLE_DIM, ", as of %s", date.text);
	fg_terminal_end_line(&terminal);
	for (const struct fg_explain_section *section = fg_explain_sections; section->name;
	     section++) {
		fg_strings lines = fg_explain_section_lines(section, context, full);

		if (lines.count)
			put_title(&terminal, section->title);
		for (size_t i = 0; i < lines.count; i++)
			put_line(&terminal, lines.items[i]);
		fg_strings_release(&lines);
	}
	flush(&terminal);
	free(test);
}

void fg_explain_print_answer(const cJSON *reply)
{
	struct fg_terminal terminal = fg_terminal_for_stdout();
	char *answer = fg_strdup(fg_json_text(reply, "answer")), *rest = NULL;
	struct fg_buf title = { 0 };
	const char *prefix = ", after reading ";
	const cJSON *part;

	if (fg_json_is(reply, "provider", "mock"))
		fg_buf_adds(&title, "A placeholder (provider: mock)");
	else
		fg_buf_addf(&title, "%s from %s (provider: %s)",
			    *answer ? "An answer" : "No answer", fg_json_text(reply, "model"),
			    fg_json_text(reply, "provider"));
	cJSON_ArrayForEach (part, fg_json_get(reply, "read")) {
		fg_buf_addf(&title, "%s%s", prefix, fg_json_string(part));
		prefix = ", ";
	}
	put_title(&terminal, title.data);
	if (!*answer)
		put_line(&terminal, fg_json_text(reply, "dropped"));
	for (char *line = strtok_r(answer, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest)) {
		fg_terminal_put(&terminal, FG_STYLE_PLAIN, "  > ");
		fg_terminal_wrap(&terminal, FG_STYLE_PLAIN, line, INDENT);
	}
	flush(&terminal);
	fg_buf_release(&title);
	free(answer);
}

void fg_explain_print_record(const struct fg_explain_context *context, bool full, cJSON *reply)
{
	cJSON *explain = fg_json_set_object(context->json, "explain");

	for (const struct fg_explain_section *section = fg_explain_sections; section->name;
	     section++) {
		fg_strings lines = fg_explain_section_lines(section, context, full);

		fg_json_set_strings(explain, section->name, &lines);
		fg_strings_release(&lines);
	}
	if (reply)
		fg_json_set(explain, "model", reply);
	fg_jsonl_print(context->json);
}
