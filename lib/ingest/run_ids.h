/*
 * Keeps run ids unique within a store. Build numbers start again when a CI job is recreated, and
 * some systems count separately for each branch. So an incoming run may have the id of a different,
 * stored run, and is then stored under an id such as "5~reuse2". batch.c is its user.
 */
#ifndef FG_INGEST_RUN_IDS_H
#define FG_INGEST_RUN_IDS_H

#include "reports/convert/report_id.h"
#include "store/segments/job_index.h"

/* Zero it to start. */
struct fg_run_ids {
	long renamed;  /* how many runs got a new id */
	char *example; /* the first of those ids */

	/* Private. */
	struct fg_map runs; /* by workflow and id */
	FG_ARRAY(struct fg_run_ids_run) items;
	FG_ARRAY(struct fg_run_ids_job) jobs;
	struct fg_map paths;   /* the path part of guessed ids that have no time */
	struct fg_map guessed; /* the guessed ids of this batch */
	FG_ARRAY(struct fg_run_ids_cell) first_cells; /* by number in `guessed` */
	struct fg_map texts;			      /* holds the strings of incoming jobs */
	struct fg_map urls;	 /* the GitLab jobs of this batch, with their cells */
	FG_ARRAY(long) attempts; /* by number in `urls` */
	long clock;		 /* counts the calls of fg_run_ids_assign() */
};

/*
 * Registers a job that is in the store; do so for all before assigning ids. The job must outlive
 * `ids`.
 */
void fg_run_ids_add_stored(struct fg_run_ids *ids, const struct fg_stored_job *job);

/*
 * Returns the run id under which to store the job, escaped as in TSV, or NULL to keep its own. The
 * caller frees it. `report` is the report id of one of the job's rows, or NULL.
 */
char *fg_run_ids_assign(struct fg_run_ids *ids, const struct fg_encoded_job *job,
			const struct fg_report_id *report);

/*
 * For a job that names no attempt. Before version 19.3, GitLab tells a retried job from the first
 * only by its address and its start. This returns the attempt of the stored job with that start, or
 * else the next free one; 1 for a job of any other system. Call it before fg_run_ids_assign().
 */
long fg_run_ids_attempt(struct fg_run_ids *ids, const struct fg_encoded_job *job, const char *url);

/*
 * Whether the run in this job key has a made-up id (see below), to which fg_run_ids_assign() added
 * a time because its report overwrote an earlier one at the same path.
 */
bool fg_run_id_is_rewritten(const char *job);

/* Whether the run in this job key has an id that fg-junit2tsv made up, as nothing named the run. */
bool fg_run_id_is_guessed(const char *job);

void fg_run_ids_release(struct fg_run_ids *ids);

#endif
