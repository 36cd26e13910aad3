/*
 * The life of a screened flake's ticket. The gate sums up a test's screen records as `screened` on
 * one of them; the gate and fg-act each work out from that, and the tickets they know, what is due.
 */
#ifndef FG_TICKETS_SCREEN_STATE_H
#define FG_TICKETS_SCREEN_STATE_H

#include "tickets/state.h"

/* A ticket tells of so many. A message that the signature fails to mask would be news every run. */
enum { FG_MOST_WAYS = 5 };

enum fg_filing_deed {
	FG_FILING_NOTHING,
	FG_FILING_OPEN,
	FG_FILING_REOPEN,
	FG_FILING_COMMENT,
	FG_FILING_REFRESH,
	FG_FILING_CLOSE,
};

struct fg_filing {
	enum fg_filing_deed deed;
	const char *reason, *text; /* as the gate gives them */
	const cJSON *ticket;	   /* a ticket or a ledger entry, or NULL */
	const cJSON *state;	   /* what it remembers of screened flakes, or NULL */
	bool own;		   /* the screen opened it, and no quarantine depends on it */
	const cJSON *news;	   /* a way of failing that it has not told of, or NULL */
};

/* A copy of `filing` with its deed and words set. */
struct fg_filing fg_filing_decided(struct fg_filing filing, enum fg_filing_deed deed,
				   const char *reason, const char *text);

/* Where the test stands; `deed` and the words are not set. */
struct fg_filing fg_filing_find(const struct fg_test_past *past, bool listed);

/* The same, with what the record's `screened` calls for. */
struct fg_filing fg_filing_due(const struct fg_test_past *past, bool listed, const cJSON *record);

/* Whether the gate's decision on the record allows the deed. */
bool fg_filing_is_allowed(const struct fg_filing *filing, const cJSON *record);

/* The ticket's state after the deed, which the caller deletes. */
cJSON *fg_filing_state(const struct fg_filing *filing, const cJSON *record);

/* The outcome of the deed, once it is done. */
const char *fg_filing_outcome(const struct fg_filing *filing);

#endif
