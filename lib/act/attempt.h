/*
 * One attempt at a plan, for remote.c. For each step it builds the payload (payload.h), writes it
 * (write.h) and records it in the ledger (ledger_sync.h).
 */
#ifndef FG_ACT_ATTEMPT_H
#define FG_ACT_ATTEMPT_H

#include "act/ledger_sync.h"
#include "act/payload.h"

struct fg_act_attempt {
	const struct fg_act_settings *settings;
	const struct fg_act_service *service;
	struct fg_remote_error *error;
	struct fg_payload_context context;
	struct fg_ticket_index index;
	struct fg_ledger_sync sync;
	struct fg_plan plan;
};

/* Takes the plan's steps, marks each as done or failed, and returns the exit status. */
int fg_act_take_steps(struct fg_act_attempt *a);

/* The exit status for a request that failed. */
int fg_act_status_of(const struct fg_remote_error *error);

#endif
