#include "io/jsonl.h"
#include "math/odds.h"
#include "store/jsonl/findings.h"
#include "store/layout.h"
#include "verify/verify.h"

#include <stdlib.h>
#include <string.h>

static bool is_blank(const char *text)
{
	return text && !text[strspn(text, " \t\r\n")];
}

static void check_flags(const struct fg_verify_settings *settings, const struct fg_args *args)
{
	const struct fg_verify_checks *checks = &settings->checks;

	if (args->count && settings->patch)
		fg_usage_error("'%s' belongs to no flag; put a command of several words in quotes",
			       args->operands[0]);
	if (!settings->patch)
		fg_usage_error("give --patch FILE, or --patch - for standard input");
	/* The shell would pass an empty command, as from a variable that was not set. */
	if (is_blank(checks->target) || is_blank(checks->smoke) || is_blank(checks->invariant) ||
	    is_blank(checks->wrapper))
		fg_usage_error("--target, --smoke, --invariant and --wrapper cannot be empty");
	fg_verify_check_proof_options(settings);
	if (settings->least_passes >= FG_MOST_PASSES)
		fg_usage_error("--rate is too low for %d runs to show a fix", FG_MOST_PASSES);
}

static void choose_target(struct fg_verify_checks *checks, char **command)
{
	if (checks->target && command)
		fg_usage_error("give --target or -- COMMAND, not both");
	if (checks->target)
		return;
	if (is_blank(checks->test))
		fg_usage_error("--test needs a test's id");
	if (!checks->test)
		checks->launcher.runner = NULL; /* it may have come from the settings */
	checks->launcher.command = command;
	if (!fg_launcher_prepare(&checks->launcher))
		fg_usage_error(
			"say what the patch fixes: --target COMMAND, or --runner NAME --test ID");
	if (checks->launcher.names_test && !checks->test)
		fg_usage_error("the command has a {}, so it needs --test");
}

int main(int argc, char **argv)
{
	struct fg_verify_settings settings = FG_VERIFY_SETTINGS_INIT;
	const char *store = FG_STORE_DEFAULT;
	fg_strings under = { 0 };
	double rate = 0;
	struct fg_verify_checks *checks = &settings.checks;
	const struct fg_option options[] = {
		FG_OPTION(TEXT, "patch", &settings.patch, "FILE",
			  "the patch; - for standard input"),
		FG_OPTION(TEXT, "revision", &settings.revision, "REV", "the commit to apply it to"),
		FG_OPTION(TEXT, "target", &checks->target, "COMMAND",
			  "must fail without the patch, and pass with it"),
		FG_OPTION(TEXT, "test", &checks->test, "ID", "or the test that must, for a runner"),
		FG_OPTION(TEXT, "file", &checks->file, "PATH", "its source file, for the runner"),
		FG_UNDER_OPTIONS(checks->launcher, under),
		FG_SETTING(TEXT, "store", &store, "DIR", "where the test's finding is kept"),
		FG_OPTION(TEXT, "smoke", &checks->smoke, "COMMAND",
			  "must pass next, in place of the runner's suite"),
		FG_OPTION(TEXT, "invariant", &checks->invariant, "COMMAND", "must pass last"),
		FG_OPTION(SHARE, "rate", &rate, "SHARE", "the target's failure rate, if known"),
		FG_PROOF_OPTIONS(settings),
		FG_SETTING(COUNT, "rerun-budget", &settings.budget, "SECONDS",
			   "time for all runs of the target; 0 for no limit"),
		FG_OPTION(FLAG, "allow-test-changes", &settings.allow_test_changes, "",
			  "let the patch touch tests, checks and their configuration"),
		FG_SETTING(LIST, "protect", &settings.protect, "GLOB",
			   "more files that it must not touch; with ! before it, fewer"),
		FG_SETTING(LIST, "test-path", &settings.test_paths, "GLOB",
			   "where else the tests are"),
		FG_SETTING(TEXT, "wrapper", &checks->wrapper, "COMMAND",
			   "run the setup and the checks as this command's arguments"),
		FG_OPTION(TEXT, "save-patch", &settings.save, "FILE",
			  "write a verified patch as git would"),
		FG_LAUNCHER_OPTIONS(checks->launcher),
		FG_WORKTREE_OPTIONS(checks->worktree),
		{ 0 }
	};
	const struct fg_command command = {
		.name = "fg-verify",
		.operands = "--patch FILE [-- COMMAND...]",
		.summary =
			"Check that a patch fixes a failing or flaky test, and breaks nothing else.",
		.example = "fg-verify --patch fix.patch --target 'pytest -k refund' --smoke pytest",
		.options = options,
		.runs_command = true,
	};
	struct fg_args args = fg_parse_command(&command, argc, argv);

	struct fg_arena arena = { 0 };
	struct fg_finding finding;

	settings.least_passes = rate > 0 ? fg_odds_passes_at_rate(rate, settings.chance) : 0;
	check_flags(&settings, &args);
	choose_target(checks, args.command);
	checks->runs_suite = true;
	fg_condition_parse_flags(&checks->launcher.under, &under);
	if (checks->test && fg_finding_load(store, checks->test, &finding, &arena))
		fg_verify_take_finding(&settings, &finding);
	settings.config = args.config;
	char *wrapper = checks->wrapper ? fg_strdup(checks->wrapper) : NULL;

	/* After a line break, the check would be a command of its own, outside the wrapper. */
	checks->wrapper = wrapper ? fg_trim(wrapper) : NULL;
	if (wrapper && strchr(";&|", checks->wrapper[strlen(checks->wrapper) - 1]))
		fg_usage_error("--wrapper must end in a command that takes arguments");
	fg_strings kept = { 0 };

	fg_verify_find_untracked(checks, &kept);
	cJSON *record = fg_verify(&settings);
	int status = fg_json_is(record, "result", "verified")  ? FG_EXIT_OK
		     : fg_json_is(record, "result", "refuted") ? FG_EXIT_NO
							       : FG_EXIT_TROUBLE;

	fg_jsonl_print(record);
	cJSON_Delete(record);
	free(wrapper);
	fg_strings_release(&kept);
	fg_strings_release(&under);
	fg_condition_release(&checks->launcher.under);
	fg_arena_release(&arena);
	fg_strings_release(&settings.protect);
	fg_strings_release(&settings.test_paths);
	fg_worktree_settings_release(&checks->worktree);
	fg_launcher_release(&checks->launcher);
	return fg_finish(status);
}
