/*
 * Finds, for alone.c, the other tests that make a test fail or pass by running first. Each function
 * says whether it found any.
 */
#ifndef FG_SCAN_POLLUTERS_H
#define FG_SCAN_POLLUTERS_H

#include "scan/search.h"

/* Looks for the tests that gave this one its outcome in a run of the suite. */
bool fg_scan_search_order(struct fg_scan_search *search, size_t number, enum fg_trial wanted);

/*
 * A test that fails may skip its clean-up, and so fail steady tests that come later. Those pass
 * under its condition, and after it, but not with both.
 */
bool fg_scan_is_knock_on(struct fg_scan_search *search);

/* Tests that failed in just the same runs are likely to share a polluter. */
bool fg_scan_try_companions(struct fg_scan_search *search);

#endif
