/*
 * Finds the test framework in the command that fg-test was given. It looks past programs that only
 * start another, such as `env`, `npx` and `uv run`. fg-test(1) lists them under "Launchers"; they
 * have nothing to do with struct fg_launcher.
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
