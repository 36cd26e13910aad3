/* A store's failures, grouped by the way in which they failed. Private to similar.c. */
#ifndef FG_CAUSE_SIMILAR_ARCHIVE_H
#define FG_CAUSE_SIMILAR_ARCHIVE_H

#include "cause/similar/likeness.h"
#include "io/json.h"
#include "stats/history/history.h"

/* Its strings belong to the archive, and are "" where unknown. */
struct fg_occurrence {
	fg_time time;
	const char *run, *url;
	uint32_t test, job; /* in the history; FG_NONE for a log */
	bool passed_on_rerun;
};

/* One signature of one test, or of logs. */
struct fg_way {
	const char *test, *signature, *message;
	FG_ARRAY(struct fg_occurrence) occurrences;
};

struct fg_last_pass {
	fg_time time;
	const char *run;
};

/* Zero it to start. */
struct fg_archive {
	FG_ARRAY(struct fg_way) ways;
	struct fg_likeness texts; /* numbered as the ways are */
	struct fg_history history;
	struct fg_map strings, way_names;
};

void fg_archive_read(struct fg_archive *archive, const char *store);

/* Orders runs by time, and those of one time or of none by id. */
bool fg_run_is_later(fg_time time, const char *run, fg_time other_time, const char *other_run);

/* The latest pass of the occurrence's test in its cell, on its branch; FG_NO_TIME and "" if none.
 */
struct fg_last_pass fg_archive_last_pass(const struct fg_archive *archive,
					 const struct fg_occurrence *occurrence);
void fg_archive_release(struct fg_archive *archive);

/* The lines of a log record's excerpt that lie around its error. The caller frees them. */
char *fg_log_context(const cJSON *record);

#endif
