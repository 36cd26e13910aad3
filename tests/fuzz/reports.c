/* Test reports of every format, plain or in archives: the rows must be ones that we can read. */
#include "fuzz.h"

#include "formats/registry.h"
#include "reports/convert/convert.h"
#include "reports/rename.h"
#include "reports/results.h"

static void convert(const struct fg_buf *input)
{
	struct fg_renamer renamer = { 0 };
	const struct fg_conversion conversion = { .flags.values[FG_COL_RUN] = "1",
						  .formats = fg_formats_named(""),
						  .jobs = 1,
						  .renamer = &renamer };
	const char *paths[] = { fuzz_file(0, input), NULL };
	struct fg_table table;

	fuzz_capture(1);
	fg_convert(&conversion, paths);
	fg_renamer_release(&renamer);
	fuzz_expect_acceptance();
	fg_table_open(&table, fuzz_captured(1), fg_observation_columns);
	while (fg_table_next(&table)) {
		fg_row_status(&table);
		fg_row_source(&table);
		fg_row_time(&table);
		CHECK(fg_row_ordinal(&table, FG_COL_TRY) >= 1);
		for (size_t i = FG_COL_TEST; i < FG_OBSERVATION_COLUMNS; i++)
			CHECK(fg_utf8_valid(table.values[i].text, table.values[i].length));
	}
	CHECK(!table.part);
	fg_table_close(&table);
}

void fuzz_one(const struct fg_buf *input)
{
	fuzz_attempt(convert, input);
}
