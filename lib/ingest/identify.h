/*
 * `fg-store identify`: tells tables of observations (test results as TSV or CSV), which the store
 * reads directly, from test reports, which fg-junit2tsv must convert first. fg-sweep uses it to
 * sort its arguments.
 */
#ifndef FG_INGEST_IDENTIFY_H
#define FG_INGEST_IDENTIFY_H

#include "base/text.h"

/*
 * Adds a file's `path` to one of the lists. For a folder, adds each table below it to `tables`. The
 * folder itself goes to `reports` if it has no table, or has a file that looks like a report. Dies
 * if there is no such path.
 */
void fg_identify(const char *path, fg_strings *tables, fg_strings *reports);

#endif
