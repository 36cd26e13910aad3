/*
 * The phrases and sections that the files of this folder share. They append sanitized Markdown. A
 * section that would take `out` over `limit` is left out.
 */
#ifndef FG_RENDER_TICKET_PARTS_H
#define FG_RENDER_TICKET_PARTS_H

#include "records/annotated.h"
#include "records/test_record.h"

/* A list in a ticket names no more items than this. */
enum { FG_TICKET_MAX_LISTED = 10 };

/* "run 7 in `linux` on 2026-06-01", with a link to the run. */
void fg_ticket_add_place(struct fg_buf *out, const struct fg_record_place *place);

/* "`a`, `b` and 3 more" */
void fg_ticket_add_names(struct fg_buf *out, fg_text_list names);

/* "- **Label:** `text`" on a new line, or nothing if the text is empty. */
void fg_ticket_add_field(struct fg_buf *out, const char *label, const char *text);

/* audit.c: the results of an audit, if there was one. */
void fg_ticket_add_audit(struct fg_buf *out, const struct fg_annotated_audit *audit, size_t limit);

/* audit.c: the finding of the first record that has one. */
void fg_ticket_add_finding(struct fg_buf *out, const struct fg_annotated_record *records,
			   size_t count, size_t limit);

/* audit.c: the usual causes of flakiness, and the command that tries them on the test. */
void fg_ticket_add_axes(struct fg_buf *out, const struct fg_test_record *test);

/* cause.c: the likely cause, its mitigation and the similar failures. */
void fg_ticket_add_cause(struct fg_buf *out, const struct fg_annotated_record *record,
			 size_t limit);

/* cause.c: all the evidence of an issue about a failed job's log. */
void fg_ticket_add_log(struct fg_buf *out, const struct fg_annotated_record *record, size_t limit);

#endif
