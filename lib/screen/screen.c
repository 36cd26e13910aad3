#include "screen/screen.h"

#include "base/glob.h"
#include "formats/registry.h"
#include "io/files.h"
#include "records/mainline.h"
#include "screen/inputs/past_source.h"
#include "screen/marked_report.h"
#include "screen/output.h"
#include "screen/rules/verdict.h"

#include <stdlib.h>
#include <unistd.h>

/*
 * The run's time ends the window. A wrong one would empty it, and with no history a quarantined
 * test that has long been broken would be excused.
 */
static void check_clock(struct fg_screening *screening)
{
	if (!fg_time_is_wrong(screening->run.time))
		return;
	fg_warn("warning: this run is dated %s, so a clock is wrong; screening it as the newest run",
		fg_time_text(screening->run.time).text);
	screening->run.time = FG_NO_TIME;
}

static bool has_remote(const struct fg_screening *screening)
{
	return screening->suite_run && screening->suite_run->remote.history;
}

static void read_history(struct fg_screening *screening, const fg_strings *files)
{
	const struct fg_screen_settings *settings = &screening->settings;

	fg_past_runs_start(&screening->past, &screening->run, settings->branch, settings->days);
	if (files->count)
		fg_past_runs_read_files(&screening->past, files, &screening->change);
	else if (fg_past_source_exists(settings->store))
		fg_past_runs_read_store(&screening->past, settings->store, &screening->change);
	else if (settings->store_named)
		fg_warn("warning: there is no store at %s, so this run is judged without history: no "
			"unlisted flake is forgiven, and no missing test is noticed",
			settings->store);
	fg_past_runs_finish(&screening->past);
	if (has_remote(screening) && !files->count && fg_past_source_exists(settings->store) &&
	    screening->past.history.first_run >= screening->past.history.runs.count)
		fg_warn("warning: the remote's baseline has no recent run, so this run is judged "
			"without history; check that 'fg-sweep --remote' still runs");
	fg_past_runs_extend_to_shard(&screening->past, &screening->policy.list);
	fg_past_runs_extend_to_shard(&screening->past, &screening->policy.before);
}

/* Without a history, a line for the package's own test tells as much. */
static bool is_shared_id(const void *context, const char *test, const char *package)
{
	const struct fg_screening *screening = context;
	const struct fg_history *history = &screening->past.history;
	uint32_t number = fg_map_finds(&history->test_names, test);

	if (number != FG_NONE && history->tests.items[number].shared_id)
		return true;
	char *placed = *package ? fg_test_in_package(test, package) : NULL;
	bool listed = placed && fg_quarantine_first(&screening->policy.list, placed);

	free(placed);
	return listed;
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

static void prepare_reruns(struct fg_screening *screening, char **command, struct fg_buf *misuse)
{
	struct fg_launcher *launcher = &screening->settings.launcher;
	uint32_t cells = fg_map_count(&screening->run.cells);

	launcher->command = command;
	if (!launcher->runner && screening->suite_run)
		launcher->runner = screening->suite_run->runner;
	screening->can_rerun = fg_launcher_prepare(launcher);
	if (screening->can_rerun && !launcher->names_test)
		fg_buf_adds(misuse,
			    "the command needs {} for the id, or it would not run the test alone");
	else if (screening->can_rerun && cells > 1)
		fg_buf_addf(misuse,
			    "a re-run here says nothing of another cell, and the results are of "
			    "%u; screen each cell in its own job, or give --runner ''",
			    cells);
}

static void exclude_inputs(const struct fg_screen_options *options, struct fg_changeset *change)
{
	for (size_t i = 0; i < options->args.count; i++)
		fg_changeset_exclude(change, options->args.operands[i]);
	for (size_t i = 0; i < options->histories.count; i++)
		fg_changeset_exclude(change, options->histories.items[i]);
	if (options->changed)
		fg_changeset_exclude(change, options->changed);
}

/*
 * The file is emptied at once, so that no later trouble can leave an earlier run's verdict in it.
 */
static FILE *open_records(const char *path, struct fg_changeset *change, struct fg_buf *misuse)
{
	char *real = fg_path_real(path);
	bool is_input = fg_changeset_excludes(change, real);

	free(real);
	if (is_input) {
		fg_buf_addf(misuse, "--records would overwrite the input %s", path);
		return NULL;
	}
	fg_changeset_exclude(change, path);
	fg_make_parent(path);
	FILE *file = fopen(path, "w");

	if (!file)
		fg_die_errno("cannot write %s", path);
	return file;
}

/* What running a suite leaves behind, in a project that does not tell git to ignore it. */
static bool is_test_output(const char *path, const char *real_path)
{
	return fg_ends_with(path, ".log") || fg_glob_match("*__pycache__/*.pyc", path) ||
	       fg_equal(fg_file_name(path), ".coverage") ||
	       (fg_ends_with(real_path, ".xml") && (fg_formats_detect_file(real_path) == FG_JUNIT ||
						    fg_formats_is_marked_file(real_path)));
}

/*
 * A run without a failure needs no excuse, and so can do without a base. But with a history the
 * base is still worth a fetch: the change may skip tests, and loosen the settings that forbid that.
 */
static void find_change(struct fg_screening *screening, const struct fg_screen_options *options)
{
	struct fg_changeset *change = &screening->change;
	bool needed = screening->run.failures > 0;
	bool has_history = options->histories.count || options->settings.store_named ||
			   has_remote(screening) || fg_past_source_exists(options->settings.store);

	if (options->changed) {
		fg_changeset_read_list(change, options->changed);
		return;
	}
	fg_changeset_read_git(change, fg_screen_options_base(options, needed || has_history),
			      is_test_output);
	if (options->base && change->base_problem && needed)
		fg_die("%s", change->base_problem);
	if (options->base && change->base_problem)
		fg_warn("warning: %s", change->base_problem);
}

static void read_run(struct fg_screening *screening, const struct fg_screen_options *options)
{
	for (const char *const *path = fg_input_paths(&options->args); *path; path++) {
		fg_run_results_read(&screening->run, *path);
		fg_edits_note_results(&screening->edits, *path);
	}
	fg_run_results_finish(&screening->run);
	if (options->as_of != FG_NO_TIME)
		screening->run.time = options->as_of;
	else
		check_clock(screening);
}

/* If the change edits the settings, `old` receives those from before it, and they apply. */
static void read_policy(struct fg_screening *screening, const struct fg_screen_options *options,
			struct fg_screen_options *old)
{
	fg_screen_policy_read(&screening->policy);
	if (screening->policy.config_changed ||
	    (screening->policy.edits_config && options->settings.allow_broken)) {
		char *saved = fg_screen_policy_save_old_config(&screening->policy);

		fg_screen_options_with_config(old, options, saved);
		unlink(saved);
		free(saved);
		fg_screen_settings_tighten(&old->settings, &options->settings);
		/* Not even a change to the settings alone can switch this on for itself. */
		screening->settings.allow_broken = old->settings.allow_broken;
	}
	if (screening->policy.config_changed)
		screening->settings = old->settings;
	if (has_remote(screening)) {
		screening->settings.store = screening->suite_run->remote.history;
		screening->settings.store_named = false; /* fg-test has said why it is empty */
	}
	screening->tracking = (struct fg_tracking){ .store = screening->settings.store,
						    .root = screening->change.root };
	export_id_rules(screening->policy.config_changed ? &old->id_rules : &options->id_rules);
}

/* Rows with no branch count as the mainline's, so a change's own failure would be an old flake. */
static bool may_pass_for_mainline(struct fg_screening *screening)
{
	struct fg_changeset *change = &screening->change;
	const char *branch = screening->run.job[FG_COL_BRANCH];

	if (*branch ||
	    fg_run_kind_of(NULL, screening->run.job[FG_COL_EVENT], branch) != FG_RUN_MAINLINE)
		return false;
	return !change->base ||
	       !fg_git(&change->git, "merge-base", "--is-ancestor", "HEAD", change->base, NULL);
}

static void push(struct fg_screening *screening)
{
	const char *path = screening->suite_run->remote.records;
	FILE *records = fopen(path, "w");

	if (records)
		fg_screen_print_records(screening, records);
	if (records && !fclose(records))
		screening->suite_run->remote.push(may_pass_for_mainline(screening));
	else
		fg_warn("warning: cannot write %s, so this job's results were not pushed", path);
}

static void print(const struct fg_screening *screening, const struct fg_screen_options *options,
		  FILE *records)
{
	if (records) {
		fg_screen_print_records(screening, records);
		if (fflush(records) || ferror(records))
			fg_die_errno("cannot write %s", options->records);
	}
	if (screening->suite_run && screening->suite_run->marked_report)
		fg_marked_report_write(screening, screening->suite_run->marked_report);
	fg_screen_print_for_actions(screening, options->json ? stderr : stdout);
	if (options->json)
		fg_screen_print_records(screening, stdout);
	else
		fg_screen_print_text(screening);
}

int fg_screen_run(const struct fg_screen_options *options, const struct fg_suite_run *suite_run,
		  struct fg_buf *misuse)
{
	struct fg_screen_options old = { 0 };
	struct fg_screening screening = {
		.settings = options->settings,
		.suite = options->suite,
		.status = options->status,
		.incomplete = options->incomplete,
		.suite_run = suite_run,
		.histories = &options->histories,
		.policy = { .change = &screening.change,
			    .list_path = options->quarantine,
			    .config_path = options->args.config },
		.impact.change = &screening.change,
		.edits.policy = &screening.policy,
	};
	int status = FG_EXIT_TROUBLE;

	fg_changeset_init(&screening.change);
	exclude_inputs(options, &screening.change);
	FILE *records =
		options->records ? open_records(options->records, &screening.change, misuse) : NULL;
	const char *contradiction = misuse->length ? NULL : fg_screen_options_check(options);

	if (contradiction)
		fg_buf_adds(misuse, contradiction);
	if (!misuse->length) {
		/*
		 * Results come first: if they are piped in, the suite may still be writing files.
		 */
		read_run(&screening, options);
		find_change(&screening, options);
		read_policy(&screening, options, &old);
		prepare_reruns(&screening, options->args.command, misuse);
	}
	if (!misuse->length) {
		read_history(&screening, &options->histories);
		fg_run_results_tell_packages_apart(&screening.run, is_shared_id, &screening);
		if (options->status && fg_equal(options->status, "0"))
			fg_run_results_accept_retries(&screening.run);
		status = fg_screening_decide(&screening);
		/* The push may warn, and the verdict must be the last line. */
		if (has_remote(&screening))
			push(&screening);
		print(&screening, options, records);
	}
	if (records && fclose(records))
		fg_die_errno("cannot write %s", options->records);
	fg_screening_release(&screening);
	fg_screen_options_release(&old);
	return status;
}
