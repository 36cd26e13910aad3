/* What the JavaScript frameworks share: a hook from pipelines/lib that notes facts about the run.
 */
#ifndef FG_SUITE_JAVASCRIPT_H
#define FG_SUITE_JAVASCRIPT_H

#include "suite/framework.h"

/* Tells the framework's hook where to write, and returns its path, which the caller frees. */
char *fg_javascript_hook(struct fg_suite *suite);

/* The same for a hook that Node loads before the framework. */
void fg_javascript_preload(struct fg_suite *suite);

/*
 * Answers from the hook's facts, given how often the framework itself sets the exit status. If
 * the hook counted the failed tests, this can account for the run. False if it left no facts.
 */
bool fg_javascript_account(struct fg_suite *suite, long own_statuses);

/* Whether the command has more than `usual` operands, or one of the options `filters`. */
bool fg_javascript_is_partial(const struct fg_suite *suite, const struct fg_option_names *names,
			      size_t usual, const char *filters);

/* Keeps the operands too, for a runner that cannot find a test's file from its id. */
void fg_javascript_keep_all(const struct fg_suite *suite, const struct fg_option_names *names,
			    fg_strings *kept);

#endif
