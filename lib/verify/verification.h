/* The state of one run of fg-verify, which its stages share. */
#ifndef FG_VERIFY_VERIFICATION_H
#define FG_VERIFY_VERIFICATION_H

#include "verify/check_tree.h"
#include "verify/patch.h"
#include "verify/protected.h"
#include "verify/stages.h"
#include "verify/test_changes.h"

struct fg_verification {
	const struct fg_verify_settings *settings;
	cJSON *record;
	struct fg_patch patch;
	struct fg_buf applied; /* the patch as git writes it, for --save-patch */

	/*
	 * Without and with the patch. They share no build products. Git is never run in one after a
	 * check has been, since the check could have configured it.
	 */
	struct fg_check_tree before, after;

	/* What reading the patch showed. A doubt lets the stages go on, but never to `verified`. */
	struct fg_objection objection;
	struct fg_fixed_test fixed_test;
	FG_LIST(struct fg_test_file) test_files; /* those that may hold the target */
	FG_LIST(struct fg_test_file) edited_tests;
	struct fg_arena arena;
	bool changes_tests; /* or other protected files */
	long tripped;	    /* how many tripwires have failed the patched target */

	const char *new_target; /* a file that the target names and the patch adds, or NULL */
	long needed;		/* passes in a row */
	long needed_first;	/* how many of those come before the other checks */
	long needed_nearby;	/* how many of those are under another seed, time or zone */
	long baseline_skips;	/* the most skipped tests that a run of the baseline reported */
	bool prints_summary;	/* every run of the baseline printed a framework's summary */
	bool target_has_passed; /* with the patch or without */
	double seconds;		/* that the target's runs have taken */
};

/*
 * Ends a stage at a check that failed with the patch, and returns false. That refutes the patch,
 * unless the check may only need an environment variable that worktrees are not given. `command` is
 * the check's, or NULL for the target. `has_passed` is whether it has been seen to pass without
 * those variables.
 */
bool fg_verification_refute(struct fg_verification *v, enum fg_verify_stage stage,
			    const char *command, bool has_passed, const struct fg_buf *output,
			    const char *format, ...) FG_PRINTF(6, 7);

/* Ends a stage at a check that fails without the patch too, naming any variable that it may need.
 */
void fg_verification_doubt(struct fg_verification *v, enum fg_verify_stage stage,
			   const char *command, const struct fg_buf *output, const char *why);

#endif
