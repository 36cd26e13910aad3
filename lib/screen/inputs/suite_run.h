/*
 * What fg-test passes to fg_screen_run() about the suite that it has just run. fg-screen is only
 * given results, and has none of this.
 *
 * A failed test can hide a second fault behind the same exit status, such as a coverage floor that
 * was missed. So before a failed run may be green, something must show that its failed tests were
 * its only fault: either evidence from the framework, which lib/suite sums up as a diagnosis, or
 * another run of the suite that passes.
 */
#ifndef FG_SCREEN_INPUTS_SUITE_RUN_H
#define FG_SCREEN_INPUTS_SUITE_RUN_H

#include "base/text.h"

/* In rising order of gravity. Of several diagnoses, the gravest counts. */
enum fg_suite_diagnosis {
	FG_SUITE_NO_EVIDENCE,
	FG_SUITE_ONLY_TESTS_FAILED, /* it would have exited with 0 had they passed */
	FG_SUITE_UNCERTAIN,	    /* something keeps the evidence from showing that */
	FG_SUITE_LIKELY_FAULT,	    /* something else failed too, perhaps only because they did */
	FG_SUITE_CUT_SHORT,	    /* a failure kept other tests, or a later check, from running */
	FG_SUITE_SECOND_FAULT,	    /* it would have failed even had they passed */
};

/* The result of running the whole suite again. */
struct fg_suite_rerun {
	int status;		/* its exit status */
	bool only_tests_failed; /* its diagnosis is FG_SUITE_ONLY_TESTS_FAILED */
	const char *rows;	/* the path of its observations */
	const char *incomplete; /* why some are missing, or NULL */
};

struct fg_suite_run {
	enum fg_suite_diagnosis diagnosis;
	const char *why;	/* the reason for FG_SUITE_UNCERTAIN or anything graver */
	const char *incomplete; /* what is wrong with its reports, or NULL */
	const char *runner; /* the runner for the command's framework; NULL if that is unknown */
	bool partial;	    /* the command asks for only part of the suite */
	bool no_reruns;	    /* --quarantine-reruns 0 was given as a flag */

	const fg_strings *reports; /* the paths of those that it wrote */
	const char *marked_report; /* the flag of that name, or NULL */

	/* Runs the command again. The strings in the result last until the next call. */
	struct fg_suite_rerun (*again)(void);

	/* Unless `history` is NULL, the job shares its history through a remote. */
	struct {
		const char *history; /* the folder that takes the place of the store */
		const char *records; /* the file to write the records to, before calling `push` */
		void (*push)(bool unplaced); /* it has no branch, and may not be the mainline's */
	} remote;
};

#endif
