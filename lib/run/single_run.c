#include "run/single_run.h"

#include "io/files.h"
#include "process/output.h"
#include "process/scratch.h"
#include "reports/discover/walk.h"
#include "secrets/redact.h"

#include <stdlib.h>
#include <string.h>

enum { OUTPUT_LIMIT = 1 << 16 };

/* Takes ownership of `text` until the run is released. */
static const char *keep(struct fg_single_run *one, char *text)
{
	FG_PUSH(one->kept, text);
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
static bool build_words(struct fg_single_run *one, const struct fg_launcher *launcher)
{
	bool safe = true, flags_ended = false;

	if (launcher->runner_path) {
		FG_PUSH(one->words, launcher->runner_path);
		FG_PUSH(one->words, one->test);
	}
	for (char **word = launcher->command; word && *word; word++) {
		if (*one->test == '-' && fg_starts_with(*word, "{}") && !flags_ended)
			safe = false;
		flags_ended |= fg_equal(*word, "--");
		FG_PUSH(one->words, keep(one, with_id(*word, one->test)));
	}
	FG_PUSH(one->words, NULL);
	return safe;
}

static void build_environment(struct fg_single_run *one, const struct fg_launcher *launcher,
			      const char *file)
{
	FG_PUSH(one->changes, "FLAKEGUARD_RERUN=1");
	FG_PUSH(one->changes, keep(one, fg_format("FLAKEGUARD_TEST=%s", one->test)));
	FG_PUSH(one->changes, keep(one, fg_format("FLAKEGUARD_REPORT=%s", one->report)));
	if (file && *file)
		FG_PUSH(one->changes, keep(one, fg_format("FLAKEGUARD_TEST_FILE=%s", file)));
	else
		FG_PUSH(one->changes, "FLAKEGUARD_TEST_FILE");
	for (const char *const *change = launcher->environment; change && *change; change++)
		FG_PUSH(one->changes, *change);
	FG_PUSH(one->changes, NULL);
}

void fg_single_run_start(struct fg_single_run *one, const struct fg_launcher *launcher,
			 const char *test, const char *file)
{
	static const char *const nothing[] = { "", NULL };

	*one = (struct fg_single_run){ .test = fg_strdup(test) };
	one->scratch = fg_scratch_make();
	one->report = fg_format("%s/report.xml", one->scratch);
	build_environment(one, launcher, file);
	if (!build_words(one, launcher))
		one->how = fg_strdup("was not started: its id would be read as a flag");
	/* A command that matches no test may pass, whereas a runner looks for the test. */
	else if (fg_id_hides_secret(test) && launcher->names_test && !launcher->runner_path)
		one->how = fg_strdup(
			"was not started: a secret is left out of its id; give a runner, or the whole id");
	one->process = (struct fg_process){
		.argv = one->how ? nothing : one->words.items,
		.folder = launcher->folder,
		.environment = one->changes.items,
		.timeout = (double)launcher->timeout,
		.limit = OUTPUT_LIMIT,
		.merge = true,
		.prepare = launcher->prepare,
	};
	fg_process_start(&one->process);
}

/* What the run's report, if it left one, says of the test. */
struct reading {
	struct fg_single_run *one;
	bool passed, failed, skipped;
};

static void on_report(void *context, struct fg_results *report, const char *path, const char *below)
{
	struct reading *reading = context;
	struct fg_single_run *one = reading->one;

	(void)path;
	(void)below;
	for (size_t i = 0; i < report->results.count; i++) {
		const struct fg_reported *result = &report->results.items[i];
		bool ours = fg_same_test(fg_results_text(report, result->test), one->test);

		reading->passed |= ours && result->status == FG_PASS;
		reading->skipped |= ours && result->status == FG_SKIP;
		/* A test alone may be named otherwise, so any failure serves until its own shows.
		 */
		if (!fg_result_failed(result) || reading->failed || (one->message && !ours))
			continue;
		reading->failed = ours;
		free(one->message);
		free(one->detail);
		one->message = fg_strdup(fg_results_text(report, result->message));
		one->detail = fg_strdup(fg_results_text(report, result->detail));
	}
	fg_results_release(report);
}

/* A report is optional, and a run that was ended may leave half of one. */
static void on_bad_report(void *context, const char *path, long line, const char *problem)
{
	(void)context;
	(void)path;
	(void)line;
	(void)problem;
}

static void judge(struct fg_single_run *one)
{
	struct reading reading = { .one = one };
	const struct fg_walk walk = { on_report, on_bad_report, &reading, NULL, NULL };
	struct fg_buf how = { 0 };

	if (fg_exists(one->report))
		fg_walk(&walk, one->report);
	one->trial = fg_process_trial(&one->process);
	fg_process_describe(&how, &one->process);
	if (one->trial == FG_TRIAL_PASSED && reading.failed) {
		one->trial = FG_TRIAL_FAILED;
		fg_buf_adds(&how, ", but its report shows a failure");
	} else if (one->trial == FG_TRIAL_PASSED && reading.skipped && !reading.passed) {
		one->trial = FG_TRIAL_NOT_RUN;
		fg_buf_adds(&how, ", but its report shows that it was skipped");
	}
	if (!one->how)
		one->how = fg_buf_take(&how);
	fg_buf_release(&how);
	if (!one->message) {
		one->message = fg_strdup("");
		one->detail = fg_strdup("");
	}
}

struct fg_single_run *fg_single_run_wait(void)
{
	struct fg_single_run *one =
		(struct fg_single_run *)fg_process_wait(); /* its first member */

	if (!one)
		return NULL;
	judge(one);
	one->tail = fg_output_tail(&one->process.out.text);
	fg_scratch_remove(one->scratch);
	return one;
}

void fg_single_run_execute(struct fg_single_run *one, const struct fg_launcher *launcher,
			   const char *test, const char *file)
{
	fg_single_run_start(one, launcher, test, file);
	fg_single_run_wait();
	fg_process_exit_if_interrupted();
}

const char *fg_single_run_summary(const struct fg_single_run *one)
{
	return *one->message ? one->message : one->how;
}

void fg_single_run_release(struct fg_single_run *one)
{
	char *texts[] = { one->how,  one->message, one->detail, one->tail,
			  one->test, one->scratch, one->report };

	for (size_t i = 0; i < FG_LENGTH(texts); i++)
		free(texts[i]);
	free(one->words.items);
	free(one->changes.items);
	fg_strings_release(&one->kept);
	fg_process_release(&one->process);
	*one = (struct fg_single_run){ 0 };
}
