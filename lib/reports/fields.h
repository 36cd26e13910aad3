/*
 * Normalises a result's duration, message and detail, for the readers in lib/formats. The message
 * is the short reason for a failure. The body is the long text that comes with it, such as a stack
 * trace, and becomes the column `detail` once it is cleaned and cut to size.
 */
#ifndef FG_REPORTS_FIELDS_H
#define FG_REPORTS_FIELDS_H

#include "reports/results.h"

enum { FG_MESSAGE_LIMIT = 1000, FG_DETAIL_LIMIT = 4000 };

/* Microseconds from seconds in any locale's spelling, or FG_NO_DURATION. */
int64_t fg_parse_duration(const char *text);

/* Adds seconds with no needless zeros, or nothing for FG_NO_DURATION. */
void fg_buf_add_duration(struct fg_buf *out, int64_t microseconds);

/* Appends to a body in bounded memory. Of a long one, only the two ends are kept. */
void fg_body_add(struct fg_buf *body, const char *text, size_t length);

/* Sets the message and detail, without colours and within the limits. It changes both buffers. */
void fg_result_describe(struct fg_reported_result *result, struct fg_results *report,
			struct fg_buf *message, struct fg_buf *body);

/*
 * For a test case that fails more than once: gather each failure after the first in `others`, then
 * move them to the end of the described result's detail. Each gets a signature of its own.
 */
void fg_add_another_failure(struct fg_buf *others, struct fg_buf *message, struct fg_buf *body);
void fg_result_add_failures(struct fg_reported_result *result, struct fg_results *report,
			    struct fg_buf *others);

/* Whether a message says that the test failed and not why, so that its output has to. */
bool fg_is_only_an_outcome(const char *message);

/* Whether the latest result is a failure with such a message and no detail. */
bool fg_last_result_needs_log(const struct fg_results *report);

/* If so, makes the test's output its detail. Empties `log`. */
void fg_give_last_result_log(struct fg_results *report, struct fg_buf *log);

#endif
