/*
 * Finds the test framework in the command that fg-test was given. It looks past launchers such as
 * `env`, `npx` and `uv run`, which are listed in recognise.c and in fg-test(1).
 */
#ifndef FG_SUITE_RECOGNISE_H
#define FG_SUITE_RECOGNISE_H

#include "suite/interface/framework.h"

/*
 * Sets `framework`, `program`, `invocation` and `arguments` in a zeroed suite. If no framework is
 * found, the first two are NULL and the whole command is the `invocation`.
 */
void fg_suite_recognise(struct fg_suite *suite, char *const *command);

#endif
