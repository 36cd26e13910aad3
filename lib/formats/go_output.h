/* Reads the output of a failed Go test, which is the same in go test -json and in JUnit XML. */
#ifndef FG_FORMATS_GO_OUTPUT_H
#define FG_FORMATS_GO_OUTPUT_H

#include "reports/results.h"

/* The line with which the runtime ended the process, or NULL. */
const char *fg_go_panic_in(const char *output);

/* Warns that the tests after this one may not have run. `what` is as in "panicked". */
void fg_warn_go_abort(struct fg_results *report, const char *id, const char *what);

/*
 * Whether a failed test printed only the lines that go test puts around every test. If one of its
 * subtests failed too, that is then all that is wrong with it.
 */
bool fg_go_failure_is_silent(const char *output);

#endif
