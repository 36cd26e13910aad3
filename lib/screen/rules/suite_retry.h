/*
 * Runs the whole suite again under fg-test, to prove that a run failed only because of tests that
 * judge.h forgave. That is needed when the framework's own evidence does not show it (see
 * screen/inputs/suite_run.h), or when a test has not been seen to pass by itself.
 *
 * The proof is a run that exits with 0, once every forgiven test has passed. A test that never
 * passes becomes red.
 */
#ifndef FG_SCREEN_RULES_SUITE_RETRY_H
#define FG_SCREEN_RULES_SUITE_RETRY_H

#include "screen/rules/screening.h"

/*
 * Call it in place of fg_problems_find() when there is a `suite_run`. It reruns the suite only if
 * that is needed and could make the run green. Then it finds the problems.
 */
void fg_suite_retry(struct fg_screening *screening);

#endif
