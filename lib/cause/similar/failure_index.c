#include "cause/similar/failure_index.h"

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

static const char *keep(struct fg_failure_index *index, const char *text)
{
	size_t length = fg_utf8_clip(text, strlen(text), KEPT_MESSAGE);

	return fg_map_key(&index->strings, fg_map_add(&index->strings, text, length));
}

/* Returns the failure's number. Only its first message and context are indexed. */
static uint32_t index_failure(struct fg_failure_index *index, struct fg_indexed_failure failure,
			      const char *context)
{
	char *name = fg_format("%s %s", failure.signature, failure.test);
	uint32_t number = fg_map_adds(&index->failure_names, name);

	free(name);
	if (number >= index->failures.count) {
		fg_tfidf_add(&index->texts, failure.message, context);
		failure.signature = keep(index, failure.signature);
		failure.message = keep(index, failure.message);
		FG_PUSH(index->failures, failure);
	}
	return number;
}

struct visit {
	struct fg_failure_index *index;
	uint32_t *failure_of_mode; /* FG_NONE for one with no message */
};

static void add_failure(void *context, struct fg_result result)
{
	const struct visit *visit = context;
	const struct fg_history *history = &visit->index->history;
	const struct fg_job *job = &history->jobs.items[result.job];
	uint32_t failure = visit->failure_of_mode[result.failure_mode];

	if (failure != FG_NONE)
		FG_PUSH(visit->index->failures.items[failure].occurrences,
			(struct fg_occurrence){
				.time = job->time,
				.run = job->text[FG_COL_RUN],
				.url = job->text[FG_COL_URL],
				.test = history->failure_modes.items[result.failure_mode].test,
				.job = result.job });
}

static void add_failures(struct fg_failure_index *index)
{
	const struct fg_history *history = &index->history;
	struct visit visit = { index, fg_alloc(history->failure_modes.count, sizeof(uint32_t)) };

	for (size_t i = 0; i < history->failure_modes.count; i++) {
		const struct fg_failure_mode *mode = &history->failure_modes.items[i];
		struct fg_indexed_failure failure = {
			.test = fg_map_key(&history->test_names, mode->test),
			.signature = fg_map_key(&history->signatures, mode->signature),
			.message = mode->message
		};

		visit.failure_of_mode[i] =
			*failure.message ? index_failure(index, failure, mode->detail) : FG_NONE;
	}
	for (size_t i = 0; i < history->tests.count; i++)
		if (history->tests.items[i].failed)
			fg_test_visit_results(&history->tests.items[i], true, add_failure, &visit);
	free(visit.failure_of_mode);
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

	if (result.status == FG_PASS && job->name == search->failed->name &&
	    job->text[FG_COL_BRANCH] == search->failed->text[FG_COL_BRANCH] &&
	    fg_run_is_later(job->time, job->text[FG_COL_RUN], search->found.time,
			    search->found.run))
		search->found = (struct fg_last_pass){ job->time, job->text[FG_COL_RUN] };
}

struct fg_last_pass fg_failure_index_last_pass(const struct fg_failure_index *index,
					       const struct fg_occurrence *occurrence)
{
	const struct fg_history *history = &index->history;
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

static void add_log(struct fg_failure_index *index, const cJSON *record)
{
	struct fg_occurrence occurrence = {
		.time = fg_json_time(record, "time"),
		.run = keep(index, fg_json_text(record, "run")),
		.url = keep(index, fg_json_text(record, "url")),
		.test = FG_NONE,
		.job = FG_NONE,
		.passed_on_rerun = fg_json_flag(record, "passed_on_rerun"),
	};

	if (fg_time_is_wrong(occurrence.time)) {
		fg_wrong_times_add(&index->history.wrong_jobs, 1, occurrence.time, occurrence.run);
		return;
	}
	char *context = fg_log_context(record);
	uint32_t failure = index_failure(
		index,
		(struct fg_indexed_failure){ .test = "",
					     .signature = fg_json_text(record, "signature"),
					     .message = fg_json_text(record, "message") },
		context);

	FG_PUSH(index->failures.items[failure].occurrences, occurrence);
	free(context);
}

static void read_logs(struct fg_failure_index *index, const char *path)
{
	const char *paths[] = { path, NULL };
	struct fg_jsonl in;

	if (!fg_exists(path))
		return;
	fg_jsonl_open(&in, paths);
	for (cJSON *record; (record = fg_jsonl_next(&in)); cJSON_Delete(record))
		if (*fg_json_text(record, "signature") && !fg_json_flag(record, "fork"))
			add_log(index, record);
}

void fg_failure_index_read(struct fg_failure_index *index, const char *store)
{
	char *logs = fg_store_path(store, FG_STORE_LOGS);
	char *cache = fg_format("%s/" FG_STORE_STATS_CACHE, store);
	struct fg_store_reader segments;

	index->history.window.as_of = FG_NO_TIME;
	fg_store_reader_open(&segments, store, &fg_stored_observations);
	for (size_t i = 0; i < segments.live.count; i++) {
		char *entry = fg_history_cache_path(cache, segments.live.items[i].path);

		fg_history_read_cached(&index->history, segments.live.items[i].path, entry);
		free(entry);
	}
	fg_store_reader_close(&segments);
	fg_failure_modes_redact(&index->history);
	add_failures(index);
	read_logs(index, logs);
	fg_wrong_times_warn(&index->history.wrong_results, "result");
	fg_wrong_times_warn(&index->history.wrong_jobs, "log");
	free(cache);
	free(logs);
}

void fg_failure_index_release(struct fg_failure_index *index)
{
	for (size_t i = 0; i < index->failures.count; i++)
		free(index->failures.items[i].occurrences.items);
	free(index->failures.items);
	fg_history_release(&index->history);
	fg_tfidf_release(&index->texts);
	fg_map_release(&index->strings);
	fg_map_release(&index->failure_names);
}
