/*
 * Tells apart the tests of different packages that have the same id, so that one's passes cannot
 * make the other's break look like a flake. fg_history_arrange() does this.
 *
 * A row names its package in the column `report`. If an id keeps coming from several packages in
 * the window, each gets a test of its own, named by fg_test_in_package(). An id that left one
 * package for another stays one test.
 */
#ifndef FG_STATS_HISTORY_PACKAGES_H
#define FG_STATS_HISTORY_PACKAGES_H

#include "stats/history/history.h"

/* A package's number is one more than that in the history's `packages`, and 0 stands for none. */
uint32_t fg_history_add_package(struct fg_history *history, const char *name);

/* Jobs must have their cells. */
void fg_packages_split_tests(struct fg_history *history);

#endif
