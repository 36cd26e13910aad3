#include "records/observation.h"

#include "base/number.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

#define JOB_COLUMNS                                                                                \
	[FG_COL_REPO] = { "repo", false }, [FG_COL_WORKFLOW] = { "workflow", false },              \
	[FG_COL_RUN] = { "run", true }, [FG_COL_ATTEMPT] = { "attempt", false },                   \
	[FG_COL_TIME] = { "time", false }, [FG_COL_EVENT] = { "event", false },                    \
	[FG_COL_BRANCH] = { "branch", false }, [FG_COL_COMMIT] = { "commit", false },              \
	[FG_COL_CELL] = { "cell", false }, [FG_COL_FORK] = { "fork", false },                      \
	[FG_COL_URL] = { "url", false }

#define RESULT_COLUMNS                                                                             \
	[FG_COL_TEST] = { "test", true }, [FG_COL_TRY] = { "try", false },                         \
	[FG_COL_STATUS] = { "status", true }, [FG_COL_DURATION] = { "duration", false },           \
	[FG_COL_FILE] = { "file", false }, [FG_COL_MESSAGE] = { "message", false },                \
	[FG_COL_DETAIL] = { "detail", false }, [FG_COL_SOURCE] = { "source", false }

const struct fg_column fg_observation_columns[] = {
	JOB_COLUMNS,
	RESULT_COLUMNS,
	[FG_OBSERVATION_COLUMNS] = { 0 },
};

const struct fg_column fg_stored_columns[] = {
	JOB_COLUMNS,
	RESULT_COLUMNS,
	[FG_COL_REPORT] = { "report", false },
	{ 0 },
};

const struct fg_column fg_renamed_columns[] = {
	JOB_COLUMNS,
	RESULT_COLUMNS,
	[FG_COL_REPORT] = { "report", false },
	[FG_COL_REPORTED_AS] = { "reported_as", false },
	{ 0 },
};

const struct fg_column fg_manifest_columns[] = {
	JOB_COLUMNS,
	[FG_COL_CONCLUSION] = { "conclusion", false },
	[FG_COL_PATH] = { "path", false },
	[FG_COL_LOG] = { "log", false },
	[FG_MANIFEST_COLUMNS] = { 0 },
};

const char *const fg_status_names[] = { "pass", "fail", "error", "skip" };
const char *const fg_source_names[] = { "", "isolated", "cached" };

enum fg_status fg_row_status(const struct fg_table *row)
{
	static const struct {
		const char *word;
		enum fg_status status;
	} spellings[] = {
		{ "pass", FG_PASS },	 { "fail", FG_FAIL },	 { "skip", FG_SKIP },
		{ "error", FG_ERROR },	 { "passed", FG_PASS },	 { "ok", FG_PASS },
		{ "success", FG_PASS },	 { "failed", FG_FAIL },	 { "failure", FG_FAIL },
		{ "errored", FG_ERROR }, { "skipped", FG_SKIP }, { "ignored", FG_SKIP },
		{ "disabled", FG_SKIP }, { "pending", FG_SKIP },
	};

	if (row->values[FG_COL_STATUS].length == 4 &&
	    !memcmp(row->values[FG_COL_STATUS].text, "pass", 4))
		return FG_PASS;
	for (size_t i = 0; i < FG_LENGTH(spellings); i++)
		if (!strcasecmp(row->values[FG_COL_STATUS].text, spellings[i].word))
			return spellings[i].status;
	fg_table_reject(row, FG_COL_STATUS, "expected pass, fail, error or skip");
}

enum fg_source fg_row_source(const struct fg_table *row)
{
	if (!row->values[FG_COL_SOURCE].length)
		return FG_FROM_SUITE;
	for (enum fg_source source = FG_ISOLATED; source <= FG_CACHED; source++)
		if (!strcasecmp(row->values[FG_COL_SOURCE].text, fg_source_names[source]))
			return source;
	fg_table_reject(row, FG_COL_SOURCE, "expected isolated, cached or nothing");
}

long fg_row_ordinal(const struct fg_table *row, size_t column)
{
	const struct fg_field *value = &row->values[column];
	long ordinal;

	if (!value->length || (value->length == 1 && value->text[0] == '1'))
		return 1;
	if (!fg_parse_count(value->text, &ordinal))
		fg_table_reject(row, column, "expected 1, 2, 3 and so on");
	return ordinal;
}

fg_time fg_row_time(const struct fg_table *row)
{
	const struct fg_field *value = &row->values[FG_COL_TIME];
	fg_time time = FG_NO_TIME;
	const char *problem = value->length ? fg_parse_time(value->text, &time) : NULL;

	if (problem)
		fg_table_reject(row, FG_COL_TIME, problem);
	return time;
}

bool fg_row_fork(const struct fg_table *row)
{
	const struct fg_field *value = &row->values[FG_COL_FORK];
	bool fork = false;

	if (value->length && !fg_parse_bool(value->text, &fork))
		fg_table_reject(row, FG_COL_FORK, "expected 1, 0 or nothing");
	return fork;
}

size_t fg_package_length(const char *text)
{
	size_t length = 0;

	while (length < FG_PACKAGE_LIMIT &&
	       (isalnum((unsigned char)text[length]) || (unsigned char)text[length] >= 0x80 ||
		(text[length] && strchr("-_.+", text[length]))))
		length++;
	return length;
}

const char *fg_row_package(const struct fg_table *row)
{
	const char *mark = strchr(row->values[FG_COL_REPORT].text, FG_PACKAGE_MARK);

	return mark && !mark[1 + fg_package_length(mark + 1)] ? mark + 1 : "";
}

char *fg_test_in_package(const char *test, const char *package)
{
	return fg_format("%s[in %s]", test, package);
}
