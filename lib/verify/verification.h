/* What the stages of one verification share. */
#ifndef FG_VERIFY_VERIFICATION_H
#define FG_VERIFY_VERIFICATION_H

#include "verify/patch.h"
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
	double seconds;		/* that the target's runs have taken */
};

/* The stages that run none of the project's code: apply and scope. Returns whether both pass. */
bool fg_admit_patch(struct fg_verification *v);

#endif
