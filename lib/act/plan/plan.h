/* From the gate's decisions and our tickets to a list of writes. It is pure and holds no wording.
 */
#ifndef FG_ACT_PLAN_PLAN_H
#define FG_ACT_PLAN_PLAN_H

#include "tickets/state.h"

/* Records or tickets that someone else owns. */
typedef FG_ARRAY(const cJSON *) fg_json_refs;

enum fg_deed {
	FG_DEED_OPEN,
	FG_DEED_REFRESH, /* an issue's text; with a comment if there is news */
	FG_DEED_AMEND,	 /* takes tests out of a pull request */
	FG_DEED_CLOSE,
	FG_DEED_REOPEN,
};

/* One change to one ticket. No ticket has two, and a plan that has been carried out plans none. */
struct fg_step {
	enum fg_deed deed;
	cJSON *ticket;	       /* its record; a new one has no number until the step is done */
	cJSON *marker;	       /* as it will be */
	fg_json_refs subjects; /* the records that the ticket will be about */
	fg_json_refs joined;   /* those among them that a known ticket gains */
	fg_json_refs dropped;  /* for an amendment, those that it will no longer be about */
	fg_json_refs related;  /* tickets that it cites, and so must exist first */
	fg_strings news;       /* sentences for a comment, in plain untrusted text */

	bool done, failed;
	const char *instead; /* the outcome, if it turned out that there was nothing to do */
};

/* What the plan makes of one record. */
struct fg_fate {
	cJSON *record;
	const char *outcome;
	const struct fg_step *step;	/* that the outcome waits for, or NULL */
	const cJSON *ticket, *tracking; /* or NULL */
	bool releasing;			/* a release is proposed, or about to be */
};

struct fg_plan {
	/* Set by the caller; all else starts as zero. */
	const struct fg_past *past;
	const struct fg_quarantine *list; /* on the base branch */
	const char *base, *user;	  /* `user` may be NULL */
	bool batch;

	FG_ARRAY(struct fg_step *) steps; /* in the order to take them */
	FG_ARRAY(struct fg_fate) fates;	  /* in the order of the records; then screens, then logs */
	struct fg_map keys, listed;	  /* fg_test_key() of each fate, and of each listed test */
	fg_time as_of;
	bool whole_suite; /* the records came with their summary */
};

/* Dies if two records name one test. */
void fg_plan_make(struct fg_plan *plan, const fg_record_list *records);
void fg_plan_release(struct fg_plan *plan);

/* The fate of a test, given its id or its key; NULL if it has no record. */
struct fg_fate *fg_plan_fate(const struct fg_plan *plan, const char *test);

bool fg_ticket_is_pull(const cJSON *ticket);

#endif
