/*
 * The sections of a ticket that come from fg-cause: the likely cause, similar earlier failures, and
 * the whole evidence of an issue about a failed job's log. They are only for the files of this
 * folder. A section that would take `out` over `limit` is left out.
 */
#ifndef FG_RENDER_TICKET_CAUSE_H
#define FG_RENDER_TICKET_CAUSE_H

#include "records/annotated.h"

/* The cause, its mitigation and the similar failures. */
void fg_ticket_add_cause(struct fg_buf *out, const struct fg_annotated_record *record,
			 size_t limit);

/* All the evidence for a `log` record. */
void fg_ticket_add_log(struct fg_buf *out, const struct fg_annotated_record *record, size_t limit);

#endif
