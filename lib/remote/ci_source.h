/*
 * The CI source interface: the service that runs a project's tests and keeps their reports and
 * logs, such as GitHub Actions. It only reads. A folder of lib/services fills in the table, and
 * bin/fg-fetch.c hands it to lib/fetch, which decides what is worth downloading.
 * tests/unit/ci_source.c has the smallest example.
 *
 * Each function takes `self` first. One that returns bool returns true on success, and otherwise
 * sets `error`; the source has by then made its own retries. Lists grow by FG_LIST_ADD(). They and
 * their text are in the source's arena, and last as long as the source does.
 */
#ifndef FG_REMOTE_CI_SOURCE_H
#define FG_REMOTE_CI_SOURCE_H

#include "remote/ci_run.h"
#include "remote/error.h"

struct fg_ci_project {
	struct fg_ci_id id;	    /* it survives a rename, and ties a store to one project */
	const char *default_branch; /* NULL if the service does not know */
};

enum fg_ci_file_status {
	FG_CI_FILE_READ,
	FG_CI_FILE_GONE, /* expired or deleted */
	FG_CI_FILE_TOO_LARGE,
	FG_CI_FILE_FAILED, /* only this one sets `error` */
};

/* A question for `list_window`. */
struct fg_ci_window {
	fg_time from, to;	     /* both included */
	long limit;		     /* the most runs that are worth listing at once */
	const fg_strings *workflows; /* the globs of --only-workflow; other runs may be left out */
	long total; /* the answer: how many runs there are, or roughly if too many */
};

struct fg_ci_source {
	void *self;
	const char *project;	      /* for messages and the manifest: "acme/shop" */
	const char *how_to_upload;    /* completes the advice "upload your reports with ..." */
	bool has_whole_job_artifacts; /* see `whole_job` in remote/ci_run.h */

	/*
	 * Its runs are the builds of one job that runs tests, as on Jenkins. They never change,
	 * they cost no quota, and they are soon discarded. So every report is copied, and none
	 * sampled.
	 */
	bool has_builds;

	/* Called once, before any other. */
	bool (*describe)(void *self, struct fg_ci_project *project, struct fg_remote_error *error);

	/*
	 * Adds the finished runs that were created from `from` to `to`, both included, in any
	 * order. After a failure, `runs` holds those that were read before it.
	 */
	bool (*list_runs)(void *self, fg_time from, fg_time to, fg_ci_runs *runs,
			  struct fg_remote_error *error);

	/*
	 * In place of `list_runs`, where that would take many requests. lib/fetch then keeps the
	 * runs, and asks for few windows again. It sets window->total and, unless that is over the
	 * limit, adds the runs that were created in the window, unfinished ones included.
	 */
	bool (*list_window)(void *self, struct fg_ci_window *window, fg_ci_runs *runs,
			    struct fg_remote_error *error);
	long rerun_days; /* with it: for how long the service lets a run be run again */

	/*
	 * These add the run's items from all its attempts, or nothing if they fail. A job that
	 * never ran is left out. A run that has been deleted has empty lists.
	 */
	bool (*list_jobs)(void *self, const struct fg_ci_run *run, fg_ci_jobs *jobs,
			  struct fg_remote_error *error);
	bool (*list_artifacts)(void *self, const struct fg_ci_run *run, fg_ci_artifacts *artifacts,
			       struct fg_remote_error *error);

	/*
	 * Gives a `cell` to each of the run's jobs that has none, and sets `job`, `match` and
	 * `kind` of every artifact. It sends no request. It is called whenever the run's lists have
	 * changed or have been loaded from the store, where those four members are not saved.
	 */
	void (*link)(void *self, struct fg_ci_run *run);

	/* These replace `bytes`, which the caller owns, with a file of at most `limit` bytes. */
	enum fg_ci_file_status (*download_artifact)(void *self,
						    const struct fg_ci_artifact *artifact,
						    size_t limit, struct fg_buf *bytes,
						    struct fg_remote_error *error);
	enum fg_ci_file_status (*download_log)(void *self, const struct fg_ci_job *job,
					       size_t limit, struct fg_buf *bytes,
					       struct fg_remote_error *error);

	/* How many requests it has made that count against --target-requests. */
	long (*requests)(void *self);

	/* The next three are for fg-comment(1) alone. The first two also give unfinished runs. */
	bool (*get_run)(void *self, const char *id, struct fg_ci_run *run,
			struct fg_remote_error *error);

	/* Adds the runs whose `head` has that commit, in any order. */
	bool (*list_runs_of_commit)(void *self, const char *commit, fg_ci_runs *runs,
				    struct fg_remote_error *error);

	/* Adds the last few finished runs of `run`'s workflow on `branch` before it, newest first.
	 */
	bool (*list_runs_before)(void *self, const struct fg_ci_run *run, const char *branch,
				 fg_ci_runs *runs, struct fg_remote_error *error);

	/* The rest may be NULL. */

	/* Whether the service's quota is too low to spend on optional files. */
	bool (*quota_is_low)(void *self);

	/*
	 * Adds all the project's artifacts, if that takes fewer requests than asking for those of
	 * `runs` runs one by one. If it does not, or on any failure, it adds none.
	 */
	void (*list_all_artifacts)(void *self, long runs, fg_ci_artifacts *artifacts);

	/* Adds as many of the project's newest artifacts as one request gives; none on failure. */
	void (*list_newest_artifacts)(void *self, fg_ci_artifacts *artifacts);
};

#endif
