#include "suite/execute.h"

#include "io/files.h"
#include "process/foreground.h"
#include "process/installed.h"
#include "process/scratch.h"
#include "suite/arguments.h"
#include "suite/fresh.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#ifdef __APPLE__
#define st_atim st_atimespec
#define st_mtim st_mtimespec
#endif

#define PRINTED_REPORT "standard-output"

typedef FG_ARRAY(char *) word_list; /* of strings that others own */

static void add_words(word_list *words, const fg_strings *more)
{
	for (size_t i = 0; i < more->count; i++)
		FG_PUSH(*words, more->items[i]);
}

static void FG_PRINTF(2, 3) set_incomplete(struct fg_execution *execution, const char *format, ...)
{
	struct fg_buf why = { 0 };
	va_list args;

	va_start(args, format);
	fg_buf_vaddf(&why, format, args);
	va_end(args);
	free(execution->incomplete);
	execution->incomplete = fg_buf_take(&why);
}

/* Returns whether fg-junit2tsv could read them all. */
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
		if (fg_word_matches(*command, "*junit* *Junit* *JUnit* gotestsum") ||
		    strstr(*command, "=junit") || fg_ends_with(*command, ".xml"))
			return false;
		found |= fg_word_matches(*command,
					 "bats */bats prove */prove -json --json --tap tap") ||
			 (**command == '-' && fg_ends_with(*command, "=tap"));
	}
	return found;
}

void fg_suite_plan_settle(struct fg_suite_plan *plan)
{
	char no_reports[] = "--manifest=/dev/null";
	int nowhere = open("/dev/null", O_WRONLY | O_CLOEXEC);
	size_t kept = 0;

	for (size_t i = 0; i < plan->places.count; i++) {
		char *place = plan->places.items[i];

		if (fg_equal(place, "-")) {
			plan->printed = FG_PRINTED;
			free(place);
		} else {
			plan->places.items[kept++] = place;
		}
	}
	plan->named_places = plan->places.count > 0;
	plan->places.count = kept;
	if (!plan->named_places) {
		fg_strings_add(&plan->places, ".");
		plan->printed =
			prints_its_report(plan->command) ? FG_LIKELY_PRINTED : FG_NOT_PRINTED;
	}
	/* A mistake in a flag must not wait until the suite has run. */
	if (!convert(plan, (char *[]){ no_reports }, 1, nowhere))
		fg_die("the suite was not run, since its reports could not be converted; see above");
	close(nowhere);
	fg_strings_add(&plan->converter, "--strict");
}

void fg_suite_plan_release(struct fg_suite_plan *plan)
{
	fg_strings_release(&plan->places);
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

	for (size_t i = 0; i < suite->launcher.count; i++)
		FG_PUSH(words, launcher_word(suite, suite->launcher.items[i]));
	add_words(&words, &suite->first);
	while (at < suite->arguments.count && !fg_equal(suite->arguments.items[at], "--"))
		FG_PUSH(words, suite->arguments.items[at++]);
	add_words(&words, &suite->last);
	while (at < suite->arguments.count)
		FG_PUSH(words, suite->arguments.items[at++]);
	FG_PUSH(words, NULL);
	return words;
}

static void run_command(struct fg_execution *execution, const struct fg_suite_plan *plan)
{
	struct fg_suite *suite = &execution->suite;
	const struct fg_framework *framework = suite->framework;
	bool reads_console =
		framework ? framework->reads_console || framework->signs : plan->runs_once;
	char *copy = plan->printed ? fg_suite_path(suite, PRINTED_REPORT) : NULL;
	word_list words = prepared_command(suite), environment = { 0 };

	add_words(&environment, &suite->environment);
	FG_PUSH(environment, NULL);
	struct fg_foreground command = { .argv = words.items,
					 .environment = environment.items,
					 .output = plan->output,
					 .copy = copy,
					 .console = reads_console ? &suite->console : NULL };

	fg_foreground_run(&command);
	suite->status = command.status;
	if (command.start_error == ENOENT && !strchr(*plan->command, '/'))
		fg_warn("the suite's command, '%s', is not on PATH", *plan->command);
	else if (command.start_error)
		fg_warn("cannot run '%s': %s", *plan->command, strerror(command.start_error));
	if (command.signal)
		fg_suite_answer(suite, FG_SUITE_SECOND_FAULT, "the suite was killed by signal %d",
				command.signal);
	if (command.truncated && copy)
		set_incomplete(execution, "the suite's output could not be copied");
	else if (command.truncated)
		fg_suite_answer(suite, FG_SUITE_UNCERTAIN,
				"the suite printed too much to be searched");
	free((void *)words.items);
	free((void *)environment.items);
	free(copy);
}

static bool holds_printed_results(const char *path)
{
	struct fg_buf text = { 0 };

	fg_read_file(path, &text);
	bool found = fg_count_matches(
		&text, "^(?:(?:not )?ok \\d|1\\.\\.\\d|\\{.*\"(?:Action|numFailedTests)\":)");

	fg_buf_release(&text);
	return found;
}

static void find_fresh_at(struct fg_execution *execution, const struct fg_suite_plan *plan,
			  const struct fg_map *old, const char *place)
{
	struct fg_suite *suite = &execution->suite;
	fg_strings found = { 0 };
	size_t fresh = 0;

	fg_find_reports(place, &found);
	for (size_t i = 0; i < found.count; i++)
		if (fg_report_is_fresh(old, found.items[i])) {
			fresh++;
			if (!fg_strings_have(&suite->reports, found.items[i]))
				fg_strings_add(&suite->reports, found.items[i]);
		}
	if (!fresh && !plan->named_places && suite->own_report && fg_exists(suite->own_report))
		fg_strings_add(&suite->reports, suite->own_report);
	else if (!fresh && plan->printed == FG_LIKELY_PRINTED)
		set_incomplete(execution,
			       "the suite printed no results and wrote no report: it did "
			       "not build, or it lacks a flag such as prove -v");
	else if (!fresh && found.count)
		set_incomplete(
			execution,
			"the suite wrote no report; tell it to, since %s is from an earlier run",
			found.items[0]);
	else if (!fresh)
		set_incomplete(
			execution,
			"the suite wrote no report at '%s'; tell it to, or give --reports (- "
			"for TAP or go test -json)",
			place);
	fg_strings_release(&found);
}

static void read_reports(struct fg_execution *execution, const struct fg_suite_plan *plan,
			 const struct fg_map *old)
{
	struct fg_suite *suite = &execution->suite;
	char *printed = fg_suite_path(suite, PRINTED_REPORT);
	bool instead = plan->printed == FG_LIKELY_PRINTED && holds_printed_results(printed);

	if (instead || plan->printed == FG_PRINTED)
		fg_strings_add(&suite->reports, printed);
	for (size_t i = 0; !instead && i < plan->places.count; i++)
		find_fresh_at(execution, plan, old, plan->places.items[i]);
	free(printed);
	suite->rows = execution->rows = fg_suite_path(suite, "observations.tsv");
	int rows = open(suite->rows, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);

	if (rows < 0)
		fg_die_errno("cannot write %s", suite->rows);
	if (!convert(plan, suite->reports.items, suite->reports.count, rows))
		set_incomplete(execution,
			       "a report is empty, cut off, or of an aborted run; see above");
	close(rows);
}

static void seek_signs(struct fg_suite *suite, const struct fg_framework *framework)
{
	for (const struct fg_sign *sign = framework->signs; sign && sign->pattern; sign++)
		if ((suite->framework || sign->account > FG_SUITE_ONLY_TESTS_FAILED) &&
		    fg_suite_said(suite, sign->pattern))
			fg_suite_answer(suite, sign->account, "%s", sign->why);
}

/* The spellings that most frameworks share, for when no better evidence can be had. */
static bool is_told_to_stop(char *const *command)
{
	struct fg_buf line = { 0 };

	for (; *command; command++)
		fg_buf_addf(&line, " %s", *command);
	bool told = fg_count_matches(
		&line, " (?:--exitfirst|--max-?fail(?:ures)?[ =][1-9]\\d*|--bail(?:=[1-9]\\d*)?|"
		       "--?(?:test\\.)?failfast|--fail-fast(?:=\\d+)?|--stop-on-failure)(?: |$)|"
		       "py\\.?test(?: .*)? -[qsvl]*x[qsvl]*(?: |$)");

	fg_buf_release(&line);
	return told;
}

static void account(struct fg_suite *suite, const struct fg_suite_plan *plan)
{
	fg_run_results_read(&suite->run, suite->rows);
	fg_run_results_finish(&suite->run);
	for (size_t i = 0; i < suite->run.outcomes.count; i++)
		suite->failed += suite->run.outcomes.items[i].failure &&
				 !suite->run.outcomes.items[i].recovered;
	for (const struct fg_framework *const *each = fg_frameworks; *each; each++)
		if (!suite->framework || suite->framework == *each)
			seek_signs(suite, *each);
	if (suite->framework && suite->framework->account)
		suite->framework->account(suite);
	if (suite->account != FG_SUITE_ONLY_TESTS_FAILED && suite->failed &&
	    is_told_to_stop(plan->command))
		fg_suite_answer(
			suite, FG_SUITE_CUT_SHORT,
			"the suite was told to stop early at a failure; run it without that flag");
}

void fg_suite_execute(struct fg_execution *execution, const struct fg_suite_plan *plan)
{
	struct fg_suite *suite = &execution->suite;
	struct fg_map old = { 0 };

	fg_suite_recognise(suite, plan->command);
	suite->scratch = fg_scratch_make();
	/* The pytest hook stands aside, so that the status is the suite's own. */
	fg_suite_setenv(suite, "FLAKEGUARD_SCREENED", "1");
	if (suite->framework && suite->framework->prepare)
		suite->framework->prepare(suite);
	fg_note_old_reports(&plan->places, &old);
	run_command(execution, plan);
	read_reports(execution, plan, &old);
	fg_map_release(&old);
	if (suite->status)
		account(suite, plan);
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

void fg_suite_execute_again(struct fg_execution *execution, const struct fg_suite_plan *plan,
			    const struct fg_execution *first)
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

void fg_execution_release(struct fg_execution *execution)
{
	fg_suite_release(&execution->suite);
	free(execution->rows);
	free(execution->incomplete);
	*execution = (struct fg_execution){ 0 };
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

void fg_suite_tell_runners(const struct fg_suite *suite)
{
	fg_strings options = { 0 };

	unsetenv("FLAKEGUARD_SUITE");
	if (!suite->framework)
		return;
	if (suite->framework->rerun_options)
		suite->framework->rerun_options(suite, &options);
	write_words(suite, "command", &suite->launcher);
	write_words(suite, "options", &options);
	fg_strings_release(&options);
	if (setenv("FLAKEGUARD_SUITE", suite->scratch, 1) != 0)
		fg_die_errno("cannot pass the suite's command on");
}
