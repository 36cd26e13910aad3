/*
 * Who looks after a flaky test: its open ticket, from the store's ledger, and its owners, from the
 * checkout's CODEOWNERS. fg-screen only shows these. Each file is read when it is first needed.
 */
#ifndef FG_SCREEN_INPUTS_TRACKING_H
#define FG_SCREEN_INPUTS_TRACKING_H

#include "base/map.h"
#include "records/schema.h"

/* Set the first two, and zero the rest. */
struct fg_tracking {
	const char *store, *root; /* the folders of the store and of the repository */

	struct fg_map tests, issues; /* those that the ledger names */
	FG_ARRAY(uint32_t) issue_of; /* by test: its latest */
	FG_ARRAY(bool) closed;	     /* by issue */
	struct fg_buf codeowners;
	bool ledger_read, codeowners_read;
};

/* The id of the test's open issue, or "". It lasts as long as `tracking`. */
const char *fg_tracking_ticket(struct fg_tracking *tracking, const char *test);

/* The owners of a file that is named relative to the root. `file` may be NULL. */
fg_text_list fg_tracking_owners(struct fg_tracking *tracking, const char *file,
				struct fg_arena *arena);
void fg_tracking_release(struct fg_tracking *tracking);

#endif
