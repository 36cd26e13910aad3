/*
 * Marks incoming rows as cached if the store, or the batch so far, has their report from another
 * run; see reports/convert/replays.h. batch.c is its user.
 */
#ifndef FG_INGEST_REPLAYED_ROWS_H
#define FG_INGEST_REPLAYED_ROWS_H

#include "reports/convert/replays.h"
#include "store/segments/job_index.h"

/* Zero it to start. */
struct fg_replayed_rows {
	struct fg_replays replays;
	FG_ARRAY(struct fg_time_span) spans; /* by number in `replays.reports`: the original's */

	/* The last row's job and report, and what was found of them. */
	struct fg_buf job, report;
	bool replayed, has_old_time;
	struct fg_report_id_text id;
};

/* Call it for every stored job before the first row. */
void fg_replayed_rows_add_stored(struct fg_replayed_rows *rows, const struct fg_stored_job *job);

/* For an observation and its job. It may change the row's source, report and time. */
void fg_replayed_rows_mark(struct fg_replayed_rows *rows, const struct fg_encoded_job *job,
			   struct fg_table *row);

/* Says how many reports were replays, and frees everything. */
void fg_replayed_rows_finish(struct fg_replayed_rows *rows);

#endif
