/*
 * What a CI job does with a remote (sync.h), for fg-test. Neither call costs more as the history
 * grows, ends the program, or takes much longer than `seconds`: the work is done in a child
 * process. On FG_SYNC_FAILED the reason has been printed. Call them while no other thread runs.
 *
 * To refuse a misspelled address before the suite starts, call fg_transport_check_address().
 */
#ifndef FG_SYNC_JOB_H
#define FG_SYNC_JOB_H

#include "sync/sync.h"

#define FG_SYNC_JOB_SECONDS 60

/*
 * Makes `folder`/baseline the remote's newest baseline. The folder may be missing, empty or a
 * store, and will then do as a store for judging a run. FG_SYNC_EMPTY means that no sweep has
 * pushed one yet, which has been said. After FG_SYNC_FAILED the folder is as it was.
 */
enum fg_sync_result fg_sync_job_pull(const char *address, const char *folder, long seconds);

/*
 * fg_sync_push(), under the store's lock. It sends the results that the store has not sent before,
 * and any records of fg-screen in FG_STORE_NEW_SCREENED/NAME.jsonl.
 */
enum fg_sync_result fg_sync_job_push(const char *address, const char *store, long seconds);

#endif
