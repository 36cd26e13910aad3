/* The invisible comment by which we know a ticket of ours; see flakeguard-tickets(5). */
#ifndef FG_TICKETS_MARKER_H
#define FG_TICKETS_MARKER_H

#include "io/json.h"

#define FG_LABEL "flakeguard"
#define FG_LABEL_FLAKY "flaky-test"
#define FG_LABEL_SUPERSEDED "flakeguard-superseded"

/*
 * The first marker in `body`, which the caller deletes; NULL if there is none or it is damaged. One
 * from a newer release ends the program, since passing over it would make a duplicate.
 */
cJSON *fg_marker_read(const char *body);

/*
 * Adds `body`, which may be empty, with `marker` in the place of its own. Our part of a body runs
 * from the marker to an end mark: `text` replaces that part, or is NULL to keep it. Whatever people
 * wrote above or below stays.
 */
void fg_marker_write(struct fg_buf *out, const char *body, const cJSON *marker, const char *text);

#endif
