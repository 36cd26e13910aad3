/*
 * Finds the project's folder in a Vitest JSON report. That report has only absolute paths, but a
 * test's id starts with its path from the project's folder.
 */
#ifndef FG_FORMATS_VITEST_ROOT_H
#define FG_FORMATS_VITEST_ROOT_H

#include "reports/results.h"

/*
 * The length of the project's folder, with its slash, at the start of the file of every row from
 * `first` on. It is found on disk if the tests are here or in a checkout at the current folder, and
 * else from the usual names of folders; see flakeguard-reports(5).
 */
size_t fg_vitest_root_length(const struct fg_results *report, size_t first);

#endif
