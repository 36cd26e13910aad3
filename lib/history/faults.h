/* Sorts failures into the ways in which each test fails, as they are read. */
#ifndef FG_HISTORY_FAULTS_H
#define FG_HISTORY_FAULTS_H

#include "history/history.h"

/* The signatures of texts that were seen lately. */
struct fg_known_texts {
	struct fg_map texts;
	FG_ARRAY(uint32_t) signatures;
};

/* Zero it to start. Masking and hashing are slow, and messages recur. */
struct fg_fault_sorter {
	struct fg_known_texts messages, masked;
};

/* The number in `history->faults` for the current row, which is a failure of `test` in `job`. */
uint32_t fg_add_fault(struct fg_fault_sorter *sorter, struct fg_history *history,
		      const struct fg_table *row, uint32_t test, uint32_t job, fg_time time);

/* Clears the examples of secrets and cuts them to size. Doing it once, after the last row, is
 * quick. */
void fg_clear_faults(struct fg_history *history);

/* The same for a fault that was sorted before. Its message and detail are copied. */
uint32_t fg_merge_fault(struct fg_history *history, const struct fg_fault *fault);
void fg_fault_sorter_release(struct fg_fault_sorter *sorter);

#endif
