/* Prints the jobs that the store's tables do not have yet. */
#include "fetch/fetcher.h"
#include "io/files.h"
#include "io/tsv.h"
#include "store/tables/reader.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Only the file's name counts, because a store may be moved. */
static char *stored_key(const char *run, long attempt, const char *cell, const char *path)
{
	const char *slash = strrchr(path, '/');

	return fg_format("%s\n%ld\n%s\n%s", run, attempt, cell, slash ? slash + 1 : path);
}

static void note_stored(struct fg_fetcher *fetcher, const struct fg_table *row)
{
	const char *files[] = { "", row->values[FG_COL_PATH].text, row->values[FG_COL_LOG].text };

	for (size_t i = 0; i < FG_LENGTH(files); i++) {
		char *key = stored_key(row->values[FG_COL_RUN].text,
				       fg_row_ordinal(row, FG_COL_ATTEMPT),
				       row->values[FG_COL_CELL].text, files[i]);

		fg_map_adds(&fetcher->stored, key);
		free(key);
	}
}

void fg_fetch_read_stored(struct fg_fetcher *fetcher)
{
	struct fg_store_reader segments;
	struct fg_table row;

	fg_store_reader_open(&segments, fetcher->store, &fg_stored_manifests);
	for (size_t i = 0; i < segments.live.count; i++) {
		fg_table_open(&row, segments.live.items[i].path, fg_manifest_columns);
		while (fg_table_next(&row))
			note_stored(fetcher, &row);
		fg_table_close(&row);
	}
	fg_store_reader_close(&segments);
}

bool fg_fetch_is_stored(const struct fg_fetcher *fetcher, const struct fg_ci_run *run,
			const struct fg_ci_job *job, const char *path)
{
	char *key = stored_key(run->id.text, job->attempt, job->name.cell, path);
	bool stored = fg_map_finds(&fetcher->stored, key) != FG_NONE;

	free(key);
	return stored;
}

static bool is_new(const struct fg_fetcher *fetcher, const struct fg_ci_run *run,
		   const struct fg_ci_job *job, const char *path)
{
	return (fetcher->settings->reprint || !fg_fetch_is_stored(fetcher, run, job, path)) &&
	       (!*path || fg_exists(path));
}

void fg_fetch_print_header(void)
{
	struct fg_buf header = { 0 };

	fg_table_header(&header, fg_manifest_columns);
	fputs(fg_buf_text(&header), stdout);
	fg_buf_release(&header);
}

void fg_fetch_print_row(const struct fg_fetcher *fetcher, const struct fg_ci_run *run,
			const struct fg_ci_job *job, const char *path, const char *log)
{
	/* A first attempt takes the run's time, so that a queue cannot reorder commits. */
	struct fg_time_text time = fg_time_text(job->attempt > 1 ? job->started : run->created);
	char *attempt = fg_format("%ld", job->attempt);
	const char *values[FG_MANIFEST_COLUMNS] = {
		[FG_COL_REPO] = fetcher->github->repo,
		[FG_COL_WORKFLOW] = run->workflow,
		[FG_COL_RUN] = run->id.text,
		[FG_COL_ATTEMPT] = attempt,
		[FG_COL_TIME] = time.text,
		[FG_COL_EVENT] = run->event,
		[FG_COL_BRANCH] = run->branch,
		[FG_COL_COMMIT] = run->commit,
		[FG_COL_CELL] = job->name.cell,
		[FG_COL_FORK] = run->untrusted ? "1" : "",
		[FG_COL_URL] = job->url,
		[FG_COL_CONCLUSION] = job->conclusion,
		[FG_COL_PATH] = path,
		[FG_COL_LOG] = log,
	};
	struct fg_buf line = { 0 };

	for (size_t i = 0; i < FG_MANIFEST_COLUMNS; i++) {
		fg_buf_adds(&line, i ? "\t" : "");
		fg_tsv_escape(&line, values[i]);
	}
	puts(fg_buf_text(&line));
	fg_buf_release(&line);
	free(attempt);
}

static void print_job(const struct fg_fetcher *fetcher, const struct fg_ci_run *run,
		      const struct fg_ci_job *job)
{
	char *log_path = fg_fetch_log_path(fetcher, run, job);
	const char *log = job->log.state == FG_COPY_TAKEN && fg_exists(log_path) ? log_path : "";
	bool printed = false;

	for (size_t i = 0; i < run->artifacts.count; i++) {
		const struct fg_ci_artifact *artifact = &run->artifacts.items[i];

		if (artifact->job != job || artifact->copy.state != FG_COPY_TAKEN)
			continue;
		char *path = fg_fetch_report_path(fetcher, run, artifact);

		if (is_new(fetcher, run, job, path)) {
			fg_fetch_print_row(fetcher, run, job, path, log);
			printed = true;
		}
		free(path);
	}
	/* A row would have passes inferred for a job whose report we saw to be empty or cut off. */
	bool misleading = job->green && fg_ci_job_has(run, job, FG_COPY_SPOILT);

	if (!printed && !misleading && is_new(fetcher, run, job, log))
		fg_fetch_print_row(fetcher, run, job, "", log);
	free(log_path);
}

static bool has_report(const struct fg_ci_run *run)
{
	for (size_t i = 0; i < run->artifacts.count; i++)
		if (run->artifacts.items[i].copy.state == FG_COPY_TAKEN)
			return true;
	return false;
}

static bool has_red_cell(struct fg_fetcher *fetcher, const struct fg_ci_run *run)
{
	for (size_t i = 0; i < run->jobs.count; i++)
		if (run->jobs.items[i].red && fg_fetch_is_cell(fetcher, run, &run->jobs.items[i]))
			return true;
	return false;
}

/*
 * Artifacts often expire before their runs. Beyond a workflow's oldest report, passes would be
 * inferred and failures unseen, and every old flake would look like a new regression. So from the
 * first red run there, backwards, green jobs are left out.
 */
static bool *find_expired(struct fg_fetcher *fetcher)
{
	size_t count = fetcher->runs.count;
	struct horizon {
		size_t oldest_report; /* the run's place plus one, or 0 */
		bool passed;
	} *horizons = fg_alloc(count + 1, sizeof(*horizons));
	bool *expired = fg_alloc(count + 1, sizeof(*expired));
	struct fg_map workflows = { 0 };

	for (size_t i = 0; i < count; i++)
		if (fetcher->runs.items[i].mainline && has_report(&fetcher->runs.items[i]))
			horizons[fg_map_adds(&workflows, fetcher->runs.items[i].workflow)]
				.oldest_report = i + 1;
	for (size_t i = 0; i < count; i++) {
		const struct fg_ci_run *run = &fetcher->runs.items[i];
		struct horizon *horizon = &horizons[fg_map_adds(&workflows, run->workflow)];

		if (run->mainline && i >= horizon->oldest_report)
			expired[i] = horizon->passed |= has_red_cell(fetcher, run);
	}
	fg_map_release(&workflows);
	free(horizons);
	return expired;
}

void fg_fetch_print_manifest(struct fg_fetcher *fetcher)
{
	bool *expired = find_expired(fetcher), any_report = false;

	fg_fetch_print_header();
	for (size_t i = fetcher->runs.count; i--;) {
		const struct fg_ci_run *run = &fetcher->runs.items[i];

		any_report |= has_report(run);
		for (size_t j = 0; run->settled && j < run->jobs.count; j++) {
			const struct fg_ci_job *job = &run->jobs.items[j];

			if (fg_fetch_is_cell(fetcher, run, job) && !(expired[i] && job->green))
				print_job(fetcher, run, job);
		}
	}
	if (!any_report && fetcher->runs.count && !fetcher->trouble && !fetcher->put_off)
		fg_warn("warning: found no test report in the artifacts of %zu run%s; upload "
			"them with actions/upload-artifact and 'if: always()'",
			fetcher->runs.count, fg_plural((long)fetcher->runs.count));
	free(expired);
}
