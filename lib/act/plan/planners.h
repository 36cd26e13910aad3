/*
 * The planners for each type of ticket, which planner.c runs in turn. Each adds steps to the plan.
 * One that returns false has set plan->error.
 *
 * To act on a new kind of record, write a planner, declare it here, and add a row to planner.c.
 */
#ifndef FG_ACT_PLAN_PLANNERS_H
#define FG_ACT_PLAN_PLANNERS_H

#include "act/plan/step.h"

/* These work on all the items of the history's test records. */
void fg_plan_stale_changes(struct fg_plan *plan); /* withdraws outdated pull requests */
void fg_plan_releases(struct fg_plan *plan);
void fg_plan_issues(struct fg_plan *plan, enum fg_ticket_type type); /* issue or tracking */
void fg_plan_quarantines(struct fg_plan *plan);
void fg_plan_review_queue(struct fg_plan *plan);

/* These take one record each. */
bool fg_plan_screen(struct fg_plan *plan, struct fg_record *record);
bool fg_plan_log(struct fg_plan *plan, struct fg_record *record);
bool fg_plan_digest(struct fg_plan *plan, struct fg_record *record);

/* Whether the item calls for a quarantine pull request that does not exist yet. */
bool fg_plan_needs_quarantine(const struct fg_plan *plan, struct fg_plan_item *item);

#endif
