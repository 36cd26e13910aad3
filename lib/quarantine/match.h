/*
 * Decides whether the quarantine list excuses a failure. A line covers only its own cells and its
 * own failure signatures, so a quarantined test that fails in a new way still turns the run red.
 * See flakeguard-quarantine(5).
 */
#ifndef FG_QUARANTINE_MATCH_H
#define FG_QUARANTINE_MATCH_H

#include "quarantine/list.h"
#include "signature/signature.h"

/* What a test's history says about a failure that is being judged. */
enum fg_quarantine_seen {
	FG_SEEN_NONE,	/* it holds none of the failures that the line was meant for */
	FG_SEEN_OTHERS, /* it holds some, and this one is different */
	FG_SEEN_THIS,	/* it holds this one */
};

struct fg_quarantine_failure {
	const struct fg_reported_failure *signatures;

	/*
	 * Looks among the test's past failures that have the `listed` signature, of whatever kind,
	 * or among all of them if that is NULL. Leave it NULL if there is no history.
	 */
	enum fg_quarantine_seen (*seen)(const struct fg_quarantine_failure *failure,
					const char *test, const char *listed);
	const void *history; /* for `seen` to use */
};

/* Whether the line covers that failure in that cell. A NULL `cell` or `failure` stands for any. */
bool fg_quarantine_covers(const struct fg_quarantine_line *line, const char *cell,
			  const struct fg_quarantine_failure *failure);

/* The first of the test's lines that covers the failure, or NULL. */
const struct fg_quarantine_line *fg_quarantine_match(const struct fg_quarantine *list,
						     const char *test, const char *cell,
						     const struct fg_quarantine_failure *failure);

#endif
