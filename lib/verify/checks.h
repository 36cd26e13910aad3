/* Runs checks in a worktree, inside the wrapper. */
#ifndef FG_VERIFY_CHECKS_H
#define FG_VERIFY_CHECKS_H

#include "run/single_run.h"
#include "worktree/worktree.h"

struct fg_checks {
	const char *target, *smoke, *invariant; /* shell commands, or NULL */
	struct fg_launcher launcher;		/* prepared, if there is no `target` */
	const char *test, *file;		/* for the launcher; may be NULL */
	const char *wrapper;			/* the start of a shell command, or NULL */
	struct fg_worktree_settings supplies;
};

/* A worktree for checks. It must stay where it is. */
struct fg_site {
	struct fg_worktree tree;
	const struct fg_checks *checks;
	struct fg_worktree_settings supplies; /* with the setup wrapped, and its own scripts */
	char *wrapped_setup;
};

/* Checks out `revision`, or dies. Nothing has run there yet: see fg_worktree_set_up(). */
void fg_site_open(struct fg_site *site, const struct fg_checks *checks, const char *revision);
void fg_site_run_shell(struct fg_single_run *one, const struct fg_site *site, const char *command);
void fg_site_run_target(struct fg_single_run *one, const struct fg_site *site);

/* It accepts a zeroed one. */
void fg_site_close(struct fg_site *site);

#endif
