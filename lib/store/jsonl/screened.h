/*
 * Retention of screened runs: the records in which fg-screen, in a CI job, said which failures were
 * flakes. The store keeps them in one file, which fg-gate reads whole in every sweep. So a flake
 * that got no ticket, because of a daily limit, a dry run or an error, is considered again.
 * fg-store calls these for fg-sweep, with the store's lock held. Errors end the program, and leave
 * the file as it was.
 */
#ifndef FG_STORE_JSONL_SCREENED_H
#define FG_STORE_JSONL_SCREENED_H

#include "base/buf.h"
#include "base/timestamp.h"

/*
 * Adds the records in `paths`, which ends with NULL, and those that fg-fetch has downloaded. Then
 * drops runs from forks, runs over 90 days older than the latest flake, and the keys and tests that
 * fg-gate does not need. Each test's latest flake stays. Dies if a file in `paths` has no summary.
 */
void fg_screened_runs_add(const char *store, const char *const *paths);

/*
 * Adds the stored records to `out` as JSON lines, oldest first. It leaves out those dated by a
 * wrong clock, and those later than `as_of` unless that is FG_NO_TIME.
 */
void fg_screened_runs_read(struct fg_buf *out, const char *store, fg_time as_of);

#endif
