/*
 * Writes one step of a plan to the service. A step may take several requests. The last one is what
 * completes it, and the others do no harm if they are made again, so a step that was cut short can
 * simply be planned once more.
 */
#ifndef FG_ACT_WRITE_H
#define FG_ACT_WRITE_H

#include "act/payload.h"

/*
 * Sends the payload, and makes step->ticket what the service now holds. It creates the base branch
 * when a pull request first needs it, and notes that in `context`. On failure it sets `error`.
 */
bool fg_write_step(const struct fg_act_service *service, struct fg_payload_context *context,
		   struct fg_plan_step *step, const struct fg_payload *payload,
		   struct fg_remote_error *error);

/*
 * If the base is our scratch branch, brings it up to date with the default branch. Pull requests
 * can do without that, so a refusal is only a warning.
 */
bool fg_write_update_base(const struct fg_act_service *service,
			  const struct fg_payload_context *context, struct fg_remote_error *error);

/* Labels a pull request. Nothing depends on the label, so a refusal is only a warning. */
bool fg_write_label(const struct fg_act_service *service, const struct fg_ticket *ticket,
		    struct fg_remote_error *error);

#endif
