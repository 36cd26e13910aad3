/*
 * A CI run with its jobs and artifacts, in terms that fit any CI service. A source
 * (remote/ci_source.h) lists them, and lib/fetch records in them what it has downloaded.
 *
 * The structs own nothing: their strings and lists are in an arena of whoever made them. Text that
 * a source does not know is "", never NULL.
 */
#ifndef FG_REMOTE_CI_RUN_H
#define FG_REMOTE_CI_RUN_H

#include "base/text.h"
#include "io/json.h"
#include "records/change_record.h"

/*
 * The id of a project, run, job or artifact, which is safe as a file's name. Most are numbers, and
 * may not fit in 32 bits. A job's or an artifact's need only be unique within its run.
 */
struct fg_ci_id {
	char text[64];
};

/* The text itself if it is short and safe. Otherwise as much of it as is, and a hash of it all. */
struct fg_ci_id fg_ci_id_format(const char *format, ...) FG_PRINTF(1, 2);

/* The number at `path` in a JSON object. Its text is "" if there is none. */
struct fg_ci_id fg_ci_id_read(const cJSON *object, const char *path);

enum fg_ci_download_state {
	FG_CI_NOT_TRIED,
	FG_CI_DOWNLOADED,
	FG_CI_NO_REPORT,   /* an artifact that holds something other than test reports */
	FG_CI_UNAVAILABLE, /* expired, deleted, too large, or failed too often */
	FG_CI_DAMAGED,	   /* corrupt, or a report of no tests */
};

/* What has become of an artifact or a log. A source only marks an expired one as unavailable. */
struct fg_ci_download {
	enum fg_ci_download_state state;
	long failures; /* the number of fetches in which the download failed */

	/* It has failed in this fetch, as a required or an optional file. Not saved. */
	bool failed_required, failed_optional;
};

/* One execution of a job. A job that was run again is listed once for each attempt. */
struct fg_ci_job {
	struct fg_ci_id id;
	const char *name, *url;
	long attempt;
	long duplicate; /* how many earlier jobs of the same attempt have the same name */
	fg_time started, completed;

	/* Set by fg_ci_job_conclude(). A job that hung is "timed_out", and a cancelled one is not
	 * red. */
	const char *conclusion;
	bool green, red;
	bool may_fail; /* its failure does not fail the run. Not saved. */

	const char *cell; /* its name as one job of a build matrix; set by the source's `link` */
	struct fg_ci_download log;
};

/* Sets those three members. `conclusion`, such as "success" or "failure", is not copied. */
void fg_ci_job_conclude(struct fg_ci_job *job, const char *conclusion);

/* How a source knows which job uploaded an artifact. fg-fetch tells the user about guesses. */
enum fg_ci_match { FG_CI_MATCH_CERTAIN, FG_CI_MATCH_BY_NAME, FG_CI_MATCH_BY_TIME };

/* The name, and the start of the id, of an artifact that is the service's own test report. */
#define FG_CI_TEST_REPORT "testReport"

struct fg_ci_artifact {
	struct fg_ci_id id;
	struct fg_ci_id run; /* needed only in a list that covers several runs */
	const char *name;
	const char *digest; /* "sha256:HEX", or "" */
	long size;	    /* in bytes */
	fg_time created;

	/* Set by the source's `link`. If the job cannot be told, `job` and `kind` are NULL. */
	const struct fg_ci_job *job;
	enum fg_ci_match match;
	const char
		*kind; /* the same for artifacts with the same purpose, in any cell and any run */

	struct fg_ci_download download;
	fg_text_list failed_tests; /* some of those in its reports, once it has been downloaded */
	bool partly_read;	   /* a report in it is damaged or lacks tests. Not saved. */
	bool has_screened; /* it is a whole job's, and was found to hold fg-screen's records */

	/* Not saved. The source sets the first when listing, and the second in `link`. */
	bool expects_report; /* the service knows that its job wrote a report */
	bool whole_job;	     /* it has all the files that its job kept, whatever they are for */
};

typedef FG_LIST(struct fg_ci_job) fg_ci_jobs;
typedef FG_LIST(struct fg_ci_artifact) fg_ci_artifacts;

/* One run of a workflow or pipeline, with all its attempts. */
struct fg_ci_run {
	struct fg_ci_id id;
	const char *workflow;	       /* a name that stays the same from run to run */
	fg_text_list workflow_aliases; /* other names by which --only-workflow may choose it */
	const char *name, *event, *branch, *url;
	const char *conclusion; /* such as "success", "skipped" or "cancelled"; "" while it runs */
	struct fg_change_head head;
	const char *commit; /* "" unless it is exactly the commit that was tested */
	long attempt;	    /* 1 at first, and higher after each re-run */
	fg_time created;
	fg_time updated; /* 0, unless a run can gain jobs within one attempt: then when it last did
			  */
	bool green, pull_request, from_fork;
	bool child;    /* another run of its workflow started it, and perhaps others with jobs named
			  alike */
	bool indirect; /* its event runs our workflow, but often on code from a fork */
	bool has_test_report; /* the service has read its reports, and offers the results */

	/* The rest belongs to lib/fetch, and a source leaves it zero. */
	bool untrusted;	      /* it may have run a fork's code, so it never counts as evidence */
	bool mainline;	      /* it counts towards the mainline; see fetch/steps/run_list.c */
	bool newest;	      /* of its workflow's runs on the mainline */
	bool use_test_report; /* the source is to list that, and not the uploaded files */
	bool counted;	      /* a build that the store's tables have; see fetch/context/builds.h */
	bool newly_listed; /* its artifacts were listed in this fetch, not loaded from the store */
	bool complete;	   /* every required file is here; see fetch/steps/required.c */
	long jobs_attempt, artifacts_attempt; /* the attempt at which each list was read, or 0 */
	fg_ci_jobs jobs;
	fg_ci_artifacts artifacts;
};

typedef FG_LIST(struct fg_ci_run) fg_ci_runs;

/* Whether one of the job's artifacts is in that state. */
bool fg_ci_job_has(const struct fg_ci_run *run, const struct fg_ci_job *job,
		   enum fg_ci_download_state state);

/* Whether a downloaded report of the job names a test that failed. */
bool fg_ci_job_has_failed_tests(const struct fg_ci_run *run, const struct fg_ci_job *job);

#endif
