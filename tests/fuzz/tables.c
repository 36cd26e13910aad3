/* Observations and, after a form feed, a manifest: row by row, and then on to fg-stats's records.
 */
#include "fuzz.h"

#include "io/jsonl.h"
#include "io/tsv.h"
#include "records/observation.h"
#include "stats/stats.h"

#include <string.h>

enum { OBSERVATIONS, MANIFEST, STATS };

static void check_escapes(const struct fg_buf *input)
{
	struct fg_buf field = { 0 };

	fg_buf_adds(&field, "");
	fg_tsv_escape(&field, input->data);
	CHECK(!strpbrk(field.data, "\t\r\n"));
	fg_tsv_unescape(field.data, field.length);
	CHECK(fg_equal(field.data, input->data));
	fg_buf_release(&field);
}

static void read_rows(const struct fg_buf *input)
{
	struct fg_table table;

	fg_table_open(&table, fuzz_file(OBSERVATIONS, input), fg_observation_columns);
	while (fg_table_next(&table))
		for (size_t i = 0; i < FG_OBSERVATION_COLUMNS; i++) {
			CHECK(strlen(table.values[i].text) == table.values[i].length);
			CHECK(table.values[i].length || !fg_observation_columns[i].required);
		}
	fg_table_close(&table);
}

static void check_counts(const char *path)
{
	const char *paths[] = { path, NULL };
	struct fg_jsonl in;

	fuzz_expect_acceptance();
	fg_jsonl_open(&in, paths);
	for (cJSON *record; (record = fg_jsonl_next(&in)); cJSON_Delete(record)) {
		if (!fg_json_is(record, "kind", "test"))
			continue;
		CHECK(fg_json_count(record, "failures") <= fg_json_count(record, "executions"));
		CHECK(fg_json_real(record, "rate") >= 0 && fg_json_real(record, "rate") <= 1);
	}
}

static void pool(const struct fg_buf *input)
{
	struct fg_history history = {
		.window = { .as_of = FG_NO_TIME, .days = 90, .recent_days = 14 },
		.infer_passes = true,
	};
	const struct fg_map nobody = { 0 };
	struct fg_stats_settings settings = {
		.all = true,
		.priors = fg_default_priors,
		.quarantined = &nobody,
	};

	settings.priors.incident_size = 3;
	fg_history_read(&history, fuzz_part_file(input, OBSERVATIONS));
	if (fuzz_part(input, MANIFEST).length)
		fg_history_read_manifest(&history, fuzz_part_file(input, MANIFEST));
	fuzz_capture(STATS);
	fg_stats_print(&history, &settings);
	fg_history_release(&history);
	check_counts(fuzz_captured(STATS));
}

void fuzz_one(const struct fg_buf *input)
{
	check_escapes(input);
	fuzz_attempt(read_rows, input);
	fuzz_attempt(pool, input);
}
