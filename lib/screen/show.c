#include "screen/show.h"

#include "base/text.h"
#include "ci_env/context.h"
#include "render/text/markdown.h"
#include "render/text/sanitize.h"
#include "render/text/terminal.h"
#include "render/text/workflow.h"

#include <stdlib.h>
#include <string.h>

/* GitHub shows ten annotations of each level for a step, and a summary of up to 1 MiB. */
enum { MOST_ANNOTATIONS = 10, SUMMARY_ROOM = 500000 };
enum { MOST_MISSING_SHOWN = 50 };

static bool is_red(const cJSON *record)
{
	return fg_json_flag(record, "screen.red");
}

static const char *label_of(const cJSON *record)
{
	if (is_red(record))
		return fg_json_is(record, "screen.result", "flake") ? "FLAGGED" : "FAILED";
	return fg_json_is(record, "screen.result", "flake") ? "flake" : "quarantined";
}

/* A new string: the id, with the cell where the run has several. */
static char *name_of(const fg_record_list *records, const cJSON *record)
{
	const char *cell = fg_json_text(record, "screen.cell");
	bool several = *cell && !fg_json_get(records->items[0], "screen.cell");
	char *name = fg_format("%s%s%s", fg_json_text(record, "test"), several ? " in " : "",
			       several ? cell : "");
	char *tamed = fg_sanitize(name, FG_MAX_TRACEBACK);

	free(name);
	return tamed;
}

static void put_test(struct fg_terminal *out, const fg_record_list *records, const cJSON *record)
{
	const char *issue = fg_json_text(record, "screen.issue");
	const char *message = fg_json_text(record, "screen.message");
	char *name = name_of(records, record);

	fg_terminal_putf(out, is_red(record) ? FG_STYLE_RED : FG_STYLE_YELLOW, "%s ",
			 label_of(record));
	fg_terminal_put(out, is_red(record) ? FG_STYLE_BOLD : FG_STYLE_PLAIN, name);
	if (*issue)
		fg_terminal_putf(out, FG_STYLE_DIM, " (%s%s)",
				 issue[strspn(issue, "0123456789")] ? "" : "#", issue);
	fg_terminal_end_line(out);
	free(name);
	if (!is_red(record))
		return;
	if (*message) {
		fg_terminal_put(out, FG_STYLE_DIM, "  | ");
		fg_terminal_put(out, FG_STYLE_PLAIN, message);
		fg_terminal_end_line(out);
	}
	fg_terminal_put(out, FG_STYLE_PLAIN, "  ");
	fg_terminal_put(out, FG_STYLE_PLAIN, fg_json_text(record, "screen.why"));
	fg_terminal_end_line(out);
}

static void put_missing(struct fg_terminal *out, const cJSON *screen)
{
	const cJSON *entry;
	long count = 0;

	cJSON_ArrayForEach (entry, fg_json_get(screen, "missing")) {
		const char *test = fg_json_text(entry, "test");

		if (count++ >= MOST_MISSING_SHOWN)
			continue;
		bool red = fg_json_has_string(fg_json_get(screen, "to_fix"), test);
		char *name = fg_sanitize(test, FG_MAX_TRACEBACK);

		fg_terminal_putf(out, red ? FG_STYLE_RED : FG_STYLE_YELLOW, "%s%s ",
				 red ? "MISSING, " : "", fg_json_text(entry, "how"));
		fg_terminal_put(out, red ? FG_STYLE_BOLD : FG_STYLE_PLAIN, name);
		fg_terminal_put(out, FG_STYLE_DIM, " (it ran before the change)");
		fg_terminal_end_line(out);
		free(name);
	}
	if (count <= MOST_MISSING_SHOWN)
		return;
	fg_terminal_putf(out, FG_STYLE_DIM,
			 "and %ld more skipped or removed, which the records name",
			 count - MOST_MISSING_SHOWN);
	fg_terminal_end_line(out);
}

void fg_show_screening(const fg_record_list *records)
{
	const cJSON *screen = fg_json_get(records->items[0], "screen"), *problem;
	const cJSON *problems = fg_json_get(screen, "problems");
	struct fg_terminal out = fg_terminal_for_stdout();

	put_missing(&out, screen);
	/* What is left to fix comes last, where the reader of a log looks first. */
	for (int red = 0; red < 2; red++)
		for (size_t i = 1; i < records->count; i++)
			if (is_red(records->items[i]) == red)
				put_test(&out, records, records->items[i]);
	cJSON_ArrayForEach (problem, problems) {
		/* The verdict quotes this one. */
		if (problem == problems->child && fg_json_is(screen, "verdict", "unknown"))
			continue;
		fg_terminal_put(&out, FG_STYLE_RED, "PROBLEM ");
		fg_terminal_put(&out, FG_STYLE_PLAIN, fg_json_text(problem, "text"));
		fg_terminal_end_line(&out);
	}
	fg_terminal_put(&out,
			fg_json_is(screen, "verdict", "green") ? FG_STYLE_GREEN : FG_STYLE_RED,
			fg_json_text(screen, "line"));
	fg_terminal_end_line(&out);
	fputs(fg_buf_text(&out.text), stdout);
	fg_buf_release(&out.text);
}

static void annotate(FILE *log, const char *level, const char *title, const char *file,
		     const char *text)
{
	fprintf(log, "::%s title=", level);
	fg_workflow_put_escaped(log, title, "%:,");
	if (*file) {
		fputs(",file=", log);
		fg_workflow_put_escaped(log, file, "%:,");
	}
	fputs("::", log);
	fg_workflow_put_escaped(log, text, "%");
	fputc('\n', log);
}

static void annotate_all(const fg_record_list *records, FILE *log)
{
	const cJSON *problem;
	int shown[2] = { 0 };

	cJSON_ArrayForEach (problem, fg_json_get(records->items[0], "screen.problems"))
		if (shown[true]++ < MOST_ANNOTATIONS)
			annotate(log, "error", "FlakeGuard", "", fg_json_text(problem, "text"));
	for (size_t i = 1; i < records->count; i++) {
		const cJSON *record = records->items[i];

		if (shown[is_red(record)]++ >= MOST_ANNOTATIONS)
			continue;
		const char *message = fg_json_text(record, "screen.message");
		char *name = name_of(records, record);
		char *title = fg_format("%s %s", label_of(record), name);
		char *text = fg_format("%s%s%s", fg_json_text(record, "screen.why"),
				       *message ? " The failure: " : "", message);

		annotate(log, is_red(record) ? "error" : "warning", title,
			 fg_json_text(record, "file"), text);
		free(text);
		free(title);
		free(name);
	}
}

static void add_summary_item(struct fg_buf *out, const fg_record_list *records, const cJSON *record)
{
	const char *issue = fg_json_text(record, "screen.issue");
	char *name = name_of(records, record);

	fg_buf_addf(out, "- **%s** ", label_of(record));
	fg_md_code(out, name);
	if (*issue) {
		fg_buf_adds(out, " (");
		fg_sanitize_link(out, issue, issue);
		fg_buf_addc(out, ')');
	}
	fg_buf_adds(out, ": ");
	fg_md_text(out, fg_json_text(record, "screen.why"));
	fg_buf_addc(out, ' ');
	fg_md_code(out, fg_json_text(record, "screen.message"));
	fg_buf_addc(out, '\n');
	free(name);
}

static void add_summary_missing(struct fg_buf *out, const cJSON *missing)
{
	const cJSON *entry;
	long count = 0;

	cJSON_ArrayForEach (entry, missing) {
		if (count++ >= MOST_MISSING_SHOWN)
			continue;
		char *name = fg_sanitize(fg_json_text(entry, "test"), FG_MAX_TRACEBACK);

		fg_buf_addf(out, "- **%s** ", fg_json_text(entry, "how"));
		fg_md_code(out, name);
		fg_buf_adds(out, ": It ran before the change.\n");
		free(name);
	}
	if (count > MOST_MISSING_SHOWN)
		fg_buf_addf(out, "- and %ld more skipped or removed\n", count - MOST_MISSING_SHOWN);
}

static void add_summary(struct fg_buf *out, const fg_record_list *records)
{
	const cJSON *problem;
	long left_out = 0;

	fg_buf_adds(out, "\n### FlakeGuard: ");
	fg_md_text(out, fg_json_text(records->items[0], "screen.line"));
	fg_buf_adds(out, "\n\n");
	cJSON_ArrayForEach (problem, fg_json_get(records->items[0], "screen.problems")) {
		fg_buf_adds(out, "- **PROBLEM** ");
		fg_md_text(out, fg_json_text(problem, "text"));
		fg_buf_addc(out, '\n');
	}
	add_summary_missing(out, fg_json_get(records->items[0], "screen.missing"));
	for (int red = 1; red >= 0; red--) {
		for (size_t i = 1; i < records->count; i++) {
			if (is_red(records->items[i]) != red)
				continue;
			if (out->length < SUMMARY_ROOM)
				add_summary_item(out, records, records->items[i]);
			else
				left_out++;
		}
	}
	if (left_out)
		fg_buf_addf(out, "- and %ld more, which the log names\n", left_out);
}

/* The verdict matters more than its summary, so trouble here is only a warning. */
static void append_summary(const char *path, const fg_record_list *records)
{
	struct fg_buf text = { 0 };
	FILE *file = fopen(path, "a");

	add_summary(&text, records);
	if (file)
		fputs(fg_buf_text(&text), file);
	if (!file || fclose(file))
		fg_warn("cannot write the step summary %s", path);
	fg_buf_release(&text);
}

void fg_show_screening_in_actions(const fg_record_list *records, FILE *log)
{
	const char *summary = getenv("GITHUB_STEP_SUMMARY");

	if (!fg_ci_is_github_actions())
		return;
	annotate_all(records, log);
	if (summary && *summary)
		append_summary(summary, records);
}

void fg_save_screening(const fg_record_list *records, FILE *file, const char *path)
{
	struct fg_buf text = { 0 };

	for (size_t i = 0; i < records->count; i++) {
		fg_buf_add_json(&text, records->items[i]);
		fg_buf_addc(&text, '\n');
	}
	if (fputs(fg_buf_text(&text), file) == EOF || fclose(file))
		fg_die_errno("cannot write %s", path);
	fg_buf_release(&text);
}
