/*
 * The two ways in which fg-act carries out the gate's decisions: on local files, or on a tracker
 * and a code host. Both report each change on standard error. Whatever stops one, running it again
 * finishes the job and makes no duplicates.
 */
#ifndef FG_ACT_ACT_H
#define FG_ACT_ACT_H

#include "records/record.h"
#include "remote/writers.h"

/* The options of fg-act(1). */
struct fg_act_settings {
	bool apply; /* without it, nothing is written */
	const char *ledger;
	const char *quarantine; /* on a service, only a dry run that cannot reach it reads this */
	bool pytest_hook;	/* a quarantine also adds the pytest hook, if that is missing */
	fg_time now;		/* dates the ledger's lines where records have no `as_of` */

	/* These matter only on a service. */
	const char *base, *branch_prefix, *commit_message, *reproduce;
	bool replay, rerun, batch, allow_default_branch, ping_owners;
	char *stale; /* if the evidence is too old to act on, the message to end with; else NULL */
};

struct fg_act_service {
	struct fg_tracker tracker;
	struct fg_code_host host;
	struct fg_tracker_writer tracker_writer;
	struct fg_code_host_writer host_writer;
	const char *offline; /* why no request can be sent, such as a missing token; or NULL */
};

/* Sets `outcome` on each record of kind `test`. */
void fg_act_locally(const struct fg_act_settings *settings, const struct fg_record_set *records);

/* Sets `outcome` and `url` on the records, and returns the exit status. */
int fg_act_remotely(const struct fg_act_settings *settings, const struct fg_act_service *service,
		    const struct fg_record_set *records);

#endif
