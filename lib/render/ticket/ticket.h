/*
 * The wording of our issues and pull requests, in Markdown. Whatever comes from a record is cleared
 * of secrets, cut short and kept inert here, so callers pass it as it is.
 */
#ifndef FG_RENDER_TICKET_TICKET_H
#define FG_RENDER_TICKET_TICKET_H

#include "base/text.h"
#include "io/json.h"

struct fg_ticket_content {
	const char *type; /* as in a ticket record */
	const cJSON *const *records;
	size_t count;
	size_t total;	    /* tests on the ticket, some of which may have no record */
	fg_strings related; /* references to other tickets, as the tracker spells them: "#12" */
	const char *base, *default_branch; /* the latter is NULL if unknown */
	const char *reproduce;		   /* the setting */
	fg_strings owners;
	bool ping_owners, replay;
};

/* At most 256 bytes. */
void fg_ticket_title(struct fg_buf *out, const struct fg_ticket_content *brief);

/*
 * The part of the body that later sweeps rewrite: at most 14,000 bytes, or 50,000 for the queue. A
 * digest's is the Markdown of its record, which fg-compare has already made inert.
 */
void fg_ticket_evidence(struct fg_buf *out, const struct fg_ticket_content *brief);

/* The part that is written once: suspects, how to reproduce it, owners, a model's notes. At most
 * 10,000 bytes. */
void fg_ticket_advice(struct fg_buf *out, const struct fg_ticket_content *brief);

/* A comment: `lead` is our own Markdown, `news` is plain text. */
void fg_ticket_comment(struct fg_buf *out, const struct fg_ticket_content *brief, const char *lead,
		       const fg_strings *news);

#endif
