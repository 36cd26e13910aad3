/*
 * fg-explain --brief: all that a person or a coding agent needs to fix one test, as one piece of
 * Markdown. Where something is not known, it gives the command that would find out.
 */
#ifndef FG_EXPLAIN_BRIEF_H
#define FG_EXPLAIN_BRIEF_H

#include "explain/context.h"

/* `runner` is the setting of that name, or NULL. It serves where no finding names one. */
void fg_explain_print_brief(const struct fg_explain_context *context, const char *runner);

#endif
