#include "store/segments/rows.h"

#include "base/text.h"
#include "io/tsv.h"
#include "store/layout.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* If every row has a time of its own, the cache never hits and would grow without bound. */
enum { MAX_CACHED_JOBS = 1 << 15 };

static unsigned char has_special_byte(const char *text, size_t length)
{
	unsigned char found = 0;

	for (size_t i = 0; i < length; i++)
		found |= (unsigned char)(((signed char)text[i] < ' ') | (text[i] == '\\'));
	return found;
}

/* Whether the text is ASCII with nothing to escape. Fixed steps let the compiler vectorize it. */
static bool is_plain(const char *text, size_t length)
{
	enum { STEP = 16 };

	if (length < STEP)
		return !has_special_byte(text, length);
	for (size_t at = 0; at + STEP < length; at += STEP)
		if (has_special_byte(text + at, STEP))
			return false;
	return !has_special_byte(text + length - STEP, STEP);
}

/* Keys use this encoding too, so that a row and its stored copy have the same key. */
static void add_text(struct fg_buf *out, const struct fg_field *value)
{
	struct fg_buf valid = { 0 };

	if (is_plain(value->text, value->length)) {
		fg_buf_add(out, value->text, value->length);
		return;
	}
	fg_buf_add_utf8(&valid, value->text, value->length);
	fg_tsv_escape(out, valid.data);
	fg_buf_release(&valid);
}

static void add_column(struct fg_buf *out, const struct fg_table *row, size_t column)
{
	add_text(out, &row->values[column]);
	fg_buf_addc(out, '\t');
}

static void add_ordinal(struct fg_buf *out, const struct fg_table *row, size_t column)
{
	long ordinal = fg_row_ordinal(row, column);

	if (ordinal == 1)
		fg_buf_addc(out, '1');
	else
		fg_buf_addf(out, "%ld", ordinal);
}

/*
 * The status is part of the key, so that a failure is never dropped as a repeat of a stored pass.
 */
static void add_observation_key(struct fg_buf *key, const struct fg_table *row)
{
	add_column(key, row, FG_COL_TEST);
	add_ordinal(key, row, FG_COL_TRY);
	fg_buf_adds(key, fg_status_names[fg_row_status(row)]);
	fg_buf_adds(key, fg_source_names[fg_row_source(row)]);
}

static void add_manifest_key(struct fg_buf *key, const struct fg_table *row)
{
	for (size_t column = FG_JOB_COLUMNS; column < FG_MANIFEST_COLUMNS; column++)
		add_column(key, row, column);
}

const struct fg_stored_table fg_stored_observations = {
	FG_OBSERVATIONS,   "observations",	FG_STORE_OBSERVATIONS,
	fg_stored_columns, add_observation_key,
};
const struct fg_stored_table fg_stored_manifests = {
	FG_MANIFESTS, "manifests", FG_STORE_MANIFESTS, fg_manifest_columns, add_manifest_key,
};
const struct fg_stored_table *const fg_stored_tables[FG_TABLES] = { &fg_stored_observations,
								    &fg_stored_manifests };

static void add_job_key(struct fg_buf *out, const struct fg_table *row)
{
	add_column(out, row, FG_COL_WORKFLOW);
	add_column(out, row, FG_COL_RUN);
	add_ordinal(out, row, FG_COL_ATTEMPT);
	fg_buf_addc(out, '\t');
	add_text(out, &row->values[FG_COL_CELL]);
}

static struct fg_encoded_job encode_job(const struct fg_table *row)
{
	struct fg_encoded_job job = { .time = fg_row_time(row), .number = FG_NONE };
	struct fg_buf text = { 0 };

	for (size_t column = 0; column < FG_JOB_COLUMNS; column++) {
		/* An empty value stays empty: it says that the source did not know. */
		bool known = row->values[column].length;

		if (column == FG_COL_TIME)
			fg_buf_adds(&text, fg_time_text(job.time).text);
		else if (known && column == FG_COL_FORK)
			fg_buf_addc(&text, fg_row_fork(row) ? '1' : '0');
		else if (known && column == FG_COL_ATTEMPT)
			add_ordinal(&text, row, column);
		else
			add_text(&text, &row->values[column]);
		fg_buf_addc(&text, '\t');
	}
	job.length = text.length;
	job.columns = fg_buf_take(&text);
	add_job_key(&text, row);
	job.key = fg_strdup(text.data);
	fg_buf_addc(&text, '\t');
	add_column(&text, row, FG_COL_BRANCH);
	add_column(&text, row, FG_COL_COMMIT);
	fg_buf_addc(&text, fg_row_fork(row) ? '1' : '0');
	job.variant_length = text.length;
	job.variant = fg_buf_take(&text);
	return job;
}

static void release_job(struct fg_encoded_job *job)
{
	free(job->columns);
	free(job->key);
	free(job->variant);
}

static void clear_job_cache(struct fg_row_encoder *encoder)
{
	for (size_t i = 0; i < encoder->jobs.count; i++)
		release_job(&encoder->jobs.items[i]);
	encoder->jobs.count = 0;
	fg_map_release(&encoder->raw_columns);
}

static bool has_same_job_columns(const struct fg_buf *last_raw, const struct fg_field *values)
{
	size_t at = 0;

	for (size_t column = 0; column < FG_JOB_COLUMNS; column++) {
		size_t length = values[column].length;

		if (at + length >= last_raw->length || last_raw->data[at + length] ||
		    (length && memcmp(last_raw->data + at, values[column].text, length) != 0))
			return false;
		at += length + 1;
	}
	return true;
}

struct fg_encoded_job *fg_row_encode_job(struct fg_row_encoder *encoder, const struct fg_table *row)
{
	struct fg_buf *last_raw = &encoder->last_raw;

	if (has_same_job_columns(last_raw, row->values))
		return &encoder->jobs.items[encoder->last];
	if (encoder->jobs.count == MAX_CACHED_JOBS)
		clear_job_cache(encoder);
	fg_buf_cut(last_raw, 0);
	for (size_t column = 0; column < FG_JOB_COLUMNS; column++)
		fg_buf_add(last_raw, row->values[column].text, row->values[column].length + 1);
	encoder->last = fg_map_add(&encoder->raw_columns, last_raw->data, last_raw->length);
	if (encoder->last == encoder->jobs.count)
		FG_PUSH(encoder->jobs, encode_job(row));
	return &encoder->jobs.items[encoder->last];
}

static bool is_observation(const struct fg_table *row)
{
	return row->columns != fg_manifest_columns;
}

static void encode_value(struct fg_buf *line, const struct fg_table *row, size_t column)
{
	bool observation = is_observation(row);

	if (observation && column == FG_COL_TRY)
		add_ordinal(line, row, column);
	else if (observation && column == FG_COL_STATUS)
		fg_buf_adds(line, fg_status_names[fg_row_status(row)]);
	else if (observation && column == FG_COL_SOURCE)
		fg_buf_adds(line, fg_source_names[fg_row_source(row)]);
	else
		add_text(line, &row->values[column]);
}

struct fg_encoded_job *fg_row_encode(struct fg_row_encoder *encoder, const struct fg_table *row)
{
	struct fg_encoded_job *job = fg_row_encode_job(encoder, row);
	size_t count = is_observation(row) ? FG_COL_REPORT + 1 : FG_MANIFEST_COLUMNS;

	fg_buf_cut(&encoder->line, 0);
	fg_buf_add(&encoder->line, job->columns, job->length);
	for (size_t column = FG_JOB_COLUMNS; column < count; column++) {
		if (row->values[column].length)
			encode_value(&encoder->line, row, column);
		fg_buf_addc(&encoder->line, column + 1 < count ? '\t' : '\n');
	}
	return job;
}

void fg_row_encoder_release(struct fg_row_encoder *encoder)
{
	clear_job_cache(encoder);
	free(encoder->jobs.items);
	fg_buf_release(&encoder->line);
	fg_buf_release(&encoder->last_raw);
	*encoder = (struct fg_row_encoder){ 0 };
}

struct fg_encoded_job *fg_row_reencode_job(struct fg_row_encoder *encoder,
					   const struct fg_table *renamed)
{
	struct fg_encoded_job *job = &encoder->jobs.items[encoder->last];

	release_job(job);
	*job = encode_job(renamed);
	return job;
}

size_t fg_run_key_length(const char *job)
{
	size_t workflow = strcspn(job, "\t") + 1;

	return workflow + strcspn(job + workflow, "\t");
}

bool fg_commits_agree(const char *a, const char *b)
{
	return !strncasecmp(a, b, FG_MIN(strlen(a), strlen(b)));
}
