/*
 * The wording of the issues and pull requests that fg-act opens, in Markdown. Everything that comes
 * from a record is redacted, shortened and escaped here, so callers pass it as it is. Each function
 * appends to `out`, and its size limit counts from the start of that buffer.
 */
#ifndef FG_RENDER_TICKET_TICKET_H
#define FG_RENDER_TICKET_TICKET_H

#include "base/text.h"
#include "records/annotated.h"
#include "tickets/marker.h"

/* What a ticket is about. The caller owns all of it. */
struct fg_ticket_content {
	enum fg_ticket_type type;

	/* Details come from the first. Only the review queue and comments may have none. */
	const struct fg_annotated_record *records;
	size_t count;
	size_t total; /* tests on the ticket, some of which may have no record */

	fg_strings related; /* references to other tickets, as the tracker spells them: "#12" */
	const char *base, *default_branch; /* a pull request's target; the second may be NULL */
	const char *reproduce;		   /* the setting of that name */
	fg_strings owners;		   /* from CODEOWNERS */
	bool ping_owners;		   /* mention them, so that they are notified */
	bool replay;			   /* the ticket comes from a replay of old history */
};

/* Plain text of at most 256 bytes. */
void fg_ticket_title(struct fg_buf *out, const struct fg_ticket_content *content);

/*
 * The part of the body that later sweeps rewrite: at most 14,000 bytes, or 50,000 for the review
 * queue. For a digest it is the record's own Markdown, which fg-compare has already escaped.
 */
void fg_ticket_evidence(struct fg_buf *out, const struct fg_ticket_content *content);

/*
 * The part that is written once: suspects, how to reproduce the failure, owners, and a language
 * model's notes. At most 10,000 bytes.
 */
void fg_ticket_advice(struct fg_buf *out, const struct fg_ticket_content *content);

/* A comment: `opening` is our own Markdown, and `sentences` are untrusted plain text. */
void fg_ticket_comment(struct fg_buf *out, const struct fg_ticket_content *content,
		       const char *opening, const fg_strings *sentences);

#endif
