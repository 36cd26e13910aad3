/*
 * Sharing one history among many machines, through a remote that only stores files (transport/).
 * fg-store push and pull call this; a CI job calls job.h. Errors end the program.
 *
 * The remote's areas:
 *   incoming/   A job's new results, as one bundle (bundle.h). A job puts it there and reads
 * nothing. segments/   The history's files of rows, byte for byte as in a store. heads/      A
 * bundle with a list of segments and the store's other files (state_files.h). Its number, the
 * generation, is above that of every head that its writer had merged. baselines/  A bundle of
 * baseline/, numbered by the generation from which it was made. leases/     See lease.h. Only
 * acting needs a lease; nothing here relies on one.
 *
 * The history is the union of all heads and all that is incoming. A store that has merged some of
 * them puts its segments, then a head, and then removes what it had merged. Two that do so at once
 * leave two heads, which the next one merges.
 *
 * Invariants:
 *  1. A head is put after its segments. So a writer that is killed leaves at worst files that
 *     repeat others, which merging counts once, or segments that no head names.
 *  2. A file is removed only by a writer that has merged it, and only once its rows are in files of
 *     a higher rank. Segments rank by generation, and above everything incoming. So the highest
 *     file that has a row is never removed, however writers interleave or stall. To keep this true,
 *     a new head reuses only segments that every merged head names, since those share no rows with
 *     the ones that go. It puts all others anew, under its own generation.
 *  3. So a head may name a segment that another writer has since removed. That writer's head, or a
 *     successor, has the rows and does not name it. A reader that misses a file lists again. Only a
 *     missing segment that every head names is damage.
 *  4. Tombstones and the pruning cutoff only grow, and a writer merges every head before it writes
 *     one. So an old copy learns what was deleted, and does not bring it back.
 *  5. Readers take the highest baseline, and a writer removes only lower ones. New tombstones
 *     remove them all, as in a store.
 */
#ifndef FG_SYNC_SYNC_H
#define FG_SYNC_SYNC_H

#include "sync/transport/transport.h"

enum fg_sync_result {
	FG_SYNC_DONE,
	FG_SYNC_EMPTY,	/* the remote answered, and has nothing of the kind yet */
	FG_SYNC_PARTLY, /* a damaged file of incoming results was left out, with a warning */
	FG_SYNC_FAILED, /* only from job.h */
};

/* It makes the store if need be, and takes its lock, for which it waits up to `lock_wait` s. */
enum fg_sync_result fg_sync_pull(struct fg_transport *remote, const char *store, long lock_wait);

/*
 * A store that has only results of its own sends the new ones as a job does. Any other writes a
 * head, and sends its baseline. In a fork's job it only says that it sends nothing. It needs the
 * store's lock.
 */
void fg_sync_push(struct fg_transport *remote, const char *store);

/* Whether this is the CI job of a fork, which must write nothing to a remote. */
bool fg_sync_is_fork(void);

#endif
