#include "cause/archive.h"

#include "base/files.h"
#include "base/records.h"
#include "history/signature.h"
#include "store/segments.h"

#include <stdlib.h>
#include <string.h>

enum { LINES_AROUND = 8, KEPT_MESSAGE = 1000 };

static const char *keep(struct fg_archive *archive, const char *text)
{
	size_t length = fg_utf8_clip(text, strlen(text), KEPT_MESSAGE);

	return fg_map_key(&archive->strings, fg_map_add(&archive->strings, text, length));
}

static void add_sighting(struct fg_archive *archive, struct fg_way way, const char *context,
			 struct fg_sighting sighting)
{
	if (fg_time_is_wrong(sighting.time)) {
		fg_wrong_times_add(&archive->wrong, 1, sighting.time, sighting.run);
		return;
	}
	char *name = fg_format("%s %s", way.signature, way.test);
	uint32_t number = fg_map_adds(&archive->way_names, name);

	free(name);
	if (number >= archive->ways.count) {
		fg_likeness_add(&archive->texts, way.message, context);
		way.test = fg_map_key(&archive->tests, fg_map_adds(&archive->tests, way.test));
		way.signature = keep(archive, way.signature);
		way.message = keep(archive, way.message);
		FG_PUSH(archive->ways, way);
	}
	sighting.run = keep(archive, sighting.run);
	sighting.url = keep(archive, sighting.url);
	FG_PUSH(archive->ways.items[number].sightings, sighting);
}

static void name_place(struct fg_buf *name, const struct fg_table *row)
{
	static const int columns[] = { FG_COL_TEST, FG_COL_CELL, FG_COL_BRANCH };

	fg_buf_cut(name, 0);
	for (size_t i = 0; i < FG_LENGTH(columns); i++)
		fg_buf_add(name, row->values[columns[i]].text, row->values[columns[i]].length + 1);
}

static void add_failure(struct fg_archive *archive, const struct fg_table *row, struct fg_buf *name)
{
	const char *message = row->values[FG_COL_MESSAGE].text;
	struct fg_signature signature = fg_signature(message);

	name_place(name, row);
	uint32_t place = fg_map_add(&archive->places, name->data, name->length);

	if (place >= archive->passes.count)
		FG_PUSH(archive->passes, (struct fg_last_pass){ FG_NO_TIME, "" });
	add_sighting(archive,
		     (struct fg_way){ .test = row->values[FG_COL_TEST].text,
				      .signature = signature.text,
				      .message = message },
		     row->values[FG_COL_DETAIL].text,
		     (struct fg_sighting){ .time = fg_row_time(row),
					   .run = row->values[FG_COL_RUN].text,
					   .url = row->values[FG_COL_URL].text,
					   .place = place });
}

/* Only passes stored after a failure are noted, so memory grows with the failures alone. */
static void add_pass(struct fg_archive *archive, const struct fg_table *row, struct fg_buf *name)
{
	if (fg_map_finds(&archive->tests, row->values[FG_COL_TEST].text) == FG_NONE)
		return;
	name_place(name, row);
	uint32_t place = fg_map_find(&archive->places, name->data, name->length);
	fg_time time = place == FG_NONE ? FG_NO_TIME : fg_row_time(row);

	if (place != FG_NONE && time >= archive->passes.items[place].time &&
	    !fg_time_is_wrong(time))
		archive->passes.items[place] =
			(struct fg_last_pass){ time, keep(archive, row->values[FG_COL_RUN].text) };
}

static void read_segment(struct fg_archive *archive, const char *path)
{
	struct fg_buf name = { 0 };
	struct fg_table row;

	fg_table_open(&row, path, fg_observation_columns);
	while (fg_table_next(&row)) {
		enum fg_status status = fg_row_status(&row);

		if (status == FG_SKIP || fg_row_fork(&row) || fg_row_source(&row) == FG_CACHED)
			continue;
		if (status == FG_PASS)
			add_pass(archive, &row, &name);
		else if (row.values[FG_COL_MESSAGE].length)
			add_failure(archive, &row, &name);
	}
	fg_table_close(&row);
	fg_buf_release(&name);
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
	char *context = fg_log_context(record);

	add_sighting(archive,
		     (struct fg_way){ .test = "",
				      .signature = fg_json_text(record, "signature"),
				      .message = fg_json_text(record, "message") },
		     context,
		     (struct fg_sighting){
			     .time = fg_json_time(record, "time"),
			     .run = fg_json_text(record, "run"),
			     .url = fg_json_text(record, "url"),
			     .place = FG_NONE,
			     .passed_on_rerun = fg_json_flag(record, "passed_on_rerun"),
		     });
	free(context);
}

static void read_logs(struct fg_archive *archive, const char *path)
{
	const char *paths[] = { path, NULL };
	struct fg_records in;

	if (!fg_exists(path))
		return;
	fg_records_open(&in, paths);
	for (cJSON *record; (record = fg_records_next(&in)); cJSON_Delete(record))
		if (*fg_json_text(record, "signature") && !fg_json_flag(record, "fork"))
			add_log(archive, record);
}

void fg_archive_read(struct fg_archive *archive, const char *store)
{
	char *logs = fg_format("%s/logs.jsonl", store);
	struct fg_segments segments;

	fg_segments_open(&segments, store, &fg_stored_observations);
	for (size_t i = 0; i < segments.live.count; i++)
		read_segment(archive, segments.live.items[i].path);
	fg_segments_close(&segments);
	read_logs(archive, logs);
	free(logs);
	fg_wrong_times_warn(&archive->wrong, "failure");
}

void fg_archive_release(struct fg_archive *archive)
{
	for (size_t i = 0; i < archive->ways.count; i++)
		free(archive->ways.items[i].sightings.items);
	free(archive->ways.items);
	free(archive->passes.items);
	fg_likeness_release(&archive->texts);
	fg_map_release(&archive->strings);
	fg_map_release(&archive->way_names);
	fg_map_release(&archive->places);
	fg_map_release(&archive->tests);
}
