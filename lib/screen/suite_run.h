/* What a program that ran the suite itself, as fg-test does, adds to a screening. */
#ifndef FG_SCREEN_SUITE_RUN_H
#define FG_SCREEN_SUITE_RUN_H

#include "screen/screening.h"

/* Whether the failed tests are the only fault of a run. Each answer is graver than the last. */
enum fg_account {
	FG_NO_ANSWER,
	FG_ACCOUNTED,	 /* they are: it would have exited with 0 had they passed */
	FG_UNCERTAIN,	 /* something keeps the evidence from showing that */
	FG_LIKELY_FAULT, /* something else seems to have failed, perhaps only because they did */
	FG_CUT_SHORT,	 /* a failure kept other tests, or a later check, from running */
	FG_SECOND_FAULT, /* it would have failed even had they passed */
};

struct fg_suite_rerun {
	int status;
	const char *rows;	/* the path of its observations */
	const char *incomplete; /* why they are not the whole story, or NULL */
};

struct fg_suite_run {
	enum fg_account account;
	const char *why;	/* for the last four answers */
	const char *incomplete; /* what is wrong with its reports, or NULL */
	const char *runner;	/* that of the framework in the command; NULL if it is opaque */
	bool partial;		/* the command asks for part of the suite */
	bool no_reruns;		/* --quarantine-reruns 0 was given as a flag */
	/* Runs the command again. The strings last until the next call. */
	struct fg_suite_rerun (*again)(void *context);
	void *context;
};

bool fg_suite_may_run_again(const struct fg_screening *screening);

/* Whether a shipped runner has to guess at the options and environment of an opaque command. */
bool fg_rerun_is_unlike_suite(const struct fg_screening *screening);

/*
 * Called once each failure is judged, with `problems` empty. If all are forgiven and that is not
 * yet proved, it runs the suite again; a test that never passes there becomes red. Then it finds
 * the problems.
 */
void fg_screening_account(struct fg_screening *screening);

#endif
