/*
 * Retention of screened runs: the records that fg-screen wrote in CI jobs. The store keeps them in
 * one file, which the gate reads whole in every sweep. So a flake that a cap, a dry run or an error
 * held back comes up again. fg-store calls these for fg-sweep, with the store's lock held. Errors
 * end the program, and leave the file as it was.
 */
#ifndef FG_STORE_JSONL_SCREENED_H
#define FG_STORE_JSONL_SCREENED_H

#include "base/buf.h"
#include "base/timestamp.h"

/*
 * Adds the records in `paths`, which ends with NULL, and those that fg-fetch has downloaded. Then
 * it drops the runs that are too old, and the keys and tests that the gate does not need.
 */
void fg_screened_runs_add(const char *store, const char *const *paths);

/*
 * Adds the stored records to `out` as JSON lines, oldest first. It leaves out those dated by a
 * wrong clock, and those later than `as_of` unless that is FG_NO_TIME.
 */
void fg_screened_runs_read(struct fg_buf *out, const char *store, fg_time as_of);

#endif
