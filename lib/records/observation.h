/*
 * The columns of the two TSV tables that FlakeGuard reads and writes. An observation is one result
 * of one test in one CI job. A manifest has a row for each job, with its report and its log.
 * flakeguard-observations(5) defines both. The enums here index a row's values; see io/table.h.
 */
#ifndef FG_RECORDS_OBSERVATION_H
#define FG_RECORDS_OBSERVATION_H

#include "base/timestamp.h"
#include "io/table.h"

/* Both tables start with the job's columns, so one piece of code reads a job from either. */
enum fg_job_column {
	FG_COL_REPO,
	FG_COL_WORKFLOW,
	FG_COL_RUN,
	FG_COL_ATTEMPT,
	FG_COL_TIME,
	FG_COL_EVENT,
	FG_COL_BRANCH,
	FG_COL_COMMIT,
	FG_COL_CELL,
	FG_COL_FORK,
	FG_COL_URL,
	FG_JOB_COLUMNS
};

enum fg_observation_column {
	FG_COL_TEST = FG_JOB_COLUMNS,
	FG_COL_TRY,
	FG_COL_STATUS,
	FG_COL_DURATION,
	FG_COL_FILE,
	FG_COL_MESSAGE,
	FG_COL_DETAIL,
	FG_COL_SOURCE,
	FG_OBSERVATION_COLUMNS
};

enum fg_manifest_column {
	FG_COL_CONCLUSION = FG_JOB_COLUMNS,
	FG_COL_PATH,
	FG_COL_LOG,
	FG_MANIFEST_COLUMNS
};

/* Two more columns of observations. The store adds the first, and id rules add the second. */
enum { FG_COL_REPORT = FG_OBSERVATION_COLUMNS, FG_COL_REPORTED_AS, FG_RENAMED_COLUMNS };

extern const struct fg_column fg_manifest_columns[], fg_observation_columns[];
extern const struct fg_column fg_stored_columns[];  /* observations, up to FG_COL_REPORT */
extern const struct fg_column fg_renamed_columns[]; /* observations, up to FG_COL_REPORTED_AS */

/* If CI gives a second run the same id, the store tells them apart like this: "5~reuse2". */
#define FG_REUSED_RUN "~reuse"

/* If a report shows that some of its tests are missing, one row's `detail` starts with this. */
#define FG_INCOMPLETE_MARK "[incomplete report] "

/*
 * One test case can report several failures. In its `detail`, each after the first is a line with
 * the first of these marks, its message, a line with the second mark, and its own detail.
 */
#define FG_ANOTHER_FAILURE "[another failure]"
#define FG_ITS_DETAIL "[its detail]"

enum fg_status { FG_PASS, FG_FAIL, FG_ERROR, FG_SKIP };

/* Whether a result comes from the whole suite, from running the test alone, or from a cache. */
enum fg_source { FG_FROM_SUITE, FG_ISOLATED, FG_CACHED };

extern const char *const fg_status_names[], *const fg_source_names[];

/* Parse one value of the table's current row. A bad value ends the program, naming its line. */
enum fg_status fg_row_status(const struct fg_table *row);
enum fg_source fg_row_source(const struct fg_table *row);
long fg_row_ordinal(const struct fg_table *row, size_t column); /* attempt or try; 1 if empty */
fg_time fg_row_time(const struct fg_table *row);		/* FG_NO_TIME if empty */
bool fg_row_fork(const struct fg_table *row);

/* A report's id may end in this mark and the name of its package. */
#define FG_PACKAGE_MARK '@'
enum { FG_PACKAGE_LIMIT = 63 };

/* How much of the text could be a package's name. */
size_t fg_package_length(const char *text);

/* The row's package, or "". The table must have the columns up to FG_COL_REPORT. */
const char *fg_row_package(const struct fg_table *row);

/* The id for a test whose own id is in several packages: "ID[in PACKAGE]". The caller frees it. */
char *fg_test_in_package(const char *test, const char *package);

#endif
