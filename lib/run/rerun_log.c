#include "run/rerun_log.h"

#include "io/files.h"
#include "io/tsv.h"

#include <fcntl.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

static void write_out(struct fg_rerun_log *out, struct fg_buf *text)
{
	fg_write_all(out->fd, out->path, text->data, text->length);
	fg_buf_release(text);
}

void fg_rerun_log_open(struct fg_rerun_log *out, const char *path)
{
	struct fg_time_text now = fg_time_text(time(NULL));
	struct fg_buf header = { 0 };
	char run[64];

	snprintf(run, sizeof(run), "rerun-%s-%ld", now.text, (long)getpid());
	fg_job_from_environment(&out->job);
	fg_job_offer(&out->job, FG_COL_RUN, run);
	fg_job_offer(&out->job, FG_COL_TIME, now.text);
	out->path = path;
	out->fd = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
	if (out->fd < 0)
		fg_die_errno("cannot write to %s", path);
	fg_table_header(&header, fg_observation_columns);
	write_out(out, &header);
}

void fg_rerun_log_add(void *isolated, const struct fg_single_run *one, const char *file,
		      long number)
{
	struct fg_rerun_log *out = isolated;
	bool passed = one->trial == FG_TRIAL_PASSED;
	char try[32], duration[32];
	const char *values[FG_OBSERVATION_COLUMNS] = {
		[FG_COL_TEST] = one->test,
		[FG_COL_TRY] = try,
		[FG_COL_STATUS] = fg_status_names[passed ? FG_PASS : FG_FAIL],
		[FG_COL_DURATION] = duration,
		[FG_COL_FILE] = file,
		[FG_COL_MESSAGE] = passed ? "" : fg_single_run_summary(one),
		[FG_COL_DETAIL] = passed	 ? ""
				  : *one->detail ? one->detail
						 : one->tail,
		[FG_COL_SOURCE] = fg_source_names[FG_ISOLATED],
	};
	struct fg_buf row = { 0 };

	snprintf(try, sizeof(try), "%ld", number);
	snprintf(duration, sizeof(duration), "%.3f", one->process.seconds);
	for (size_t i = 0; i < FG_OBSERVATION_COLUMNS; i++) {
		const char *value = i < FG_JOB_COLUMNS ? out->job.values[i] : values[i];

		fg_tsv_escape(&row, value ? value : "");
		fg_buf_addc(&row, i + 1 < FG_OBSERVATION_COLUMNS ? '\t' : '\n');
	}
	write_out(out, &row);
}

void fg_rerun_log_close(struct fg_rerun_log *out)
{
	if (out->path && close(out->fd) != 0)
		fg_die_errno("cannot write to %s", out->path);
	fg_job_values_release(&out->job);
}
