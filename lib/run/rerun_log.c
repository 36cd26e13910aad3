#include "run/rerun_log.h"

#include "io/files.h"
#include "io/tsv.h"

#include <fcntl.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

static void write_out(struct fg_rerun_log *log, struct fg_buf *text)
{
	fg_write_all(log->fd, log->path, text->data, text->length);
	fg_buf_release(text);
}

void fg_rerun_log_open(struct fg_rerun_log *log, const char *path)
{
	struct fg_time_text now = fg_time_text(time(NULL));
	struct fg_buf header = { 0 };
	char run_id[64];

	snprintf(run_id, sizeof(run_id), "rerun-%s-%ld", now.text, (long)getpid());
	fg_job_from_environment(&log->job);
	fg_job_set_default(&log->job, FG_COL_RUN, run_id);
	fg_job_set_default(&log->job, FG_COL_TIME, now.text);
	log->path = path;
	log->fd = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
	if (log->fd < 0)
		fg_die_errno("cannot write to %s", path);
	fg_table_header(&header, fg_observation_columns);
	write_out(log, &header);
}

void fg_rerun_log_add(void *context, const struct fg_single_run *run, const char *file, long number)
{
	struct fg_rerun_log *log = context;
	bool passed = run->trial == FG_TRIAL_PASSED;
	char try[32], duration[32];
	const char *values[FG_OBSERVATION_COLUMNS] = {
		[FG_COL_TEST] = run->test,
		[FG_COL_TRY] = try,
		[FG_COL_STATUS] = fg_status_names[passed ? FG_PASS : FG_FAIL],
		[FG_COL_DURATION] = duration,
		[FG_COL_FILE] = file,
		[FG_COL_MESSAGE] = passed ? "" : fg_single_run_summary(run),
		[FG_COL_DETAIL] = passed	 ? ""
				  : *run->detail ? run->detail
						 : run->tail,
		[FG_COL_SOURCE] = fg_source_names[FG_ISOLATED],
	};
	struct fg_buf row = { 0 };

	snprintf(try, sizeof(try), "%ld", number);
	snprintf(duration, sizeof(duration), "%.3f", run->process.seconds);
	for (size_t i = 0; i < FG_OBSERVATION_COLUMNS; i++) {
		const char *value = i < FG_JOB_COLUMNS ? log->job.values[i] : values[i];

		fg_tsv_escape(&row, value ? value : "");
		fg_buf_addc(&row, i + 1 < FG_OBSERVATION_COLUMNS ? '\t' : '\n');
	}
	write_out(log, &row);
}

void fg_rerun_log_close(struct fg_rerun_log *log)
{
	if (log->path && close(log->fd) != 0)
		fg_die_errno("cannot write to %s", log->path);
	fg_job_values_release(&log->job);
}
