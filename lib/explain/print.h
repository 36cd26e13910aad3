/*
 * Prints fg-explain's output to standard output, as text or as JSON. `full` asks for longer lists
 * and for tracebacks.
 */
#ifndef FG_EXPLAIN_PRINT_H
#define FG_EXPLAIN_PRINT_H

#include "explain/context.h"

/* Every section that has something to say. */
void fg_explain_print(const struct fg_explain_context *context, bool full);

/* A `reply` from fg_explain_ask(). */
void fg_explain_print_answer(const cJSON *reply);

/*
 * The test's record, with the key `explain` added. It takes ownership of `reply`, which may be
 * NULL.
 */
void fg_explain_print_record(const struct fg_explain_context *context, bool full, cJSON *reply);

#endif
