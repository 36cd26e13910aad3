/* What the user has asked fg-verify to do, by flags and settings. The caller owns all of it. */
#ifndef FG_VERIFY_SETTINGS_H
#define FG_VERIFY_SETTINGS_H

#include "records/finding.h"
#include "run/single_run.h"
#include "worktree/worktree.h"

/* The commands that judge a patch. The target is the test that the patch is meant to fix. */
struct fg_verify_checks {
	const char *target, *smoke, *invariant; /* shell commands, or NULL */
	struct fg_launcher launcher;		/* runs the target if `target` is NULL */
	const char *test, *file;		/* for the launcher; may be NULL */
	bool runs_suite;     /* without `smoke`, a runner's whole suite is the smoke check */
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
	const char *message, *signature; /* of the failure that is to be fixed, or NULL */
	long least_passes;  /* what a failure rate that was measured elsewhere asks for, or 0 */
	double rule_out;    /* the failure rate that the passes must rule out in any case */
	double chance;	    /* how often a patch that fixes nothing may be verified */
	long baseline_runs; /* passes in a row after which we stop waiting for a failure */
	long budget;	    /* seconds for all runs of the target, or 0 */

	/* If set, this is called for each run with the patch, unless there is a condition. */
	void (*observe)(void *context, const struct fg_single_run *run, const char *file,
			long number);
	void *context;
};

#define FG_VERIFY_SETTINGS_INIT                                                                    \
	{                                                                                          \
		.checks = { .launcher = FG_LAUNCHER_INIT, .worktree = FG_WORKTREE_SETTINGS_INIT }, \
		.revision = "HEAD", .rule_out = 0.1, .chance = 0.01, .baseline_runs = 100,         \
		.budget = 1800                                                                     \
	}

/* The rows for how much proof is asked, in the option tables of fg-verify and fg-rerun. */
#define FG_PROOF_OPTIONS(settings)                                                                 \
	FG_SETTING(SHARE, "fixed-chance", &(settings).chance, "SHARE",                             \
		   "how often a change that fixes nothing may pass for a fix"),                    \
		FG_SETTING(SHARE, "rule-out", &(settings).rule_out, "SHARE",                       \
			   "the failure rate that a fix must be shown to be below"),               \
		FG_SETTING(COUNT, "baseline-runs", &(settings).baseline_runs, "N",                 \
			   "stop looking for a failure after so many passes")

/* Ends with a usage error if one of those is out of range. */
void fg_verify_check_proof_options(const struct fg_verify_settings *settings);

/* Adds to the worktree's settings the scripts that the checks name, and installed packages. */
void fg_verify_find_untracked(struct fg_verify_checks *checks, fg_strings *kept);

/*
 * Takes the failure from a finding, and the test's file and the condition unless they were given.
 * The finding must outlive the settings.
 */
void fg_verify_take_finding(struct fg_verify_settings *settings, const struct fg_finding *finding);

#endif
