/*
 * A parser for unified diffs: git's or those of `diff -u`, even inside a mail or `git log -p`. It
 * keeps only the new side of each file, which is what fg-lint and fg-ask review.
 */
#ifndef FG_GIT_DIFF_H
#define FG_GIT_DIFF_H

#include "base/text.h"

/* A line of the new file. `text` is not NUL-terminated, and has no line ending. */
struct fg_diff_line {
	const char *text;
	size_t length;
	long number; /* from 1; 0 for the function name that follows "@@" in a hunk's header */
	bool added;
	bool cut; /* the diff removes code right after this line */
};

struct fg_diff_file {
	char *path; /* the new path without git's "b/" prefix; it is untrusted */
	FG_ARRAY(struct fg_diff_line) lines;
};

/* A file appears once for each patch that touches it. Deleted and binary files are left out. */
typedef FG_ARRAY(struct fg_diff_file) fg_diff;

/*
 * Appends the files in `text` to `diff`. Colours are stripped from `text`, which must outlive the
 * lines that point into it. It dies, with `name` in the message, if a hunk is damaged or if there
 * is text but no diff in it.
 */
void fg_diff_parse(fg_diff *diff, struct fg_buf *text, const char *name);

/* Reads a file or "-", which may be compressed, into the empty `text`, and parses that. */
void fg_diff_read(fg_diff *diff, struct fg_buf *text, const char *path);
void fg_diff_release(fg_diff *diff);

/*
 * Splits any text into lines. Returns the line at `*at`, without its line ending or byte order
 * mark, and moves `*at` to the next. Only `text` and `length` are set.
 */
struct fg_diff_line fg_diff_take_line(const char **at, const char *end);

#endif
