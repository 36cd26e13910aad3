#include "reports/convert/rows.h"

#include "io/stream.h"
#include "io/tsv.h"
#include "reports/fields.h"

#include <stdio.h>

static void add_field(struct fg_buf *row, const char *text)
{
	if (*text)
		fg_tsv_escape(row, text);
	fg_buf_add(row, "\t", 1);
}

/* In the order of enum fg_observation_column. */
static void add_result(struct fg_buf *row, const struct fg_results *report,
		       const struct fg_reported_result *result)
{
	fg_tsv_escape(row, fg_results_text(report, result->test));
	if (result->try == 1 && result->status == FG_PASS)
		fg_buf_adds(row, "\t1\tpass\t");
	else
		fg_buf_addf(row, "\t%lu\t%s\t", (unsigned long)result->try,
			    fg_status_names[result->status]);
	fg_buf_add_duration(row, result->microseconds);
	/* Most rows end here, and writing them in one piece is measurably faster. */
	if (!result->file && !result->message && !result->detail && !result->source) {
		fg_buf_adds(row, "\t\t\t\t");
		return;
	}
	fg_buf_addc(row, '\t');
	add_field(row, fg_results_text(report, result->file));
	add_field(row, fg_results_text(report, result->message));
	add_field(row, fg_results_text(report, result->detail));
	fg_buf_adds(row, fg_source_names[result->source]);
}

static void add_reported_id(struct fg_buf *row, const struct fg_results *report,
			    const struct fg_reported_result *result)
{
	fg_buf_addc(row, '\t');
	fg_tsv_escape(row, fg_results_text(report, result->reported_as));
}

void fg_print_header(bool has_id_rules)
{
	for (size_t i = 0; i < FG_OBSERVATION_COLUMNS; i++)
		printf("%s\t", fg_renamed_columns[i].name);
	if (has_id_rules)
		printf("%s\t", fg_renamed_columns[FG_COL_REPORTED_AS].name);
	puts(fg_renamed_columns[FG_COL_REPORT].name);
}

void fg_print_rows(const struct fg_job_values *job, const struct fg_results *report, const char *id)
{
	struct fg_time_text own_time = fg_time_text(report->time);
	struct fg_buf start = { 0 }, end = { 0 }, rows = { 0 };

	for (size_t i = 0; i < FG_JOB_COLUMNS; i++) {
		const char *otherwise = i == FG_COL_TIME ? own_time.text : "";

		add_field(&start, job->values[i] ? job->values[i] : otherwise);
	}
	fg_buf_addf(&end, "%s%s\n", id ? "\t" : "", id ? id : "");
	for (size_t i = 0; i < report->results.count; i++) {
		fg_buf_add(&rows, start.data, start.length);
		add_result(&rows, report, &report->results.items[i]);
		if (report->has_id_rules)
			add_reported_id(&rows, report, &report->results.items[i]);
		fg_buf_add(&rows, end.data, end.length);
		if (rows.length < FG_STREAM_BLOCK && i + 1 < report->results.count)
			continue;
		if (fwrite(rows.data, 1, rows.length, stdout) < rows.length)
			fg_die_errno("cannot write to standard output");
		fg_buf_cut(&rows, 0);
	}
	fg_buf_release(&start);
	fg_buf_release(&end);
	fg_buf_release(&rows);
}
