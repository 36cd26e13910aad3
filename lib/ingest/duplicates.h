/*
 * Finds the incoming reports that the store already has, under whatever job, and says which of the
 * two stays. The rules are in flakeguard-store(5), under "What counts once".
 */
#ifndef FG_INGEST_DUPLICATES_H
#define FG_INGEST_DUPLICATES_H

#include "reports/convert/report_id.h"
#include "store/segments/job_index.h"

/* Reports by their job and their id. Rows with no id count as one report. Zero it to start. */
struct fg_report_set {
	struct fg_map jobs, reports;
	struct fg_buf key;
};

bool fg_report_set_has(struct fg_report_set *set, const char *job, const struct fg_field *id);

/* Zero it to start. */
struct fg_duplicates {
	bool joining; /* what comes in is another store, and not a later reading of the reports */

	/* Set by fg_duplicates_resolve(). */
	struct fg_report_set dropped;  /* incoming */
	struct fg_report_set replaced; /* stored */
	long elsewhere;		       /* dropped reports that are stored under another job */
	long doubtful;		       /* dropped reports that could have been a new run */
	long moved;		       /* replaced reports that had another job */
	const char *example; /* the job of the first doubtful report, or else of another */

	FG_ARRAY(struct fg_known_report) incoming, stored;
	struct fg_map hashes, seen;
};

/* The jobs must outlive `copies`. Give all that come in before those that are stored. */
void fg_duplicates_add_incoming(struct fg_duplicates *copies, const struct fg_stored_job *job);
void fg_duplicates_add_stored(struct fg_duplicates *copies, const struct fg_stored_job *job,
			      bool forgotten);
void fg_duplicates_resolve(struct fg_duplicates *copies);
void fg_duplicates_release(struct fg_duplicates *copies);

#endif
