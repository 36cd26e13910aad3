/*
 * A failure mode is one way in which one test fails: all its failures on one branch that have the
 * same signatures (hashes of the message with its varying parts masked). A history keeps one
 * example message for each mode, and each failed result holds only the mode's number. So memory
 * grows with the kinds of failure, and not with their count.
 */
#ifndef FG_STATS_HISTORY_FAILURE_MODES_H
#define FG_STATS_HISTORY_FAILURE_MODES_H

#include "signature/signature.h"
#include "stats/history/history.h"

/* Remembers the signatures of recent messages, since they recur and are slow to work out. */
struct fg_failure_mode_reader {
	struct fg_map texts;	  /* each key is a message, a NUL and a detail */
	FG_ARRAY(uint32_t) lists; /* by text: its number in the history's `signature_lists` */
	size_t bytes;		  /* the size of all keys */
	struct fg_buf text;	  /* scratch space, as is the next */
	fg_signed_failures failures;
	uint32_t package; /* the current row's, which the caller sets */
};

/*
 * Returns the mode's number for the table's current row, which is a failure of `test` in `job`.
 * Zero the reader to start. Dies if there are more modes than a result can number.
 */
uint32_t fg_failure_mode_read(struct fg_failure_mode_reader *reader, struct fg_history *history,
			      const struct fg_table *row, uint32_t test, uint32_t job,
			      fg_time time);
void fg_failure_mode_reader_release(struct fg_failure_mode_reader *reader);

/* The same for a mode whose signatures are known, as from a pack. Its texts are copied. */
uint32_t fg_failure_mode_merge(struct fg_history *history, const struct fg_failure_mode *mode,
			       const fg_signed_failures *failures);

/*
 * Removes secrets from the examples and cuts them to size; until then they must not be shown. Call
 * it once, after the last row, unless fg_history_arrange() will.
 */
void fg_failure_modes_redact(struct fg_history *history);

/* One result can hold several failures, as with soft assertions. Returns an entry for each. */
const struct fg_signatures *fg_failure_mode_signatures(const struct fg_history *history,
						       const struct fg_failure_mode *mode,
						       size_t *count);

/* A dash and eight hexadecimal digits. */
struct fg_failure_numbers {
	char text[10];
};

/*
 * A hash of the numbers at the start of a message, most of which a signature leaves out. The
 * baseline keeps it in place of the message, so the hash of such a hash is itself.
 */
struct fg_failure_numbers fg_failure_numbers(const char *message);

/* Orders modes by their signatures, which does not depend on the order of reading. */
int fg_failure_mode_compare(const struct fg_history *history, const struct fg_failure_mode *a,
			    const struct fg_failure_mode *b);

#endif
