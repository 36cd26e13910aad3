#include "stats/history/history.h"

#include "records/mainline.h"
#include "stats/history/pack.h"

#include <stdlib.h>
#include <string.h>

static const char *intern_field(struct fg_history *history, const struct fg_field *field)
{
	return fg_map_key(&history->strings,
			  fg_map_add(&history->strings, field->text, field->length));
}

const char *fg_history_intern(struct fg_history *history, const char *text)
{
	return fg_map_key(&history->strings, fg_map_adds(&history->strings, text));
}

struct fg_job fg_history_parse_job(struct fg_history *history, const struct fg_table *row)
{
	struct fg_job job = {
		.time = fg_row_time(row),
		.attempt = fg_row_ordinal(row, FG_COL_ATTEMPT),
	};

	for (size_t column = 0; column < FG_JOB_COLUMNS; column++) {
		bool is_text =
			column != FG_COL_TIME && column != FG_COL_ATTEMPT && column != FG_COL_FORK;

		job.text[column] = is_text ? intern_field(history, &row->values[column]) : "";
	}
	const char *branch = fg_branch_short_name(job.text[FG_COL_BRANCH]);

	job.text[FG_COL_BRANCH] = fg_history_intern(history, branch);
	return job;
}

/* Each field takes a minimum, a maximum or a sum, so the order of the rows does not matter. */
static void merge_job(struct fg_job *job, const struct fg_job *more)
{
	if (job->time == FG_NO_TIME || (more->time != FG_NO_TIME && more->time < job->time))
		job->time = more->time;
	for (size_t column = 0; column < FG_JOB_COLUMNS; column++)
		if (strcmp(more->text[column], job->text[column]) > 0)
			job->text[column] = more->text[column];
	job->conclusion = FG_MAX(job->conclusion, more->conclusion);
	job->rows += more->rows;
	job->first_passes += more->first_passes;
	job->listed |= more->listed;
	job->has_failure |= more->has_failure;
	job->has_retry |= more->has_retry;
	job->has_cached |= more->has_cached;
	job->has_non_failure |= more->has_non_failure;
}

/* Jenkins and others number each branch's runs from 1, so the branch is part of the identity. */
uint32_t fg_history_add_job(struct fg_history *history, struct fg_job job)
{
	const uintptr_t key[] = {
		(uintptr_t)job.text[FG_COL_WORKFLOW], (uintptr_t)job.text[FG_COL_RUN],
		(uintptr_t)job.text[FG_COL_CELL],     (uintptr_t)job.attempt,
		(uintptr_t)job.text[FG_COL_BRANCH],
	};
	uint32_t number = fg_map_add(&history->job_keys, key, sizeof(key));

	if (number < history->jobs.count) {
		merge_job(&history->jobs.items[number], &job);
		return number;
	}
	job.name = fg_map_adds(&history->job_names, job.text[FG_COL_CELL]);
	FG_PUSH(history->jobs, job);
	return number;
}

uint32_t fg_history_add_test(struct fg_history *history, const char *name, size_t length)
{
	uint32_t number = fg_map_add(&history->test_names, name, length);

	if (number == history->tests.count)
		FG_PUSH(history->tests, (struct fg_test){ .file = "",
							  .file_time = FG_NO_TIME,
							  .first_run = FG_NONE });
	return number;
}

/* Between rows of the same time the greater name wins, so that their order does not matter. */
void fg_history_set_test_file(struct fg_history *history, struct fg_test *test, const char *file,
			      fg_time time)
{
	if (!*file || time < test->file_time)
		return;
	int order = strcmp(file, test->file);

	if (order > 0 || (order && time > test->file_time))
		test->file = fg_history_intern(history, file);
	test->file_time = time;
}

static void release_packs(struct fg_history *history)
{
	while (history->packs) {
		struct fg_pack *pack = history->packs;

		history->packs = pack->next;
		fg_buf_release(&pack->bytes);
		free(pack->jobs.items);
		free(pack->packages.items);
		free(pack->failure_modes.items);
		free(pack->tests);
		free(pack);
	}
}

void fg_history_release(struct fg_history *history)
{
	for (size_t i = 0; i < history->tests.count; i++) {
		free(history->tests.items[i].results.items);
		free(history->tests.items[i].cached_jobs.items);
	}
	for (size_t i = 0; i < history->failure_modes.count; i++) {
		free(history->failure_modes.items[i].message);
		free(history->failure_modes.items[i].detail);
	}
	release_packs(history);
	free(history->tests.items);
	free(history->failure_modes.items);
	free(history->jobs.items);
	free(history->runs.items);
	free(history->ranked_jobs.items);
	free(history->first_in_cell);
	free(history->cell_rank);
	fg_map_release(&history->strings);
	fg_map_release(&history->test_names);
	fg_map_release(&history->cell_names);
	fg_map_release(&history->job_names);
	fg_map_release(&history->packages);
	fg_map_release(&history->shard_patterns);
	fg_mainline_vote_release(&history->vote);
	free(history->names);
	fg_map_release(&history->signatures);
	fg_map_release(&history->signature_lists);
	fg_map_release(&history->job_keys);
	fg_map_release(&history->failure_mode_keys);
}
