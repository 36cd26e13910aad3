/*
 * Edits to the quarantine list. They are collected first, and then applied with one write for each
 * file. People edit these files too, so every other byte stays as it is. fg-act applies the edits
 * to the working folder, or rewrites the text of files on a code host.
 */
#ifndef FG_QUARANTINE_EDIT_H
#define FG_QUARANTINE_EDIT_H

#include "quarantine/list.h"

/* Replaces, removes or adds one line. */
struct fg_quarantine_edit {
	char *path;
	long number;  /* of the line to replace or remove; 0 adds one */
	char *text;   /* NULL removes */
	size_t order; /* in which it was added */
};

/* To start, zero it and set `root`, the list's folder or its only file. */
struct fg_quarantine_edits {
	const char *root;
	FG_ARRAY(struct fg_quarantine_edit) all;
};

/*
 * Adds an edit that puts `line` in the place of `old`. With no `old` the line is added, and with no
 * `line` the old one is removed. The result is valid until the next edit is added.
 */
const struct fg_quarantine_edit *fg_quarantine_edits_add(struct fg_quarantine_edits *edits,
							 const struct fg_quarantine_line *old,
							 const struct fg_quarantine_line *line);

/* The same for line `number` of a file that need not be on this machine. */
const struct fg_quarantine_edit *fg_quarantine_edits_add_at(struct fg_quarantine_edits *edits,
							    const char *path, long number,
							    const struct fg_quarantine_line *line);

/*
 * Iterates over the edits by file: returns the index after the last edit of the same file as edit
 * `first`. The first call, with 0, sorts them.
 */
size_t fg_quarantine_edits_next_file(struct fg_quarantine_edits *edits, size_t first);

/* Applies one file's edits, from `edit` up to `end`, to its `old` text, and appends the result. */
void fg_quarantine_edits_rewrite(struct fg_buf *out, const char *old,
				 const struct fg_quarantine_edit *edit,
				 const struct fg_quarantine_edit *end);

/* Replaces each file atomically. A file in the folder that is left empty is deleted. */
void fg_quarantine_edits_apply(struct fg_quarantine_edits *edits);
void fg_quarantine_edits_release(struct fg_quarantine_edits *edits);

#endif
