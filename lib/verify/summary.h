/* What the output of the usual test frameworks says of a run that exited with 0. */
#ifndef FG_VERIFY_SUMMARY_H
#define FG_VERIFY_SUMMARY_H

#include <stdbool.h>

/* How many tests it calls skipped; "no tests" counts as one. */
long fg_count_skips(const char *output);

/* How many tests it tells of, skipped ones included. */
long fg_count_tests(const char *output);

/* Whether it has the line with which a framework ends, passing or failing. */
bool fg_has_summary(const char *output);

#endif
