/* What the user has asked fg-verify to do, by flags and settings. The caller owns all of it. */
#ifndef FG_VERIFY_SETTINGS_H
#define FG_VERIFY_SETTINGS_H

#include "run/single_run.h"
#include "worktree/worktree.h"

/* The commands that judge a patch. The target is the test that the patch is meant to fix. */
struct fg_verify_checks {
	const char *target, *smoke, *invariant; /* shell commands, or NULL */
	struct fg_launcher launcher;		/* runs the target if `target` is NULL */
	const char *test, *file;		/* for the launcher; may be NULL */
	const char *wrapper; /* a command, such as a sandbox, to run them all under; or NULL */
	struct fg_worktree_settings worktree;
};

struct fg_verify_settings {
	struct fg_verify_checks checks;
	const char *patch, *revision;
	const char *save;   /* where a verified patch goes, or NULL */
	const char *config; /* the settings file, or NULL */
	fg_strings protect, test_paths;
	bool allow_test_changes;
	double rate;	    /* the failure rate as the user gave it, or 0 */
	double chance;	    /* how often a patch that fixes nothing may be verified */
	long baseline_runs; /* passes in a row after which we stop waiting for a failure */
	long budget;	    /* seconds for all runs of the target, or 0 */
};

#endif
