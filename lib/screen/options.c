#include "screen/options.h"

#include "reports/rename.h"
#include "store/store.h"

#include <stdlib.h>
#include <string.h>

/* On a second parse the program's own options are written here, so that they keep their values. */
struct discard {
	bool flag;
	const char *text;
	fg_strings list;
	long count;
	double share;
	fg_time time;
};

static void parse_both_tables(struct fg_screen_options *options, const struct fg_option *table,
			      struct discard *discard, int argc, char **argv)
{
	struct fg_command command = *options->program;
	FG_ARRAY(struct fg_option) all = { 0 };

	for (const struct fg_option *own = command.options; own && own->name; own++) {
		FG_PUSH(all, *own);
		if (discard)
			all.items[all.count - 1].target = (void *[]){
				[FG_OPTION_FLAG] = &discard->flag,
				[FG_OPTION_TEXT] = (void *)&discard->text,
				[FG_OPTION_LIST] = &discard->list,
				[FG_OPTION_COUNT] = &discard->count,
				[FG_OPTION_SHARE] = &discard->share,
				[FG_OPTION_TIME] = &discard->time,
			}[own->type];
	}
	for (size_t own = all.count; table->name; table++) {
		bool replaced = false;

		for (size_t i = 0; i < own; i++)
			replaced |= fg_equal(all.items[i].name, table->name);
		if (!replaced)
			FG_PUSH(all, *table);
	}
	FG_PUSH(all, (struct fg_option){ 0 });
	command.options = all.items;
	options->args = fg_parse_command(&command, argc, argv);
	free(all.items);
}

/* If `discard` is not NULL, the values of the program's own options go there. */
static void parse(struct fg_screen_options *options, const struct fg_command *program,
		  struct discard *discard, int argc, char **argv)
{
	static const char default_store[] = FG_STORE_DEFAULT;

	*options = (struct fg_screen_options){
		.settings = { .launcher = FG_LAUNCHER_INIT,
			      .worktree = FG_WORKTREE_SETTINGS_INIT,
			      .store = default_store,
			      .days = 90,
			      .max_streak = 4,
			      .max_reruns = 50,
			      .quarantine_reruns = 3,
			      .min_test_share = 0.75 },
		.quarantine = FG_QUARANTINE_PATH,
		.as_of = FG_NO_TIME,
		.program = program,
		.argv = argv,
	};
	struct fg_screen_settings *settings = &options->settings;
	const struct fg_option table[] = {
		FG_OPTION(TEXT, "quarantine", &options->quarantine, "PATH", "the quarantine list"),
		FG_OPTION(TEXT, "status", &options->status, "N", "the suite's exit status"),
		FG_OPTION(TEXT, "incomplete", &options->incomplete, "WHY",
			  "say that results are missing, which rules out green"),
		FG_OPTION(TEXT, "base", &options->base, "REF",
			  "the change starts where HEAD left REF; by default, its target"),
		FG_OPTION(TEXT, "changed", &options->changed, "FILE",
			  "the paths that the change touches, one a line"),
		FG_OPTION(LIST, "history", &options->histories, "FILE",
			  "earlier observations, in place of the store"),
		FG_OPTION(TEXT, "suite", &options->suite, "NAME",
			  "name the suite in the records; by default, the workflow"),
		FG_OPTION(TIME, "as-of", &options->as_of, "TIME",
			  "the run's time, in place of its rows'"),
		FG_OPTION(FLAG, "json", &options->json, "", "print records instead of text"),
		FG_OPTION(TEXT, "records", &options->records, "FILE",
			  "also write the records here"),
		/* As settings, these would let a line that is meant for fg-verify stop every job.
		 */
		FG_OPTION(TEXT, "setup", &settings->worktree.setup, "COMMAND",
			  "a shell command that prepares a worktree of the base"),
		FG_OPTION(LIST, "link", &settings->worktree.links, "PATH",
			  "lend that worktree this untracked path"),
		FG_OPTION(LIST, "pass-env", &settings->worktree.passed, "NAME",
			  "give it this variable although it looks secret"),
		FG_LAUNCHER_OPTIONS(settings->launcher),
		FG_ID_RULE_OPTION(&options->id_rules),
		FG_SETTING(TEXT, "store", &settings->store, "DIR", "where the history is kept"),
		FG_SETTING(TEXT, "branch", &settings->branch, "NAME",
			   "the mainline; by default main, master or the busiest"),
		FG_SETTING(COUNT, "days", &settings->days, "N",
			   "how much history counts; 0 is all"),
		FG_SETTING(FLAG, "allow-broken", &settings->allow_broken, "",
			   "excuse what is shown to fail at a pull request's base too"),
		FG_SETTING(FLAG, "allow-unchecked", &settings->allow_unchecked, "",
			   "forgive a flake though history or changed files are unknown"),
		FG_SETTING(COUNT, "quarantine-reruns", &settings->quarantine_reruns, "N",
			   "a quarantined failure must pass one of so many re-runs"),
		FG_SETTING(COUNT, "max-reruns", &settings->max_reruns, "N",
			   "run no more tests again; the rest stay red"),
		FG_SETTING(COUNT, "max-streak", &settings->max_streak, "N",
			   "failing so many runs in a row is never forgiven"),
		FG_SETTING(SHARE, "min-test-share", &settings->min_test_share, "SHARE",
			   "of the usual number of tests, that must run"),
		FG_SETTING(FLAG, "fail-on-missing", &settings->fail_on_missing, "",
			   "be red if the change skips or removes a test"),
		FG_SETTING(LIST, "never-quarantine", &settings->never_quarantine, "GLOB",
			   "never forgive a failure of these tests"),
		FG_SETTING(LIST, "failure-status", &settings->failure_statuses, "N",
			   "an exit status that only means failed tests; by default 1"),
		{ 0 },
	};

	parse_both_tables(options, table, discard, argc, argv);
	settings->store_named = settings->store != default_store && *settings->store;
}

void fg_screen_options_parse(struct fg_screen_options *options, const struct fg_command *program,
			     int argc, char **argv)
{
	parse(options, program, NULL, argc, argv);
}

void fg_screen_options_release(struct fg_screen_options *options)
{
	fg_strings_release(&options->histories);
	fg_strings_release(&options->id_rules);
	fg_worktree_settings_release(&options->settings.worktree);
	fg_strings_release(&options->settings.failure_statuses);
	fg_strings_release(&options->settings.never_quarantine);
}

/* Statuses are compared as text. Callers spell death by a signal as 139 or as -11. */
static void check_status(const char *name, const char *text)
{
	const char *digits = text + (*text == '-');

	if (!*digits || digits[strspn(digits, "0123456789")])
		fg_die("bad value '%s' for --%s: expected an exit status such as 1", text, name);
}

const char *fg_screen_options_check(const struct fg_screen_options *options)
{
	if (options->base && options->changed)
		return "give --base or --changed, not both";
	if (options->status)
		check_status("status", options->status);
	for (size_t i = 0; i < options->settings.failure_statuses.count; i++)
		check_status("failure-status", options->settings.failure_statuses.items[i]);
	for (const char *const *path = fg_input_paths(&options->args); *path; path++)
		if (fg_equal(*path, "-") && options->changed && fg_equal(options->changed, "-"))
			return "results and changed files cannot both be standard input";
	return NULL;
}

/* This appends --config to the flags, since the last one wins. */
void fg_screen_options_with_config(struct fg_screen_options *result,
				   const struct fg_screen_options *options, char *config)
{
	char flag[] = "--config";
	FG_ARRAY(char *) words = { 0 };
	struct discard discard = { 0 };

	for (char **argv = options->argv; *argv && !fg_equal(*argv, "--"); argv++)
		FG_PUSH(words, *argv);
	FG_PUSH(words, flag);
	FG_PUSH(words, config);
	FG_PUSH(words, NULL);
	parse(result, options->program, &discard, (int)words.count - 1, words.items);
	fg_strings_release(&discard.list);
	free((void *)words.items);
}

struct fg_merge_base fg_screen_options_base(const struct fg_screen_options *options, bool may_fetch)
{
	struct fg_screen_options flags;
	char no_file[] = "/dev/null";

	/* Ignore the settings file, in which a change could name its own branch as the mainline. */
	fg_screen_options_with_config(&flags, options, no_file);
	struct fg_merge_base base =
		fg_merge_base_find(options->base, flags.settings.branch, may_fetch);

	fg_screen_options_release(&flags);
	return base;
}
