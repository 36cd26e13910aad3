/*
 * The ticket index: what has been done so far about each test, from the tracker's tickets and the
 * ledger together. The gate and fg-act's planner look a test up here before they propose anything.
 */
#ifndef FG_TICKETS_INDEX_H
#define FG_TICKETS_INDEX_H

#include "tickets/ledger.h"

/*
 * One test's tickets. Each pointer is to the latest of its sort, or is NULL, and lasts as long as
 * the index. It may be to what a ledger line says of a ticket; see `origin`. A ticket that
 * is labelled as superseded counts as neither refused nor closed.
 */
struct fg_test_tickets {
	const struct fg_ticket *open[FG_TICKET_TYPES];
	const struct fg_ticket *refused[FG_TICKET_TYPES];	/* closed by a person */
	const struct fg_ticket *closed_issue, *closed_tracking; /* closed by us */
	const struct fg_ticket *quarantined; /* by fg-act --local, and still on the list */

	/* The last sign that the test was on the list, or else its release. At most one is set. */
	const struct fg_ticket *seen_listed, *released;
	long releases;

	const struct fg_ticket *group_quarantine; /* an open pull request for others of its group */

	const struct fg_ticket *screened; /* fg-act --local's last line about its screened flakes */
};

/*
 * What one deduplication key (see fg_ticket_dedup_key()) counts against the gate's caps. A flake's
 * tracking issue and its pull request share a key, and so count once.
 */
struct fg_ticket_usage {
	long open; /* how many tests or tickets keep it open */
	FG_ARRAY(fg_time) opened;
};

/* Zero it to start. It owns `ledger` and `tickets`; the rest is private. */
struct fg_ticket_index {
	struct fg_ledger ledger;
	fg_tickets tickets; /* oldest first */

	struct fg_arena arena;
	struct fg_map test_keys, dedup_keys;
	FG_ARRAY(struct fg_test_tickets) tests; /* and groups */
	FG_ARRAY(struct fg_ticket_usage) usages;
	struct fg_map grouped;	       /* the keys of the tests that are in a group of flakes now */
	FG_ARRAY(const char *) groups; /* by number in `grouped` */
};

/*
 * A group's name changes as tests join and leave it. After this, a flake's tickets count for the
 * group that its test is in now, whatever name they were opened under. Call it before the index is
 * built. The records must outlive the index's use.
 */
void fg_ticket_index_learn_groups(struct fg_ticket_index *index,
				  const struct fg_record_set *records);

/* Reads both files and builds the index. Either path may be NULL or missing. */
void fg_ticket_index_read(struct fg_ticket_index *index, const char *ledger, const char *tickets,
			  const struct fg_quarantine *list);

/*
 * Builds the index once the caller has filled in `ledger` and `tickets`. With `has_tracker`, the
 * reports of fg-act --local do not count, because nobody who reads the tracker has seen them.
 */
void fg_ticket_index_build(struct fg_ticket_index *index, const struct fg_quarantine *list,
			   bool has_tracker);
void fg_ticket_index_release(struct fg_ticket_index *index);

/*
 * The tickets of a test, given its id or its key. A person's refusal of the ticket for `group`,
 * which may be "", holds for the test too.
 */
struct fg_test_tickets fg_ticket_index_find(const struct fg_ticket_index *index, const char *test,
					    const char *group);

/*
 * Deduplication keys, which the caller frees. Records with the same key share a ticket: the tests
 * of one group that call for one action, or the logs with one signature.
 */
char *fg_ticket_dedup_key(enum fg_action action, const char *test, const char *group);
char *fg_ticket_log_dedup_key(const char *signature);

/* For the gate's caps: whether a key is open, how many are, and how many were opened on a day. */
bool fg_ticket_index_is_open(const struct fg_ticket_index *index, const char *dedup_key);
long fg_ticket_index_open_count(const struct fg_ticket_index *index);
long fg_ticket_index_opened_on(const struct fg_ticket_index *index, fg_time day);

/*
 * Stops counting as open what only the ledger holds for a test that is gone, or that has no record
 * and was last heard of long ago. Nothing would ever close those, so they would fill max-open.
 */
void fg_ticket_index_discount_dormant(struct fg_ticket_index *index,
				      const struct fg_record_set *records);

#endif
