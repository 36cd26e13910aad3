/*
 * Cleans one line of a CI log, so that it reads as it did on a terminal, and compares lines
 * regardless of the numbers in them.
 */
#ifndef FG_CAUSE_LOG_CLEAN_H
#define FG_CAUSE_LOG_CLEAN_H

#include "base/buf.h"
#include "base/timestamp.h"

#include <stdbool.h>
#include <stdint.h>

/*
 * Replaces `out` with the line less its timestamp, terminal codes, whatever a carriage return
 * overwrote, and trailing space. Secrets are still there. Returns false for a line in which GitHub
 * only echoes the step's script.
 */
bool fg_clean_line(struct fg_buf *out, const char *raw, size_t length);

/* The ISO 8601 time that leads the line, or FG_NO_TIME. */
fg_time fg_line_time(const char *raw, size_t length);

/* A line's shape is a hash that ignores spaces and any word with a digit, other than a plain 0. */
uint64_t fg_line_shape(const char *text, size_t length);

/* A copy of at most `limit` bytes that may be shown: valid UTF-8, and no secrets. */
char *fg_log_safe_text(const char *text, size_t limit);

#endif
