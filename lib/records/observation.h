/* The columns of observations and manifests; see flakeguard-observations(5). */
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

/*
 * Two columns of observations that only the store needs. It keeps `report`, which is the last of
 * fg_stored_columns. Only id rules add `reported_as`; fg_renamed_columns has both.
 */
enum { FG_COL_REPORT = FG_OBSERVATION_COLUMNS, FG_COL_REPORTED_AS, FG_RENAMED_COLUMNS };
extern const struct fg_column fg_stored_columns[], fg_renamed_columns[];

extern const struct fg_column fg_observation_columns[], fg_manifest_columns[];

/* A store puts this and a count after an id that another run has had, as in "5~reuse2". */
#define FG_REUSED_RUN "~reuse"

/* Starts the detail of one row of a report that shows that tests are missing. */
#define FG_INCOMPLETE_MARK "[incomplete report] "

/* Lines of a detail: before the message of a test case's next failure, and after that message. */
#define FG_ANOTHER_FAILURE "[another failure]"
#define FG_ITS_DETAIL "[its detail]"

enum fg_status { FG_PASS, FG_FAIL, FG_ERROR, FG_SKIP };
enum fg_source { FG_FROM_SUITE, FG_ISOLATED, FG_CACHED };

extern const char *const fg_status_names[], *const fg_source_names[];

/* Typed values of the current row. Each dies, naming the place, on a value that it cannot read. */
enum fg_status fg_row_status(const struct fg_table *row);
enum fg_source fg_row_source(const struct fg_table *row);
long fg_row_ordinal(const struct fg_table *row, size_t column); /* attempt or try; 1 if empty */
fg_time fg_row_time(const struct fg_table *row);		/* FG_NO_TIME if empty */
bool fg_row_fork(const struct fg_table *row);

#endif
