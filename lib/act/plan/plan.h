/*
 * A plan: the writes that would bring our tickets into line with the gate's decisions, and the
 * outcome that each record will then have. planner.c makes one, and act/remote.c carries it out.
 */
#ifndef FG_ACT_PLAN_PLAN_H
#define FG_ACT_PLAN_PLAN_H

#include "tickets/index.h"
#include "tickets/transition.h"

/* What the plan makes of one record. */
struct fg_plan_item {
	struct fg_record *record;
	const char *test;		/* "" for a log or a digest */
	struct fg_test_tickets tickets; /* the test's, before the plan */

	enum fg_outcome outcome;
	const struct fg_plan_step *step;  /* the step that the outcome depends on, or NULL */
	const struct fg_ticket *ticket;	  /* the one that the record links to, or NULL */
	const struct fg_ticket *tracking; /* its tracking issue, open or about to be, or NULL */
	bool releasing;			  /* its release is proposed, or about to be */
};

typedef FG_LIST(struct fg_plan_item *) fg_plan_items;

/*
 * One operation on one ticket. No ticket has two. Once all are done, planning again from the same
 * records gives no step.
 */
struct fg_plan_step {
	enum fg_ticket_op op;
	struct fg_ticket *ticket; /* the index's, or a new one with no id yet */
	struct fg_marker marker;  /* as it will be */
	fg_plan_items items;	  /* the records that its body will describe; none keeps the body */
	fg_plan_items added;	  /* those among them that an existing ticket gains */
	fg_plan_items removed;	  /* those that a pull request will no longer be about */
	FG_LIST(const struct fg_ticket *) cited; /* it links to these, so they come first */
	fg_text_list comment;			 /* sentences in plain untrusted text, or none */

	/* Set as the step is carried out. */
	bool done, failed;
	enum fg_outcome found; /* the outcome if the ticket turned out to exist already */
};

/* Set the input members, which must outlive it, zero the rest, and pass it to fg_plan_make(). */
struct fg_plan {
	/* Input. */
	struct fg_ticket_index *index;
	const struct fg_quarantine *list; /* as it is on the base branch */
	const char *base;		  /* the branch that pull requests target */
	const char *change_noun;	  /* what the tracker calls a pull request */
	const char *branch_prefix;	  /* of the branches that they come from */
	const char *user;		  /* the account that will write, or "" */
	bool batch;			  /* all quarantines share one pull request */

	/* Output. */
	FG_LIST(struct fg_plan_step *) steps; /* in the order to take them */
	fg_plan_items items;		      /* the history's records, then screens, then logs */
	fg_time as_of;			      /* the time of the evidence */
	bool whole_suite;		      /* the records came with their summary */
	const char *error;		      /* why planning failed, or NULL */

	/* A ticket that is out of date but is left alone, and the end of a warning about it. */
	const struct fg_ticket *skipped;
	const char *skipped_why;

	/* Private. */
	struct fg_arena arena; /* holds the steps, the items and their lists */
	struct fg_map test_keys;
	fg_plan_items by_test; /* by number in `test_keys` */
};

/*
 * Compares the gate's decisions in `records` with the tickets in plan->index, and fills in the
 * plan's output members, which then point into both. It sends no request, writes nothing, and never
 * ends the program. It returns false and sets plan->error if the records cannot be those of one run
 * of the gate, as when two of them name one test.
 */
bool fg_plan_make(struct fg_plan *plan, const struct fg_record_set *records);
void fg_plan_release(struct fg_plan *plan);

/* The first item about a test, given its id or its key; NULL if it has none. */
struct fg_plan_item *fg_plan_find(const struct fg_plan *plan, const char *test);

/* The rest is for the files of this folder. */

/* Adds an item for the record. Its outcome is "unchanged" if its action writes, else "none". */
struct fg_plan_item *fg_plan_add_item(struct fg_plan *plan, struct fg_record *record);

/* Makes the item's outcome depend on the step, and links it to the step's ticket. */
void fg_plan_item_await(struct fg_plan_item *item, const struct fg_plan_step *step,
			enum fg_outcome outcome);

/* Whether the item's action is `action`, or would be had that not been done or refused already. */
bool fg_plan_item_wants(const struct fg_plan_item *item, enum fg_action action);

/* Whether the item calls for an issue about a break; see fg_ticket_is_about_break(). */
bool fg_plan_item_is_break(const struct fg_plan_item *item);

/* Whether a ticket that a person closed rules out the item's action. If so, it sets the outcome. */
bool fg_plan_item_check_refusal(struct fg_plan_item *item);

#endif
