/* A search index of the failures in a store, of tests and of logs. Only similar.c uses it. */
#ifndef FG_CAUSE_SIMILAR_FAILURE_INDEX_H
#define FG_CAUSE_SIMILAR_FAILURE_INDEX_H

#include "cause/similar/tfidf.h"
#include "io/json.h"
#include "stats/history/history.h"

/* One time that a failure happened. Its strings belong to the index, and are "" where unknown. */
struct fg_occurrence {
	fg_time time;
	const char *run, *url;
	uint32_t test, job; /* in the history; FG_NONE for a log */
	bool passed_on_rerun;
};

/* One signature of one test, or of logs. */
struct fg_indexed_failure {
	const char *test, *signature, *message;
	FG_ARRAY(struct fg_occurrence) occurrences;
};

struct fg_last_pass {
	fg_time time;
	const char *run;
};

/* Zero it to start. */
struct fg_failure_index {
	FG_ARRAY(struct fg_indexed_failure) failures;
	struct fg_tfidf texts; /* numbered as `failures` is */
	struct fg_history history;
	struct fg_map strings, failure_names;
};

void fg_failure_index_read(struct fg_failure_index *index, const char *store);

/* Whether the first run is later than the other: by time or, if those are equal, by id. */
bool fg_run_is_later(fg_time time, const char *run, fg_time other_time, const char *other_run);

/* The latest pass of that test in the same cell and branch; FG_NO_TIME and "" if there is none. */
struct fg_last_pass fg_failure_index_last_pass(const struct fg_failure_index *index,
					       const struct fg_occurrence *occurrence);
void fg_failure_index_release(struct fg_failure_index *index);

/* The lines of a log record's excerpt that lie around its error. The caller frees them. */
char *fg_log_context(const cJSON *record);

#endif
