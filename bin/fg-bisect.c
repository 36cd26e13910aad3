#include "bisect/bisect.h"
#include "bisect/failure_filter.h"
#include "bisect/regression.h"
#include "store/jsonl/findings.h"
#include "store/store.h"

static void check_flags(const struct fg_bisect_settings *settings)
{
	if (!settings->search_options.max_runs)
		fg_usage_error("--max-runs must be at least 1");
	if (!settings->jobs || settings->jobs > FG_MAX_PARALLEL_RUNS)
		fg_usage_error("--jobs must be from 1 to %d", FG_MAX_PARALLEL_RUNS);
	if (settings->search_options.confidence <= 0.5 || settings->search_options.confidence >= 1)
		fg_usage_error("--confidence must be above 0.5 and below 1");
	if (settings->test && !*settings->test)
		fg_usage_error("--test needs a test's id");
	const char *invalid = fg_failure_filter_invalid(&settings->filter);

	if (invalid)
		fg_die("bad value '%s' for --signature: expected 1: or 2: and %d hexadecimal digits, some "
		       "text of the failure, or '" FG_FAILURE_FILTER_KNOWN "'",
		       invalid, FG_FAILURE_FILTER_DIGITS);
}

/* NULL if the flags say all that is needed. */
static cJSON *find_record(const struct fg_bisect_settings *settings, const struct fg_args *args,
			  const char *store)
{
	bool wants_known = fg_strings_have(&settings->filter, FG_FAILURE_FILTER_KNOWN);

	if (args->count)
		return fg_regression_in_files(args->operands, settings->test);
	if (settings->good && settings->bad && !wants_known)
		return NULL;
	if (settings->test)
		return fg_regression_in_store(store, settings->test);
	if (wants_known)
		fg_usage_error("--signature " FG_FAILURE_FILTER_KNOWN
			       " needs --test, or a file of records");
	fg_usage_error("give --good and --bad, or --test to take them from the last sweep");
}

static void prepare_launcher(struct fg_bisect_settings *settings, char **command)
{
	settings->launcher.command = command;
	/* A runner from the settings has no test to run, so the command stands by itself. */
	if (!settings->test && command && *command[0] != '-')
		settings->launcher.runner = NULL;
	if (!fg_launcher_prepare(&settings->launcher))
		fg_usage_error("say what to run: -- COMMAND, or --runner NAME with --test ID");
	if (settings->launcher.names_test && !settings->test)
		fg_usage_error("a runner, or a command with {}, needs --test");
}

/* A finding from before a regression began is about another failure. */
static void take_finding(struct fg_bisect_settings *settings, const cJSON *record,
			 const char *store, struct fg_arena *arena)
{
	struct fg_finding finding;
	struct fg_buf flags = { 0 };

	if (!settings->launcher.names_test ||
	    !(fg_finding_of_record(record, &finding, arena) ||
	      fg_finding_load(store, settings->test, &finding, arena)) ||
	    (fg_json_is(record, "verdict", "regression") &&
	     finding.time < fg_json_time(record, "onset.time")))
		return;
	for (size_t i = 0; i < finding.under.count; i++) {
		const char *word = finding.under.items[i];
		const char *expected = fg_condition_parse(&settings->launcher.under, word);

		if (expected)
			fg_die("bad condition '%s' in the test's finding: expected %s; give --under, or run fg-audit again",
			       word, expected);
	}
	fg_condition_add_flags(&flags, &settings->launcher.under);
	if (flags.length)
		fg_warn("taking the condition of the test's finding:%s", flags.data);
	fg_buf_release(&flags);
}

int main(int argc, char **argv)
{
	struct fg_bisect_settings settings = {
		.search_options = { .confidence = FG_SEARCH_DEFAULT_CONFIDENCE,
				    .max_runs = FG_SEARCH_DEFAULT_MAX_RUNS },
		.launcher = FG_LAUNCHER_INIT,
		.worktree = FG_WORKTREE_SETTINGS_INIT,
		.jobs = 1,
		.max_worktrees = 16
	};
	const char *store = FG_STORE_DEFAULT;
	fg_strings under = { 0 };
	struct fg_arena arena = { 0 };
	const struct fg_option options[] = {
		FG_OPTION(TEXT, "good", &settings.good, "REV", "a commit from before the trouble"),
		FG_OPTION(TEXT, "bad", &settings.bad, "REV", "a commit that has it"),
		FG_OPTION(TEXT, "test", &settings.test, "ID", "the test to run"),
		FG_OPTION(TEXT, "file", &settings.file, "PATH", "its source file, for the runner"),
		FG_SETTING(TEXT, "store", &store, "DIR", "where the history is kept"),
		FG_OPTION(LIST, "signature", &settings.filter, "SIG",
			  "what counts: a signature, a text, 'known' or 'any'"),
		FG_OPTION(COUNT, "max-runs", &settings.search_options.max_runs, "N",
			  "stop undecided after so many"),
		FG_OPTION(SHARE, "confidence", &settings.search_options.confidence, "SHARE",
			  "the probability that an answer needs"),
		FG_OPTION(COUNT, "jobs", &settings.jobs, "N", "runs at once", .letter = 'j'),
		FG_LAUNCHER_OPTIONS(settings.launcher),
		FG_UNDER_OPTIONS(settings.launcher, under),
		FG_WORKTREE_OPTIONS(settings.worktree),
		FG_OPTION(COUNT, "max-worktrees", &settings.max_worktrees, "N",
			  "keep so many commits built"),
		FG_OPTION(TEXT, "log", &settings.log, "FILE",
			  "keep the probes here, and resume from them"),
		FG_OPTION(FLAG, "fresh", &settings.fresh, "", "forget an earlier search's probes"),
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

	check_flags(&settings);
	fg_condition_parse_flags(&settings.launcher.under, &under);
	if (args.count && !args.command && !settings.launcher.runner)
		fg_usage_error("%sput -- before the command, or give --runner",
			       settings.good || settings.bad
				       ? ""
				       : "name commits with --good and --bad; ");
	cJSON *record = find_record(&settings, &args, store);

	if (record)
		fg_regression_apply(record, &settings);
	prepare_launcher(&settings, args.command);
	if (!under.count)
		take_finding(&settings, record, store, &arena);
	int status = fg_bisect(&settings);

	cJSON_Delete(record);
	fg_condition_release(&settings.launcher.under);
	fg_strings_release(&under);
	fg_arena_release(&arena);
	fg_strings_release(&settings.filter);
	fg_worktree_settings_release(&settings.worktree);
	fg_launcher_release(&settings.launcher);
	return fg_finish(status);
}
