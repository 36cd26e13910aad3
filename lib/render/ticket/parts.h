/*
 * Phrases that several sections of a ticket share. They append sanitized Markdown, and are only for
 * the files of this folder.
 */
#ifndef FG_RENDER_TICKET_PARTS_H
#define FG_RENDER_TICKET_PARTS_H

#include "records/test_record.h"

/* A list in a ticket names no more items than this. */
enum { FG_TICKET_MAX_LISTED = 10 };

/* "run 7 in `linux` on 2026-06-01", with a link to the run. */
void fg_ticket_add_place(struct fg_buf *out, const struct fg_record_place *place);

/* "`a`, `b` and 3 more" */
void fg_ticket_add_names(struct fg_buf *out, fg_text_list names);

/* "- **Label:** `text`" on a new line, or nothing if the text is empty. */
void fg_ticket_add_field(struct fg_buf *out, const char *label, const char *text);

#endif
