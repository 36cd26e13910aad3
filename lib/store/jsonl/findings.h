/*
 * The store's findings (records/finding.h): the latest for each test, for the newest 2,000 tests.
 * fg-audit and fg-scan save them. fg-explain and the sweep show them, and the programs that run a
 * test take its condition from them. None of this needs the store's lock.
 */
#ifndef FG_STORE_JSONL_FINDINGS_H
#define FG_STORE_JSONL_FINDINGS_H

#include "records/finding.h"

typedef FG_ARRAY(struct fg_finding) fg_finding_list;

/*
 * Replaces the findings of these tests, and makes the store if need be. It clears their secrets,
 * shortens long messages and fills in `reproduce`; a time of 0 means now. Errors end the program.
 */
void fg_findings_save(const char *store, const struct fg_finding *findings, size_t count);

/* Returns false if there is no store, or it has no finding for the test. */
bool fg_finding_load(const char *store, const char *test, struct fg_finding *finding,
		     struct fg_arena *arena);

/* Appends each test's latest finding in a file, if it exists. Malformed lines are passed over. */
void fg_findings_read(const char *path, fg_finding_list *list, struct fg_arena *arena);

/* For snapshots.c: drops from the file's text the lines that are not to be kept. */
void fg_findings_trim(struct fg_buf *text);

#endif
