/*
 * Building the steps of a plan, and the markers (tickets/marker.h) that their tickets will have.
 * Only the planners in this folder use it.
 */
#ifndef FG_ACT_PLAN_STEP_H
#define FG_ACT_PLAN_STEP_H

#include "act/plan/plan.h"

/* A comment lists no more sentences about single tests than this. */
enum { FG_PLAN_COMMENT_SENTENCES = 10 };

/*
 * Adds a step that opens a ticket. Its marker takes the group, reason and onset of `first`, which
 * is NULL for a ticket about unrelated tests.
 */
struct fg_plan_step *fg_plan_step_open(struct fg_plan *plan, enum fg_ticket_type type,
				       const struct fg_plan_item *first);

/*
 * Makes a step on an existing ticket, with the items of the ticket's tests. It becomes part of the
 * plan only when it is passed to fg_plan_step_keep().
 */
struct fg_plan_step *fg_plan_step_on(struct fg_plan *plan, struct fg_ticket *ticket,
				     enum fg_ticket_op op);
void fg_plan_step_keep(struct fg_plan *plan, struct fg_plan_step *step);

/* Whether we may change the ticket: it was not written from later evidence than ours. */
bool fg_plan_may_change(const struct fg_plan *plan, const struct fg_ticket *ticket);

/* Whether a person has reopened a ticket that we closed. */
bool fg_plan_was_reopened(const struct fg_ticket *ticket);

/* Adds the item and names its test in the marker. It returns false if the marker is full. */
bool fg_plan_step_add(struct fg_plan *plan, struct fg_plan_step *step, struct fg_plan_item *item);

/* Links to another ticket, once. `ticket` may be NULL. */
void fg_plan_step_cite(struct fg_plan *plan, struct fg_plan_step *step,
		       const struct fg_ticket *ticket);

/* A short hash of what the item's finding says, or NULL if it has none. */
const char *fg_plan_item_finding_hash(struct fg_plan *plan, const struct fg_plan_item *item);

/*
 * Records the items' latest failure, verdicts, cells and signatures in the marker. On an existing
 * issue, each that is new adds a sentence to the comment. Returns whether the marker changed.
 */
bool fg_plan_step_update_marker(struct fg_plan *plan, struct fg_plan_step *step);

/* Maps names to steps, so that records that belong together find one step. Zero it to start. */
struct fg_plan_step_map {
	struct fg_map names;
	FG_ARRAY(struct fg_plan_step *) steps;
};

/* The slot for `name`, which holds NULL at first and lasts until the next call. It frees `name`. */
struct fg_plan_step **fg_plan_step_map_at(struct fg_plan_step_map *map, char *name);
void fg_plan_step_map_release(struct fg_plan_step_map *map);

#endif
