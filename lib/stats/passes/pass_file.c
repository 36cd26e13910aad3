#include "stats/passes/pass_file.h"

#include "base/text.h"
#include "io/tsv.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define START "fg-stats-notes"
#define END "end"

void fg_note_text(struct fg_buf *line, const char *text)
{
	fg_buf_addc(line, '\t');
	fg_tsv_escape(line, text);
}

void fg_note_number(struct fg_buf *line, int64_t number)
{
	fg_buf_addf(line, "\t%" PRId64, number);
}

void fg_notes_print_start(long pass, const char *terms)
{
	printf(START "\t%ld\t%s\n", pass, terms);
}

void fg_notes_print_end(uint32_t part)
{
	printf(END "\t%" PRIu32 "\n", part);
}

void fg_notes_damaged(const struct fg_notes *notes)
{
	fg_lines_die(&notes->lines, "these notes are cut off or damaged, or are not from "
				    "fg-stats --pass; start again from pass 1");
}

const char *fg_notes_text(struct fg_notes *notes)
{
	char *text = notes->rest;

	if (!text)
		fg_notes_damaged(notes);
	size_t length = strcspn(text, "\t");

	notes->rest = text[length] ? text + length + 1 : NULL;
	fg_tsv_unescape(text, length);
	return text;
}

int64_t fg_notes_number(struct fg_notes *notes, int64_t least, int64_t most)
{
	const char *text = fg_notes_text(notes);
	char *end;
	int64_t number = strtoll(text, &end, 10);

	if (end == text || *end || number < least || number > most)
		fg_notes_damaged(notes);
	return number;
}

uint32_t fg_notes_index(struct fg_notes *notes, size_t count)
{
	return (uint32_t)fg_notes_number(notes, 0, (int64_t)count - 1);
}

void fg_notes_open(struct fg_notes *notes, long pass, const char *terms)
{
	notes->pass = pass;
	notes->terms = terms;
	notes->seen = (struct fg_part_tally){ 0 };
	fg_lines_open(&notes->lines, notes->path);
}

static void start_part(struct fg_notes *notes)
{
	notes->open_pass = (long)fg_notes_number(notes, 1, INT32_MAX);
	if (notes->open_pass == notes->pass && !fg_equal(fg_notes_text(notes), notes->terms))
		fg_lines_die(
			&notes->lines,
			"these notes were made with other settings, manifests or parts, or by "
			"another version; give every pass the same, and start again from pass 1");
}

static void end_part(struct fg_notes *notes)
{
	if (notes->open_pass == notes->pass) {
		notes->seen.parts++;
		notes->seen.sum += (uint64_t)fg_notes_number(notes, 0, UINT32_MAX);
	}
	notes->open_pass = 0;
}

static void close_pass(struct fg_notes *notes)
{
	if (notes->open_pass)
		fg_notes_damaged(notes);
	if (notes->pass == 1)
		notes->first = notes->seen;
	if (!notes->seen.parts)
		fg_die("%s: no notes of pass %ld; add the output of that pass to this file",
		       notes->lines.name, notes->pass);
	if (notes->seen.parts != notes->first.parts || notes->seen.sum != notes->first.sum)
		fg_die("%s: pass %ld did not read the same parts as pass 1 (%" PRIu64
		       " against %" PRIu64 "); run every pass once on every part",
		       notes->lines.name, notes->pass, notes->seen.parts, notes->first.parts);
	fg_lines_close(&notes->lines);
}

const char *fg_notes_next(struct fg_notes *notes)
{
	while (fg_lines_next(&notes->lines)) {
		notes->rest = notes->lines.text;
		const char *kind = fg_notes_text(notes);

		if (notes->lines.unfinished || fg_equal(kind, START) != !notes->open_pass)
			fg_notes_damaged(notes);
		if (!notes->open_pass)
			start_part(notes);
		else if (fg_equal(kind, END))
			end_part(notes);
		else if (notes->open_pass == notes->pass)
			return kind;
	}
	close_pass(notes);
	return NULL;
}
