#include "stats/evidence/place.h"

#include "base/text.h"

#include <string.h>

#define NAME_CHARACTERS "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ-._"

/* The job column that a placeholder such as "{run}" at `text` names, or FG_JOB_COLUMNS. */
static size_t placeholder_at(const char *text)
{
	for (size_t column = 0; *text == '{' && column < FG_JOB_COLUMNS; column++) {
		const char *name = fg_observation_columns[column].name;

		if (fg_starts_with(text + 1, name) && text[1 + strlen(name)] == '}')
			return column;
	}
	return FG_JOB_COLUMNS;
}

/* Percent-encodes the value. The suffix that a store gives a reused run id is no part of a link. */
static void add_value(struct fg_buf *url, const struct fg_job *job, size_t column)
{
	const char *value = job->text[column];
	const char *end = column == FG_COL_RUN ? strstr(value, FG_REUSED_RUN) : NULL;

	for (const char *at = value; *at && at != end; at++)
		fg_buf_addf(url, strchr(NAME_CHARACTERS "/", *at) ? "%c" : "%%%02X",
			    (unsigned char)*at);
}

/* No link is guessed: a repository's name and a run id do not say which service or host it is. */
static const char *url_of(const struct fg_history *history, const struct fg_job *job,
			  struct fg_arena *arena)
{
	const char *pattern = history->run_url;
	struct fg_buf url = { 0 };

	if (*job->text[FG_COL_URL] || !pattern)
		return job->text[FG_COL_URL];
	for (const char *at = pattern; *at; at++) {
		size_t column = placeholder_at(at);

		if (column == FG_JOB_COLUMNS) {
			fg_buf_addc(&url, *at);
		} else {
			add_value(&url, job, column);
			at = strchr(at, '}');
		}
	}
	const char *kept = fg_arena_strdup(arena, fg_buf_text(&url));

	fg_buf_release(&url);
	return kept;
}

static struct fg_record_place place_of(const struct fg_history *history, const struct fg_job *job,
				       const char *cell, struct fg_arena *arena)
{
	return (struct fg_record_place){ .run = job->text[FG_COL_RUN],
					 .time = history->runs.items[job->run].time,
					 .commit = fg_run_commit(history, job->run),
					 .cell = cell,
					 .url = url_of(history, job, arena) };
}

struct fg_record_place fg_place_of_run(const struct fg_history *history, uint32_t run,
				       struct fg_arena *arena)
{
	return place_of(history, history->runs.items[run].first, "", arena);
}

struct fg_record_place fg_place_of_job(const struct fg_history *history, uint32_t job,
				       struct fg_arena *arena)
{
	return place_of(history, &history->jobs.items[job],
			history->jobs.items[job].text[FG_COL_CELL], arena);
}

cJSON *fg_place_write_run(cJSON *parent, const char *key, const struct fg_history *history,
			  uint32_t run)
{
	struct fg_arena arena = { 0 };
	struct fg_record_place place = fg_place_of_run(history, run, &arena);
	cJSON *object = fg_json_set_object(parent, key);

	fg_schema_write(&fg_record_place_schema, &place, object);
	fg_arena_release(&arena);
	return object;
}

void fg_place_write_url(cJSON *object, const struct fg_history *history, const struct fg_job *job)
{
	struct fg_arena arena = { 0 };

	fg_json_set_nonempty(object, "url", url_of(history, job, &arena));
	fg_arena_release(&arena);
}
