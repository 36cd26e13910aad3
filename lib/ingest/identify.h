/*
 * `fg-store identify`: tells tables of observations, which the store reads directly, from test
 * reports, which fg-junit2tsv must convert first. fg-sweep uses it to sort its arguments.
 */
#ifndef FG_INGEST_IDENTIFY_H
#define FG_INGEST_IDENTIFY_H

#include "base/text.h"

/*
 * Adds `path` to one of the lists. A folder's tables are listed one by one, and the folder itself
 * counts as reports, unless it has tables and nothing that looks like a report. Dies if there is no
 * such path.
 */
void fg_identify(const char *path, fg_strings *tables, fg_strings *reports);

#endif
