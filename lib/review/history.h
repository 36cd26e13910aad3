/* Marks the findings of a review that are on tests which have really flaked; see fg-review(1). */
#ifndef FG_REVIEW_HISTORY_H
#define FG_REVIEW_HISTORY_H

#include "review/review.h"

/*
 * `paths` ends with NULL and holds the output of fg-classify. Each such finding gets the key
 * `history`, a sentence, and `has_flaked`. It dies on a malformed record.
 */
void fg_review_add_history(struct fg_review *review, const char *const *paths);

#endif
