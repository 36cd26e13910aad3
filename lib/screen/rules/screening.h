/*
 * A screening decides whether one CI run is green; see fg-screen(1). This is its state, which the
 * rules in this folder share. screen/screen.c fills in the inputs, and verdict.h then applies the
 * rules in this order:
 *
 *   1. judge.h judges each failed test, and may rerun it (pollution.h, rate.h).
 *   2. broken.h finds those that fail at the base too, and may excuse them (base_run.h).
 *   3. Under fg-test, suite_retry.h runs the whole suite again if a doubt remains.
 *   4. problems.h looks for signs that the results are not complete (missing.h).
 *   5. calls.h says whose each failure is.
 *
 * The run is red (it fails) if any test is, or under fail-on-missing if one is missing. Otherwise
 * it is green, unless there is a problem: then the verdict is unknown.
 */
#ifndef FG_SCREEN_RULES_SCREENING_H
#define FG_SCREEN_RULES_SCREENING_H

#include "records/screen_record.h"
#include "screen/inputs/edits.h"
#include "screen/inputs/impact.h"
#include "screen/inputs/past_runs.h"
#include "screen/inputs/suite_run.h"
#include "screen/inputs/tracking.h"

/* A test that failed at least once in one cell, and what the rules made of it. */
struct fg_screening_test {
	const struct fg_run_outcome *outcome;
	struct fg_screen_test screen;
	bool differs_at_base;	 /* a run shows that it passes there, or fails in another way */
	bool passes_at_base_now; /* on this machine, which is therefore not to blame */
	bool may_undo_fix;	 /* the base may be mended, in a file that the change touches */
	bool same_numbers;	 /* its rerun failed with the same numbers in the message */
};

/* The reasons under "Problems" in fg-screen(1). Each has a row in the table in screening.c. */
enum fg_problem_kind {
	FG_PROBLEM_NO_RESULTS,
	FG_PROBLEM_FEW_TESTS,
	FG_PROBLEM_CUT_SHORT,
	FG_PROBLEM_NO_BASE,
	FG_PROBLEM_NO_HISTORY,
	FG_PROBLEM_LOAD_ERROR,
	FG_PROBLEM_UNEXPLAINED_STATUS,
	FG_PROBLEM_SECOND_FAULT,
	FG_PROBLEM_UNACCOUNTED,
	FG_PROBLEM_SEVERAL_RUNS,
	FG_PROBLEM_INCOMPLETE,
};

/* Its members point to each other, so do not move or copy it. */
struct fg_screening {
	/* The inputs. */
	struct fg_screen_settings settings;	 /* those that the policy allows */
	const char *suite, *status, *incomplete; /* the flags of those names, or NULL */
	const struct fg_suite_run *suite_run;	 /* NULL unless fg-test ran the suite */
	const fg_strings *histories;		 /* the files given in place of the store */
	struct fg_run_results run;
	struct fg_changeset change;
	struct fg_screen_policy policy;
	struct fg_past_runs past;
	struct fg_impact impact;
	struct fg_edits edits;
	struct fg_tracking tracking;
	bool can_rerun; /* there is a runner or a command to run one test with */

	/* What the rules note as they go. */
	long reruns;		      /* tests that have been run again */
	long rates_checked;	      /* retried tests that were run again to measure their rate */
	struct fg_sha256 fingerprint; /* of the work tree before the first rerun */
	const char *edited;	      /* a file that was modified after the results, or NULL */
	bool needs_suite;	/* there is a doubt that only another run of the suite can settle */
	bool last_row_forgiven; /* the results end in a failure that is forgiven */
	bool has_final_problem; /* one that no further run of the suite could clear */

	/* The result. Its strings and lists belong to `arena` or to the inputs. */
	FG_ARRAY(struct fg_screening_test) tests;
	const char *mainline; /* the branch on which tests are broken, or NULL if unknown */
	struct fg_screen_summary summary;
	struct fg_arena arena;
};

/* Frees the inputs too. */
void fg_screening_release(struct fg_screening *screening);

/* Whether any test that has been judged is red. */
bool fg_screening_has_red(const struct fg_screening *screening);

/* Whether the whole suite can be run again, and the user allows that. */
bool fg_screening_may_rerun_suite(const struct fg_screening *screening);

/* Adds a problem to the summary, which rules out green. The text may quote untrusted input. */
void fg_screening_add_problem(struct fg_screening *screening, enum fg_problem_kind kind,
			      const char *format, ...) FG_PRINTF(3, 4);

/* Adds a sentence to the ruling on a test. It may quote untrusted input. */
void fg_screening_add_why(struct fg_screening *screening, struct fg_screening_test *test,
			  const char *format, ...) FG_PRINTF(3, 4);

/* What to call the mainline in a sentence. It is untrusted. */
const char *fg_screening_mainline(const struct fg_screening *screening);

/* A copy of untrusted text in the arena: redacted, cut to about `limit` bytes, and valid UTF-8. */
const char *fg_screening_sanitize(struct fg_screening *screening, const char *text, size_t limit);

/* The CI job that is being screened, as a record names it. */
struct fg_screen_job fg_screening_job(const struct fg_screening *screening, const char *cell);

#endif
