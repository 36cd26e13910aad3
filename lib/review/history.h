/* Marks the findings of a review that are on tests which have really flaked; see fg-review(1). */
#ifndef FG_REVIEW_HISTORY_H
#define FG_REVIEW_HISTORY_H

#include "review/review.h"

/*
 * `paths` ends with NULL, and names files of fg-classify's output. A finding on a test that has
 * flaked gets `has_flaked`, a `history` object in its record, and a sentence in its message. It
 * dies on a malformed record.
 */
void fg_review_add_history(struct fg_review *review, const char *const *paths);

#endif
