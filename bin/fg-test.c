/* Runs a suite, converts the reports that it wrote, and screens them; see fg-test(1). */
#include "base/sha256.h"
#include "ci_env/job.h"
#include "formats/registry.h"
#include "io/files.h"
#include "process/process.h"
#include "process/scratch.h"
#include "screen/marked_report.h"
#include "screen/screen.h"
#include "suite/execute.h"
#include "suite/remote.h"
#include "sync/job.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

struct test_run {
	struct fg_screen_options screen;
	struct fg_suite_plan plan;
	fg_strings rerun_words;
	const char *observations, *marked_report, *formats, *run, *attempt, *commit, *cell, *branch;
	struct fg_suite_execution first, again;
	struct fg_suite_remote remote;
};

/* Not in main(), so that the scratch folders can be removed however the program ends. */
static struct test_run test = { .remote.timeout = FG_SYNC_JOB_SECONDS };

static void remove_scratch(void)
{
	if (test.first.suite.scratch)
		fg_scratch_remove(test.first.suite.scratch);
	if (test.again.suite.scratch)
		fg_scratch_remove(test.again.suite.scratch);
	if (test.remote.scratch)
		fg_scratch_remove(test.remote.scratch);
}

/* Whether it is on the command line. The option table cannot tell that from a setting in a file. */
static bool has_flag(char **argv, const char *flag)
{
	for (; *argv && !fg_equal(*argv, "--"); argv++)
		if (fg_starts_with(*argv, flag) && strchr("=", (*argv)[strlen(flag)]))
			return true;
	return false;
}

static void parse(int argc, char **argv)
{
	static struct fg_buf formats;
	static struct fg_option options[] = {
		FG_OPTION(LIST, "reports", &test.plan.report_paths, "PATH",
			  "a file, folder or glob where it writes them (.); - is its output"),
		FG_OPTION(TEXT, "formats", &test.formats, "LIST", NULL), /* its help is set below */
		FG_OPTION(LIST, "rerun-arg", &test.rerun_words, "WORD",
			  "a word for the runner, or of a command with {}", .keeps_repeats = true),
		FG_OPTION(TEXT, "cell", &test.cell, "NAME", "the matrix cell, such as linux-3.12"),
		FG_OPTION(TEXT, "run", &test.run, "ID",
			  "the run, where the CI system does not say"),
		FG_OPTION(TEXT, "attempt", &test.attempt, "N", "its attempt"),
		FG_OPTION(TEXT, "commit", &test.commit, "HASH", "its commit"),
		FG_OPTION(TEXT, "observations", &test.observations, "FILE",
			  "write this run's results there"),
		FG_OPTION(TEXT, "marked-report", &test.marked_report, "FILE",
			  "write a JUnit copy in which excused failures are skips"),
		FG_SETTING(TEXT, "remote", &test.remote.address, "REMOTE",
			   "take the history from there, and push a CI job's results"),
		FG_SETTING(COUNT, "remote-timeout", &test.remote.timeout, "SECONDS",
			   "then go on without the remote"),
		FG_OPTION(TEXT, "status", &test.screen.status, "N", NULL),
		FG_OPTION(TEXT, "branch", &test.branch, "NAME",
			  "with --run or --commit, that run's branch"),
		{ 0 },
	};
	static const struct fg_command command = {
		.name = "fg-test",
		.operands = "-- SUITE COMMAND...",
		.summary = "Run a test suite: green only if known flakes are its only fault.",
		.example = "fg-test -- pytest --junitxml=junit.xml",
		.options = options,
		.usual_config = ".flakeguard/config",
		.runs_command = true,
	};

	for (int i = 0; fg_formats_name(i); i++)
		fg_buf_addf(&formats, "%s%s", i ? "," : "of ", fg_formats_name(i));
	options[1].help = formats.data;
	/*
	 * Without these two, --branch names the mainline, as in fg-sweep. So drop our own --branch,
	 * the last row, and let the screen's apply.
	 */
	if (!has_flag(argv, "--run") && !has_flag(argv, "--commit"))
		options[FG_LENGTH(options) - 2].name = NULL;
	fg_screen_options_parse(&test.screen, &command, argc, argv);
}

/* /dev/stdout leads to a regular file when the output is redirected, but must not count as one. */
static bool is_regular(const char *path)
{
	return fg_is_file(path) && !fg_starts_with(path, "/dev/");
}

static void check_flags(const struct fg_screen_options *screen)
{
	struct fg_launcher launcher = screen->settings.launcher;

	if (screen->args.count)
		fg_usage_error("put -- before the suite's command, '%s'", screen->args.operands[0]);
	if (screen->status)
		fg_usage_error("--status is always the suite's own");
	if ((screen->base && !*screen->base) || (screen->changed && !*screen->changed))
		fg_usage_error("--%s needs a value", screen->base ? "base" : "changed");
	if (screen->base && screen->changed)
		fg_usage_error("give --base or --changed, not both");
	if (!screen->args.command)
		fg_usage_error("give the suite's command after --");
	if (fg_strings_have(&test.plan.report_paths, ""))
		fg_usage_error("--reports needs a path");
	if (test.marked_report &&
	    (!*test.marked_report || fg_equal(test.marked_report, "-") ||
	     (fg_exists(test.marked_report) && !is_regular(test.marked_report))))
		fg_usage_error("--marked-report needs the path of a file");
	if (!test.remote.timeout)
		fg_usage_error("--remote-timeout needs at least 1 second");
	launcher.command = test.rerun_words.items;
	/* The suite's command may be what builds a runner of the user's own. */
	if (launcher.runner && strchr(launcher.runner, '/')) {
		if (access(launcher.runner, X_OK) != 0)
			fg_warn("warning: the runner %s is missing, or not executable",
				launcher.runner);
		launcher.runner = NULL;
	}
	fg_launcher_prepare(&launcher);
	fg_launcher_release(&launcher);
}

static void add_flag(fg_strings *flags, const char *name, const char *value)
{
	if (value)
		FG_PUSH(*flags, fg_format("--%s=%s", name, value));
}

static void choose_converter_flags(fg_strings *flags)
{
	add_flag(flags, "formats", test.formats);
	add_flag(flags, "run", test.run);
	add_flag(flags, "attempt", test.attempt);
	add_flag(flags, "commit", test.commit);
	add_flag(flags, "branch", test.branch);
	add_flag(flags, "cell", test.cell);
	/* Of the settings for old reports, only the id rules hold for this run's. */
	add_flag(flags, "config", test.screen.args.config);
	add_flag(flags, "layout", "");
	add_flag(flags, "skip-bad", "no");
	for (size_t i = 0; i < test.screen.id_rules.count; i++)
		add_flag(flags, "id-rule", test.screen.id_rules.items[i]);
	/*
	 * Outside a CI system, fg-junit2tsv would take reports that repeat a test for several runs.
	 */
	if ((!test.run || !*test.run) && !fg_ci_env_names_run()) {
		char now[sizeof("20260101T000000Z")];

		strftime(now, sizeof(now), "%Y%m%dT%H%M%SZ", gmtime(&(time_t){ time(NULL) }));
		FG_PUSH(*flags, fg_format("--run=local-%s-%ld", now, (long)getpid()));
	}
}

/* Trouble before the screen starts must not leave the last run's verdict to be read. */
static void clear_old_records(const char *path)
{
	struct fg_buf text = { 0 };

	if (!path || !is_regular(path))
		return;
	fg_read_file(path, &text);
	if (fg_starts_with(fg_buf_text(&text), "{\"kind\":\"summary\"") &&
	    strstr(text.data, "\"screen\":") && truncate(path, 0) != 0)
		fg_die_errno("cannot write %s", path);
	fg_buf_release(&text);
}

/* Adds the names and contents of the files at `path`. */
static void describe_files(const char *path, struct fg_buf *out)
{
	fg_strings names = { 0 };

	if (is_regular(path))
		fg_buf_addf(out, "%s %s\n", fg_sha256_file(path).hex, path);
	else if (fg_is_folder(path))
		fg_list_folder(path, &names);
	for (size_t i = 0; i < names.count; i++) {
		char *below = fg_format("%s/%s", path, names.items[i]);

		describe_files(below, out);
		free(below);
	}
	fg_strings_release(&names);
}

/* The hash changes if the quarantine list or the settings do. */
static struct fg_sha256 hash_policy_files(const struct fg_screen_options *screen)
{
	struct fg_buf files = { 0 };

	describe_files(screen->quarantine, &files);
	describe_files(screen->args.config ? screen->args.config : screen->program->usual_config,
		       &files);
	struct fg_sha256 digest = fg_sha256(fg_buf_text(&files), files.length, FG_SHA256_DIGITS);

	fg_buf_release(&files);
	return digest;
}

/*
 * Copies the rows to `path`, and returns the file for the screen to read. That is `path` where
 * possible, since the screen does not count its own input as part of the change.
 */
static const char *keep_rows(const char *rows, const char *path)
{
	struct fg_buf bytes = { 0 };
	int fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);

	if (fd < 0)
		fg_die_errno("cannot write %s", path);
	fg_read_file(rows, &bytes);
	fg_write_all(fd, path, fg_buf_text(&bytes), bytes.length);
	if (close(fd) != 0)
		fg_die_errno("cannot write %s", path);
	fg_buf_release(&bytes);
	return is_regular(path) && !fg_equal(path, "-") ? path : rows;
}

static struct fg_suite_rerun run_again(void)
{
	const char *why = test.first.suite.diagnosis > FG_SUITE_ONLY_TESTS_FAILED
				  ? test.first.suite.why
				  : NULL;

	fg_warn("running the suite again, to prove that the flakes were its only fault%s%s",
		why ? ": " : "", why ? why : "");
	fg_suite_execution_release(&test.again);
	fg_suite_execute_again(&test.again, &test.plan, &test.first);
	return (struct fg_suite_rerun){
		.status = test.again.suite.status,
		.only_tests_failed = test.again.suite.diagnosis == FG_SUITE_ONLY_TESTS_FAILED,
		.rows = test.again.rows,
		.incomplete = test.again.incomplete,
	};
}

static void pull_baseline(void)
{
	/* The address may hold a password, and an fg-test within the suite is not this job. */
	unsetenv("FLAKEGUARD_REMOTE");
	if (!test.remote.address || !*test.remote.address)
		return;
	test.remote.run_given = test.run && *test.run;
	fg_suite_remote_pull(&test.remote);
}

static void push_results(bool unplaced)
{
	fg_suite_remote_push(&test.remote, test.first.rows, unplaced);
}

static int screen_first_run(void)
{
	const struct fg_suite *suite = &test.first.suite;
	const struct fg_suite_run suite_run = {
		.diagnosis = suite->diagnosis,
		.why = suite->why,
		.incomplete = test.first.incomplete,
		.runner = suite->framework ? suite->framework->name : NULL,
		.partial = suite->partial,
		.no_reruns = test.plan.runs_once,
		.reports = &suite->reports,
		.marked_report = test.marked_report,
		.again = run_again,
		.remote = { test.remote.history, test.remote.records, push_results },
	};
	const char *inputs[] = { test.observations ? keep_rows(test.first.rows, test.observations)
						   : test.first.rows,
				 NULL };
	struct fg_screen_options options = test.screen;
	struct fg_buf misuse = { 0 };
	char *status = fg_format("%d", suite->status);

	options.status = status;
	options.args.operands = inputs;
	options.args.count = 1;
	options.args.command = test.rerun_words.items;
	fg_suite_export_to_runners(suite);
	int verdict = fg_screen_run(&options, &suite_run, &misuse);

	if (misuse.length)
		fg_usage_error("%s", misuse.data);
	free(status);
	return verdict;
}

int main(int argc, char **argv)
{
	struct fg_screen_options *screen = &test.screen;

	parse(argc, argv);
	if (test.rerun_words.count)
		FG_PUSH(test.rerun_words, NULL);
	check_flags(screen);
	test.plan.command = screen->args.command;
	test.plan.output = screen->json ? STDERR_FILENO : STDOUT_FILENO;
	test.plan.runs_once =
		has_flag(argv, "--quarantine-reruns") && !screen->settings.quarantine_reruns;
	choose_converter_flags(&test.plan.converter);
	fg_suite_plan_prepare(&test.plan);
	clear_old_records(screen->records);
	if (test.marked_report)
		fg_marked_report_remove(test.marked_report);
	fg_at_die(remove_scratch);
	fg_process_on_interrupt(remove_scratch);
	pull_baseline();
	struct fg_sha256 policy_hash = hash_policy_files(screen);

	fg_suite_execute(&test.first, &test.plan);
	if (!fg_equal(policy_hash.hex, hash_policy_files(screen).hex))
		screen->incomplete =
			"the quarantine list or the settings were edited while the suite ran";
	int status = screen_first_run();

	fg_suite_execution_release(&test.first);
	fg_suite_execution_release(&test.again);
	fg_suite_plan_release(&test.plan);
	fg_suite_remote_release(&test.remote);
	fg_strings_release(&test.rerun_words);
	fg_screen_options_release(screen);
	return fg_finish(status);
}
