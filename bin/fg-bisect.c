#include "bisect/regression.h"
#include "bisect/wanted.h"
#include "store/store.h"

static void check_flags(const struct fg_bisect_plan *plan)
{
	if (!plan->terms.max_runs)
		fg_usage_error("--max-runs must be at least 1");
	if (!plan->jobs || plan->jobs > FG_MAX_PARALLEL_RUNS)
		fg_usage_error("--jobs must be from 1 to %d", FG_MAX_PARALLEL_RUNS);
	if (plan->terms.confidence <= 0.5 || plan->terms.confidence >= 1)
		fg_usage_error("--confidence must be above 0.5 and below 1");
	if (plan->test && !*plan->test)
		fg_usage_error("--test needs a test's id");
	fg_wanted_check(&plan->wanted);
}

/* NULL if the flags say all that is needed. */
static cJSON *find_record(const struct fg_bisect_plan *plan, const struct fg_args *args,
			  const char *store)
{
	bool wants_known = fg_strings_have(&plan->wanted, FG_WANTED_KNOWN);

	if (args->count)
		return fg_regression_in_files(args->operands, plan->test);
	if (plan->good && plan->bad && !wants_known)
		return NULL;
	if (plan->test)
		return fg_regression_in_store(store, plan->test);
	if (wants_known)
		fg_usage_error("--signature " FG_WANTED_KNOWN
			       " needs --test, or a file of records");
	fg_usage_error("give --good and --bad, or --test to take them from the last sweep");
}

static void prepare_launcher(struct fg_bisect_plan *plan, char **command)
{
	plan->launcher.command = command;
	/* A runner from the settings has no test to run, so the command stands by itself. */
	if (!plan->test && command && *command[0] != '-')
		plan->launcher.runner = NULL;
	if (!fg_launcher_prepare(&plan->launcher))
		fg_usage_error("say what to run: -- COMMAND, or --runner NAME with --test ID");
	if (plan->launcher.names_test && !plan->test)
		fg_usage_error("a runner, or a command with {}, needs --test");
}

int main(int argc, char **argv)
{
	struct fg_bisect_plan plan = { .terms = { .confidence = FG_USUAL_CONFIDENCE,
						  .max_runs = FG_USUAL_MAX_RUNS },
				       .launcher = FG_LAUNCHER_INIT,
				       .supplies = FG_WORKTREE_SETTINGS_INIT,
				       .jobs = 1,
				       .max_worktrees = 16 };
	const char *store = FG_STORE_DEFAULT;
	const struct fg_option options[] = {
		FG_OPTION(TEXT, "good", &plan.good, "REV", "a commit from before the trouble"),
		FG_OPTION(TEXT, "bad", &plan.bad, "REV", "a commit that has it"),
		FG_OPTION(TEXT, "test", &plan.test, "ID", "the test to run"),
		FG_OPTION(TEXT, "file", &plan.file, "PATH", "its source file, for the runner"),
		FG_SETTING(TEXT, "store", &store, "DIR", "where the history is kept"),
		FG_OPTION(LIST, "signature", &plan.wanted, "SIG",
			  "count only this failure: a signature, a text or 'known'"),
		FG_OPTION(COUNT, "max-runs", &plan.terms.max_runs, "N",
			  "stop undecided after so many"),
		FG_OPTION(SHARE, "confidence", &plan.terms.confidence, "SHARE",
			  "the probability that an answer needs"),
		FG_OPTION(COUNT, "jobs", &plan.jobs, "N", "runs at once", .letter = 'j'),
		FG_LAUNCHER_OPTIONS(plan.launcher),
		FG_WORKTREE_OPTIONS(plan.supplies),
		FG_OPTION(COUNT, "max-worktrees", &plan.max_worktrees, "N",
			  "keep so many commits built"),
		FG_OPTION(TEXT, "log", &plan.log, "FILE",
			  "keep the probes here, and resume from them"),
		FG_OPTION(FLAG, "fresh", &plan.fresh, "", "forget an earlier search's probes"),
		{ 0 }
	};
	const struct fg_command command = {
		.name = "fg-bisect",
		.operands = "[FILE...] [-- COMMAND...]",
		.summary =
			"Find the commit at which a test began to fail more often, even a flaky one.",
		.example = "fg-bisect --good v1.4 --bad HEAD -- make check >bisect.jsonl",
		.options = options,
		.runs_command = true,
	};
	struct fg_args args = fg_parse_command(&command, argc, argv);

	check_flags(&plan);
	if (args.count && !args.command && !plan.launcher.runner)
		fg_usage_error("%sput -- before the command, or give --runner",
			       plan.good || plan.bad ? "" : "name commits with --good and --bad; ");
	cJSON *record = find_record(&plan, &args, store);

	if (record)
		fg_regression_apply(record, &plan);
	prepare_launcher(&plan, args.command);
	int status = fg_bisect(&plan);

	cJSON_Delete(record);
	fg_strings_release(&plan.wanted);
	fg_worktree_settings_release(&plan.supplies);
	fg_launcher_release(&plan.launcher);
	return fg_finish(status);
}
