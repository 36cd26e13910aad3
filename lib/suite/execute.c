#include "suite/execute.h"

#include "formats/registry.h"
#include "io/files.h"
#include "process/foreground.h"
#include "process/installed.h"
#include "process/scratch.h"
#include "screen/inputs/run_results.h"
#include "suite/frameworks/table.h"
#include "suite/fresh.h"
#include "suite/interface/command.h"
#include "suite/recognise.h"
#include "suite/unseen.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define PRINTED_REPORT "standard-output"

typedef FG_ARRAY(char *) word_list; /* of strings that others own */

static void add_words(word_list *words, const fg_strings *more)
{
	for (size_t i = 0; i < more->count; i++)
		FG_PUSH(*words, more->items[i]);
}

static void FG_PRINTF(2, 3)
	set_incomplete(struct fg_suite_execution *execution, const char *format, ...)
{
	struct fg_buf why = { 0 };

	FG_BUF_ADD_VARARGS(&why, format);
	free(execution->incomplete);
	execution->incomplete = fg_buf_take(&why);
}

/* Runs fg-junit2tsv on the inputs, in batches that fit a command line. False if any run failed. */
static bool convert(const struct fg_suite_plan *plan, char *const *inputs, size_t count, int output)
{
	char *program = fg_installed_path("bin/fg-junit2tsv");
	size_t room = (size_t)FG_MAX(sysconf(_SC_ARG_MAX), 1 << 17) / 2;
	bool whole = true;

	for (size_t next = 0; next < count;) {
		word_list words = { 0 };

		FG_PUSH(words, program);
		add_words(&words, &plan->converter);
		for (size_t used = 0; next < count && used < room; next++) {
			used += strlen(inputs[next]) + 1 + sizeof(char *);
			FG_PUSH(words, inputs[next]);
		}
		FG_PUSH(words, NULL);
		struct fg_foreground converter = { .argv = words.items, .output = output };

		if (plan->timeout)
			fg_suite_run_unseen(&converter, 0, 0);
		else
			fg_foreground_run(&converter);
		if (converter.start_error)
			fg_die("cannot run %s: %s", program, strerror(converter.start_error));
		whole &= !converter.status;
		free((void *)words.items);
	}
	free(program);
	return whole;
}

static bool prints_its_report(char *const *command)
{
	bool found = false;

	for (; *command; command++) {
		if (fg_suite_word_matches(*command, "*junit* *Junit* *JUnit* gotestsum") ||
		    strstr(*command, "=junit") || fg_ends_with(*command, ".xml"))
			return false;
		found |= fg_suite_word_matches(
				 *command, "bats */bats prove */prove -json --json --tap tap") ||
			 (**command == '-' && fg_ends_with(*command, "=tap"));
	}
	return found;
}

void fg_suite_plan_prepare(struct fg_suite_plan *plan)
{
	char no_reports[] = "--manifest=/dev/null";
	int dev_null = open("/dev/null", O_WRONLY | O_CLOEXEC);
	size_t kept = 0;

	for (size_t i = 0; i < plan->report_paths.count; i++) {
		char *where = plan->report_paths.items[i];

		if (fg_equal(where, "-")) {
			plan->printed = FG_SUITE_REPORT_PRINTED;
			free(where);
		} else {
			plan->report_paths.items[kept++] = where;
		}
	}
	plan->paths_given = plan->report_paths.count > 0;
	plan->report_paths.count = kept;
	if (!plan->paths_given) {
		fg_strings_add(&plan->report_paths, ".");
		plan->printed = prints_its_report(plan->command) ? FG_SUITE_REPORT_MAYBE_PRINTED
								 : FG_SUITE_REPORT_NOT_PRINTED;
	}
	/* A mistake in a flag must not wait until the suite has run. */
	if (!convert(plan, (char *[]){ no_reports }, 1, dev_null))
		fg_die("the suite was not run, since its reports could not be converted; see above");
	close(dev_null);
	fg_strings_add(&plan->converter, "--strict");
}

void fg_suite_plan_release(struct fg_suite_plan *plan)
{
	fg_strings_release(&plan->report_paths);
	fg_strings_release(&plan->converter);
}

/* "env NAME=VALUE" would undo what `prepare` made of that variable, so it gets the new value. */
static char *launcher_word(const struct fg_suite *suite, char *word)
{
	size_t length = strcspn(word, "=");

	for (size_t i = suite->environment.count; word[length] && i--;)
		if (!strncmp(suite->environment.items[i], word, length + 1))
			return suite->environment.items[i];
	return word;
}

static word_list prepared_command(const struct fg_suite *suite)
{
	word_list words = { 0 };
	size_t at = 0;

	for (size_t i = 0; i < suite->invocation.count; i++)
		FG_PUSH(words, launcher_word(suite, suite->invocation.items[i]));
	add_words(&words, &suite->first);
	while (at < suite->arguments.count && !fg_equal(suite->arguments.items[at], "--"))
		FG_PUSH(words, suite->arguments.items[at++]);
	add_words(&words, &suite->last);
	while (at < suite->arguments.count)
		FG_PUSH(words, suite->arguments.items[at++]);
	FG_PUSH(words, NULL);
	return words;
}

static void run_command(struct fg_suite_execution *execution, const struct fg_suite_plan *plan)
{
	struct fg_suite *suite = &execution->suite;
	const struct fg_framework *framework = suite->framework;
	bool reads_console = plan->timeout ||
			     (framework ? framework->console_patterns != NULL : plan->runs_once);
	char *copy = plan->printed ? fg_suite_path(suite, PRINTED_REPORT) : NULL;
	word_list words = prepared_command(suite), environment = { 0 };

	add_words(&environment, &suite->environment);
	FG_PUSH(environment, NULL);
	struct fg_foreground command = { .argv = words.items,
					 .environment = environment.items,
					 .output = plan->output,
					 .copy = copy,
					 .console = reads_console ? &suite->console : NULL };

	if (plan->timeout)
		execution->timed_out = fg_suite_run_unseen(&command, plan->timeout, plan->stall);
	else
		fg_foreground_run(&command);
	suite->status = command.status;
	if (command.start_error == ENOENT && !strchr(*plan->command, '/'))
		fg_warn("the suite's command, '%s', is not on PATH", *plan->command);
	else if (command.start_error)
		fg_warn("cannot run '%s': %s", *plan->command, strerror(command.start_error));
	if (command.signal)
		fg_suite_diagnose(suite, FG_SUITE_SECOND_FAULT, "the suite was killed by signal %d",
				  command.signal);
	if (command.truncated && copy)
		set_incomplete(execution, "the suite's output could not be copied");
	else if (command.truncated)
		fg_suite_diagnose(suite, FG_SUITE_UNCERTAIN,
				  "the suite printed too much to be searched");
	free((void *)words.items);
	free((void *)environment.items);
	free(copy);
}

static bool holds_printed_results(const char *path)
{
	struct fg_buf text = { 0 };

	fg_read_file(path, &text);
	bool found = fg_suite_count_matches(
		&text, "^(?:(?:not )?ok \\d|1\\.\\.\\d|\\{.*\"(?:Action|numFailedTests)\":)");

	fg_buf_release(&text);
	return found;
}

static void find_fresh_at(struct fg_suite_execution *execution, const struct fg_suite_plan *plan,
			  const struct fg_map *old, const char *where)
{
	struct fg_suite *suite = &execution->suite;
	fg_strings found = { 0 };
	size_t fresh = 0;

	fg_fresh_list_reports(where, &found);
	for (size_t i = 0; i < found.count; i++)
		if (fg_fresh_is_new(old, found.items[i])) {
			/* The converter must see a report that it cannot read, but it is no result.
			 */
			fresh += fg_formats_detect_file(found.items[i]) != FG_UNKNOWN_FORMAT;
			if (!fg_strings_have(&suite->reports, found.items[i]))
				fg_strings_add(&suite->reports, found.items[i]);
		}
	if (!fresh && !plan->paths_given && suite->own_report && fg_exists(suite->own_report))
		fg_fresh_list_reports(suite->own_report, &suite->reports);
	else if (!fresh && plan->printed == FG_SUITE_REPORT_MAYBE_PRINTED)
		set_incomplete(execution,
			       "the suite printed no results and wrote no report: it did "
			       "not build, or it lacks a flag such as prove -v");
	else if (!fresh && found.count && !fg_fresh_is_new(old, found.items[0]))
		set_incomplete(
			execution,
			"the suite wrote no report; tell it to, since %s is from an earlier run",
			found.items[0]);
	else if (!fresh)
		set_incomplete(
			execution,
			"the suite wrote no report at '%s'; tell it to, or give --reports (- "
			"for TAP or go test -json)",
			where);
	fg_strings_release(&found);
}

/*
 * A report in an unknown format may hold a failure that must not be excused. But a suite that
 * passed has nothing to excuse, so there it is only named, as long as some other report is read.
 */
static void pass_over_unknown(fg_strings *reports)
{
	fg_strings known = { 0 }, unknown = { 0 };

	for (size_t i = 0; i < reports->count; i++)
		fg_strings_add(fg_formats_detect_file(reports->items[i]) == FG_UNKNOWN_FORMAT
				       ? &unknown
				       : &known,
			       reports->items[i]);
	for (size_t i = 0; known.count && i < unknown.count; i++)
		fg_warn("warning: %s: not read: it looks like a test report, in an unknown format",
			unknown.items[i]);
	fg_strings_release(&unknown);
	if (known.count) {
		fg_strings_release(reports);
		*reports = known;
	}
}

static void read_reports(struct fg_suite_execution *execution, const struct fg_suite_plan *plan,
			 const struct fg_map *old)
{
	struct fg_suite *suite = &execution->suite;
	char *printed = fg_suite_path(suite, PRINTED_REPORT);
	bool instead =
		plan->printed == FG_SUITE_REPORT_MAYBE_PRINTED && holds_printed_results(printed);

	if (instead || plan->printed == FG_SUITE_REPORT_PRINTED)
		fg_strings_add(&suite->reports, printed);
	for (size_t i = 0; !instead && i < plan->report_paths.count; i++)
		find_fresh_at(execution, plan, old, plan->report_paths.items[i]);
	free(printed);
	if (!suite->status)
		pass_over_unknown(&suite->reports);
	execution->rows = fg_suite_path(suite, "observations.tsv");
	int rows = open(execution->rows, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);

	if (rows < 0)
		fg_die_errno("cannot write %s", execution->rows);
	if (!convert(plan, suite->reports.items, suite->reports.count, rows))
		set_incomplete(
			execution,
			"a report is empty, cut off, unread, or of an aborted run; see above");
	close(rows);
}

static void match_console_patterns(struct fg_suite *suite, const struct fg_framework *framework)
{
	for (const struct fg_console_pattern *row = framework->console_patterns;
	     row && row->pattern; row++)
		if ((suite->framework || row->diagnosis > FG_SUITE_ONLY_TESTS_FAILED) &&
		    fg_suite_console_count(suite, row->pattern))
			fg_suite_diagnose(suite, row->diagnosis, "%s", row->why);
}

/* The spellings that most frameworks share, for when no better evidence can be had. */
static bool is_told_to_stop(char *const *command)
{
	struct fg_buf line = { 0 };

	for (; *command; command++)
		fg_buf_addf(&line, " %s", *command);
	bool told = fg_suite_count_matches(
		&line, " (?:--exitfirst|--max-?fail(?:ures)?[ =][1-9]\\d*|--bail(?:=[1-9]\\d*)?|"
		       "--?(?:test\\.)?failfast|--fail-fast(?:=\\d+)?|--stop-on-failure)(?: |$)|"
		       "py\\.?test(?: .*)? -[qsvl]*x[qsvl]*(?: |$)");

	fg_buf_release(&line);
	return told;
}

static long count_failed(const char *rows)
{
	struct fg_run_results run = { 0 };
	long failed = 0;

	fg_run_results_read(&run, rows);
	fg_run_results_finish(&run);
	for (size_t i = 0; i < run.outcomes.count; i++)
		failed += fg_run_outcome_stayed_failed(&run.outcomes.items[i]);
	fg_run_results_release(&run);
	return failed;
}

static void diagnose(struct fg_suite_execution *execution, const struct fg_suite_plan *plan)
{
	struct fg_suite *suite = &execution->suite;

	suite->failed = count_failed(execution->rows);
	for (const struct fg_framework *const *each = fg_frameworks; *each; each++)
		if (!suite->framework || suite->framework == *each)
			match_console_patterns(suite, *each);
	if (suite->framework && suite->framework->diagnose)
		suite->framework->diagnose(suite);
	if (suite->diagnosis != FG_SUITE_ONLY_TESTS_FAILED && suite->failed &&
	    is_told_to_stop(plan->command))
		fg_suite_diagnose(
			suite, FG_SUITE_CUT_SHORT,
			"the suite was told to stop early at a failure; run it without that flag");
}

void fg_suite_execute(struct fg_suite_execution *execution, const struct fg_suite_plan *plan)
{
	struct fg_suite *suite = &execution->suite;
	struct fg_map old = { 0 };

	fg_suite_recognise(suite, plan->command);
	suite->scratch = fg_scratch_make();
	/* This switches the pytest hook off, so that the exit status is the suite's own. */
	fg_suite_setenv(suite, "FLAKEGUARD_SCREENED", "1");
	if (plan->adjust)
		plan->adjust(suite, plan->context);
	if (suite->framework && suite->framework->prepare)
		suite->framework->prepare(suite);
	fg_fresh_note_old_reports(&plan->report_paths, &old);
	run_command(execution, plan);
	read_reports(execution, plan, &old);
	fg_map_release(&old);
	if (suite->status)
		diagnose(execution, plan);
	if (suite->framework && suite->framework->is_partial)
		suite->partial = suite->framework->is_partial(suite);
}

/* Keeps the dates too, since a report's date can be the time of its run. */
static void copy_report(const char *from, const char *to)
{
	struct fg_buf bytes = { 0 };
	struct stat status;

	if (stat(from, &status) != 0)
		return;
	fg_read_file(from, &bytes);
	fg_replace_file(to, fg_buf_text(&bytes), bytes.length);
	utimensat(AT_FDCWD, to, (struct timespec[]){ status.st_atim, status.st_mtim }, 0);
	fg_buf_release(&bytes);
}

void fg_suite_execute_again(struct fg_suite_execution *execution, const struct fg_suite_plan *plan,
			    const struct fg_suite_execution *first)
{
	const fg_strings *reports = &first->suite.reports;
	fg_strings copies = { 0 };

	for (size_t i = 0; i < reports->count; i++) {
		FG_PUSH(copies, fg_format("%s/report-%zu", first->suite.scratch, i));
		copy_report(reports->items[i], copies.items[i]);
	}
	fg_suite_execute(execution, plan);
	for (size_t i = 0; i < reports->count; i++)
		copy_report(copies.items[i], reports->items[i]);
	fg_strings_release(&copies);
}

void fg_suite_execution_release(struct fg_suite_execution *execution)
{
	fg_suite_release(&execution->suite);
	free(execution->rows);
	free(execution->incomplete);
	*execution = (struct fg_suite_execution){ 0 };
}

static void write_words(const struct fg_suite *suite, const char *name, const fg_strings *words)
{
	struct fg_buf bytes = { 0 };
	char *path = fg_format("%s/%s.%s", suite->scratch, suite->framework->name, name);

	for (size_t i = 0; i < words->count; i++)
		fg_buf_add(&bytes, words->items[i], strlen(words->items[i]) + 1);
	fg_replace_file(path, fg_buf_text(&bytes), bytes.length);
	fg_buf_release(&bytes);
	free(path);
}

void fg_suite_export_to_runners(const struct fg_suite *suite)
{
	fg_strings options = { 0 };

	unsetenv("FLAKEGUARD_SUITE");
	if (!suite->framework)
		return;
	if (suite->framework->rerun_options)
		suite->framework->rerun_options(suite, &options);
	write_words(suite, "command", &suite->invocation);
	write_words(suite, "options", &options);
	fg_strings_release(&options);
	if (setenv("FLAKEGUARD_SUITE", suite->scratch, 1) != 0)
		fg_die_errno("cannot pass the suite's command on");
}
