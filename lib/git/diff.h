/* Reads unified diffs: git's, those of diff -u, and either inside a mail or a log. */
#ifndef FG_GIT_DIFF_H
#define FG_GIT_DIFF_H

#include "base/text.h"

/* A line of the new file. Its text has no line end and is not followed by a NUL. */
struct fg_diff_line {
	const char *text;
	size_t length;
	long number; /* from 1; 0 for a hunk's heading, which lies somewhere above the hunk */
	bool added;
	bool cut; /* code was removed right after it */
};

struct fg_diff_file {
	char *path; /* the new one, as the diff spells it, without git's prefix; untrusted */
	FG_ARRAY(struct fg_diff_line) lines;
};

/* A file recurs if several patches touch it. Deleted and binary files are left out. */
typedef FG_ARRAY(struct fg_diff_file) fg_diff;

/*
 * The lines point into `text`, which loses its colours and must outlive them. Dies, naming `name`,
 * if a hunk is damaged, or if there is text but no diff in it.
 */
void fg_diff_parse(fg_diff *diff, struct fg_buf *text, const char *name);

/* The same for a file or "-", which may be compressed; `text` starts empty and receives it. */
void fg_diff_read(fg_diff *diff, struct fg_buf *text, const char *path);
void fg_diff_release(fg_diff *diff);

/* Takes the line at `*at`, less carriage returns at its end and a byte order mark; moves past it.
 */
struct fg_diff_line fg_diff_take_line(const char **at, const char *end);

#endif
