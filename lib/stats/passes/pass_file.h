/*
 * The lines by which the parts of a split history tell each other what they found: a kind, then
 * fields with the TSV escapes. Unlike JSON they keep every byte of a name. They are scratch files
 * that only the same version reads.
 */
#ifndef FG_STATS_PASSES_PASS_FILE_H
#define FG_STATS_PASSES_PASS_FILE_H

#include "io/lines.h"

#include <stdint.h>

/* Each adds a field to the line that the caller began with its kind. */
void fg_note_text(struct fg_buf *line, const char *text);
void fg_note_number(struct fg_buf *line, int64_t number);

/* Enclose one part's notes of a pass. `terms` and `part` identify the settings and the input. */
void fg_notes_print_start(long pass, const char *terms);
void fg_notes_print_end(uint32_t part);

/* Zero it and set `path`, which must be a file that can be read several times. */
struct fg_notes {
	const char *path, *terms;
	long pass;
	struct fg_lines lines;
	char *rest;	/* of the line, or NULL */
	long open_pass; /* of the part being read, or 0 */
	struct fg_part_tally {
		uint64_t parts, sum;
	} seen, first;
};

/* Passes are read in order, from 1, and each to its end. */
void fg_notes_open(struct fg_notes *notes, long pass, const char *terms);

/*
 * The kind of the pass's next note, or NULL after the last. Dies unless the notes are whole, were
 * made on these terms, and come from the same parts as those of pass 1.
 */
const char *fg_notes_next(struct fg_notes *notes);

/* The note's next field. They die if there is none, or if a number is out of range. */
const char *fg_notes_text(struct fg_notes *notes);
int64_t fg_notes_number(struct fg_notes *notes, int64_t least, int64_t most);
uint32_t fg_notes_index(struct fg_notes *notes, size_t count);
_Noreturn void fg_notes_damaged(const struct fg_notes *notes);

#endif
