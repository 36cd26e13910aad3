/* The state of one walk, which walk.c and unpack.c share. */
#ifndef FG_REPORTS_DISCOVER_SEARCH_H
#define FG_REPORTS_DISCOVER_SEARCH_H

#include "reports/discover/read_queue.h"

#include <sys/stat.h>

/* The account of an outermost archive, with those inside it. */
struct fg_unpacking {
	struct archive *outermost;
	int nesting;
	int64_t bytes;
	long members;
	const char *excess;		    /* the limit that it has passed, or NULL */
	FG_ARRAY(struct fg_finding *) held; /* while it may yet prove to be a bomb */
};

struct fg_report_search {
	const struct fg_walk *walk;
	struct fg_backlog *backlog;
	struct fg_buf path;
	size_t named_length;
	long seen; /* reports, good or bad */
	FG_ARRAY(struct stat) folders;
	struct fg_unpacking unpacking;
};

/* `seekable` is the stream's descriptor, or -1. What was `named` must hold a report. */
void fg_visit_stream(struct fg_report_search *search, struct fg_stream *in, int seekable,
		     bool named);

/* Says what is wrong with the current path. */
void fg_visit_failed(struct fg_report_search *search, const char *problem);

/* Returns false if the stream is no archive. */
bool fg_visit_archive(struct fg_report_search *search, struct fg_stream *in, int seekable,
		      bool named);

/* Whether the archive being read has so far unpacked as fast as a bomb. */
bool fg_may_be_bomb(const struct fg_unpacking *unpacking);

/* Passes a finding to the backlog, once it is clear that it comes from no bomb. */
void fg_hand_over(struct fg_report_search *search, struct fg_finding *finding);

#endif
