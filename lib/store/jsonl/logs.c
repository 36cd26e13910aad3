#include "store/jsonl/logs.h"

#include "io/files.h"
#include "io/jsonl.h"
#include "store/store.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_KEPT_JOBS = 2000 };

struct log {
	char *job;	/* identifies the job, and sorts by its time */
	char *line;	/* the record as it is stored */
	size_t arrival; /* of two records of one job, the later one stays */
};

typedef FG_ARRAY(struct log) log_list;

static char *job_key(const cJSON *record)
{
	return fg_format("%s\t%s\t%s\t%09ld\t%s", fg_json_text(record, "time"),
			 fg_json_text(record, "workflow"), fg_json_text(record, "run"),
			 fg_json_count(record, "attempt"), fg_json_text(record, "cell"));
}

static void read_logs(log_list *logs, const char *const *paths)
{
	struct fg_jsonl in;

	fg_jsonl_open(&in, paths);
	for (cJSON *record; (record = fg_jsonl_next(&in)); cJSON_Delete(record)) {
		struct fg_buf line = { 0 };

		if (!fg_json_is(record, "kind", "log"))
			continue;
		/* These are true only of the triage that read the log. */
		cJSON_DeleteItemFromObjectCaseSensitive(record, "path");
		cJSON_DeleteItemFromObjectCaseSensitive(record, "as_of");
		cJSON_DeleteItemFromObjectCaseSensitive(fg_json_get(record, "cause"), "similar");
		fg_buf_add_json(&line, record);
		FG_PUSH(*logs, (struct log){ job_key(record), fg_buf_take(&line), logs->count });
	}
}

static int by_job_and_arrival(const void *a, const void *b)
{
	const struct log *left = a, *right = b;
	int order = strcmp(left->job, right->job);

	return order ? order : FG_COMPARE(left->arrival, right->arrival);
}

static bool is_last_of_its_job(const log_list *logs, size_t i)
{
	return i + 1 == logs->count || !fg_equal(logs->items[i].job, logs->items[i + 1].job);
}

void fg_log_records_add(const char *store, const char *const *paths)
{
	char *stored = fg_store_path(store, FG_STORE_LOGS);
	struct fg_buf text = { 0 };
	log_list logs = { 0 };
	size_t jobs_left = 0;

	if (fg_exists(stored))
		read_logs(&logs, (const char *const[]){ stored, NULL });
	read_logs(&logs, paths);
	FG_SORT(logs, by_job_and_arrival);
	for (size_t i = 0; i < logs.count; i++)
		jobs_left += is_last_of_its_job(&logs, i);
	for (size_t i = 0; i < logs.count; i++) {
		if (is_last_of_its_job(&logs, i) && jobs_left-- <= MAX_KEPT_JOBS)
			fg_buf_addf(&text, "%s\n", logs.items[i].line);
		free(logs.items[i].job);
		free(logs.items[i].line);
	}
	fg_store_write(store, FG_STORE_LOGS, fg_buf_text(&text), text.length);
	fg_buf_release(&text);
	free(logs.items);
	free(stored);
}
