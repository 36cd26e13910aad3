/* The file from which a search resumes: a line that names the search, then its probe records. */
#ifndef FG_BISECT_LOG_H
#define FG_BISECT_LOG_H

#include "bisect/span.h"
#include "io/jsonl.h"

struct fg_probe_log {
	char *path;
	int fd;	    /* -1 if none could be kept */
	bool usual; /* we chose its place */
};

/*
 * Opens and locks the log at `path`, or with NULL in the repository's .git. `trial` is a digest of
 * all that decides a run's outcome. Unless `fresh`, the probes that it holds are added to `probes`,
 * each of a commit in `span`. Dies on a file that is not this search's log, and leaves it as it
 * was.
 */
void fg_probe_log_open(struct fg_probe_log *log, const char *path, const struct fg_span *span,
		       const char *trial, bool fresh, fg_record_list *probes);
void fg_probe_log_add(const struct fg_probe_log *log, const cJSON *record);

/* A log in the usual place is removed once the search is `over`, so that the next starts anew. */
void fg_probe_log_close(struct fg_probe_log *log, bool over);

#endif
