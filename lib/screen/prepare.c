/* What a screening needs before it decides: the history, and a way to run a test again. */
#include "screen/screening.h"

#include "ingest/merge.h"
#include "screen/suite_run.h"
#include "stats/history/cache.h"
#include "store/store.h"
#include "store/tables/reader.h"

#include <stdlib.h>

/*
 * The run's time ends the window. A wrong one would empty it, and with no history a quarantined
 * test that has long been broken would be excused.
 */
void fg_screening_check_clock(struct fg_screening *screening)
{
	if (!fg_time_is_wrong(screening->run.time))
		return;
	fg_warn("warning: this run is dated %s, so a clock is wrong; screening it as the newest run",
		fg_time_text(screening->run.time).text);
	screening->run.time = FG_NO_TIME;
}

/* `cache` may be NULL. The change could forge an entry there as well as the file itself. */
static void read_history_file(struct fg_screening *screening, const char *path, const char *cache)
{
	if (fg_changeset_touches(&screening->change, path)) {
		fg_warn("leaving out the history in %s, which this change edits", path);
		return;
	}
	char *entry = cache ? fg_history_cache_path(cache, path) : NULL;
	bool trusted = entry && !fg_changeset_touches(&screening->change, entry);

	fg_history_read_cached(&screening->earlier.history, path, trusted ? entry : NULL);
	free(entry);
}

void fg_screening_read_history(struct fg_screening *screening, const fg_strings *files)
{
	const struct fg_screen_settings *settings = &screening->settings;
	struct fg_store_reader segments;

	screening->earlier.run = &screening->run;
	screening->earlier.history.window = (struct fg_window){ .as_of = screening->run.time,
								.branch = settings->branch,
								.days = settings->days };
	for (size_t i = 0; i < files->count; i++)
		read_history_file(screening, files->items[i], NULL);
	if (!files->count && fg_store_exists(settings->store)) {
		char *cache = fg_format("%s/" FG_STORE_STATS_CACHE, settings->store);

		fg_merge_if_unlocked(settings->store);
		fg_store_reader_open(&segments, settings->store, &fg_stored_observations);
		for (size_t i = 0; i < segments.live.count; i++)
			read_history_file(screening, segments.live.items[i].path, cache);
		fg_store_reader_close(&segments);
		free(cache);
	}
	if (!files->count && settings->store_named && !fg_store_exists(settings->store))
		fg_warn("warning: there is no store at %s, so this run is judged without history: no "
			"unlisted flake is forgiven, and no missing test is noticed",
			settings->store);
	fg_earlier_arrange(&screening->earlier);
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

void fg_screening_prepare_reruns(struct fg_screening *screening, char **command,
				 const fg_strings *id_rules)
{
	struct fg_launcher *launcher = &screening->settings.launcher;

	launcher->command = command;
	if (!launcher->runner && screening->suite_run)
		launcher->runner = screening->suite_run->runner;
	screening->can_rerun = fg_launcher_prepare(launcher);
	if (screening->can_rerun && !launcher->names_test)
		fg_usage_error(
			"the command needs {} for the id, or it would not run the test alone");
	if (screening->can_rerun && fg_map_count(&screening->run.cells) > 1)
		fg_usage_error("a re-run here says nothing of another cell, and the results are of "
			       "%u; screen each cell in its own job, or give --runner ''",
			       fg_map_count(&screening->run.cells));
	export_id_rules(id_rules);
}
