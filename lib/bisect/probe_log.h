/*
 * The probe log is the file from which an interrupted fg-bisect resumes. It holds JSON lines: a
 * header that identifies the search, and then one record for each probe.
 */
#ifndef FG_BISECT_PROBE_LOG_H
#define FG_BISECT_PROBE_LOG_H

#include "bisect/range.h"
#include "io/jsonl.h"

struct fg_probe_log {
	char *path;
	int fd;		      /* -1 if none could be kept */
	bool at_default_path; /* the user gave no --log */
};

/*
 * Opens and locks the log at `path`, or in the repository's .git if that is NULL. `fingerprint` is
 * a hash of all that decides a run's outcome. Unless `fresh`, the probes in the log are appended to
 * `records`; each is of a commit in `range`. If the file is not this search's log, this dies and
 * leaves it as it was.
 */
void fg_probe_log_open(struct fg_probe_log *log, const char *path,
		       const struct fg_bisect_range *range, const char *fingerprint, bool fresh,
		       fg_record_list *records);
void fg_probe_log_add(const struct fg_probe_log *log, const cJSON *record);

/* A log at the default path is removed once the search is `over`, so that the next starts anew. */
void fg_probe_log_close(struct fg_probe_log *log, bool over);

#endif
