#include "store/segments/job_index.h"

#include "base/text.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define HEADER                                                                                     \
	"workflow\trun\tattempt\tcell\tbranch\tcommit\tfork\tearliest\tlatest\trows\tsum\treports\n"

enum { KEY_FIELDS = 4 };
enum { BRANCH, COMMIT, FORK, EARLIEST, LATEST, ROWS, SUM, REPORTS, OTHER_FIELDS };

struct fg_partial_job {
	struct fg_stored_job counts; /* without its strings */
	struct fg_buf reports;
	size_t last_report; /* where in `reports` the one that was added last starts */
};

static fg_time parse_seconds(const char *text)
{
	return *text ? strtoll(text, NULL, 10) : FG_NO_TIME;
}

static bool parse_job(char *line, struct fg_stored_job *job)
{
	char *fields[OTHER_FIELDS], *at = line;

	for (int i = 1; i < KEY_FIELDS + OTHER_FIELDS; i++) {
		at = strchr(at, '\t');
		if (!at)
			return false;
		if (i >= KEY_FIELDS) {
			*at = '\0';
			fields[i - KEY_FIELDS] = at + 1;
		}
		at++;
	}
	*job = (struct fg_stored_job){
		.key = line,
		.branch = fields[BRANCH],
		.commit = fields[COMMIT],
		.fork = *fields[FORK] == '1',
		.earliest = parse_seconds(fields[EARLIEST]),
		.latest = parse_seconds(fields[LATEST]),
		.rows = strtol(fields[ROWS], NULL, 10),
		.sum = strtoull(fields[SUM], NULL, 16),
		.reports = fields[REPORTS],
	};
	return true;
}

struct fg_job_index *fg_job_index_parse(const char *text)
{
	if (!fg_starts_with(text, HEADER))
		return NULL;
	struct fg_job_index *index = fg_alloc(1, sizeof(*index));
	struct fg_stored_job job;

	index->text = fg_strdup(text + strlen(HEADER));
	for (char *line = index->text, *end; (end = strchr(line, '\n')); line = end + 1) {
		*end = '\0';
		if (!parse_job(line, &job)) {
			fg_job_index_free(index);
			return NULL;
		}
		FG_PUSH(index->jobs, job);
	}
	return index;
}

void fg_job_index_free(struct fg_job_index *index)
{
	if (!index)
		return;
	free(index->text);
	free(index->jobs.items);
	free(index);
}

void fg_job_index_header(struct fg_buf *out)
{
	fg_buf_adds(out, HEADER);
}

static void add_seconds(struct fg_buf *out, fg_time time)
{
	fg_buf_addc(out, '\t');
	if (time != FG_NO_TIME)
		fg_buf_addf(out, "%" PRId64, time);
}

static void add_counts(struct fg_buf *out, const struct fg_stored_job *job, const char *reports)
{
	add_seconds(out, job->earliest);
	add_seconds(out, job->latest);
	fg_buf_addf(out, "\t%ld\t%" PRIx64 "\t%s\n", job->rows, job->sum, reports);
}

void fg_job_index_line(struct fg_buf *out, const struct fg_stored_job *job)
{
	fg_buf_addf(out, "%s\t%s\t%s\t%d", job->key, job->branch, job->commit, job->fork);
	add_counts(out, job, job->reports);
}

static uint32_t find_variant(struct fg_job_index_builder *builder,
			     const struct fg_encoded_job *encoded)
{
	const struct fg_map *variants = &builder->variants;

	if (builder->jobs.count &&
	    variants->keys.items[builder->last].length == encoded->variant_length &&
	    !memcmp(fg_map_key(variants, builder->last), encoded->variant, encoded->variant_length))
		return builder->last;
	return fg_map_add_after(&builder->variants, builder->last, encoded->variant,
				encoded->variant_length);
}

static void add_report(struct fg_job_index_builder *builder, struct fg_partial_job *job,
		       const struct fg_field *report)
{
	if (job->reports.length - job->last_report == report->length + 1 &&
	    !memcmp(job->reports.data + job->last_report, report->text, report->length))
		return;
	fg_buf_cut(&builder->key, 0);
	fg_buf_add(&builder->key, &builder->last, sizeof(builder->last));
	fg_buf_add(&builder->key, report->text, report->length);
	if (!fg_map_add_new(&builder->reports, builder->key.data, builder->key.length))
		return;
	job->last_report = job->reports.length;
	fg_buf_addf(&job->reports, "%s ", report->text);
}

/* Hashes the test, the try, the status and the duration, which any copy of the report shares. */
static uint64_t hash_result(const struct fg_table *row)
{
	const struct fg_field *test = &row->values[FG_COL_TEST];
	const struct fg_field *duration = &row->values[FG_COL_DURATION];
	uint64_t hash = (uint64_t)fg_row_ordinal(row, FG_COL_TRY) << 2 | fg_row_status(row);

	hash = fg_stable_hash(hash, test->text, test->length);
	return fg_stable_hash(hash, duration->text, duration->length);
}

void fg_job_index_add_row(struct fg_job_index_builder *builder,
			  const struct fg_row_encoder *encoder, const struct fg_table *row)
{
	const struct fg_encoded_job *encoded = &encoder->jobs.items[encoder->last];

	builder->last = find_variant(builder, encoded);
	if (builder->last == builder->jobs.count)
		FG_PUSH(builder->jobs,
			(struct fg_partial_job){
				.counts = { .earliest = FG_NO_TIME, .latest = FG_NO_TIME } });
	struct fg_partial_job *job = &builder->jobs.items[builder->last];
	struct fg_stored_job *counts = &job->counts;

	if (encoded->time != counts->latest && encoded->time != FG_NO_TIME &&
	    !fg_time_is_wrong(encoded->time)) {
		if (counts->earliest == FG_NO_TIME || encoded->time < counts->earliest)
			counts->earliest = encoded->time;
		counts->latest = FG_MAX(counts->latest, encoded->time);
	}
	counts->rows++;
	if (row->columns == fg_manifest_columns)
		return;
	counts->sum += hash_result(row);
	if (row->values[FG_COL_REPORT].length)
		add_report(builder, job, &row->values[FG_COL_REPORT]);
}

struct fg_job_index *fg_job_index_finish(struct fg_job_index_builder *builder)
{
	struct fg_buf text = { 0 };

	fg_job_index_header(&text);
	for (uint32_t i = 0; i < builder->jobs.count; i++) {
		struct fg_partial_job *job = &builder->jobs.items[i];

		fg_buf_adds(&text, fg_map_key(&builder->variants, i));
		add_counts(&text, &job->counts, fg_buf_text(&job->reports));
		fg_buf_release(&job->reports);
	}
	struct fg_job_index *index = fg_job_index_parse(text.data);

	fg_buf_release(&text);
	fg_buf_release(&builder->key);
	fg_map_release(&builder->variants);
	fg_map_release(&builder->reports);
	free(builder->jobs.items);
	*builder = (struct fg_job_index_builder){ 0 };
	return index;
}
