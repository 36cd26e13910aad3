/* One run's observations to a verdict. */
#include "base/files.h"
#include "reports/rename.h"
#include "screen/screening.h"
#include "screen/show.h"
#include "store/segments.h"
#include "store/store.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct request {
	struct fg_screen_settings settings;
	const char *quarantine, *changed, *base, *suite, *status, *incomplete, *records;
	fg_strings histories, id_rules;
	fg_time as_of;
	bool json;
	struct fg_args args;
};

static void parse(struct request *r, int argc, char **argv)
{
	*r = (struct request){
		.settings = { .launcher = FG_LAUNCHER_INIT,
			      .store = FG_STORE_DEFAULT,
			      .days = 90,
			      .max_streak = 4,
			      .max_reruns = 50,
			      .quarantine_reruns = 3,
			      .min_test_share = 0.75 },
		.quarantine = FG_QUARANTINE_PATH,
		.as_of = FG_NO_TIME,
	};
	struct fg_screen_settings *s = &r->settings;
	const struct fg_option options[] = {
		FG_OPTION(TEXT, "quarantine", &r->quarantine, "PATH", "the quarantine list"),
		FG_OPTION(TEXT, "status", &r->status, "N", "the suite's exit status"),
		FG_OPTION(TEXT, "incomplete", &r->incomplete, "WHY",
			  "say that results are missing, which rules out green"),
		FG_OPTION(TEXT, "base", &r->base, "REF",
			  "the change is all that differs from where HEAD left REF"),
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
		FG_SETTING(LIST, "failure-status", &s->failure_statuses, "N",
			   "an exit status that only means failed tests; by default 1"),
		{ 0 },
	};
	const struct fg_command command = {
		.name = "fg-screen",
		.operands = "[FILE...] [-- COMMAND...]",
		.summary =
			"Decide one run: green only if each failure is quarantined or an old flake.",
		.example =
			"fg-junit2tsv report.xml | fg-screen --status 1 --base origin/main --runner pytest",
		.options = options,
		.runs_command = true,
	};

	r->args = fg_parse_command(&command, argc, argv);
}

static void release_request(struct request *request)
{
	fg_strings_release(&request->histories);
	fg_strings_release(&request->id_rules);
	fg_strings_release(&request->settings.failure_statuses);
}

/* Statuses are compared as text. Callers spell death by a signal as 139 or as -11. */
static void check_status(const char *name, const char *text)
{
	const char *digits = text + (*text == '-');

	if (!*digits || digits[strspn(digits, "0123456789")])
		fg_die("bad value '%s' for --%s: expected an exit status such as 1", text, name);
}

static void check_request(const struct request *request)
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
static FILE *open_records(const struct request *request, struct fg_change *change)
{
	char *real = fg_real_path(request->records);

	if (fg_map_finds(&change->own, real) != FG_NONE)
		fg_usage_error("--records would overwrite the input %s", request->records);
	free(real);
	fg_change_add_own(change, request->records);
	fg_make_parent(request->records);
	FILE *file = fopen(request->records, "w");

	if (!file)
		fg_die_errno("cannot write %s", request->records);
	return file;
}

static void note_inputs(const struct request *request, struct fg_change *change)
{
	for (size_t i = 0; i < request->args.count; i++)
		fg_change_add_own(change, request->args.operands[i]);
	for (size_t i = 0; i < request->histories.count; i++)
		fg_change_add_own(change, request->histories.items[i]);
	if (request->changed)
		fg_change_add_own(change, request->changed);
}

/* The same flags over the settings as they were before the change; a later --config wins. */
static void parse_with_old_config(struct request *old, struct fg_screening *screening, char **argv)
{
	char *saved = fg_terms_save_old_config(&screening->terms, &screening->change);
	char flag[] = "--config";
	FG_ARRAY(char *) words = { 0 };

	for (; *argv && !fg_equal(*argv, "--"); argv++)
		FG_PUSH(words, *argv);
	FG_PUSH(words, flag);
	FG_PUSH(words, saved);
	FG_PUSH(words, NULL);
	parse(old, (int)words.count - 1, words.items);
	unlink(saved);
	free(saved);
	free((void *)words.items);
}

static void read_history_file(struct fg_screening *screening, const char *path)
{
	if (fg_change_touches(&screening->change, path))
		fg_warn("leaving out the history in %s, which this change edits", path);
	else
		fg_history_read(&screening->earlier.history, path);
}

static void read_history(struct fg_screening *screening, const fg_strings *files)
{
	const struct fg_screen_settings *settings = &screening->settings;
	struct fg_segments segments;

	screening->earlier.run = &screening->run;
	screening->earlier.history.window = (struct fg_window){ .as_of = screening->run.time,
								.branch = settings->branch,
								.days = settings->days };
	for (size_t i = 0; i < files->count; i++)
		read_history_file(screening, files->items[i]);
	if (!files->count && fg_is_store(settings->store)) {
		fg_store_check(settings->store);
		fg_segments_open(&segments, settings->store, &fg_stored_observations);
		for (size_t i = 0; i < segments.live.count; i++)
			read_history_file(screening, segments.live.items[i].path);
		fg_segments_close(&segments);
	}
	fg_earlier_arrange(&screening->earlier);
}

static void read_run(struct fg_screening *screening, const struct request *request)
{
	for (const char *const *path = fg_input_paths(&request->args); *path; path++) {
		fg_screened_run_read(&screening->run, *path);
		fg_work_note_results(&screening->work, *path);
	}
	fg_screened_run_settle(&screening->run);
	if (request->as_of != FG_NO_TIME)
		screening->run.time = request->as_of;
}

static void prepare_launcher(struct fg_screening *screening, char **command)
{
	struct fg_launcher *launcher = &screening->settings.launcher;

	launcher->command = command;
	screening->can_rerun = fg_launcher_prepare(launcher);
	if (screening->can_rerun && !launcher->names_test)
		fg_usage_error(
			"the command needs {} for the id, or it would not run the test alone");
	if (screening->can_rerun && fg_map_count(&screening->run.cells) > 1)
		fg_usage_error("a re-run here says nothing of another cell, and the results are of "
			       "%u; screen each cell in its own job, or give --runner ''",
			       fg_map_count(&screening->run.cells));
}

/* With the rules, a runner can know a test under the new id that it has when run again. */
static void export_id_rules(const fg_strings *rules)
{
	struct fg_buf lines = { 0 };

	for (size_t i = 0; i < rules->count; i++)
		fg_buf_addf(&lines, "%s%s", i ? "\n" : "", rules->items[i]);
	if (setenv("FLAKEGUARD_ID_RULES", fg_buf_text(&lines), 1))
		fg_die_errno("cannot pass the id rules on");
	fg_buf_release(&lines);
}

static void write_records(const fg_record_list *records, FILE *file, const char *path)
{
	struct fg_buf text = { 0 };

	for (size_t i = 0; i < records->count; i++) {
		fg_buf_add_json(&text, records->items[i]);
		fg_buf_addc(&text, '\n');
	}
	if (fputs(fg_buf_text(&text), file) == EOF || fclose(file))
		fg_die_errno("cannot write %s", path);
	fg_buf_release(&text);
}

static void show(const fg_record_list *records, bool json)
{
	fg_show_screening_in_actions(records, json ? stderr : stdout);
	if (!json)
		fg_show_screening(records);
	for (size_t i = 0; json && i < records->count; i++)
		fg_record_print(records->items[i]);
}

static void release_screening(struct fg_screening *screening)
{
	fg_record_list_release(&screening->records);
	fg_launcher_release(&screening->settings.launcher);
	fg_work_release(&screening->work);
	fg_history_release(&screening->earlier.history);
	fg_terms_release(&screening->terms);
	fg_change_release(&screening->change);
	fg_screened_run_release(&screening->run);
}

int main(int argc, char **argv)
{
	struct request request, old = { 0 };

	parse(&request, argc, argv);
	struct fg_screening screening = {
		.settings = request.settings,
		.suite = request.suite,
		.status = request.status,
		.incomplete = request.incomplete,
		.terms = { .list_path = request.quarantine, .config_path = request.args.config },
		.work = { .change = &screening.change, .terms = &screening.terms },
	};

	fg_change_locate(&screening.change);
	note_inputs(&request, &screening.change);
	FILE *records = request.records ? open_records(&request, &screening.change) : NULL;

	check_request(&request);
	/* First, because at the end of a pipe the suite may still be writing files. */
	read_run(&screening, &request);
	if (request.base)
		fg_change_ask_git(&screening.change, request.base);
	else if (request.changed)
		fg_change_read_list(&screening.change, request.changed);
	fg_terms_read(&screening.terms, &screening.change);
	if (screening.terms.config_changed) {
		parse_with_old_config(&old, &screening, argv);
		screening.settings = old.settings;
		fg_screen_settings_tighten(&screening.settings, &request.settings);
	}
	prepare_launcher(&screening, request.args.command);
	export_id_rules(screening.terms.config_changed ? &old.id_rules : &request.id_rules);
	read_history(&screening, &request.histories);
	int status = fg_screening_decide(&screening);

	if (records)
		write_records(&screening.records, records, request.records);
	show(&screening.records, request.json);
	release_screening(&screening);
	release_request(&request);
	release_request(&old);
	return fg_finish(status);
}
