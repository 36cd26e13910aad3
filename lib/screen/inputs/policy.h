/*
 * The policy by which failures are forgiven: the quarantine list and the settings. Both are files
 * in the checkout, so the change under test could edit them to excuse its own failure. This module
 * prevents that. A change that touches anything else as well is held to the policy from before it,
 * and to whatever it makes stricter. See "A change cannot excuse itself" in fg-screen(1).
 */
#ifndef FG_SCREEN_INPUTS_POLICY_H
#define FG_SCREEN_INPUTS_POLICY_H

#include "git/changeset.h"
#include "quarantine/match.h"
#include "run/launcher.h"
#include "worktree/worktree.h"

/* fg-screen(1) describes each of these under the flag of the same name. */
struct fg_screen_settings {
	struct fg_launcher launcher;
	struct fg_worktree_settings worktree;
	const char *store, *branch;
	fg_strings failure_statuses, never_quarantine;
	long days, max_streak, max_reruns, quarantine_reruns;
	double min_test_share;
	bool allow_broken, allow_unchecked, fail_on_missing;
	bool store_named; /* the user named the store, and so expects it to exist */
};

/* Gives `old` each value of `new` that can only forgive less, such as a lower `max_streak`. */
void fg_screen_settings_tighten(struct fg_screen_settings *old,
				const struct fg_screen_settings *new);

struct fg_screen_policy {
	/* Set by the caller, who zeroes the rest. */
	struct fg_changeset *change;
	const char *list_path;
	const char *config_path; /* NULL if no settings file was read */

	/* Set by fg_screen_policy_read(). */
	struct fg_quarantine list;   /* as it is now */
	struct fg_quarantine before; /* the lines that the list's changed files had at the base */
	bool changes_code;	     /* the change touches more than the list and the settings */
	bool edits_config;	     /* it touches the settings */
	bool config_changed;	     /* both */
};

/*
 * Reads the list. The change must have been read first; if it is unknown, the list and the settings
 * apply as they stand.
 */
void fg_screen_policy_read(struct fg_screen_policy *policy);
void fg_screen_policy_release(struct fg_screen_policy *policy);

/* Whether a real path is the settings file or a file of the list. */
bool fg_screen_policy_has_file(const struct fg_screen_policy *policy, const char *real);

/*
 * Like fg_quarantine_match(), but NULL if only the change itself makes the list cover the failure.
 */
const struct fg_quarantine_line *
fg_screen_policy_match(const struct fg_screen_policy *policy, const char *test, const char *cell,
		       const struct fg_quarantine_failure *failure);

/*
 * Writes the settings as they were at the base to a temporary file, which is empty if they are
 * unknown. The caller removes the file and frees the path.
 */
char *fg_screen_policy_save_old_config(const struct fg_screen_policy *policy);

#endif
