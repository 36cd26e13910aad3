#include "io/jsonl.h"
#include "math/odds.h"
#include "process/output.h"
#include "records/test_record.h"
#include "run/repeat.h"
#include "run/rerun_log.h"
#include "run/selection.h"
#include "secrets/redact.h"
#include "store/jsonl/findings.h"
#include "store/layout.h"
#include "verify/fixed.h"

struct request {
	struct fg_repeat_plan plan;
	struct fg_selection selection;
	struct fg_fixed_code code;	 /* without --fixed, only `revision` and `staged` count */
	struct fg_verify_settings proof; /* holds the launcher and the worktree's settings */
	const char *store;
	bool fixed, quiet;
	double rate;
};

struct counts {
	struct fg_tally all, flake;
	bool has_flake;
};

/* clang-format off */
static const struct fg_schema optional_tally_schema = FG_SCHEMA(
	struct fg_tally,
	{ FG_KEY(struct fg_tally, executions, COUNT, OPTIONAL) },
	{ FG_KEY(struct fg_tally, failures, COUNT, OPTIONAL) });

static const struct fg_schema counts_schema = FG_SCHEMA(
	struct counts,
	{ FG_KEY(struct counts, all, INLINE, ALWAYS), .schema = &optional_tally_schema },
	{ FG_KEY_HAS(struct counts, flake, OBJECT), .schema = &fg_record_tally_schema });
/* clang-format on */

/*
 * Uses only the flaky failures, where they are known: a break would make the rate look high, and so
 * the check too short. For the same reason a malformed record counts as having no failures.
 */
static struct fg_tally past_failures(const cJSON *record)
{
	struct fg_arena arena = { 0 };
	struct counts counts;
	bool valid = !fg_schema_read(&counts_schema, record, &counts, &arena);

	fg_arena_release(&arena);
	if (!valid)
		return (struct fg_tally){ 0 };
	return counts.flake.failures ? counts.flake : counts.all;
}

/* The passes that the old failure rate asks for, if it is known, and that --runs does. */
static long runs_for(const struct request *request, const cJSON *record)
{
	struct fg_tally tally = past_failures(record);
	double chance = request->proof.chance;
	long needed = 0;

	if (request->rate)
		needed = fg_odds_passes_at_rate(request->rate, chance);
	else if (tally.failures > 0 && tally.failures <= tally.executions)
		needed = fg_odds_passes_after_tally(tally, chance);
	if (needed >= FG_MOST_PASSES)
		fg_die("'%s' failed too rarely for %d runs to show a fix",
		       fg_json_text(record, "test"), FG_MOST_PASSES);
	return FG_MAX(needed, request->plan.runs);
}

/* runs_for() may die, and that should happen before the first test runs. */
static void check_rates(const struct request *request)
{
	const fg_record_list *records = &request->selection.records;

	for (size_t i = 0; i < records->count; i++)
		if (fg_selection_is_test(records->items[i]))
			runs_for(request, records->items[i]);
}

static void print_result(const char *test, const cJSON *rerun)
{
	const char *message = fg_json_text(rerun, "message");

	fg_warn("%s: %s. %s", test, fg_json_text(rerun, "result"), fg_json_text(rerun, "why"));
	if (fg_json_count(rerun, "failures"))
		fg_warn("  > %s", *message ? message : fg_json_text(rerun, "how"));
	if (!*message)
		fg_output_show_tail(fg_json_text(rerun, "output"));
}

static int check_fix(void *context, cJSON *record)
{
	const struct request *request = context;
	struct fg_verify_settings settings = request->proof;
	struct fg_fixed_code code = request->code;
	const char *test = settings.checks.test = fg_json_text(record, "test");
	bool under_given = !fg_condition_is_empty(&settings.checks.launcher.under);
	struct fg_arena arena = { 0 };
	struct fg_finding finding;

	settings.checks.file = fg_selection_file(&request->selection, record);
	settings.least_passes = runs_for(request, record);
	settings.observe = request->plan.observe;
	settings.context = request->plan.context;
	if (request->plan.deadline)
		settings.budget = FG_MAX((long)(request->plan.deadline - fg_process_clock()), 1);
	fg_quiet = request->quiet;
	if (fg_finding_of_record(record, &finding, &arena) ||
	    fg_finding_load(request->store, test, &finding, &arena)) {
		fg_verify_take_finding(&settings, &finding);
		code.found_at = finding.commit;
	}
	int status = fg_verify_fixed(record, settings, &code);
	const cJSON *described = fg_json_get(record, "rerun");

	fg_warn("%s: %s. %s", test,
		!status		       ? "fixed"
		: status == FG_EXIT_NO ? "not fixed"
				       : "undecided",
		fg_json_get(described, "proof") ? "See above." : fg_json_text(described, "why"));
	fg_quiet = false;
	if (!under_given)
		fg_condition_release(&settings.checks.launcher.under);
	fg_arena_release(&arena);
	return status;
}

static int rerun(void *context, cJSON *record)
{
	const struct request *request = context;
	const char *test = fg_json_text(record, "test");
	struct fg_repeat_plan plan = request->plan;
	struct fg_repeat repeat;

	plan.enough_failures = plan.runs;
	fg_repeat(&repeat, &plan, test, fg_selection_file(&request->selection, record));
	cJSON *described = fg_repeat_describe(record, &repeat);

	if (!request->quiet)
		print_result(test, described);
	fg_repeat_release(&repeat);
	if (repeat.result == FG_REPEAT_ERROR)
		return FG_EXIT_TROUBLE;
	return repeat.failures ? FG_EXIT_NO : FG_EXIT_OK;
}

static void check_flags(const struct request *request)
{
	if (!request->plan.runs)
		fg_usage_error("--runs must be at least 1");
	if (!request->plan.jobs || request->plan.jobs > FG_MAX_PARALLEL_RUNS)
		fg_usage_error("--jobs must be from 1 to %d", FG_MAX_PARALLEL_RUNS);
	fg_verify_check_proof_options(&request->proof);
	if (request->rate && !request->fixed)
		fg_usage_error("--rate needs --fixed");
	if (request->code.unfixed && !request->fixed)
		fg_usage_error("--unfixed needs --fixed");
	if (request->code.revision && request->code.staged)
		fg_usage_error("give --worktree or --staged, not both");
}

static void enter_worktree(struct fg_worktree *tree, const struct fg_worktree_settings *settings,
			   const char *revision, struct fg_launcher *launcher)
{
	fg_worktree_open(tree, settings);
	if (!fg_worktree_checkout(tree, revision) || !fg_worktree_set_up(tree)) {
		struct fg_buf output = { 0 };
		char *problem = fg_buf_take(&tree->problem);

		fg_buf_add_redacted(&output, fg_buf_text(&tree->setup_output));
		fg_output_show_tail(fg_buf_text(&output));
		fg_worktree_close(tree);
		fg_die("no test was run: %s", problem);
	}
	fg_launcher_enter(launcher, tree);
}

int main(int argc, char **argv)
{
	struct request request = { .plan = { .runs = 5, .jobs = 1 },
				   .proof = FG_VERIFY_SETTINGS_INIT,
				   .store = FG_STORE_DEFAULT };
	struct fg_launcher *launcher = &request.proof.checks.launcher;
	struct fg_worktree_settings *settings = &request.proof.checks.worktree;
	struct fg_rerun_log log = { 0 };
	fg_strings under = { 0 }, kept = { 0 };
	struct fg_worktree tree = { 0 };
	const char *observations = NULL, *run = NULL, *cell = NULL, *commit = NULL;
	long budget = 1800;
	const struct fg_option options[] = {
		FG_OPTION(LIST, "test", &request.selection.ids, "ID", "the test to run"),
		FG_OPTION(TEXT, "file", &request.selection.file, "PATH",
			  "its source file, for the runner"),
		FG_OPTION(COUNT, "runs", &request.plan.runs, "N", "how many times", .letter = 'n'),
		FG_OPTION(FLAG, "keep-going", &request.plan.keep_going, "",
			  "go on after it has both passed and failed"),
		FG_OPTION(COUNT, "jobs", &request.plan.jobs, "N", "runs at once", .letter = 'j'),
		FG_OPTION(FLAG, "quiet", &request.quiet, "",
			  "do not describe each result on standard error"),
		FG_LAUNCHER_OPTIONS(*launcher),
		FG_UNDER_OPTIONS(*launcher, under),
		FG_SETTING(COUNT, "rerun-budget", &budget, "SECONDS",
			   "time for all runs together; 0 for no limit"),
		FG_OPTION(TEXT, "worktree", &request.code.revision, "REV",
			  "run in a disposable worktree of this commit"),
		FG_OPTION(FLAG, "staged", &request.code.staged, "", "run in one of what is staged"),
		FG_WORKTREE_OPTIONS(*settings),
		FG_OPTION(FLAG, "fixed", &request.fixed, "",
			  "check a fix: see the test fail without it, and pass with it"),
		FG_OPTION(TEXT, "unfixed", &request.code.unfixed, "REV",
			  "a commit without the fix"),
		FG_SETTING(TEXT, "store", &request.store, "DIR",
			   "where the test's finding is kept"),
		FG_OPTION(SHARE, "rate", &request.rate, "SHARE",
			  "the old failure rate, in place of the record's"),
		FG_PROOF_OPTIONS(request.proof),
		FG_OPTION(TEXT, "observations", &observations, "FILE", "append a row for each run"),
		FG_OPTION(TEXT, "run", &run, "ID", "the run that those rows belong to"),
		FG_OPTION(TEXT, "cell", &cell, "NAME", "their matrix cell"),
		FG_OPTION(TEXT, "commit", &commit, "HASH", "their commit"),
		{ 0 }
	};
	const struct fg_command command = {
		.name = "fg-rerun",
		.operands = "[FILE...] [-- COMMAND...]",
		.summary = "Run a test alone several times, and say if it is flaky or failing.",
		.example = "fg-rerun --runner pytest --test test_shop::test_price_service_answers",
		.options = options,
		.runs_command = true,
	};
	struct fg_args args = fg_parse_command(&command, argc, argv);

	check_flags(&request);
	const char *misuse = fg_selection_read(&request.selection, launcher, &args);

	if (misuse)
		fg_usage_error("%s", misuse);
	fg_condition_parse_flags(&launcher->under, &under);
	request.plan.launcher = launcher;
	request.proof.budget = budget;
	if (request.fixed) {
		check_rates(&request);
		fg_verify_find_untracked(&request.proof.checks, &kept);
	} else if (request.code.revision || request.code.staged) {
		enter_worktree(&tree, settings, request.code.revision, launcher);
		request.plan.tree = &tree;
		request.plan.revision = request.code.revision;
	}
	if (observations) {
		fg_job_set_default(&log.job, FG_COL_RUN, run);
		fg_job_set_default(&log.job, FG_COL_CELL, cell);
		fg_job_set_default(&log.job, FG_COL_COMMIT, commit ? commit : tree.commit);
		fg_rerun_log_open(&log, observations);
		request.plan.observe = fg_rerun_log_add;
		request.plan.context = &log;
	}
	request.plan.deadline = budget ? fg_process_clock() + (double)budget : 0;
	int status = fg_selection_for_each(&request.selection, request.fixed ? check_fix : rerun,
					   &request, true);

	fg_worktree_close(&tree);
	fg_worktree_settings_release(settings);
	fg_rerun_log_close(&log);
	fg_selection_release(&request.selection);
	fg_strings_release(&under);
	fg_strings_release(&kept);
	fg_condition_release(&launcher->under);
	fg_launcher_release(launcher);
	return fg_finish(status);
}
