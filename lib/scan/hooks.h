/*
 * How fg-scan has each framework reorder and repeat its tests: by the framework's own flags, or by
 * a hook from pipelines/lib. The hooks are loaded through the environment, so they also work under
 * a command such as `make test`.
 *
 * A hook reads FLAKEGUARD_SCAN_ORDER ("reverse", a seed or "") and FLAKEGUARD_SCAN_REPEAT. In the
 * folder FLAKEGUARD_SCAN it writes `command`, the framework's command with a NUL after each word,
 * and, if no other report is asked for, one below `reports`.
 */
#ifndef FG_SCAN_HOOKS_H
#define FG_SCAN_HOOKS_H

#include "scan/conditions.h"
#include "suite/interface/framework.h"

struct fg_scan_framework {
	const char *name; /* that of a struct fg_framework; NULL for an unknown command */
	unsigned factors; /* which it is worth varying. Without REPEAT, the command is run twice. */
	const char *limit; /* what FG_SCAN_ORDER leaves as it is, or NULL */
	void (*adjust)(struct fg_suite *suite, const struct fg_scan_conditions *conditions);
};

/* `framework` may be NULL. It never returns NULL. */
const struct fg_scan_framework *fg_scan_framework(const struct fg_framework *framework);

/* The `adjust` of a struct fg_suite_plan, whose `context` is the run's conditions. */
void fg_scan_adjust(struct fg_suite *suite, const void *context);

/* After a run, appends the words of the command in which a hook found itself, if any did. */
void fg_scan_hooked_command(const struct fg_suite *suite, fg_strings *words);

#endif
