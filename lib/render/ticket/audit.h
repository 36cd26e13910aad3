/* What a flake's ticket says of fg-audit. Private to ticket*.c. */
#ifndef FG_RENDER_TICKET_AUDIT_H
#define FG_RENDER_TICKET_AUDIT_H

#include "io/json.h"

/* The record's `audit`, if it has one, as far as `out` then stays within `room`. */
void fg_ticket_add_audit(struct fg_buf *out, const cJSON *record, size_t room);

/* The axes, and the command that tries them on the record's test. */
void fg_ticket_add_axes(struct fg_buf *out, const cJSON *record);

#endif
