#include "fetch/context/builds.h"

#include "io/files.h"
#include "io/tsv.h"
#include "store/segments/index_file.h"
#include "store/tables/reader.h"

#include <stdlib.h>
#include <string.h>

/* Of the newest rows under one id; 0 if there are none. A fetched row has its build's start. */
struct fg_fetch_build_times {
	fg_time fetched, pushed;
};

int fg_fetch_own_id_length(const char *run)
{
	const char *suffix = strstr(run, FG_REUSED_RUN);

	return (int)(suffix ? (size_t)(suffix - run) : strlen(run));
}

static struct fg_fetch_build_times *times_of(struct fg_fetch_builds *builds, const char *run)
{
	uint32_t number = fg_map_add(&builds->ids, run, (size_t)fg_fetch_own_id_length(run));

	if (number == builds->times.count)
		FG_PUSH(builds->times, (struct fg_fetch_build_times){ 0 });
	return &builds->times.items[number];
}

/* Only a fetch gives a row of Jenkins's a `repo`. */
void fg_fetch_builds_add_manifest_row(struct fg_fetch_builds *builds, const char *workflow,
				      const struct fg_table *row)
{
	const char *path = row->values[FG_COL_PATH].text;
	fg_time time;

	if (!fg_equal(row->values[FG_COL_WORKFLOW].text, workflow) ||
	    !fg_equal(row->values[FG_COL_REPO].text, workflow) ||
	    fg_parse_time(row->values[FG_COL_TIME].text, &time))
		return;
	struct fg_fetch_build_times *times = times_of(builds, row->values[FG_COL_RUN].text);

	times->fetched = FG_MAX(times->fetched, time);
	if (strstr(fg_file_name(path), FG_CI_TEST_REPORT))
		builds->has_test_reports = true;
	else if (*path)
		builds->has_files = true;
}

void fg_fetch_builds_add_results(struct fg_fetch_builds *builds, const char *workflow,
				 const char *store)
{
	struct fg_store_reader reader;
	struct fg_job_cursor cursor = { .segments = &reader.live };
	struct fg_buf prefix = { 0 };

	fg_tsv_escape(&prefix, workflow);
	fg_buf_addc(&prefix, '\t');
	fg_store_reader_open(&reader, store, &fg_stored_observations);
	fg_index_files_load(store, &fg_stored_observations, &reader.live);
	for (const struct fg_stored_job *job; (job = fg_job_cursor_next(&cursor));) {
		if (!fg_starts_with(job->key, prefix.data))
			continue;
		const char *start = job->key + prefix.length;
		char *run = fg_strndup(start, strcspn(start, "\t"));
		struct fg_fetch_build_times *times = times_of(builds, run);

		if (!times->fetched || job->latest > times->fetched) {
			times->pushed = job->latest == FG_NO_TIME
						? fg_time_now()
						: FG_MAX(times->pushed, job->latest);
			builds->has_files = true;
		}
		free(run);
	}
	fg_store_reader_close(&reader);
	fg_buf_release(&prefix);
}

static struct fg_fetch_build_times find(const struct fg_fetch_builds *builds,
					const struct fg_ci_run *run)
{
	uint32_t number = fg_map_finds(&builds->ids, run->id.text);

	return number == FG_NONE ? (struct fg_fetch_build_times){ 0 } : builds->times.items[number];
}

bool fg_fetch_build_was_fetched(const struct fg_fetch_builds *builds, const struct fg_ci_run *run)
{
	return find(builds, run).fetched >= run->created;
}

/* A pushed row may have its report's time, in any zone. */
bool fg_fetch_build_was_pushed(const struct fg_fetch_builds *builds, const struct fg_ci_run *run)
{
	return find(builds, run).pushed + FG_DAY >= run->created;
}

void fg_fetch_builds_release(struct fg_fetch_builds *builds)
{
	fg_map_release(&builds->ids);
	free(builds->times.items);
}
