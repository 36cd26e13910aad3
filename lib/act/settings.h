/* What bin/fg-act.c gives to the code in this folder: its options (fg-act(1)) and its service. */
#ifndef FG_ACT_SETTINGS_H
#define FG_ACT_SETTINGS_H

#include "remote/writers.h"

struct fg_act_settings {
	bool apply; /* without it, nothing is written */
	const char *ledger;
	const char *quarantine; /* on a service, only a dry run that cannot reach it reads this */
	bool pytest_hook;	/* a quarantine also adds the pytest hook, if that is missing */
	fg_time now;		/* dates the ledger's lines where records have no `as_of` */

	/* These matter only on a service. */
	const char *base, *reproduce;
	bool replay, batch, allow_default_branch, ping_owners;
	char *stale; /* if the evidence is too old to act on, the message to end with; else NULL */
};

struct fg_act_service {
	struct fg_tracker tracker;
	struct fg_code_host host;
	struct fg_tracker_writer tracker_writer;
	struct fg_code_host_writer host_writer;
	const char *offline; /* why no request can be sent, such as a missing token; or NULL */
};

#endif
