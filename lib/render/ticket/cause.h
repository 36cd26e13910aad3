/* What tickets say of a record's `cause`. Private to ticket*.c. */
#ifndef FG_RENDER_TICKET_CAUSE_H
#define FG_RENDER_TICKET_CAUSE_H

#include "io/json.h"

/* The cause, its mitigation and the similar failures, as far as `out` then stays within `room`. */
void fg_ticket_add_cause(struct fg_buf *out, const cJSON *record, size_t room);

/* All the evidence of a `log` record's issue. */
void fg_ticket_add_log(struct fg_buf *out, const cJSON *record, size_t room);

/* "run 7 in `linux` on 2026-06-01", linked. */
void fg_ticket_add_place(struct fg_buf *out, const cJSON *place);

#endif
