/*
 * A launcher says how to run one test by its id. It is either a runner, which is a script that
 * knows one test framework (see flakeguard-runners(7) and pipelines/runners), or the user's own
 * command with {} in the place of the id. single_run.h does the running.
 */
#ifndef FG_RUN_LAUNCHER_H
#define FG_RUN_LAUNCHER_H

#include "condition/condition.h"
#include "config/options.h"

struct fg_worktree;

/* Start from FG_LAUNCHER_INIT, set what is needed, and call fg_launcher_prepare(). */
struct fg_launcher {
	const char *runner; /* a shipped runner's name or a script's path; NULL or "" for none */
	char **command; /* a command with {}, or else more arguments for the runner; may be NULL */
	long timeout;	/* seconds for one run, or 0 for none */

	struct fg_condition under; /* applied to every run; the launcher does not release it */
	const char
		*libfaketime; /* for a clock in `under`; NULL or "" to look in the usual places */

	/* These three are passed on to struct fg_process, and may be NULL. */
	const char *folder;
	const char *const *environment;
	bool (*prepare)(void);

	const char *const *wrapper;	/* words to put before the runner or the command, or NULL */
	const struct fg_worktree *tree; /* set by fg_launcher_enter() */

	/* Set by fg_launcher_prepare(). */
	char *runner_path; /* absolute; NULL if the command is used instead */
	long time_left; /* set by fg_launcher_set_deadline(); no condition lengthens a run beyond it
			 */
	bool names_test; /* there is a runner or a {}; if not, every test gets the same command */
};

#define FG_LAUNCHER_INIT                                                                           \
	{                                                                                          \
		.timeout = 300                                                                     \
	}

/* The rows that belong in the option table of each program that runs tests. */
#define FG_LAUNCHER_OPTIONS(launcher)                                                              \
	FG_SETTING(TEXT, "runner", &(launcher).runner, "NAME",                                     \
		   "how to run one test: pytest, go, jest... or a script's path"),                 \
		FG_SETTING(COUNT, "timeout", &(launcher).timeout, "SECONDS",                       \
			   "end a run of one test after this long; 0 for never")

/* The rows for a condition. Give `words` to fg_condition_parse_flags(). */
#define FG_UNDER_OPTIONS(launcher, words)                                                          \
	FG_OPTION(LIST, "under", &(words), "NAME=VALUE", "run the test under this condition"),     \
		FG_SETTING(TEXT, "libfaketime", &(launcher).libfaketime, "PATH",                   \
			   "that library, if it is in no usual place")

/*
 * Finds the runner, and returns false if there is neither a runner nor a command. A command with {}
 * wins over a runner, which may have come from the settings file. It dies on an unknown runner, and
 * on a command in which an id could become shell code or the name of the program.
 */
bool fg_launcher_prepare(struct fg_launcher *launcher);
void fg_launcher_release(struct fg_launcher *launcher);

/* Makes it run tests in a worktree that has been set up, even if the command names the checkout. */
void fg_launcher_enter(struct fg_launcher *launcher, const struct fg_worktree *tree);

/*
 * Appends the words that may name the program which runs a test: the runner, or else the command's
 * words up to the first that is not an interpreter, a wrapper or an option. fg-screen uses them to
 * see whether a change edits that program. fg_launcher_prepare() must have returned true.
 */
void fg_launcher_programs(const struct fg_launcher *launcher, fg_strings *programs);

/*
 * Shortens the timeout so that a run which starts now ends by `deadline`, a time on
 * fg_process_clock() or 0 for none. It leaves at least a second. Returns whether it shortened it.
 */
bool fg_launcher_set_deadline(struct fg_launcher *launcher, double deadline);

#endif
