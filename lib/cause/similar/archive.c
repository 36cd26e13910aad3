#include "cause/similar/archive.h"

#include "io/files.h"
#include "io/jsonl.h"
#include "stats/history/cache.h"
#include "stats/history/failure_modes.h"
#include "stats/history/pack.h"
#include "store/store.h"
#include "store/tables/reader.h"

#include <stdlib.h>
#include <string.h>

enum { LINES_AROUND = 8, KEPT_MESSAGE = 1000 };

static const char *keep(struct fg_archive *archive, const char *text)
{
	size_t length = fg_utf8_clip(text, strlen(text), KEPT_MESSAGE);

	return fg_map_key(&archive->strings, fg_map_add(&archive->strings, text, length));
}

/* The way's number. The first message and context stand for it. */
static uint32_t add_way(struct fg_archive *archive, struct fg_way way, const char *context)
{
	char *name = fg_format("%s %s", way.signature, way.test);
	uint32_t number = fg_map_adds(&archive->way_names, name);

	free(name);
	if (number >= archive->ways.count) {
		fg_likeness_add(&archive->texts, way.message, context);
		way.signature = keep(archive, way.signature);
		way.message = keep(archive, way.message);
		FG_PUSH(archive->ways, way);
	}
	return number;
}

struct failures {
	struct fg_archive *archive;
	uint32_t *way_of_fault; /* FG_NONE for one with no message */
};

static void add_failure(void *context, struct fg_result result)
{
	const struct failures *failures = context;
	const struct fg_history *history = &failures->archive->history;
	const struct fg_job *job = &history->jobs.items[result.job];
	uint32_t way = failures->way_of_fault[result.failure_mode];

	if (way != FG_NONE)
		FG_PUSH(failures->archive->ways.items[way].occurrences,
			(struct fg_occurrence){
				.time = job->time,
				.run = job->text[FG_COL_RUN],
				.url = job->text[FG_COL_URL],
				.test = history->failure_modes.items[result.failure_mode].test,
				.job = result.job });
}

static void add_failures(struct fg_archive *archive)
{
	const struct fg_history *history = &archive->history;
	struct failures failures = { archive,
				     fg_alloc(history->failure_modes.count, sizeof(uint32_t)) };

	for (size_t i = 0; i < history->failure_modes.count; i++) {
		const struct fg_failure_mode *fault = &history->failure_modes.items[i];
		struct fg_way way = { .test = fg_map_key(&history->test_names, fault->test),
				      .signature =
					      fg_map_key(&history->signatures, fault->signature),
				      .message = fault->message };

		failures.way_of_fault[i] =
			*way.message ? add_way(archive, way, fault->detail) : FG_NONE;
	}
	for (size_t i = 0; i < history->tests.count; i++)
		if (history->tests.items[i].failed)
			fg_test_visit_results(&history->tests.items[i], true, add_failure,
					      &failures);
	free(failures.way_of_fault);
}

bool fg_run_is_later(fg_time time, const char *run, fg_time other_time, const char *other_run)
{
	return time != other_time ? time > other_time : fg_natural_compare(run, other_run) > 0;
}

struct pass_search {
	const struct fg_history *history;
	const struct fg_job *failed;
	struct fg_last_pass found;
};

static void note_pass(void *context, struct fg_result result)
{
	struct pass_search *search = context;
	const struct fg_job *job = &search->history->jobs.items[result.job];

	if (result.status == FG_PASS && job->cell == search->failed->cell &&
	    job->text[FG_COL_BRANCH] == search->failed->text[FG_COL_BRANCH] &&
	    fg_run_is_later(job->time, job->text[FG_COL_RUN], search->found.time,
			    search->found.run))
		search->found = (struct fg_last_pass){ job->time, job->text[FG_COL_RUN] };
}

struct fg_last_pass fg_archive_last_pass(const struct fg_archive *archive,
					 const struct fg_occurrence *occurrence)
{
	const struct fg_history *history = &archive->history;
	struct pass_search search = { history,
				      &history->jobs.items[occurrence->job],
				      { FG_NO_TIME, "" } };

	fg_test_visit_results(&history->tests.items[occurrence->test], false, note_pass, &search);
	return search.found;
}

char *fg_log_context(const cJSON *record)
{
	const cJSON *excerpt = fg_json_get(record, "cause.excerpt"), *line;
	long error = fg_json_count(record, "cause.line.line");
	int at = 0, middle = cJSON_GetArraySize(excerpt) - 1;
	struct fg_buf text = { 0 };

	cJSON_ArrayForEach (line, excerpt) {
		if (error ? fg_json_count(line, "line") == error
			  : fg_json_is(line, "text", fg_json_text(record, "message")))
			middle = at;
		at++;
	}
	at = 0;
	cJSON_ArrayForEach (line, excerpt)
		if (abs(at++ - middle) <= LINES_AROUND)
			fg_buf_addf(&text, "%s\n", fg_json_text(line, "text"));
	return fg_buf_take(&text);
}

static void add_log(struct fg_archive *archive, const cJSON *record)
{
	struct fg_occurrence occurrence = {
		.time = fg_json_time(record, "time"),
		.run = keep(archive, fg_json_text(record, "run")),
		.url = keep(archive, fg_json_text(record, "url")),
		.test = FG_NONE,
		.job = FG_NONE,
		.passed_on_rerun = fg_json_flag(record, "passed_on_rerun"),
	};

	if (fg_time_is_wrong(occurrence.time)) {
		fg_wrong_times_add(&archive->history.wrong_jobs, 1, occurrence.time,
				   occurrence.run);
		return;
	}
	char *context = fg_log_context(record);
	uint32_t way = add_way(archive,
			       (struct fg_way){ .test = "",
						.signature = fg_json_text(record, "signature"),
						.message = fg_json_text(record, "message") },
			       context);

	FG_PUSH(archive->ways.items[way].occurrences, occurrence);
	free(context);
}

static void read_logs(struct fg_archive *archive, const char *path)
{
	const char *paths[] = { path, NULL };
	struct fg_jsonl in;

	if (!fg_exists(path))
		return;
	fg_jsonl_open(&in, paths);
	for (cJSON *record; (record = fg_jsonl_next(&in)); cJSON_Delete(record))
		if (*fg_json_text(record, "signature") && !fg_json_flag(record, "fork"))
			add_log(archive, record);
}

void fg_archive_read(struct fg_archive *archive, const char *store)
{
	char *logs = fg_format("%s/logs.jsonl", store);
	char *cache = fg_format("%s/" FG_STORE_STATS_CACHE, store);
	struct fg_store_reader segments;

	archive->history.window.as_of = FG_NO_TIME;
	fg_store_reader_open(&segments, store, &fg_stored_observations);
	for (size_t i = 0; i < segments.live.count; i++) {
		char *entry = fg_history_cache_path(cache, segments.live.items[i].path);

		fg_history_read_cached(&archive->history, segments.live.items[i].path, entry);
		free(entry);
	}
	fg_store_reader_close(&segments);
	fg_failure_modes_redact(&archive->history);
	add_failures(archive);
	read_logs(archive, logs);
	fg_wrong_times_warn(&archive->history.wrong_results, "result");
	fg_wrong_times_warn(&archive->history.wrong_jobs, "log");
	free(cache);
	free(logs);
}

void fg_archive_release(struct fg_archive *archive)
{
	for (size_t i = 0; i < archive->ways.count; i++)
		free(archive->ways.items[i].occurrences.items);
	free(archive->ways.items);
	fg_history_release(&archive->history);
	fg_likeness_release(&archive->texts);
	fg_map_release(&archive->strings);
	fg_map_release(&archive->way_names);
}
