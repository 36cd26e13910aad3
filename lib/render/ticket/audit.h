/*
 * The sections of a flake's ticket about fg-audit: what an audit found, and how to run one. They
 * are only for the files of this folder.
 */
#ifndef FG_RENDER_TICKET_AUDIT_H
#define FG_RENDER_TICKET_AUDIT_H

#include "records/annotated.h"

/* The results of an audit, if there was one. A part that takes `out` over `limit` is left out. */
void fg_ticket_add_audit(struct fg_buf *out, const struct fg_annotated_audit *audit, size_t limit);

/* The usual causes of flakiness, and the command that tries them on the test. */
void fg_ticket_add_axes(struct fg_buf *out, const struct fg_test_record *test);

#endif
