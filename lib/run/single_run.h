/* Runs one test alone, through a runner or a command; see flakeguard-runners(7). */
#ifndef FG_RUN_SINGLE_RUN_H
#define FG_RUN_SINGLE_RUN_H

#include "config/options.h"
#include "process/process.h"

enum { FG_MAX_PARALLEL_RUNS = 64 }; /* runs at once */

/* How to run a test. Start from FG_LAUNCHER_INIT, fill in the first part, then prepare it. */
struct fg_launcher {
	const char *runner; /* a shipped runner's name or a script's path; NULL or "" for none */
	char **command;	    /* has {} for the id, or is the runner's arguments; may be NULL */
	long timeout;	    /* seconds, or 0 for none */
	const char *folder; /* NULL for ours */
	const char *const *environment; /* more changes, as in struct fg_process; may be NULL */
	bool (*prepare)(void);		/* as in struct fg_process */

	char *runner_path;
	bool names_test; /* a runner or a {}: without one, every test gets the same command */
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

/*
 * Returns false if there is neither runner nor command. A command with {} wins over a runner, which
 * may have come from the settings. Dies on an unknown runner, and on a {} that a shell would read.
 */
bool fg_launcher_prepare(struct fg_launcher *launcher);

/*
 * Adds the words that may name the program which runs a test: the runner, or the command's first
 * word and, after a shell or an interpreter, its script. The launcher is prepared.
 */
void fg_launcher_programs(const struct fg_launcher *launcher, fg_strings *programs);

/* Shortens the timeout so that a run stops at `end`, by fg_process_clock(), unless that is 0.
 * Returns whether it did. */
bool fg_launcher_set_deadline(struct fg_launcher *launcher, double end);
void fg_launcher_release(struct fg_launcher *launcher);

/* One run of one test. It owns its strings, and once it has ended none of them is NULL. */
struct fg_single_run {
	struct fg_process process; /* `ending`, `code` and `seconds` say how it ended */
	enum fg_trial trial;
	char *how;		/* "exited with 1", "timed out after 60 s" */
	char *message, *detail; /* the failure as the run's report gives it; "" without one */
	char *tail;		/* the last lines of its output, as valid UTF-8 */
	char *test;

	char *scratch, *report;
	FG_ARRAY(const char *) words, changes;
	fg_strings kept;
};

/*
 * Runs `test`, whose source `file` may be NULL or "", when nothing else is running. An interrupt
 * ends the test's process group and then this program.
 */
void fg_single_run_execute(struct fg_single_run *one, const struct fg_launcher *launcher,
			   const char *test, const char *file);

/*
 * The same in two steps, for several at once. `one` stays where it is until fg_single_run_wait()
 * has returned it; that returns NULL when none is left. The caller obeys interrupts.
 */
void fg_single_run_start(struct fg_single_run *one, const struct fg_launcher *launcher,
			 const char *test, const char *file);
struct fg_single_run *fg_single_run_wait(void);

/* The best single line about a run that did not pass: `message`, else `how`. */
const char *fg_single_run_summary(const struct fg_single_run *one);
void fg_single_run_release(struct fg_single_run *one);

#endif
