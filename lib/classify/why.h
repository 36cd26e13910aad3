/*
 * The sentences of a record's `why`, which explain a verdict to a person. The classifier picks
 * which to use. Each function appends to `why`, and quotes only numbers that are in the record.
 */
#ifndef FG_CLASSIFY_WHY_H
#define FG_CLASSIFY_WHY_H

#include "records/test_record.h"

/* Appends one sentence, after a space unless it is the first. */
void fg_why_add(struct fg_buf *why, const char *format, ...) FG_PRINTF(2, 3);

/* When the test began to fail, and how it did before and after. */
void fg_why_change(struct fg_buf *why, const struct fg_record_change *change);

/* How often it failed: overall, or inside and outside the cells where its failures gather. */
void fg_why_failures(struct fg_buf *why, const struct fg_record_counts *counted);
void fg_why_confined(struct fg_buf *why, const struct fg_record_concentration *concentration);

/* What shows that its failures come and go. */
void fg_why_flake(struct fg_buf *why, const struct fg_test_record *test);

/* Its passes since the last failure, if there are any. */
void fg_why_clean(struct fg_buf *why, const struct fg_record_clean *clean);

/* Whatever the verdict: the other tests in its group, its incidents, and whether it is gone. */
void fg_why_context(struct fg_buf *why, const struct fg_test_record *test);

#endif
