/* Vitest's ids hold paths from the project's folder, but its JSON has only absolute ones. */
#ifndef FG_FORMATS_ROOT_H
#define FG_FORMATS_ROOT_H

#include "reports/report.h"

/*
 * The length of the project's folder, with its slash, at the start of the file of every row from
 * `first` on. It is found on disk if the tests are here or in a checkout at the current folder, and
 * else from the usual names of folders; see flakeguard-reports(5).
 */
size_t fg_project_root_length(const struct fg_results *report, size_t first);

#endif
