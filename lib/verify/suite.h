/*
 * fg-verify's default smoke check: the runner's whole suite, with and without the patch. Real
 * suites have tests that fail or flake by themselves, so the two are compared test by test.
 */
#ifndef FG_VERIFY_SUITE_H
#define FG_VERIFY_SUITE_H

#include "verify/verification.h"

/* Records the stage `smoke`, and returns whether the verification goes on. */
bool fg_verify_suite(struct fg_verification *v);

/* Runs the patched suite once, if there is one, and tells whether the target passed in it. */
bool fg_suite_passes_target(struct fg_verification *v);

#endif
