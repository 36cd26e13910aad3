#include "screen/output.h"

#include "base/text.h"
#include "ci_env/context.h"
#include "io/jsonl.h"
#include "render/text/markdown.h"
#include "render/text/sanitize.h"
#include "render/text/terminal.h"
#include "render/text/workflow.h"

#include <stdlib.h>
#include <string.h>

/* GitHub shows ten annotations of each level for a step, and a summary of up to 1 MiB. */
enum { MAX_ANNOTATIONS = 10, MAX_SUMMARY_BYTES = 500000 };
enum { MAX_MISSING_SHOWN = 50 };

static const char *label_of(const struct fg_screen_test *test)
{
	if (test->result == FG_SCREEN_FLAKE)
		return test->red ? "FLAGGED" : "flake";
	return test->red ? "FAILED" : "quarantined";
}

/* The test's id, with its cell if the run has several. The caller frees it. */
static char *name_of(const struct fg_screening *screening, const struct fg_run_outcome *outcome)
{
	bool with_cell = *outcome->cell && !*screening->summary.job.cell;
	char *name = fg_format("%s%s%s", outcome->test, with_cell ? " in " : "",
			       with_cell ? outcome->cell : "");
	char *sanitized = fg_sanitize(name, FG_MAX_TRACEBACK);

	free(name);
	return sanitized;
}

static void put_line(struct fg_terminal *out, enum fg_style style, const char *lead,
		     const char *text)
{
	fg_terminal_put(out, style, lead);
	fg_terminal_put(out, FG_STYLE_PLAIN, text);
	fg_terminal_end_line(out);
}

static void put_test(struct fg_terminal *out, const struct fg_screening *screening,
		     const struct fg_screening_test *test)
{
	const struct fg_screen_test *screen = &test->screen;
	const char *issue = screen->issue;
	char *name = name_of(screening, test->outcome);

	fg_terminal_putf(out, screen->red ? FG_STYLE_RED : FG_STYLE_YELLOW, "%s ",
			 label_of(screen));
	fg_terminal_put(out, screen->red ? FG_STYLE_BOLD : FG_STYLE_PLAIN, name);
	if (*issue)
		fg_terminal_putf(out, FG_STYLE_DIM, " (%s%s)",
				 issue[strspn(issue, "0123456789")] ? "" : "#", issue);
	fg_terminal_end_line(out);
	if (screen->red && *screen->message)
		put_line(out, FG_STYLE_DIM, "  | ", screen->message);
	if (screen->red)
		put_line(out, FG_STYLE_PLAIN, "  ", screen->why);
	free(name);
}

static void put_missing(struct fg_terminal *out, const struct fg_screen_summary *summary)
{
	for (size_t i = 0; i < FG_MIN(summary->missing.count, MAX_MISSING_SHOWN); i++) {
		const struct fg_screen_missing *missing = &summary->missing.items[i];
		bool red = fg_text_list_has(summary->to_fix, missing->test);
		char *name = fg_sanitize(missing->test, FG_MAX_TRACEBACK);

		fg_terminal_putf(out, red ? FG_STYLE_RED : FG_STYLE_YELLOW, "%s%s ",
				 red ? "MISSING, " : "", missing->how);
		fg_terminal_put(out, red ? FG_STYLE_BOLD : FG_STYLE_PLAIN, name);
		fg_terminal_put(out, FG_STYLE_DIM, " (it ran before the change)");
		fg_terminal_end_line(out);
		free(name);
	}
	if (summary->missing.count <= MAX_MISSING_SHOWN)
		return;
	fg_terminal_putf(out, FG_STYLE_DIM,
			 "and %zu more skipped or removed, which the records name",
			 summary->missing.count - MAX_MISSING_SHOWN);
	fg_terminal_end_line(out);
}

void fg_screen_print_text(const struct fg_screening *screening)
{
	const struct fg_screen_summary *summary = &screening->summary;
	struct fg_terminal out = fg_terminal_for_stdout();

	put_missing(&out, summary);
	/* What is left to fix comes last, where the reader of a log looks first. */
	for (int red = 0; red < 2; red++)
		for (size_t i = 0; i < screening->tests.count; i++)
			if (screening->tests.items[i].screen.red == red)
				put_test(&out, screening, &screening->tests.items[i]);
	/* The line of an unknown verdict already quotes the first problem. */
	for (size_t i = summary->verdict == FG_SCREEN_UNKNOWN; i < summary->problems.count; i++)
		put_line(&out, FG_STYLE_RED, "PROBLEM ", summary->problems.items[i].text);
	fg_terminal_put(&out, summary->verdict == FG_SCREEN_GREEN ? FG_STYLE_GREEN : FG_STYLE_RED,
			summary->line);
	fg_terminal_end_line(&out);
	fputs(fg_buf_text(&out.text), stdout);
	fg_buf_release(&out.text);
}

/* Adds `screen` to the record, prints it and deletes it. */
static void print_record(FILE *file, cJSON *record, const struct fg_schema *schema,
			 const void *screen)
{
	struct fg_buf line = { 0 };

	fg_schema_write(schema, screen, fg_json_set_object(record, "screen"));
	fg_buf_add_json(&line, record);
	fprintf(file, "%s\n", line.data);
	fg_buf_release(&line);
	cJSON_Delete(record);
}

void fg_screen_print_records(const struct fg_screening *screening, FILE *file)
{
	cJSON *record = fg_record_new("summary");

	fg_json_set_time(record, "as_of", screening->run.time);
	print_record(file, record, &fg_screen_summary_schema, &screening->summary);
	for (size_t i = 0; i < screening->tests.count; i++) {
		const struct fg_screening_test *test = &screening->tests.items[i];

		record = fg_record_new("test");
		fg_json_set_text(record, "test", test->outcome->test);
		fg_json_set_time(record, "as_of", screening->run.time);
		fg_json_set_nonempty(record, "file",
				     test->outcome->file ? test->outcome->file : "");
		print_record(file, record, &fg_screen_test_schema, &test->screen);
	}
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

static void annotate_all(const struct fg_screening *screening, FILE *log)
{
	const struct fg_screen_summary *summary = &screening->summary;
	int errors = 0, warnings = 0;

	for (size_t i = 0; i < summary->problems.count && errors++ < MAX_ANNOTATIONS; i++)
		annotate(log, "error", "FlakeGuard", "", summary->problems.items[i].text);
	for (size_t i = 0; i < screening->tests.count; i++) {
		const struct fg_run_outcome *outcome = screening->tests.items[i].outcome;
		const struct fg_screen_test *test = &screening->tests.items[i].screen;

		if ((test->red ? errors++ : warnings++) >= MAX_ANNOTATIONS)
			continue;
		char *name = name_of(screening, outcome);
		char *title = fg_format("%s %s", label_of(test), name);
		char *text = fg_format("%s%s%s", test->why, *test->message ? " The failure: " : "",
				       test->message);

		annotate(log, test->red ? "error" : "warning", title,
			 outcome->file ? outcome->file : "", text);
		free(text);
		free(title);
		free(name);
	}
}

static void add_summary_test(struct fg_buf *out, const struct fg_screening *screening,
			     const struct fg_screening_test *test)
{
	const struct fg_screen_test *screen = &test->screen;
	char *name = name_of(screening, test->outcome);

	fg_buf_addf(out, "- **%s** ", label_of(screen));
	fg_md_code(out, name);
	if (*screen->issue) {
		fg_buf_adds(out, " (");
		fg_sanitize_link(out, screen->issue, screen->issue);
		fg_buf_addc(out, ')');
	}
	fg_buf_adds(out, ": ");
	fg_md_text(out, screen->why);
	fg_buf_addc(out, ' ');
	fg_md_code(out, screen->message);
	fg_buf_addc(out, '\n');
	free(name);
}

static void add_summary_missing(struct fg_buf *out, const struct fg_screen_summary *summary)
{
	for (size_t i = 0; i < FG_MIN(summary->missing.count, MAX_MISSING_SHOWN); i++) {
		char *name = fg_sanitize(summary->missing.items[i].test, FG_MAX_TRACEBACK);

		fg_buf_addf(out, "- **%s** ", summary->missing.items[i].how);
		fg_md_code(out, name);
		fg_buf_adds(out, ": It ran before the change.\n");
		free(name);
	}
	if (summary->missing.count > MAX_MISSING_SHOWN)
		fg_buf_addf(out, "- and %zu more skipped or removed\n",
			    summary->missing.count - MAX_MISSING_SHOWN);
}

static void add_summary(struct fg_buf *out, const struct fg_screening *screening)
{
	const struct fg_screen_summary *summary = &screening->summary;
	long left_out = 0;

	fg_buf_adds(out, "\n### FlakeGuard: ");
	fg_md_text(out, summary->line);
	fg_buf_adds(out, "\n\n");
	for (size_t i = 0; i < summary->problems.count; i++) {
		fg_buf_adds(out, "- **PROBLEM** ");
		fg_md_text(out, summary->problems.items[i].text);
		fg_buf_addc(out, '\n');
	}
	add_summary_missing(out, summary);
	for (int red = 1; red >= 0; red--) {
		for (size_t i = 0; i < screening->tests.count; i++) {
			if (screening->tests.items[i].screen.red != red)
				continue;
			if (out->length < MAX_SUMMARY_BYTES)
				add_summary_test(out, screening, &screening->tests.items[i]);
			else
				left_out++;
		}
	}
	if (left_out)
		fg_buf_addf(out, "- and %ld more, which the log names\n", left_out);
}

/* The verdict matters more than its summary, so trouble here is only a warning. */
static void append_summary(const char *path, const struct fg_screening *screening)
{
	struct fg_buf text = { 0 };
	FILE *file = fopen(path, "a");

	add_summary(&text, screening);
	if (file)
		fputs(fg_buf_text(&text), file);
	if (!file || fclose(file))
		fg_warn("cannot write the step summary %s", path);
	fg_buf_release(&text);
}

void fg_screen_print_for_actions(const struct fg_screening *screening, FILE *log)
{
	const char *summary = getenv("GITHUB_STEP_SUMMARY");

	if (!fg_ci_env_is_github_actions())
		return;
	annotate_all(screening, log);
	if (summary && *summary)
		append_summary(summary, screening);
}
