/*
 * Where one commit stands, from its `change` record and fg-judge's calls: one finding for each test
 * that failed, in whatever workflows, jobs and attempts, and the red jobs that no call explains.
 * comment.h puts this into words, and act/comment.c asks it whether to run the jobs again.
 */
#ifndef FG_RENDER_COMMENT_FINDINGS_H
#define FG_RENDER_COMMENT_FINDINGS_H

#include "records/change_record.h"
#include "records/failure_record.h"

/* The gravest first. A test that is called in several ways counts under the first of them. */
enum fg_finding_kind {
	FG_FINDING_NEW,
	FG_FINDING_BROKEN,
	FG_FINDING_OUTAGE,
	FG_FINDING_FLAKE,
	FG_FINDING_PASSED, /* it passed later on the same code, so it is a flake that is not red now
			    */
	FG_FINDING_KINDS
};

typedef FG_LIST(const struct fg_change_job *) fg_change_jobs;
typedef FG_LIST(const struct fg_change_run *) fg_change_runs;

struct fg_comment_finding {
	const struct fg_failure_record *failure; /* of those of its kind, the likeliest to be new */
	fg_change_jobs jobs; /* in which it failed in that way, one for each cell */
};

typedef FG_LIST(struct fg_comment_finding) fg_comment_finding_list;
typedef FG_LIST(struct fg_failure_record) fg_failure_records;

struct fg_findings {
	const struct fg_change_record *change;
	fg_comment_finding_list by_kind[FG_FINDING_KINDS]; /* the likeliest to be new first */

	/* Each of these is about the latest attempt of a job. */
	long red_jobs;
	long log_only;		 /* red jobs that were judged by their logs alone */
	fg_change_jobs unjudged; /* red, and the calls are missing or may be incomplete */
	fg_change_jobs ignored;	 /* red, and said to run no tests */
	fg_change_jobs cancelled;

	fg_change_runs running;
	fg_change_runs without_result; /* ended with no red job, and yet did not pass */
	fg_change_runs transient; /* red with a flake or an outage, so they may pass next time */
};

/* The result points into `change` and `failures`, and its lists are in `arena`. */
struct fg_findings fg_findings_make(const struct fg_change_record *change,
				    fg_failure_records failures, struct fg_arena *arena);

/* Whether every red test job has its calls, and none of them is `new`. */
bool fg_findings_nothing_new(const struct fg_findings *findings);

#endif
