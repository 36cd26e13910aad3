/* What the stages of one verification share. */
#ifndef FG_VERIFY_VERIFICATION_H
#define FG_VERIFY_VERIFICATION_H

#include "verify/patch.h"
#include "verify/stages.h"
#include "verify/verify.h"

/* The two worktrees share no build products. Git is never run in one after a check has been. */
struct fg_verification {
	const struct fg_verify_plan *plan;
	cJSON *record;
	struct fg_patch patch;
	struct fg_buf applied;
	struct fg_site before, after;
	const char *new_target; /* a file that the target names and the patch adds, or NULL */
	long needed;		/* passes in a row */
	long usual_skips;	/* the most that a run of the baseline told of */
	bool sums_up;		/* every run of the baseline printed a framework's summary */
	bool target_has_passed; /* with the patch or without */
	double seconds;		/* that the target's runs have taken */
};

/* The stages that run none of the project's code: apply and scope. Returns whether both pass. */
bool fg_admit_patch(struct fg_verification *v);

/*
 * Ends a stage at a check that failed with the patch, and returns false. That refutes the patch,
 * unless the check may only need a withheld variable. `command` is the check's, or NULL for the
 * target; `has_passed` is whether it has been seen to pass without those variables.
 */
bool fg_refute_patch(struct fg_verification *v, enum fg_stage stage, const char *command,
		     bool has_passed, const struct fg_buf *output, const char *format, ...)
	FG_PRINTF(6, 7);

#endif
