/*
 * The history of one file, packed into bytes from which it is added to another history far more
 * quickly than the file is read. Its jobs, tests and ways of failing are added at once. The results
 * stay packed until they are needed, and most that are older than the window never are.
 */
#ifndef FG_STATS_HISTORY_PACK_H
#define FG_STATS_HISTORY_PACK_H

#include "stats/history/history.h"

/* Raise it with any change to the bytes, or to what fg_history_read() makes of a row. */
enum { FG_PACK_FORMAT = 2 };

/* One file's bytes, once they have been added to a history. */
struct fg_pack {
	struct fg_pack *next;
	struct fg_buf bytes;
	FG_ARRAY(uint32_t) jobs, failure_modes; /* the history's numbers for the file's */
	struct fg_packed_results *tests;
	uint32_t first_run, last_run; /* once the history is arranged */
};

/* One test's results in one pack. */
struct fg_packed_results {
	struct fg_packed_results *next; /* in a pack that was added earlier */
	const struct fg_pack *pack;
	const char *start, *end;
	uint32_t count;
	bool failed;
};

/* `history` has been read with no as-of, and not arranged. */
void fg_history_pack(struct fg_buf *out, const struct fg_history *history);

/* The time of the newest row, other than those of a wrong clock. */
fg_time fg_pack_newest(const struct fg_buf *bytes);

/*
 * Has the effect of reading the file, and takes the bytes. It returns false and does nothing if the
 * history's as-of, or the time that has passed, would set other rows aside than were when packing.
 */
bool fg_history_add_pack(struct fg_history *history, struct fg_buf *bytes);

/* Unpacks all results that may lie in the window; the last step of fg_history_arrange(). */
void fg_pack_load_window(struct fg_history *history);

/* Unpacks the test's results from every pack that reaches into these runs, both included. */
void fg_pack_load_runs(struct fg_test *test, uint32_t first, uint32_t last);

/* Whether that would unpack anything. */
bool fg_pack_has_runs(const struct fg_test *test, uint32_t first, uint32_t last);

/* Calls `visit` on each of the results, or only on the failures, and leaves them packed. */
typedef void fg_result_visitor(void *context, struct fg_result result);
void fg_pack_visit(const struct fg_packed_results *packed, bool failures_only,
		   fg_result_visitor *visit, void *context);

/* The same for all of a test's results, packed or not, in no particular order. */
void fg_test_visit_results(const struct fg_test *test, bool failures_only, fg_result_visitor *visit,
			   void *context);

void fg_packs_release(struct fg_history *history);

#endif
