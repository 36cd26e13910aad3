/*
 * Gives a run an id of its own when the store has another run under the id that it came with: build
 * numbers start again when a CI job is made anew, and some systems count for each branch.
 */
#ifndef FG_INGEST_RUN_IDS_H
#define FG_INGEST_RUN_IDS_H

#include "reports/convert/report_id.h"
#include "store/segments/job_index.h"

/* Zero it to start. */
struct fg_run_ids {
	long renamed; /* runs that were new and took another id */
	char *example;

	struct fg_map runs; /* by workflow and id */
	FG_ARRAY(struct fg_run_ids_run) items;
	FG_ARRAY(struct fg_run_ids_job) jobs;
	struct fg_map paths; /* of the stored runs that were guessed and have no time */
	struct fg_map texts;
	long clock;
};

/* `job` must outlive `names`. */
void fg_run_ids_add_stored(struct fg_run_ids *names, const struct fg_stored_job *job);

/*
 * The id under which to store the job, escaped as in TSV, or NULL for its own. `report` is that of
 * one of its rows, or NULL. The caller frees the result.
 */
char *fg_run_ids_assign(struct fg_run_ids *names, const struct fg_encoded_job *job,
			const struct fg_report_id *report);

/* Whether the job's id says that its report was written again in the place of an earlier one. */
bool fg_run_id_is_rewritten(const char *job);

/* Whether the job's id is one that fg-junit2tsv makes up when nothing names the run. */
bool fg_run_id_is_guessed(const char *job);

void fg_run_ids_release(struct fg_run_ids *names);

#endif
