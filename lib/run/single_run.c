#include "run/single_run.h"

#include "condition/cpu_load.h"
#include "condition/faketime.h"
#include "condition/stall.h"
#include "io/files.h"
#include "process/output.h"
#include "process/scratch.h"
#include "reports/convert/path_words.h"
#include "reports/discover/walk.h"
#include "run/under.h"
#include "secrets/redact.h"
#include "worktree/redirect.h"

#include <stdlib.h>
#include <string.h>

enum { OUTPUT_LIMIT = 1 << 16 };

/* The runs that a condition adds to the one that counts: its copies, and the separate tests. */
struct fg_run_group {
	struct fg_single_run *counted;
	struct fg_launcher launcher;
	char *test, *file;
	size_t earlier; /* how many of the separate tests have been started */
	long running;
	bool earlier_missed; /* one of those could not be run */
	fg_cpu_load load;
};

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

	for (const char *const *word = launcher->wrapper; word && *word; word++)
		FG_PUSH(run->argv, *word);
	if (launcher->runner_path) {
		FG_PUSH(run->argv, launcher->tree
					   ? own(run, fg_redirect_runner(launcher->tree,
									 launcher->runner_path))
					   : launcher->runner_path);
		FG_PUSH(run->argv, run->test);
	}
	for (char **word = launcher->command; word && *word; word++) {
		if (*run->test == '-' && fg_starts_with(*word, "{}") && !flags_ended)
			safe = false;
		flags_ended |= fg_equal(*word, "--");
		const char *text =
			launcher->tree ? own(run, fg_redirect_text(launcher->tree, *word)) : *word;

		FG_PUSH(run->argv, own(run, with_id(text, run->test)));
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
	FG_PUSH(run->environment, own(run, fg_format("FLAKEGUARD_ID=%s/id", run->scratch)));
	if (file && *file)
		FG_PUSH(run->environment, own(run, fg_format("FLAKEGUARD_TEST_FILE=%s", file)));
	else
		FG_PUSH(run->environment, "FLAKEGUARD_TEST_FILE");
	size_t first = run->owned.count;

	fg_under_add_environment(&run->owned, launcher, run->scratch);
	for (size_t i = first; i < run->owned.count; i++)
		FG_PUSH(run->environment, run->owned.items[i]);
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

static void start_process(struct fg_single_run *run, struct fg_run_group *group,
			  const struct fg_launcher *launcher, const char *test, const char *file)
{
	static const char *const no_command[] = { "", NULL };

	*run = (struct fg_single_run){ .test = id_in_folder(test, launcher->folder),
				       .group = group };
	group->running++;
	run->scratch = fg_scratch_make();
	run->report = fg_format("%s/report.xml", run->scratch);
	char *obstacle = fg_under_obstacle(launcher);

	if (!obstacle)
		build_environment(run, launcher, file);
	if (!build_argv(run, launcher))
		run->how = fg_strdup("was not started: its id would be read as a flag");
	/* With a redacted id a command may match no test and pass, whereas a runner checks. */
	else if (fg_id_hides_secret(test) && launcher->names_test && !launcher->runner_path)
		run->how = fg_strdup(
			"was not started: a secret is left out of its id; give a runner, or the whole id");
	else if (obstacle)
		run->how = fg_format("was not started: %s", obstacle);
	run->unapplied = obstacle != NULL;
	free(obstacle);
	run->process = (struct fg_process){
		.argv = run->how ? no_command : run->argv.items,
		.folder = launcher->folder,
		.environment = run->environment.items,
		.timeout = fg_under_timeout(launcher),
		.limit = OUTPUT_LIMIT,
		.merge = true,
		.prepare = fg_under_prepare(launcher),
	};
	fg_process_start(&run->process);
	if (launcher->under.stall && run->process.ending == FG_PROCESS_RUNNING) {
		run->stalled = run->process.pid;
		run->staller = fg_stall_start(run->stalled, launcher->under.stall);
	}
}

/* Starts the next of the separate tests or, after the last, the test itself and its copies. */
static void start_next(struct fg_run_group *group)
{
	/* One copy counts, each in its turn: "any of them failed" is likelier even by chance. */
	static long turn;
	const struct fg_condition *under = &group->launcher.under;

	if (under->separate && group->earlier < under->after.count) {
		const char *other = under->after.items[group->earlier++];
		struct fg_launcher once = group->launcher;

		once.under.repeat = 0;
		start_process(fg_alloc(1, sizeof(struct fg_single_run)), group, &once, other,
			      fg_equal(other, group->test) ? group->file : NULL);
		return;
	}
	long counted = under->copies ? under->copies - turn++ % (under->copies + 1) : 0;

	group->earlier = SIZE_MAX;
	for (long i = 0; i <= under->copies; i++)
		start_process(i == counted ? group->counted
					   : fg_alloc(1, sizeof(struct fg_single_run)),
			      group, &group->launcher, group->test, group->file);
}

void fg_single_run_start(struct fg_single_run *run, const struct fg_launcher *launcher,
			 const char *test, const char *file)
{
	struct fg_run_group *group = fg_alloc(1, sizeof(*group));

	*group = (struct fg_run_group){ .counted = run,
					.launcher = *launcher,
					.test = fg_strdup(test),
					.file = fg_strdup(file ? file : "") };
	fg_cpu_load_start(&group->load, launcher->under.load);
	start_next(group);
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

/* A runner that was given the test as its framework prints it answers with the report's id. */
static void take_real_id(struct fg_single_run *run)
{
	char *path = fg_format("%s/id", run->scratch);
	struct fg_buf id = { 0 };

	if (fg_is_file(path))
		fg_read_file(path, &id);
	fg_buf_cut(&id, strcspn(fg_buf_text(&id), "\n"));
	if (id.length) {
		own(run, run->test);
		run->test = fg_buf_take(&id);
	}
	fg_buf_release(&id);
	free(path);
}

static void end_process(struct fg_single_run *run)
{
	const struct fg_condition *under = &run->group->launcher.under;

	if (run->staller)
		fg_stall_stop(run->staller, run->stalled);
	take_real_id(run);
	decide_result(run);
	run->tail = fg_output_tail(&run->process.out.text);
	fg_under_check(run, under, run->scratch, run->group->earlier_missed);
	if (under->clock)
		fg_faketime_clean_up(run->process.pid);
	fg_scratch_remove(run->scratch);
	run->group->running--;
	run->group = NULL;
}

struct fg_single_run *fg_single_run_wait(void)
{
	/* The process is the first member of its run. */
	for (struct fg_single_run *run; (run = (struct fg_single_run *)fg_process_wait());) {
		struct fg_run_group *group = run->group;
		bool is_earlier = group->earlier != SIZE_MAX;

		end_process(run);
		group->earlier_missed |= is_earlier && run->trial == FG_TRIAL_NOT_RUN;
		if (run != group->counted) {
			fg_single_run_release(run);
			free(run);
		}
		if (is_earlier)
			start_next(group);
		if (group->running)
			continue;
		run = group->counted;
		fg_cpu_load_stop(&group->load);
		free(group->test);
		free(group->file);
		free(group);
		return run;
	}
	return NULL;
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

struct fg_failure fg_single_run_failure(const struct fg_single_run *run)
{
	bool ended_itself = run->process.ending == FG_PROCESS_EXITED;

	return (struct fg_failure){ *run->message || ended_itself ? run->message : run->how,
				    run->detail, run->tail };
}

void fg_single_run_release(struct fg_single_run *run)
{
	char *texts[] = { run->how,  run->message, run->detail, run->tail,
			  run->test, run->scratch, run->report, run->seeded };

	for (size_t i = 0; i < FG_LENGTH(texts); i++)
		free(texts[i]);
	free(run->argv.items);
	free(run->environment.items);
	fg_strings_release(&run->owned);
	fg_strings_release(&run->ran);
	fg_process_release(&run->process);
	*run = (struct fg_single_run){ 0 };
}
