/*
 * The reruns of a review: which tests fg-rerun should run, and what their results do to the
 * findings. "Reruns" in fg-review(1) gives the rules. Each `paths` ends with NULL, and a malformed
 * record in them ends the program.
 */
#ifndef FG_REVIEW_RERUNS_H
#define FG_REVIEW_RERUNS_H

#include "review/review.h"

/*
 * Prints the plan, which is a test record for each test that fg-rerun should run. The tests with
 * findings come first, by severity, so that they get the time budget. The other tests in `paths`
 * follow. Runners work in `folder`, so that prefix is taken off `file`; the key `origin` keeps the
 * full path and the line.
 */
void fg_review_plan_reruns(const struct fg_review *review, const char *const *paths,
			   const char *folder);

/*
 * Adds the results to the findings, and a new finding for each other test that did not always pass.
 * `paths` names fg-rerun's output and the plan. A test that is only in the plan counts as not run.
 */
void fg_review_add_reruns(struct fg_review *review, const char *const *paths);

/* Prints a line that counts the results in fg-rerun's output. */
void fg_review_print_rerun_counts(const char *const *paths);

#endif
