/* Sorts failures into the ways in which each test fails, as they are read. */
#ifndef FG_STATS_HISTORY_FAILURE_MODES_H
#define FG_STATS_HISTORY_FAILURE_MODES_H

#include "signature/signature.h"
#include "stats/history/history.h"

/* Zero it to start. Signing is slow, and failures recur, so it remembers the latest. */
struct fg_failure_mode_reader {
	struct fg_map texts;	  /* a message, a NUL and a detail */
	FG_ARRAY(uint32_t) lists; /* by text: its number in `history->failure_lists` */
	size_t bytes;		  /* in `texts` */
	struct fg_buf text;
	fg_signed_failures failures;
};

/* The number in `history->faults` for the current row, which is a failure of `test` in `job`. */
uint32_t fg_failure_mode_read(struct fg_failure_mode_reader *sorter, struct fg_history *history,
			      const struct fg_table *row, uint32_t test, uint32_t job,
			      fg_time time);

/* Clears the examples of secrets and cuts them to size. Doing it once, after the last row, is
 * quick. */
void fg_failure_modes_redact(struct fg_history *history);

/* As fg_failure_mode_read(), for one that was signed before. Its message and detail are copied. */
uint32_t fg_failure_mode_merge(struct fg_history *history, const struct fg_failure_mode *mode,
			       const fg_signed_failures *failures);

/* The signatures of each failure of the fault's test case; there is at least one. */
const struct fg_signatures *fg_failure_mode_signatures(const struct fg_history *history,
						       const struct fg_failure_mode *mode,
						       size_t *count);

/* Orders faults by their signatures, and so whatever the order in which they were read. */
int fg_failure_mode_compare(const struct fg_history *history, const struct fg_failure_mode *a,
			    const struct fg_failure_mode *b);
void fg_failure_mode_reader_release(struct fg_failure_mode_reader *sorter);

#endif
