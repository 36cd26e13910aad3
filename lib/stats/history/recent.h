/*
 * The recent part of a history, in a form that is small and quick to load. It is the file `screen`
 * of a store's baseline: fg-stats writes it, and the screen reads it in place of the store's rows.
 *
 * It is one pack (pack.h) of the runs in the window and its margin, with signatures but no
 * messages. Of the earlier runs it keeps only what still has an effect: the names of their jobs,
 * and how many ran on each branch. So a history with that margin is the same from it as from the
 * rows, whatever the mainline, and for any window that begins no earlier.
 */
#ifndef FG_STATS_HISTORY_RECENT_H
#define FG_STATS_HISTORY_RECENT_H

#include "stats/history/history.h"

/* The `margin_days` of a history that is to be the same from either source. */
enum { FG_RECENT_MARGIN_DAYS = 30 };

/*
 * Replaces the file at `path`, unless the history's `as_of` has hidden rows that a later run would
 * need. The history has no manifests, and is not arranged.
 */
void fg_recent_write(const struct fg_history *history, const char *path);

/* The runs that were left out, of one workflow, branch and event. */
struct fg_earlier_runs {
	const char *workflow, *branch, *event;
	const char *last_id; /* the highest, in natural order */
	long count;
};

/* The file, once it is read. Its texts point into `bytes`. */
struct fg_recent {
	struct fg_buf bytes, pack;
	bool same_version;  /* this release wrote it, and so would give the same signatures */
	fg_time start, end; /* it has the runs after `start`, which is FG_NO_TIME if it has all */
	bool lacks_undated; /* a run that was left out has no time of its own */
	FG_ARRAY(const char *) job_names;
	FG_ARRAY(struct fg_earlier_runs) earlier;
};

/* Returns false if the file's bytes are of another format. Release `recent` in either case. */
bool fg_recent_parse(struct fg_recent *recent, const struct fg_buf *file);
void fg_recent_release(struct fg_recent *recent);

/* Whether it reaches as far back as the history's window needs. */
bool fg_recent_is_long_enough(const struct fg_recent *recent, const struct fg_history *history);

/* Whether adding it to that history has just the effect of reading the rows. */
bool fg_recent_is_exact(const struct fg_recent *recent, const struct fg_history *history);

/* Adds it to an empty history, once. Jobs that are later than `as_of` are left out. */
void fg_recent_add(struct fg_recent *recent, struct fg_history *history);

/*
 * Whether a job that was read afterwards, from the number `first` on, may belong to a run that was
 * left out, or would take its time from one. Only all of the rows can then place it.
 */
bool fg_recent_has_late_job(const struct fg_recent *recent, const struct fg_history *history,
			    size_t first);

#endif
