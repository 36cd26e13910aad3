/*
 * The files of a store, other than its tables, that go to a remote (sync.h), and how two machines'
 * versions of each are merged. Whatever is not in the table in state_files.c stays on its machine,
 * and is ignored if a remote offers it. The caller holds the store's lock.
 */
#ifndef FG_SYNC_STATE_FILES_H
#define FG_SYNC_STATE_FILES_H

#include "sync/bundle.h"

/* Adds them to the bundle, under their names in the store. With `for_job`, only a job's records. */
void fg_state_files_collect(struct fg_bundle *bundle, const char *store, bool for_job);

/* Whether the store has any of the others, which a job would not send. */
bool fg_state_files_need_head(const char *store);

/* Takes in a job's records, and nothing else that its bundle may hold. */
void fg_state_files_add_job_records(const char *store, const struct fg_bundle *theirs);

/*
 * Takes in the files of which the union is kept: records, tombstones and the cutoff. `scratch` is a
 * folder to work in. The tombstones and the cutoff are yet to be applied.
 */
void fg_state_files_unite(const char *store, const struct fg_bundle *theirs, const char *scratch);

/*
 * Takes in the files of which only one version can be kept. Each becomes what it is in `theirs`,
 * unless it has been changed here since the remote had `base`.
 */
void fg_state_files_update(const char *store, const struct fg_bundle *base,
			   const struct fg_bundle *theirs);

#endif
