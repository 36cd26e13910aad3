/* What a command printed, made fit for a record or a terminal. */
#ifndef FG_PROCESS_OUTPUT_H
#define FG_PROCESS_OUTPUT_H

#include "io/json.h"

/* Its last lines, as valid UTF-8. The caller frees them. */
char *fg_output_tail(const struct fg_buf *output);

/* Adds nothing for "". Records end up in tickets, and a test may print its environment. */
void fg_output_set_redacted(cJSON *record, const char *key, const char *text);

/* Quotes the last dozen lines on standard error. */
void fg_output_show_tail(const char *output);

#endif
