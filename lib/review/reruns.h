/*
 * The reruns of a review: which tests fg-rerun should run, and what their results do to the
 * findings. "Reruns" in fg-review(1) gives the rules. Each `paths` ends with NULL, and a malformed
 * record in them ends the program.
 */
#ifndef FG_REVIEW_RERUNS_H
#define FG_REVIEW_RERUNS_H

#include "review/review.h"

/*
 * Prints a test record for fg-rerun for each test that has a finding, gravest first so that those
 * get the time budget, and then for each other test record in `paths`. Runners work in `folder`, so
 * that prefix is taken off `file`. The key `origin` says where each test came from.
 */
void fg_review_plan_reruns(const struct fg_review *review, const char *const *paths,
			   const char *folder);

/*
 * Adds the results to the findings, and a new finding for each other test that did not always pass.
 * `paths` holds fg-rerun's output and then the plan. The first record of a test counts, so one that
 * is only in the plan was not run.
 */
void fg_review_add_reruns(struct fg_review *review, const char *const *paths);

/* Prints a line that counts the results in fg-rerun's output. */
void fg_review_print_rerun_counts(const char *const *paths);

#endif
