/* Changes to the quarantine list. Every other byte of a file that people keep stays as it is. */
#ifndef FG_QUARANTINE_EDIT_H
#define FG_QUARANTINE_EDIT_H

#include "quarantine/list.h"

struct fg_quarantine_edit {
	char *path;
	long number; /* of the line to replace or remove; 0 adds one */
	char *text;  /* NULL removes */
	size_t order;
};

/* Zero it and set `root`, the list's folder or only file, to start. */
struct fg_quarantine_edits {
	const char *root;
	FG_ARRAY(struct fg_quarantine_edit) all;
};

/* Plans to put `line` in the place of `old`. Either may be NULL. The result lasts until the next.
 */
const struct fg_quarantine_edit *fg_quarantine_edits_add(struct fg_quarantine_edits *edits,
							 const struct fg_quarantine_line *old,
							 const struct fg_quarantine_line *line);

/* The same for line `number` of a file that need not be on this machine. */
const struct fg_quarantine_edit *fg_quarantine_edits_add_at(struct fg_quarantine_edits *edits,
							    const char *path, long number,
							    const struct fg_quarantine_line *line);

/* Where the edits of the file of edit number `first` end. Starting from 0 sorts them by file. */
size_t fg_quarantine_edits_next_file(struct fg_quarantine_edits *edits, size_t first);

/* Adds the text that one file's edits make of `old`. */
void fg_quarantine_edits_rewrite(struct fg_buf *out, const char *old,
				 const struct fg_quarantine_edit *edit,
				 const struct fg_quarantine_edit *end);

/* Replaces each file once. A file in the folder that is left with nothing is deleted. */
void fg_quarantine_edits_apply(struct fg_quarantine_edits *edits);
void fg_quarantine_edits_release(struct fg_quarantine_edits *edits);

#endif
