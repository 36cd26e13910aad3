/* What has been done about each test so far, from the ledger and the tickets together. */
#ifndef FG_TICKETS_STATE_H
#define FG_TICKETS_STATE_H

#include "quarantine/list.h"
#include "tickets/action.h"
#include "tickets/test_key.h"

enum fg_ticket_type {
	FG_TICKET_ISSUE,
	FG_TICKET_TRACKING,
	FG_TICKET_QUARANTINE,
	FG_TICKET_RELEASE,
	FG_TICKET_LOG,
	FG_TICKET_TYPES
};

extern const char *const fg_ticket_type_names[FG_TICKET_TYPES];

/* Each pointer is the latest ledger entry or ticket of its sort, or NULL. */
struct fg_test_past {
	const cJSON *open[FG_TICKET_TYPES];
	const cJSON *refused[FG_TICKET_TYPES]; /* closed by a person, and not superseded */
	const cJSON *closed;		       /* an issue that we closed */
	const cJSON *quarantined, *released;   /* at most one of the two */
	const cJSON *seen_listed;	       /* since the last release */
	const cJSON *ended;		       /* a tracking issue that we closed */
	const cJSON *screened; /* the last word of fg-act --local on its screened flakes */
	long releases;
};

/* A ticket's worth of noise: tests that share a group share one. */
struct fg_ticket_cause {
	long open; /* how many tests or tickets keep it open */
	FG_ARRAY(fg_time) opened;
};

/* Zero it to start. */
struct fg_past {
	fg_record_list entries, tickets;
	size_t recovered; /* how many of the last entries the ledger itself still lacks */
	struct fg_map test_names, group_names, cause_names;
	FG_ARRAY(struct fg_test_past) tests, groups;
	FG_ARRAY(struct fg_ticket_cause) causes;
};

/* Either path may be NULL or missing. A quarantine is open only while it is on `list`. */
void fg_past_read(struct fg_past *past, const char *ledger, const char *tickets,
		  const struct fg_quarantine *list);
void fg_past_release(struct fg_past *past);

/*
 * The second half of fg_past_read(), for a caller that has filled `entries` and `tickets` itself.
 * `on_github` sets aside the reports of fg-act --local, which nobody there has seen.
 */
void fg_past_index(struct fg_past *past, const struct fg_quarantine *list, bool on_github);

/*
 * Frees the places that the ledger holds for tests that are gone, or that have no record and were
 * last heard of long ago. Nothing would ever close those, and they would fill max-open for good.
 */
void fg_past_discount_dormant(struct fg_past *past, const fg_record_list *records);

/* The past of the record's test. A person's refusal of its group's ticket holds for it too. */
struct fg_test_past fg_past_of(const struct fg_past *past, const cJSON *record);
struct fg_test_past fg_past_of_test(const struct fg_past *past, const char *test);

/* The name of the cause that `action` on a record, entry or ticket belongs to. */
char *fg_cause_name(enum fg_action action, const cJSON *item);
bool fg_past_is_open(const struct fg_past *past, const char *cause);
long fg_past_open_count(const struct fg_past *past);
long fg_past_opened_on(const struct fg_past *past, fg_time day);

/* When an entry was written, or a ticket closed or else created. */
fg_time fg_past_time(const cJSON *item);

/* Whether the record's test has failed since the entry or ticket. */
bool fg_failed_since(const cJSON *record, const cJSON *item);

/* Whether an issue is about a break, and not about a quarantined flake's new kind of failure. */
bool fg_is_about_a_break(const cJSON *issue);

/* Whether `issue` already says what an issue on `record` would; `a_break` is what that is about. */
bool fg_issue_covers(const cJSON *issue, const cJSON *record, bool a_break);

/* The ticket by whose closing a person has refused `action` on `record`, or NULL. */
const cJSON *fg_past_refusal(const struct fg_test_past *past, const cJSON *record,
			     enum fg_action action, bool a_break);

/*
 * Whether a listed test has a failure that the ledger should note. Nobody tells us when a person
 * removes a line; the notes let the gate tell the failures that the person knew of from later ones.
 */
bool fg_past_lacks_failure(const struct fg_past *past, const struct fg_quarantine *list,
			   const cJSON *record);

#endif
