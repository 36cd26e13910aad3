/* Tells tables of observations, which the store reads, from reports, which need converting. */
#ifndef FG_INGEST_IDENTIFY_H
#define FG_INGEST_IDENTIFY_H

#include "base/text.h"

/*
 * Adds `path` to one of the lists. A folder's tables are listed one by one, and the folder itself
 * counts as reports unless it has tables and nothing that looks like a report.
 */
void fg_identify(const char *path, fg_strings *tables, fg_strings *reports);

#endif
