/*
 * The controlled experiment that all axes of fg-audit share: run the test under a condition and
 * under its control, and decide by Fisher's exact test whether the condition makes it fail more
 * often.
 */
#ifndef FG_AUDIT_EXPERIMENT_COMPARE_H
#define FG_AUDIT_EXPERIMENT_COMPARE_H

#include "audit/experiment/trial.h"
#include "io/json.h"

/* An axis gets no more comparisons than this. The significance level allows for that many. */
enum { FG_AUDIT_MAX_COMPARISONS = 2 };

enum fg_axis_result {
	FG_AXIS_NOT_TRIED,
	FG_AXIS_CLEAN,
	FG_AXIS_UNCLEAR,
	FG_AXIS_OTHER_FAILURE,
	FG_AXIS_IMPLICATED
};

/* What an axis found. It starts zeroed, and owns its strings, any of which may be NULL. */
struct fg_axis_finding {
	enum fg_axis_result result;
	struct fg_tally with, without; /* the runs under the condition, and under its control */
	char *condition, *control;     /* their names */
	char *message;		       /* of a failure under the condition; not yet redacted */
	char *reproduce;	       /* a shell command, if the axis is implicated */
	fg_strings under;	       /* and then the condition, as values of --under */
	size_t failure;		       /* and the place of `message` in the audit's `failures` */
	char *why;		       /* sentences; if not tried, the reason and the remedy */
	cJSON *details;		       /* an object of further keys for the axis's record */
};

/* Sets `result` and replaces `why`. The arguments may include the old `why`. */
void fg_axis_finding_set(struct fg_axis_finding *finding, enum fg_axis_result result,
			 const char *format, ...) FG_PRINTF(3, 4);
void fg_axis_finding_release(struct fg_axis_finding *finding);

/*
 * Resets both tallies, and alternates between the two conditions until `with` has failed more than
 * chance allows (implicated), or no longer looks worse (clean), or the runs or the time are used up
 * (unclear). If either cannot be run, the result is "not tried".
 *
 * Fills in all of `finding` but `reproduce` and `details`, and returns whether it is implicated. A
 * second call replaces the finding, except that clean never replaces unclear.
 */
bool fg_audit_compare(struct fg_audit *audit, struct fg_audit_condition *with,
		      struct fg_audit_condition *without, struct fg_axis_finding *finding);

/* Sets `reproduce` and `under` of a finding that `with` has implicated. */
void fg_axis_finding_set_cause(struct fg_axis_finding *finding, const struct fg_audit *audit,
			       const struct fg_audit_condition *with);

/*
 * Runs `with` up to `runs` times and, if it fails more than the plain runs did, calls
 * fg_audit_compare() and returns its answer. Unlike that, it also sets `reproduce`.
 */
bool fg_audit_try(struct fg_audit *audit, long runs, struct fg_audit_condition *with,
		  struct fg_audit_condition *without, struct fg_axis_finding *finding);

#endif
