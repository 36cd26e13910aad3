#include "screen/request.h"

#include "io/files.h"
#include "reports/rename.h"
#include "screen/show.h"
#include "store/store.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Somewhere to put the value of an option that is of no interest. */
struct unused {
	bool flag;
	const char *text;
	fg_strings list;
	long count;
	double share;
	fg_time time;
};

static void parse_with(struct fg_screen_request *r, const struct fg_option *options,
		       struct unused *unused, int argc, char **argv)
{
	struct fg_command command = *r->program;
	FG_ARRAY(struct fg_option) all = { 0 };

	for (const struct fg_option *own = command.options; own && own->name; own++) {
		FG_PUSH(all, *own);
		if (unused)
			all.items[all.count - 1].target = (void *[]){
				[FG_OPTION_FLAG] = &unused->flag,
				[FG_OPTION_TEXT] = (void *)&unused->text,
				[FG_OPTION_LIST] = &unused->list,
				[FG_OPTION_COUNT] = &unused->count,
				[FG_OPTION_SHARE] = &unused->share,
				[FG_OPTION_TIME] = &unused->time,
			}[own->type];
	}
	for (size_t own = all.count; options->name; options++) {
		bool replaced = false;

		for (size_t i = 0; i < own; i++)
			replaced |= fg_equal(all.items[i].name, options->name);
		if (!replaced)
			FG_PUSH(all, *options);
	}
	FG_PUSH(all, (struct fg_option){ 0 });
	command.options = all.items;
	r->args = fg_parse_command(&command, argc, argv);
	free(all.items);
}

/* With `unused`, the values of the program's own options go there. */
static void parse(struct fg_screen_request *r, const struct fg_command *program,
		  struct unused *unused, int argc, char **argv)
{
	static const char usual_store[] = FG_STORE_DEFAULT;

	*r = (struct fg_screen_request){
		.settings = { .launcher = FG_LAUNCHER_INIT,
			      .store = usual_store,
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
	struct fg_screen_settings *s = &r->settings;
	const struct fg_option options[] = {
		FG_OPTION(TEXT, "quarantine", &r->quarantine, "PATH", "the quarantine list"),
		FG_OPTION(TEXT, "status", &r->status, "N", "the suite's exit status"),
		FG_OPTION(TEXT, "incomplete", &r->incomplete, "WHY",
			  "say that results are missing, which rules out green"),
		FG_OPTION(TEXT, "base", &r->base, "REF",
			  "the change starts where HEAD left REF; by default, its target"),
		FG_OPTION(TEXT, "changed", &r->changed, "FILE",
			  "the paths that the change touches, one a line"),
		FG_OPTION(LIST, "history", &r->histories, "FILE",
			  "earlier observations, in place of the store"),
		FG_OPTION(TEXT, "suite", &r->suite, "NAME",
			  "name the suite in the records; by default, the workflow"),
		FG_OPTION(TIME, "as-of", &r->as_of, "TIME",
			  "the run's time, in place of its rows'"),
		FG_OPTION(FLAG, "json", &r->json, "", "print records instead of text"),
		FG_OPTION(TEXT, "records", &r->records, "FILE", "also write the records here"),
		FG_LAUNCHER_OPTIONS(s->launcher),
		FG_ID_RULE_OPTION(&r->id_rules),
		FG_SETTING(TEXT, "store", &s->store, "DIR", "where the history is kept"),
		FG_SETTING(TEXT, "branch", &s->branch, "NAME",
			   "the mainline; by default main, master or the busiest"),
		FG_SETTING(COUNT, "days", &s->days, "N", "how much history counts; 0 is all"),
		FG_SETTING(FLAG, "allow-unchecked", &s->allow_unchecked, "",
			   "forgive a flake though history or changed files are unknown"),
		FG_SETTING(COUNT, "quarantine-reruns", &s->quarantine_reruns, "N",
			   "a quarantined failure must pass one of so many re-runs"),
		FG_SETTING(COUNT, "max-reruns", &s->max_reruns, "N",
			   "run no more tests again; the rest stay red"),
		FG_SETTING(COUNT, "max-streak", &s->max_streak, "N",
			   "failing so many runs in a row is never forgiven"),
		FG_SETTING(SHARE, "min-test-share", &s->min_test_share, "SHARE",
			   "of the usual number of tests, that must run"),
		FG_SETTING(FLAG, "fail-on-missing", &s->fail_on_missing, "",
			   "be red if the change skips or removes a test"),
		FG_SETTING(LIST, "never-quarantine", &s->never_quarantine, "GLOB",
			   "never forgive a failure of these tests"),
		FG_SETTING(LIST, "failure-status", &s->failure_statuses, "N",
			   "an exit status that only means failed tests; by default 1"),
		{ 0 },
	};

	parse_with(r, options, unused, argc, argv);
	s->store_named = s->store != usual_store && *s->store;
}

void fg_screen_request_parse(struct fg_screen_request *request, const struct fg_command *program,
			     int argc, char **argv)
{
	parse(request, program, NULL, argc, argv);
}

void fg_screen_request_release(struct fg_screen_request *request)
{
	fg_strings_release(&request->histories);
	fg_strings_release(&request->id_rules);
	fg_strings_release(&request->settings.failure_statuses);
	fg_strings_release(&request->settings.never_quarantine);
}

/* Statuses are compared as text. Callers spell death by a signal as 139 or as -11. */
static void check_status(const char *name, const char *text)
{
	const char *digits = text + (*text == '-');

	if (!*digits || digits[strspn(digits, "0123456789")])
		fg_die("bad value '%s' for --%s: expected an exit status such as 1", text, name);
}

void fg_screen_request_check(const struct fg_screen_request *request)
{
	if (request->base && request->changed)
		fg_usage_error("give --base or --changed, not both");
	if (request->status)
		check_status("status", request->status);
	for (size_t i = 0; i < request->settings.failure_statuses.count; i++)
		check_status("failure-status", request->settings.failure_statuses.items[i]);
	for (const char *const *path = fg_input_paths(&request->args); *path; path++)
		if (fg_equal(*path, "-") && request->changed && fg_equal(request->changed, "-"))
			fg_usage_error("results and changed files cannot both be standard input");
}

/* It is emptied at once, so that no trouble can leave an earlier run's verdict in it. */
static FILE *open_records(const struct fg_screen_request *request, struct fg_changeset *change)
{
	char *real = fg_path_real(request->records);

	if (fg_changeset_excludes(change, real))
		fg_usage_error("--records would overwrite the input %s", request->records);
	free(real);
	fg_changeset_exclude(change, request->records);
	fg_make_parent(request->records);
	FILE *file = fopen(request->records, "w");

	if (!file)
		fg_die_errno("cannot write %s", request->records);
	return file;
}

static void note_inputs(const struct fg_screen_request *request, struct fg_changeset *change)
{
	for (size_t i = 0; i < request->args.count; i++)
		fg_changeset_exclude(change, request->args.operands[i]);
	for (size_t i = 0; i < request->histories.count; i++)
		fg_changeset_exclude(change, request->histories.items[i]);
	if (request->changed)
		fg_changeset_exclude(change, request->changed);
}

/* The same flags over another file of settings; a later --config wins. */
static void parse_with_config(struct fg_screen_request *other,
			      const struct fg_screen_request *request, char *config)
{
	char flag[] = "--config";
	FG_ARRAY(char *) words = { 0 };
	struct unused unused = { 0 };

	for (char **argv = request->argv; *argv && !fg_equal(*argv, "--"); argv++)
		FG_PUSH(words, *argv);
	FG_PUSH(words, flag);
	FG_PUSH(words, config);
	FG_PUSH(words, NULL);
	parse(other, request->program, &unused, (int)words.count - 1, words.items);
	fg_strings_release(&unused.list);
	free((void *)words.items);
}

static void parse_with_old_config(struct fg_screen_request *old, struct fg_screening *screening,
				  const struct fg_screen_request *request)
{
	char *saved = fg_terms_save_old_config(&screening->terms, &screening->change);

	parse_with_config(old, request, saved);
	unlink(saved);
	free(saved);
}

struct fg_merge_base fg_screen_request_base(const struct fg_screen_request *request, bool may_fetch)
{
	struct fg_screen_request flags;
	char no_file[] = "/dev/null";

	/* In the checkout's settings, a change could name its own branch as the mainline. */
	parse_with_config(&flags, request, no_file);
	struct fg_merge_base base =
		fg_merge_base_find(request->base, flags.settings.branch, may_fetch);

	fg_screen_request_release(&flags);
	return base;
}

/* A run without a failure needs no excuse, and so can do without a base. */
static void find_change(struct fg_screening *screening, const struct fg_screen_request *request)
{
	struct fg_changeset *change = &screening->change;
	bool needed = screening->run.failures > 0;

	if (request->changed) {
		fg_changeset_read_list(change, request->changed);
		return;
	}
	fg_changeset_read_git(change, fg_screen_request_base(request, needed));
	if (request->base && change->base_problem && needed)
		fg_die("%s", change->base_problem);
	if (request->base && change->base_problem)
		fg_warn("warning: %s", change->base_problem);
}

static void read_run(struct fg_screening *screening, const struct fg_screen_request *request)
{
	for (const char *const *path = fg_input_paths(&request->args); *path; path++) {
		fg_screened_run_read(&screening->run, *path);
		fg_work_note_results(&screening->work, *path);
	}
	fg_screened_run_settle(&screening->run);
	if (request->status && fg_equal(request->status, "0"))
		fg_screened_run_accept_retries(&screening->run);
	if (request->as_of != FG_NO_TIME)
		screening->run.time = request->as_of;
	else
		fg_screening_check_clock(screening);
}

static void show(const fg_record_list *records, bool json)
{
	fg_show_screening_in_actions(records, json ? stderr : stdout);
	if (!json)
		fg_show_screening(records);
	for (size_t i = 0; json && i < records->count; i++)
		fg_jsonl_print(records->items[i]);
}

int fg_screen_request_run(const struct fg_screen_request *request)
{
	struct fg_screen_request old = { 0 };
	struct fg_screening screening = {
		.settings = request->settings,
		.suite = request->suite,
		.status = request->status,
		.incomplete = request->incomplete,
		.suite_run = request->suite_run,
		.terms = { .list_path = request->quarantine, .config_path = request->args.config },
		.work = { .change = &screening.change, .terms = &screening.terms },
	};

	fg_changeset_init(&screening.change);
	note_inputs(request, &screening.change);
	FILE *records = request->records ? open_records(request, &screening.change) : NULL;

	fg_screen_request_check(request);
	/* First, because at the end of a pipe the suite may still be writing files. */
	read_run(&screening, request);
	find_change(&screening, request);
	fg_terms_read(&screening.terms, &screening.change);
	if (screening.terms.config_changed) {
		parse_with_old_config(&old, &screening, request);
		fg_screen_settings_tighten(&old.settings, &request->settings);
		screening.settings = old.settings;
	}
	fg_screening_prepare_reruns(&screening, request->args.command,
				    screening.terms.config_changed ? &old.id_rules
								   : &request->id_rules);
	fg_screening_read_history(&screening, &request->histories);
	int status = fg_screening_decide(&screening);

	if (records)
		fg_save_screening(&screening.records, records, request->records);
	show(&screening.records, request->json);
	fg_screening_release(&screening);
	fg_screen_request_release(&old);
	return status;
}
