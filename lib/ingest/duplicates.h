/*
 * Duplicate reports: finds the incoming test reports that the store already has, perhaps under
 * another run or matrix cell, and decides which of each pair stays. Reports are compared by the id
 * in their rows, which holds a hash of their results. dedupe.c is its user. The rules are in
 * flakeguard-store(5), under "What counts once".
 */
#ifndef FG_INGEST_DUPLICATES_H
#define FG_INGEST_DUPLICATES_H

#include "reports/convert/report_id.h"
#include "store/segments/job_index.h"

/* A set of reports, each named by its job key and its id. A job's rows with no id count as one. */
struct fg_report_set {
	struct fg_map jobs, reports;
	struct fg_buf key;
};

bool fg_report_set_has(struct fg_report_set *set, const char *job, const struct fg_field *id);

/* Zero it to start. */
struct fg_duplicates {
	bool merging; /* the input is another store, not a new reading of the reports */
	const struct fg_map *former_runs; /* see reports/convert/former_runs.h */

	/* Set by fg_duplicates_resolve(). */
	struct fg_report_set dropped;  /* incoming reports to leave out */
	struct fg_report_set replaced; /* stored reports to delete */
	long elsewhere;		       /* dropped reports that are stored under another job */
	long doubtful;		       /* dropped reports that could have been a new run */
	long moved;		       /* replaced reports that had another job */
	const char *example;	       /* a job key for the warning: a doubtful one, if any */

	/* Private. */
	FG_ARRAY(struct fg_known_report) incoming, stored;
	struct fg_map hashes, seen;
};

/*
 * Add all incoming jobs, then all stored ones, and then resolve. The jobs must outlive the struct.
 * A `forgotten` job is known only from a tombstone, so its reports are never replaced.
 */
void fg_duplicates_add_incoming(struct fg_duplicates *duplicates, const struct fg_stored_job *job);
void fg_duplicates_add_stored(struct fg_duplicates *duplicates, const struct fg_stored_job *job,
			      bool forgotten);
void fg_duplicates_resolve(struct fg_duplicates *duplicates);
void fg_duplicates_release(struct fg_duplicates *duplicates);

#endif
