#include "run/single_run.h"

#include "io/files.h"
#include "process/output.h"
#include "process/scratch.h"
#include "reports/convert/path_words.h"
#include "reports/discover/walk.h"
#include "secrets/redact.h"

#include <stdlib.h>
#include <string.h>

enum { OUTPUT_LIMIT = 1 << 16 };

/* Takes ownership of `text` until the run is released. */
static const char *own(struct fg_single_run *run, char *text)
{
	FG_PUSH(run->owned, text);
	return text;
}

static char *with_id(const char *word, const char *test)
{
	struct fg_buf out = { 0 };

	for (const char *mark; (mark = strstr(word, "{}")) != NULL; word = mark + 2) {
		fg_buf_add(&out, word, (size_t)(mark - word));
		fg_buf_adds(&out, test);
	}
	fg_buf_adds(&out, word);
	return fg_buf_take(&out);
}

/* Returns false if the id would be read as a flag: a test called --help must not pass. */
static bool build_argv(struct fg_single_run *run, const struct fg_launcher *launcher)
{
	bool safe = true, flags_ended = false;

	if (launcher->runner_path) {
		FG_PUSH(run->argv, launcher->runner_path);
		FG_PUSH(run->argv, run->test);
	}
	for (char **word = launcher->command; word && *word; word++) {
		if (*run->test == '-' && fg_starts_with(*word, "{}") && !flags_ended)
			safe = false;
		flags_ended |= fg_equal(*word, "--");
		FG_PUSH(run->argv, own(run, with_id(*word, run->test)));
	}
	FG_PUSH(run->argv, NULL);
	return safe;
}

static void build_environment(struct fg_single_run *run, const struct fg_launcher *launcher,
			      const char *file)
{
	FG_PUSH(run->environment, "FLAKEGUARD_RERUN=1");
	FG_PUSH(run->environment, own(run, fg_format("FLAKEGUARD_TEST=%s", run->test)));
	FG_PUSH(run->environment, own(run, fg_format("FLAKEGUARD_REPORT=%s", run->report)));
	if (file && *file)
		FG_PUSH(run->environment, own(run, fg_format("FLAKEGUARD_TEST_FILE=%s", file)));
	else
		FG_PUSH(run->environment, "FLAKEGUARD_TEST_FILE");
	for (const char *const *change = launcher->environment; change && *change; change++)
		FG_PUSH(run->environment, *change);
	FG_PUSH(run->environment, NULL);
}

/* "ID[in PACKAGE]" is plain ID in that package's folder. Elsewhere ID may be another test. */
static char *id_in_folder(const char *test, const char *folder)
{
	if (!strstr(test, "[in "))
		return fg_strdup(test);
	char *path = fg_realpath(folder ? folder : ".");
	struct fg_buf package = { 0 };

	fg_add_telling_words(&package, path ? fg_file_name(path) : "");
	char *suffix = fg_test_in_package("", fg_buf_text(&package));
	char *id =
		fg_strndup(test, strlen(test) - (fg_ends_with(test, suffix) ? strlen(suffix) : 0));

	free(suffix);
	fg_buf_release(&package);
	free(path);
	return id;
}

void fg_single_run_start(struct fg_single_run *run, const struct fg_launcher *launcher,
			 const char *test, const char *file)
{
	static const char *const no_command[] = { "", NULL };

	*run = (struct fg_single_run){ .test = id_in_folder(test, launcher->folder) };
	run->scratch = fg_scratch_make();
	run->report = fg_format("%s/report.xml", run->scratch);
	build_environment(run, launcher, file);
	if (!build_argv(run, launcher))
		run->how = fg_strdup("was not started: its id would be read as a flag");
	/* With a redacted id a command may match no test and pass, whereas a runner checks. */
	else if (fg_id_hides_secret(test) && launcher->names_test && !launcher->runner_path)
		run->how = fg_strdup(
			"was not started: a secret is left out of its id; give a runner, or the whole id");
	run->process = (struct fg_process){
		.argv = run->how ? no_command : run->argv.items,
		.folder = launcher->folder,
		.environment = run->environment.items,
		.timeout = (double)launcher->timeout,
		.limit = OUTPUT_LIMIT,
		.merge = true,
		.prepare = launcher->prepare,
	};
	fg_process_start(&run->process);
}

/* What the run's report, if it left one, says of the test. */
struct reported {
	struct fg_single_run *run;
	bool passed, failed, skipped;
};

static void on_report(void *context, struct fg_results *report, const char *path, const char *below)
{
	struct reported *reported = context;
	struct fg_single_run *run = reported->run;

	(void)path;
	(void)below;
	for (size_t i = 0; i < report->results.count; i++) {
		const struct fg_reported_result *result = &report->results.items[i];
		bool ours = fg_same_test(fg_results_text(report, result->test), run->test);

		reported->passed |= ours && result->status == FG_PASS;
		reported->skipped |= ours && result->status == FG_SKIP;
		/*
		 * A test may have another id when it runs alone, so take any failure until one with
		 * its own id appears.
		 */
		if (!fg_result_failed(result) || reported->failed || (run->message && !ours))
			continue;
		reported->failed = ours;
		free(run->message);
		free(run->detail);
		run->message = fg_strdup(fg_results_text(report, result->message));
		run->detail = fg_strdup(fg_results_text(report, result->detail));
	}
	fg_results_release(report);
}

/* A report is optional, and a run that was killed may leave half of one. */
static void on_bad_report(void *context, const char *path, long line, const char *problem)
{
	(void)context;
	(void)path;
	(void)line;
	(void)problem;
}

static void decide_result(struct fg_single_run *run)
{
	struct reported reported = { .run = run };
	const struct fg_walk walk = { on_report, on_bad_report, &reported, NULL, NULL };
	struct fg_buf how = { 0 };

	if (fg_exists(run->report))
		fg_walk(&walk, run->report);
	run->trial = fg_process_trial(&run->process);
	fg_process_describe(&how, &run->process);
	if (run->trial == FG_TRIAL_PASSED && reported.failed) {
		run->trial = FG_TRIAL_FAILED;
		fg_buf_adds(&how, ", but its report shows a failure");
	} else if (run->trial == FG_TRIAL_PASSED && reported.skipped && !reported.passed) {
		run->trial = FG_TRIAL_NOT_RUN;
		fg_buf_adds(&how, ", but its report shows that it was skipped");
	}
	if (!run->how)
		run->how = fg_buf_take(&how);
	fg_buf_release(&how);
	if (!run->message) {
		run->message = fg_strdup("");
		run->detail = fg_strdup("");
	}
}

struct fg_single_run *fg_single_run_wait(void)
{
	struct fg_single_run *run =
		(struct fg_single_run *)fg_process_wait(); /* its first member */

	if (!run)
		return NULL;
	decide_result(run);
	run->tail = fg_output_tail(&run->process.out.text);
	fg_scratch_remove(run->scratch);
	return run;
}

void fg_single_run_execute(struct fg_single_run *run, const struct fg_launcher *launcher,
			   const char *test, const char *file)
{
	fg_single_run_start(run, launcher, test, file);
	fg_single_run_wait();
	fg_process_exit_if_interrupted();
}

const char *fg_single_run_summary(const struct fg_single_run *run)
{
	return *run->message ? run->message : run->how;
}

void fg_single_run_release(struct fg_single_run *run)
{
	char *texts[] = { run->how,  run->message, run->detail, run->tail,
			  run->test, run->scratch, run->report };

	for (size_t i = 0; i < FG_LENGTH(texts); i++)
		free(texts[i]);
	free(run->argv.items);
	free(run->environment.items);
	fg_strings_release(&run->owned);
	fg_process_release(&run->process);
	*run = (struct fg_single_run){ 0 };
}
