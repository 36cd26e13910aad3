/*
 * Saving a sweep, as a transaction. fg-sweep writes each stage's output to a hidden folder in the
 * store, and one rename then makes that a saved sweep. So a sweep that fails or is killed leaves
 * the earlier ones as they were, and the next one removes its folder. If it was killed while
 * replacing the latest sweep, the next one puts that back.
 *
 * fg-store calls these in turn, with the store's lock held throughout. Errors end the program.
 */
#ifndef FG_STORE_SWEEPS_SAVE_H
#define FG_STORE_SWEEPS_SAVE_H

#include "base/timestamp.h"

/*
 * These make an empty working folder, with a scratch folder in it, for fg-sweep and for fg-triage.
 * The latter is never committed: the next triage overwrites it.
 */
void fg_sweep_begin(const char *store);
void fg_sweep_begin_triage(const char *store);

/*
 * Copies into the sweep what its stages read besides the history, before any of them acts: the
 * ledger, the screened runs and findings up to `as_of` (all for FG_NO_TIME), and the two given
 * paths. A path that is NULL or missing is passed over.
 */
void fg_sweep_copy_state(const char *store, const char *quarantine, const char *tickets,
			 fg_time as_of);

/* The name of a sweep's folder: its time, as in 20260601T080000Z, or "undated". */
struct fg_time_text fg_sweep_name(fg_time as_of);

/*
 * Writes the replay script, puts the sweep in place of any with the same name, and makes it the
 * latest. Returns its time, or FG_NO_TIME. `variables` is as in fg_replay_script().
 */
fg_time fg_sweep_commit(const char *store, const char *const *variables);

#endif
