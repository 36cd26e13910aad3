/* A store's failures, grouped by the way in which they failed. Private to similar.c. */
#ifndef FG_CAUSE_ARCHIVE_H
#define FG_CAUSE_ARCHIVE_H

#include "base/json.h"
#include "cause/likeness.h"

/* Its strings belong to the archive, and are "" where unknown. */
struct fg_sighting {
	fg_time time;
	const char *run, *url;
	uint32_t place; /* in `passes`; FG_NONE for a log */
	bool passed_on_rerun;
};

/* One signature of one test, or of logs. */
struct fg_way {
	const char *test, *signature, *message;
	FG_ARRAY(struct fg_sighting) sightings;
};

struct fg_last_pass {
	fg_time time;
	const char *run;
};

/* Zero it to start. */
struct fg_archive {
	FG_ARRAY(struct fg_way) ways;
	struct fg_likeness texts;	      /* numbered as the ways are */
	FG_ARRAY(struct fg_last_pass) passes; /* of a test that has failed, in a cell on a branch */
	struct fg_map strings, way_names, places, tests;
	struct fg_wrong_times wrong;
};

void fg_archive_read(struct fg_archive *archive, const char *store);
void fg_archive_release(struct fg_archive *archive);

/* The lines of a log record's excerpt that lie around its error. The caller frees them. */
char *fg_log_context(const cJSON *record);

#endif
