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

/* What is left to fix comes last in a log, where its reader looks first, and first in a summary. */
static const enum fg_call sections[] = { FG_CALL_FLAKE, FG_CALL_OUTAGE, FG_CALL_BROKEN,
					 FG_CALL_NEW };

static const char *label_of(const struct fg_screen_test *test)
{
	if (test->call == FG_CALL_BROKEN)
		return test->red ? "BROKEN" : "broken";
	if (test->call == FG_CALL_OUTAGE)
		return "OUTAGE";
	if (test->result == FG_SCREEN_FLAKE)
		return test->red ? "FLAGGED" : "flake";
	return test->red ? "FAILED" : "quarantined";
}

/* Where all failures are the change's own, or all are forgiven flakes, their labels say enough. */
static bool needs_headings(const struct fg_screening *screening)
{
	size_t own = 0, forgiven = 0;

	for (size_t i = 0; i < screening->tests.count; i++) {
		const struct fg_screen_test *test = &screening->tests.items[i].screen;

		own += test->call == FG_CALL_NEW;
		forgiven += test->call == FG_CALL_FLAKE && !test->red;
	}
	return FG_MAX(own, forgiven) < screening->tests.count;
}

/* A section's heading, which the caller frees; NULL if it has no tests, or needs none. */
static char *heading_of(const struct fg_screening *screening, enum fg_call call)
{
	bool any = false, doubt = false;

	for (size_t i = 0; i < screening->tests.count; i++) {
		const struct fg_screen_test *test = &screening->tests.items[i].screen;

		any |= test->call == call;
		doubt |= test->call == call && test->red && !test->shown;
	}
	if (!any || !needs_headings(screening))
		return NULL;
	if (call == FG_CALL_BROKEN)
		return fg_format("%s broken on %s", doubt ? "Probably already" : "Already",
				 fg_screening_mainline(screening));
	if (call == FG_CALL_FLAKE)
		return fg_strdup(doubt ? "Probably known flakes" : "Known flakes");
	return fg_strdup(call == FG_CALL_OUTAGE ? "Probably an outage" : "Yours to fix");
}

static void FG_PRINTF(2, 3) add_fact(struct fg_buf *facts, const char *format, ...)
{
	fg_buf_adds(facts, facts->length ? ", " : "");
	FG_BUF_ADD_VARARGS(facts, format);
}

/* What is known of the test, such as "#41, fails 3% of the time, @net". The caller frees it. */
static char *facts_of(const struct fg_screen_test *test, const char *ticket)
{
	struct fg_buf facts = { 0 };

	if (*ticket)
		add_fact(&facts, "%s%s", ticket[strspn(ticket, "0123456789")] ? "" : "#", ticket);
	if (test->rate > 0)
		add_fact(&facts, "fails %.*g%% of the time", test->rate < 0.99 ? 2 : 3,
			 100 * test->rate);
	for (size_t i = 0; i < test->owners.count; i++)
		add_fact(&facts, "%s", test->owners.items[i]);
	if (*test->first_bad && *test->last_good && !fg_equal(test->first_bad, test->last_good))
		add_fact(&facts, "broke in %.7s..%.7s", test->last_good, test->first_bad);
	else if (*test->first_bad)
		add_fact(&facts, "since %.7s or earlier", test->first_bad);
	if (test->has_chance_new && test->call != FG_CALL_NEW)
		add_fact(&facts, "%.0f%% chance that it is new", FG_MAX(100 * test->chance_new, 1));
	char *sanitized = fg_sanitize(fg_buf_text(&facts), FG_MAX_PHRASE);

	fg_buf_release(&facts);
	return sanitized;
}

static const char *ticket_of(const struct fg_screen_test *test)
{
	return *test->issue ? test->issue : test->ticket;
}

char *fg_screen_describe(const struct fg_screening *screening, const struct fg_screening_test *test)
{
	const struct fg_screen_test *screen = &test->screen;
	char *facts = facts_of(screen, ticket_of(screen));
	struct fg_buf text = { 0 };

	if (screen->call == FG_CALL_BROKEN)
		fg_buf_addf(&text, "already broken on %s", fg_screening_mainline(screening));
	else
		fg_buf_adds(&text,
			    screen->result == FG_SCREEN_EXCUSED ? "quarantined" : "a known flake");
	if (*facts)
		fg_buf_addf(&text, " (%s)", facts);
	fg_buf_addf(&text, ". %s", screen->why);
	free(facts);
	return fg_buf_take(&text);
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
	char *name = name_of(screening, test->outcome),
	     *facts = facts_of(screen, ticket_of(screen));

	fg_terminal_putf(out, screen->red ? FG_STYLE_RED : FG_STYLE_YELLOW, "%s ",
			 label_of(screen));
	fg_terminal_put(out, screen->red ? FG_STYLE_BOLD : FG_STYLE_PLAIN, name);
	if (*facts)
		fg_terminal_putf(out, FG_STYLE_DIM, " (%s)", facts);
	fg_terminal_end_line(out);
	if (screen->red && *screen->message)
		put_line(out, FG_STYLE_DIM, "  | ", screen->message);
	if (screen->red)
		put_line(out, FG_STYLE_PLAIN, "  ", screen->why);
	free(facts);
	free(name);
}

static void put_section(struct fg_terminal *out, const struct fg_screening *screening,
			enum fg_call call)
{
	char *heading = heading_of(screening, call);

	if (heading)
		put_line(out, FG_STYLE_BOLD, heading, ":");
	for (int red = 0; red < 2; red++)
		for (size_t i = 0; i < screening->tests.count; i++)
			if (screening->tests.items[i].screen.call == call &&
			    screening->tests.items[i].screen.red == red)
				put_test(out, screening, &screening->tests.items[i]);
	free(heading);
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
	for (size_t i = 0; i < FG_LENGTH(sections); i++)
		put_section(&out, screening, sections[i]);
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
	/* The tests of others get only warnings, so something must still say that the job failed.
	 */
	if (summary->also_red.count && !summary->to_fix.count && errors++ < MAX_ANNOTATIONS)
		annotate(log, "error", "FlakeGuard", "", summary->line);
	for (size_t i = 0; i < screening->tests.count; i++) {
		const struct fg_run_outcome *outcome = screening->tests.items[i].outcome;
		const struct fg_screen_test *test = &screening->tests.items[i].screen;
		bool own = test->call == FG_CALL_NEW;

		if ((own ? errors++ : warnings++) >= MAX_ANNOTATIONS)
			continue;
		char *name = name_of(screening, outcome);
		char *title = fg_format("%s %s", label_of(test), name);
		char *text = fg_format("%s%s%s", test->why, *test->message ? " The failure: " : "",
				       test->message);

		annotate(log, own ? "error" : "warning", title, outcome->file ? outcome->file : "",
			 text);
		free(text);
		free(title);
		free(name);
	}
}

static void add_summary_test(struct fg_buf *out, const struct fg_screening *screening,
			     const struct fg_screening_test *test)
{
	const struct fg_screen_test *screen = &test->screen;
	const char *ticket = ticket_of(screen);
	char *name = name_of(screening, test->outcome), *facts = facts_of(screen, "");

	fg_buf_addf(out, "- **%s** ", label_of(screen));
	fg_md_code(out, name);
	if (*ticket || *facts) {
		fg_buf_adds(out, " (");
		if (*ticket)
			fg_sanitize_link(out, ticket, ticket);
		fg_buf_adds(out, *ticket && *facts ? ", " : "");
		fg_md_text(out, facts);
		fg_buf_addc(out, ')');
	}
	fg_buf_adds(out, ": ");
	fg_md_text(out, screen->why);
	fg_buf_addc(out, ' ');
	fg_md_code(out, screen->message);
	fg_buf_addc(out, '\n');
	free(facts);
	free(name);
}

/* Returns how many of its tests did not fit. */
static long add_summary_section(struct fg_buf *out, const struct fg_screening *screening,
				enum fg_call call)
{
	char *heading = heading_of(screening, call);
	long left_out = 0;

	if (heading) {
		fg_buf_adds(out, "\n#### ");
		fg_md_text(out, heading);
		fg_buf_adds(out, "\n\n");
	}
	for (size_t i = 0; i < screening->tests.count; i++) {
		if (screening->tests.items[i].screen.call != call)
			continue;
		if (out->length < MAX_SUMMARY_BYTES)
			add_summary_test(out, screening, &screening->tests.items[i]);
		else
			left_out++;
	}
	free(heading);
	return left_out;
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
	for (size_t i = FG_LENGTH(sections); i--;)
		left_out += add_summary_section(out, screening, sections[i]);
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
