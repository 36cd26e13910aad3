/*
 * Runs a failed test at the base of the change, in a disposable worktree. broken.c asks for this
 * where the store has no result of the base, as is usual for a commit since the last sweep.
 */
#ifndef FG_SCREEN_RULES_BASE_RUN_H
#define FG_SCREEN_RULES_BASE_RUN_H

#include "screen/inputs/base_results.h"
#include "screen/rules/screening.h"

/* Set `screening` and zero the rest. The worktree is made when the first test is run. */
struct fg_base_run {
	struct fg_screening *screening;
	struct fg_worktree_settings settings;
	struct fg_worktree tree;
	struct fg_launcher launcher;
	char *own_runner; /* the worktree's copy of the project's runner, or NULL */
	long tests;
	bool ready;
};

/* Whether the change touches nothing but files such as a README. */
bool fg_is_only_documentation(const struct fg_changeset *change);

enum fg_base_overlap { FG_BASE_OVERLAP_UNKNOWN, FG_BASE_OVERLAP_NONE, FG_BASE_OVERLAP_SOME };

/*
 * Whether the change touches a file that differs between the base and the commit of `job`. A fix in
 * such a file may have mended the base, and the change may undo it.
 */
enum fg_base_overlap fg_base_overlap(struct fg_changeset *change, const struct fg_job *job);

/*
 * Whether such a run would be evidence. A worktree shares the job's installed packages, which may
 * hold the change's code or its new dependencies, and would then fail for the change's fault. So
 * either the change must touch only documentation, or the mainline's latest run must agree,
 * with none of the change's files edited between that run and the base.
 */
bool fg_base_run_is_useful(struct fg_screening *screening, const struct fg_base_results *stored);

/* FG_BASE_FAILED_ALIKE only if all of `runs` runs do. FG_BASE_UNKNOWN if it could not be run. */
enum fg_base_outcome fg_base_run_test(struct fg_base_run *base,
				      const struct fg_run_outcome *outcome, long runs);
void fg_base_run_release(struct fg_base_run *base);

#endif
