/*
 * Saves and loads the store's findings (records/finding.h). fg-audit and fg-scan save them, and the
 * programs that run a test take its condition from them. Neither needs the store's lock.
 */
#ifndef FG_STORE_JSONL_FINDINGS_H
#define FG_STORE_JSONL_FINDINGS_H

#include "records/finding.h"

/*
 * Replaces the findings of these tests, and makes the store if need be. It clears their secrets,
 * shortens long messages and fills in `reproduce`; a time of 0 means now. Errors end the program.
 */
void fg_findings_save(const char *store, const struct fg_finding *findings, size_t count);

/* Returns false if there is no store, or it has no finding for the test. */
bool fg_finding_load(const char *store, const char *test, struct fg_finding *finding,
		     struct fg_arena *arena);

#endif
