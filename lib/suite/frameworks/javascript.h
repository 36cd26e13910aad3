/*
 * What Jest, Vitest, Mocha, Playwright and `node --test` share. For each, fg-test loads a hook,
 * pipelines/lib/evidence-NAME.cjs, into the framework's process. The hook writes facts about the
 * run to a JSON file, from which the run is diagnosed here.
 */
#ifndef FG_SUITE_FRAMEWORKS_JAVASCRIPT_H
#define FG_SUITE_FRAMEWORKS_JAVASCRIPT_H

#include "suite/interface/command.h"

/*
 * Sets the variable that tells the hook where to write. Returns the hook's path, which the caller
 * frees.
 */
char *fg_javascript_hook(struct fg_suite *suite);

/* Has every Node process load the file first, through NODE_OPTIONS. */
void fg_javascript_require(struct fg_suite *suite, const char *path);

/* The two above in one call. */
void fg_javascript_preload(struct fg_suite *suite);

/*
 * Diagnoses the run from the hook's facts, and returns false if it left none. `own_statuses` is how
 * often the framework itself sets a failing exit status; any more shows a second fault.
 */
bool fg_javascript_diagnose(struct fg_suite *suite, long own_statuses);

/* Whether the command has more than `usual` operands, or one of the options in `filters`. */
bool fg_javascript_is_partial(const struct fg_suite *suite,
			      const struct fg_suite_option_names *names, size_t usual,
			      const char *filters);

/*
 * Appends the options that a rerun keeps and then the operands, for a runner that cannot find a
 * test's file by its id.
 */
void fg_javascript_keep_all(const struct fg_suite *suite, const struct fg_suite_option_names *names,
			    fg_strings *kept);

#endif
