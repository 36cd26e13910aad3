/*
 * Lets fg-bisect start from a regression that a sweep has found. The test's record supplies the
 * range of commits, the failure rates that CI saw on either side, and the failure's signatures.
 */
#ifndef FG_BISECT_REGRESSION_H
#define FG_BISECT_REGRESSION_H

#include "bisect/settings.h"
#include "io/json.h"

/*
 * The record of `test` in the store's last sweep, or in the files, where `test` may be NULL if they
 * hold one regression. Each dies if there is none. The caller deletes it.
 */
cJSON *fg_regression_in_store(const char *store, const char *test);
cJSON *fg_regression_in_files(const char *const *paths, const char *test);

/* Fills in what the settings lack, with strings that `record` owns. Dies if it gives no range. */
void fg_regression_apply(const cJSON *record, struct fg_bisect_settings *settings);

#endif
