/*
 * Whether two failures of one test are the same failure, for the programs that try to provoke a
 * known one: fg-audit, fg-scan, fg-rerun, fg-verify and fg-bisect.
 *
 * Equal signatures are not needed. A flake's values often differ from run to run, so one assertion
 * that fails with other values is the same failure. And the two may be known in different detail:
 * one by a message from the history, the other by a report or only by what a command printed.
 */
#ifndef FG_SIGNATURE_SAME_H
#define FG_SIGNATURE_SAME_H

#include <stdbool.h>

/* Any member may be NULL or "". The output counts only if there is no message and no detail. */
struct fg_failure {
	const char *message, *detail, *output;
};

/* Two failures of which nothing is known are the same; such a one and any other are not. */
bool fg_failures_match(struct fg_failure a, struct fg_failure b);

/* Whether it has this signature, of any version. Without a report, any line of output may. */
bool fg_failure_has_signature(struct fg_failure failure, const char *signature);

/* The line that says most about it, or "". It is not redacted. The caller frees it. */
char *fg_failure_headline(struct fg_failure failure);

#endif
