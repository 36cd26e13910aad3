/*
 * Prepares a command's captured output for a record or a terminal. The programs that run tests use
 * it to show why a run failed. The output is untrusted: it may be huge, binary or full of secrets.
 */
#ifndef FG_PROCESS_OUTPUT_H
#define FG_PROCESS_OUTPUT_H

#include "io/json.h"

/* The last lines of `output`, up to 4,000 bytes, as valid UTF-8. The caller frees them. */
char *fg_output_tail(const struct fg_buf *output);

/*
 * Sets `key` to `text` with its secrets redacted, or does nothing if `text` is "". Records end up
 * in tickets, and a test may print its environment.
 */
void fg_output_set_redacted(cJSON *record, const char *key, const char *text);

/* Quotes the last twelve lines on standard error. It does not redact them. */
void fg_output_show_tail(const char *output);

#endif
