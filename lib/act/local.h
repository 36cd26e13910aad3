/* Carries out the gate's decisions on local files: the quarantine list and the ledger. */
#ifndef FG_ACT_LOCAL_H
#define FG_ACT_LOCAL_H

#include "io/jsonl.h"

struct fg_act_local {
	const char *ledger, *quarantine;
	fg_time now;	  /* dates the ledger's lines where records have no as_of */
	bool pytest_hook; /* a quarantine brings it along */
	bool apply;	  /* else it writes nothing */
};

/*
 * Sets `outcome` on each record of kind `test`, and shows each change on standard error. Doing it
 * twice changes nothing more.
 */
void fg_act_locally(const struct fg_act_local *how, const fg_record_list *records);

#endif
