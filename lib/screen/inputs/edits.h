/*
 * Notices edits to the work tree after the suite has run. If a failed test passes when it is run
 * again, that shows a flake only if the code is still the same.
 *
 * It watches the tracked files, and the untracked ones that are source code. Other untracked files
 * are left out, because tests write them.
 */
#ifndef FG_SCREEN_INPUTS_EDITS_H
#define FG_SCREEN_INPUTS_EDITS_H

#include "base/sha256.h"
#include "screen/inputs/policy.h"

#include <time.h>

/* Set `policy`, whose `change` lists the files, and zero the rest. */
struct fg_edits {
	const struct fg_screen_policy *policy;
	struct timespec results_time; /* of the oldest file of results; zero if unknown */
};

/* Notes when a file of results was written. "-" is standard input; a pipe has no such time. */
void fg_edits_note_results(struct fg_edits *edits, const char *path);

/*
 * A watched file that was modified after the results, or NULL. The quarantine list, the settings
 * and the program's own inputs and outputs do not count. The string belongs to the change.
 */
const char *fg_edits_since_results(const struct fg_edits *edits);

/* A hash of the watched files' contents. Compare one from before a rerun with one from after. */
struct fg_sha256 fg_edits_fingerprint(const struct fg_edits *edits);

#endif
