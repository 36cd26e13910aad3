/*
 * A pack is the history of one input file in a compact binary form, which the cache (cache.h) keeps
 * on disk. Adding a pack to a history is far quicker than parsing the file.
 *
 * Its jobs, tests and failure modes are added at once. Its results are loaded lazily: they stay
 * packed, on a list in each test, until something asks for their runs. Most results from before the
 * window are never loaded. So code that looks before the window must load or visit them first.
 */
#ifndef FG_STATS_HISTORY_PACK_H
#define FG_STATS_HISTORY_PACK_H

#include "stats/history/history.h"

/* Raise it with any change to the bytes, or to what fg_history_read() makes of a row. */
enum { FG_PACK_FORMAT = 4 };

/* A pack that has been added to a history, which owns it. */
struct fg_pack {
	struct fg_pack *next;
	size_t number; /* how many were added before it */
	struct fg_buf bytes;
	FG_ARRAY(uint32_t)
	jobs, packages, failure_modes; /* from the pack's numbers to the history's */
	struct fg_packed_results *tests;
	uint32_t first_run, last_run; /* the range of its jobs, once the history is arranged */
};

/* One test's results in one pack, not loaded yet. */
struct fg_packed_results {
	struct fg_packed_results *next; /* the same test's in a pack that was added earlier */
	const struct fg_pack *pack;
	const char *start, *end; /* within the pack's bytes */
	uint32_t count;
	bool failed; /* some of them are failures */
};

/*
 * Appends a pack to `out`. The history has no row after its `as_of`, has no packs, and is not
 * arranged. A test may bring its results already encoded, as its one `packed`.
 */
void fg_history_pack(struct fg_buf *out, const struct fg_history *history);

/*
 * The same for only the jobs that `kept` marks, without messages or cached results. This history
 * may have packs.
 */
void fg_history_pack_jobs(struct fg_buf *out, const struct fg_history *history, const bool *kept);

/* The time of the pack's newest row, not counting those with a wrong clock. */
fg_time fg_pack_newest(const struct fg_buf *bytes);

/*
 * Which rows are left out depends on `as_of` and on today's date. This tells whether those would
 * now leave out the same rows as when the pack was made.
 */
bool fg_pack_is_current(const struct fg_history *history, const struct fg_buf *bytes);

/* Takes over the bytes. If the pack is current, it has the effect of reading the packed file. */
void fg_history_add_pack(struct fg_history *history, struct fg_buf *bytes);

/* Loads all results that may lie in the window, unless `keeps_packed`; for fg_history_arrange(). */
void fg_pack_load_window(struct fg_history *history);

/* Loads the test's results from every pack that overlaps the runs from `first` through `last`. */
void fg_pack_load_runs(struct fg_test *test, uint32_t first, uint32_t last);

/* Whether fg_pack_load_runs() would load anything. */
bool fg_pack_has_runs(const struct fg_test *test, uint32_t first, uint32_t last);

/* Calls `visit` on each of the results, or only on the failures, without loading them. */
typedef void fg_result_visitor(void *context, struct fg_result result);
void fg_pack_visit(const struct fg_packed_results *packed, bool failures_only,
		   fg_result_visitor *visit, void *context);

/* The same for all of a test's results, loaded or not, in no particular order. */
void fg_test_visit_results(const struct fg_test *test, bool failures_only, fg_result_visitor *visit,
			   void *context);

/* Visits one result for each stretch that differs only in its jobs, if the pack reaches `first`. */
void fg_pack_visit_kinds(const struct fg_packed_results *packed, uint32_t first,
			 fg_result_visitor *visit, void *context);

/* Some of a history's jobs. With it, a visit costs little more than the results that it finds. */
struct fg_job_filter {
	const bool *jobs; /* by number; they must outlive the filter, and not change */
	size_t packs;
	uint32_t **next; /* by pack and by its job: the first from there on that is in `jobs` */
};

struct fg_job_filter fg_job_filter_new(const struct fg_history *history, const bool *jobs);
void fg_job_filter_release(struct fg_job_filter *filter);

/* Visits the test's results in those jobs, loaded or not, in no particular order. */
void fg_test_visit_jobs(const struct fg_test *test, const struct fg_job_filter *filter,
			fg_result_visitor *visit, void *context);

#endif
