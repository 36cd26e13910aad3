#include "ingest/replayed_rows.h"

#include <stdlib.h>
#include <string.h>

/* A run may be dated by its first report, and its last may be so much later. */
enum { LONGEST_BUILD = 6 * 60 * 60 };

struct fg_time_span {
	fg_time earliest, latest;
};

/* A job key without its cell, and without what the store adds to a run's id. The caller frees it.
 */
static char *attempt_of(const char *job)
{
	const char *run_end = job + fg_run_key_length(job), *added = strstr(job, FG_REUSED_RUN);

	return fg_format("%.*s%.*s", (int)((added && added < run_end ? added : run_end) - job), job,
			 (int)(strrchr(job, '\t') - run_end), run_end);
}

/* Gives the span to a report that has just been noted for the first time. */
static void keep_span(struct fg_replayed_rows *rows, fg_time earliest, fg_time latest)
{
	if (rows->spans.count < fg_map_count(&rows->replays.reports))
		FG_PUSH(rows->spans, (struct fg_time_span){ earliest, latest });
}

void fg_replayed_rows_add_stored(struct fg_replayed_rows *rows, const struct fg_stored_job *job)
{
	struct fg_report_id id;
	char *attempt = attempt_of(job->key);
	size_t length;

	for (const char *at = job->reports; !job->fork && (length = fg_report_id_parse(at, &id));
	     at += length + 1) {
		fg_replays_note(&rows->replays, &id, attempt);
		keep_span(rows, job->earliest, job->latest);
	}
	free(attempt);
}

static void check_report(struct fg_replayed_rows *rows, const struct fg_encoded_job *job,
			 const struct fg_table *row)
{
	const char *text = row->values[FG_COL_REPORT].text;
	struct fg_report_id id;

	fg_buf_set(&rows->job, job->columns);
	fg_buf_set(&rows->report, text);
	rows->replayed = false;
	if (!fg_report_id_parse(text, &id) || fg_row_fork(row))
		return;
	uint32_t original = fg_map_finds(&rows->replays.reports, fg_report_id_text(&id).text);
	char *attempt = attempt_of(job->key);

	rows->replayed = fg_replays_check(&rows->replays, &id, attempt);
	free(attempt);
	keep_span(rows, job->time, job->time);
	if (!rows->replayed)
		return;
	rows->id = fg_report_id_text(&id);
	/* A time within the first run is the report's own, and would date this run too. */
	rows->has_old_time = job->time >= rows->spans.items[original].earliest &&
			     job->time <= rows->spans.items[original].latest + LONGEST_BUILD;
}

void fg_replayed_rows_mark(struct fg_replayed_rows *rows, const struct fg_encoded_job *job,
			   struct fg_table *row)
{
	static char cached[] = "cached", nothing[] = "";

	if (!row->values[FG_COL_REPORT].length || row->values[FG_COL_SOURCE].length)
		return;
	if (!fg_equal(fg_buf_text(&rows->report), row->values[FG_COL_REPORT].text) ||
	    !fg_equal(fg_buf_text(&rows->job), job->columns))
		check_report(rows, job, row);
	if (!rows->replayed)
		return;
	row->values[FG_COL_SOURCE] = (struct fg_field){ cached, strlen(cached) };
	row->values[FG_COL_REPORT] = (struct fg_field){ rows->id.text, strlen(rows->id.text) };
	if (rows->has_old_time)
		row->values[FG_COL_TIME] = (struct fg_field){ nothing, 0 };
}

void fg_replayed_rows_finish(struct fg_replayed_rows *rows)
{
	fg_replays_warn(&rows->replays);
	fg_replays_release(&rows->replays);
	free(rows->spans.items);
	fg_buf_release(&rows->job);
	fg_buf_release(&rows->report);
}
