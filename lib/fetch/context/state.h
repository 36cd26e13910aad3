/* The state file of fg-fetch: what it must remember between fetches, besides the saved runs. */
#ifndef FG_FETCH_CONTEXT_STATE_H
#define FG_FETCH_CONTEXT_STATE_H

#include "base/sha256.h"
#include "fetch/context/settings.h"
#include "remote/code_host.h"

struct fg_fetch_state {
	/* Workflows in which a green job has held a failed test, so that green proves nothing. */
	fg_strings masking_workflows;

	/* Green reports must be chosen again, because the runs or the settings have changed. */
	bool sampling_due;
	struct fg_sha256 sampling_inputs; /* a hash of the settings and the quarantine list */

	bool stopped; /* the last fetch stopped early */
};

/* Fills a zeroed state. With a missing or damaged file, sampling is due. */
void fg_fetch_state_load(struct fg_fetch_state *state, const struct fg_fetch_settings *settings,
			 const fg_repo_files *quarantine_files);
void fg_fetch_state_save(const struct fg_fetch_state *state, const char *store);

#endif
