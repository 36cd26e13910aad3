/*
 * What a run tested: a mainline, whose failures are the project's own, or a change that is not yet
 * merged. The statistics, the screen, the gate and fg-fetch all ask here, so that they agree.
 *
 * `mainlines` is the setting `branch`: names or globs, with commas or spaces between them. NULL or
 * "" stands for main and master.
 */
#ifndef FG_RECORDS_MAINLINE_H
#define FG_RECORDS_MAINLINE_H

#include "base/map.h"

enum fg_run_kind {
	FG_RUN_MAINLINE, /* a mainline itself; so is a run that names no branch */
	FG_RUN_QUEUE,	 /* changes on top of a mainline, in its merge queue or merge train */
	FG_RUN_CHANGE,	 /* a pull request, or a run that does not say whose code it tested */
	FG_RUN_BRANCH,	 /* some other branch, or its queue */
};

/* fg-fetch puts this before the branch of a pull request from a mainline. A job itself does not. */
#define FG_PULL_PREFIX "pull/"

/* Whether two rows name one branch, with that prefix or without. */
bool fg_same_branch(const char *a, const char *b);

/* A pointer into `branch`, past any "refs/heads/". */
const char *fg_branch_short_name(const char *branch);

bool fg_mainline_matches(const char *mainlines, const char *branch);
enum fg_run_kind fg_run_kind_of(const char *mainlines, const char *event, const char *branch);

/*
 * The branch that a queue's run is to be merged into, "" if it does not say, or NULL if this is no
 * such run. The caller frees it.
 */
char *fg_queue_base(const char *event, const char *branch);

/* Whether GitHub reports the default branch for this event, whatever code the job checked out. */
bool fg_event_hides_head(const char *event);

/* The number of the pull request that a name such as "refs/pull/7/merge" holds, or else 0. */
long fg_branch_pull_request(const char *branch);

/* What the service at a change's web address calls it: "merge request" or "pull request". */
const char *fg_change_noun_at(const char *url);

struct fg_branch_runs {
	long own, queued, pull_requests;
};

/* Chooses the mainline from the runs that there are. Zero it, add every run, and ask. */
struct fg_mainline_vote {
	struct fg_map branches;
	FG_ARRAY(struct fg_branch_runs) by_branch;
	long runs;
};

void fg_mainline_vote_add(struct fg_mainline_vote *vote, const char *event, const char *branch);

/*
 * Main or master, if it or its queue has runs; else `fallback` unless that is NULL; else the
 * busiest branch that could be a mainline, or "". The result may point into the vote.
 */
const char *fg_mainline_vote_result(const struct fg_mainline_vote *vote, const char *fallback);
void fg_mainline_vote_release(struct fg_mainline_vote *vote);

#endif
