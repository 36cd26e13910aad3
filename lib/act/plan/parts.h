/* What the planners share. Private to plan*.c. */
#ifndef FG_ACT_PLAN_PARTS_H
#define FG_ACT_PLAN_PARTS_H

#include "act/plan/plan.h"

/* So many keys leave room in a ticket's body for its longest text. */
enum { FG_TICKET_TESTS = 1000 };

/* Steps that gather subjects, by a name for what those share. Zero it to start. */
struct fg_buckets {
	struct fg_map names;
	FG_ARRAY(struct fg_step *) steps;
};

/* The place for the step of that name, which holds NULL at first. It takes `name`. */
struct fg_step **fg_bucket(struct fg_buckets *buckets, char *name);
void fg_buckets_release(struct fg_buckets *buckets);

/* A step that opens a ticket of `type`, whose cause is that of `record`, which may be NULL. */
struct fg_step *fg_step_open(struct fg_plan *plan, const char *type, const cJSON *record);

/*
 * A step for a known ticket, with the records of its tests as subjects. It is no part of the plan
 * until it is kept; either keep it or free it.
 */
struct fg_step *fg_step_on(const struct fg_plan *plan, cJSON *ticket, enum fg_deed deed);
void fg_step_keep(struct fg_plan *plan, struct fg_step *step);
void fg_step_free(struct fg_step *step);

/* Whether we may change the ticket: it rests on no later evidence than ours. */
bool fg_step_is_current(const struct fg_plan *plan, const struct fg_step *step);

/* Whether a person has reopened what we closed. */
bool fg_step_was_reopened(const struct fg_step *step);

/* Puts the record's test in the marker, unless that is full. */
bool fg_step_join(struct fg_step *step, const cJSON *record);
void fg_step_cite(struct fg_step *step, const cJSON *ticket);

/* Brings the marker up to date with the subjects, adding what is news. Returns whether it changed.
 */
bool fg_step_learn(struct fg_step *step);

struct fg_fate *fg_fate_of(const struct fg_plan *plan, const cJSON *record);
void fg_fate_await(struct fg_fate *fate, const struct fg_step *step, const char *outcome);

/* Whether the record's action is `action`, or would be if that had not been done or refused. */
bool fg_record_wants(const cJSON *record, enum fg_action action);

/* Whether a person's close stands against the record's action; if so, that is its fate. */
bool fg_fate_refused(const struct fg_plan *plan, struct fg_fate *fate);

/* The one issue of a type that has only one: open, else closed and not superseded, else NULL. */
cJSON *fg_plan_standing_issue(const struct fg_plan *plan, const char *type);
void fg_plan_digest(struct fg_plan *plan, const cJSON *record);

/* The planners, in the order in which they run. */
void fg_plan_stale_pulls(struct fg_plan *plan);
void fg_plan_releases(struct fg_plan *plan);
void fg_plan_issues(struct fg_plan *plan, enum fg_ticket_type type);
void fg_plan_quarantines(struct fg_plan *plan);
void fg_plan_screens(struct fg_plan *plan, const fg_record_list *records);
void fg_plan_logs(struct fg_plan *plan, const fg_record_list *records);

/* Whether the record calls for a quarantine pull request that does not exist yet. */
bool fg_fate_needs_quarantine(const struct fg_plan *plan, struct fg_fate *fate);

#endif
