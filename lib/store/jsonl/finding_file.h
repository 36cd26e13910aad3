/*
 * The lines of a file of findings, and which of them count: the latest for each test, for the
 * newest 2,000 tests. findings.c and snapshots.c keep the store's file so, and the programs that
 * show findings read it here. A line that is malformed is passed over.
 */
#ifndef FG_STORE_JSONL_FINDING_FILE_H
#define FG_STORE_JSONL_FINDING_FILE_H

#include "base/map.h"
#include "records/finding.h"

/* Zero it to start. The findings are newest first, and numbered as their tests are in the map. */
struct fg_finding_file {
	FG_ARRAY(struct fg_finding) list;
	struct fg_map tests;
	struct fg_arena arena;
};

/* A missing file counts as empty. */
void fg_finding_file_read(struct fg_finding_file *file, const char *path);
void fg_finding_file_release(struct fg_finding_file *file);

/* The test's finding, or NULL. */
const struct fg_finding *fg_finding_file_find(const struct fg_finding_file *file, const char *test);

/* Gives a `test` record its key `finding`, unless it has a later one already. */
void fg_finding_file_annotate(const struct fg_finding_file *file, cJSON *record);

/* Drops the lines that do not count, and those later than `as_of` unless that is FG_NO_TIME. */
void fg_finding_file_trim(struct fg_buf *text, fg_time as_of);

/* Whether a wrong clock dated it. Such a finding gives way to any other. */
bool fg_finding_is_misdated(const struct fg_finding *finding);

#endif
