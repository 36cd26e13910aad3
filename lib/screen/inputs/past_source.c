#include "screen/inputs/past_source.h"

#include "ingest/merge.h"
#include "stats/history/cache.h"
#include "stats/history/recent.h"
#include "store/store.h"
#include "store/tables/baseline.h"
#include "store/tables/reader.h"

#include <stdlib.h>

struct source {
	struct fg_past_runs *past;
	const struct fg_changeset *change;
	const char *store;
	char *cache; /* the folder, or NULL */
	struct fg_store_reader segments;
	struct fg_baseline baseline;
};

bool fg_past_source_exists(const char *store)
{
	return fg_store_exists(store) || fg_store_has_baseline(store);
}

bool fg_past_source_has_baseline(const char *store)
{
	struct fg_baseline baseline;
	struct fg_recent recent = { 0 };
	struct fg_buf file = { 0 };
	bool readable = fg_baseline_read(&baseline, store) &&
			fg_baseline_file(&baseline, FG_BASELINE_SCREEN, &file) &&
			fg_recent_parse(&recent, &file);

	fg_baseline_release(&baseline);
	fg_recent_release(&recent);
	fg_buf_release(&file);
	return readable;
}

static bool is_edited(struct source *source, const char *path)
{
	bool edited = fg_changeset_touches(source->change, path);

	if (edited)
		fg_warn("leaving out the history in %s, which this change edits", path);
	source->past->distrusted |= edited;
	return edited;
}

static void read_file(struct source *source, const char *path)
{
	if (is_edited(source, path))
		return;
	char *entry = source->cache ? fg_history_cache_path(source->cache, path) : NULL;
	bool trusted = entry && !fg_changeset_touches(source->change, entry);

	fg_history_read_cached(&source->past->history, path, trusted ? entry : NULL);
	free(entry);
}

void fg_past_runs_read_files(struct fg_past_runs *past, const fg_strings *files,
			     const struct fg_changeset *change)
{
	struct source source = { .past = past, .change = change };

	for (size_t i = 0; i < files->count; i++)
		read_file(&source, files->items[i]);
}

static bool baseline_is_edited(struct source *source)
{
	static const char *const names[] = { FG_BASELINE_CONTENTS, FG_BASELINE_SCREEN,
					     FG_BASELINE_JUDGE };
	bool edited = false;

	for (size_t i = 0; i < FG_LENGTH(names) && !edited; i++) {
		char *path = fg_format("%s/" FG_STORE_BASELINE "/%s", source->store, names[i]);

		edited = is_edited(source, path);
		free(path);
	}
	return edited;
}

static bool any_segment_is_edited(const struct source *source)
{
	for (size_t i = 0; i < source->segments.live.count; i++)
		if (fg_changeset_touches(source->change, source->segments.live.items[i].path))
			return true;
	return false;
}

static long rows_of_jobs(const struct fg_history *history, size_t jobs)
{
	long rows = 0;

	for (size_t i = 0; i < jobs; i++)
		rows += history->jobs.items[i].rows;
	return rows;
}

/* If the store's own rows are of a job that the baseline has, it was made from this store. */
static bool read_detached(struct source *source, struct fg_recent *recent)
{
	struct fg_history *history = &source->past->history;

	fg_recent_add(recent, history);
	size_t jobs = history->jobs.count;
	long rows = rows_of_jobs(history, jobs);

	for (size_t i = 0; i < source->segments.live.count; i++) {
		read_file(source, source->segments.live.items[i].path);
		if (rows_of_jobs(history, jobs) != rows)
			return false;
	}
	if (!fg_recent_is_long_enough(recent, history))
		fg_warn("warning: the baseline in %s has no runs from before %s, though they would count; sweep with the same days as here",
			source->store, fg_date_text(recent->start).text);
	return true;
}

static bool read_current(struct source *source, struct fg_recent *recent)
{
	struct fg_history *history = &source->past->history;

	if (!fg_recent_is_exact(recent, history))
		return false;
	fg_recent_add(recent, history);
	size_t jobs = history->jobs.count;

	for (size_t i = 0; i < source->segments.live.count; i++)
		if (!fg_baseline_covers(&source->baseline, &source->segments.live.items[i]))
			read_file(source, source->segments.live.items[i].path);
	return !fg_recent_has_late_job(recent, history, jobs);
}

/* Returns false, and leaves the history as it was, if all of the store must be read instead. */
static bool read_from_baseline(struct source *source)
{
	struct fg_history *history = &source->past->history, empty = *history;
	struct fg_recent recent = { 0 };
	struct fg_buf file = { 0 };
	bool done = false;

	if (!fg_store_has_baseline(source->store) || baseline_is_edited(source) ||
	    any_segment_is_edited(source))
		return false;
	if (fg_baseline_read(&source->baseline, source->store) &&
	    fg_baseline_file(&source->baseline, FG_BASELINE_SCREEN, &file) &&
	    fg_recent_parse(&recent, &file)) {
		enum fg_baseline_fit fit =
			fg_baseline_fit(&source->baseline, &source->segments.live);

		done = (fit == FG_BASELINE_CURRENT && read_current(source, &recent)) ||
		       (fit == FG_BASELINE_DETACHED && read_detached(source, &recent));
	} else if (source->segments.live.count) {
		fg_warn("warning: cannot use %s/" FG_STORE_BASELINE
			", and so reading the whole store; the next sweep replaces it",
			source->store);
	}
	/* With no history, neither a missing test nor a long streak would be noticed. */
	if (!done && !source->segments.live.count)
		fg_die("%s/" FG_STORE_BASELINE
		       " is damaged, outdated or of another release, and the store has no results to use instead; copy it again after a sweep, or remove it to go without history",
		       source->store);
	if (!done) {
		fg_history_release(history);
		*history = empty;
	}
	fg_baseline_release(&source->baseline);
	fg_recent_release(&recent);
	fg_buf_release(&file);
	return done;
}

void fg_past_runs_read_store(struct fg_past_runs *past, const char *store,
			     const struct fg_changeset *change)
{
	struct source source = { .past = past,
				 .change = change,
				 .store = store,
				 .cache = fg_store_path(store, FG_STORE_STATS_CACHE) };

	if (fg_store_exists(store))
		fg_merge_if_unlocked(store);
	fg_store_reader_open(&source.segments, store, &fg_stored_observations);
	if (!read_from_baseline(&source))
		for (size_t i = 0; i < source.segments.live.count; i++)
			read_file(&source, source.segments.live.items[i].path);
	fg_store_reader_close(&source.segments);
	free(source.cache);
}
