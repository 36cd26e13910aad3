#include "stats/passes/pass_file.h"

#include "base/text.h"
#include "io/tsv.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define START "fg-stats-notes"
#define END "end"

void fg_pass_put_text(struct fg_buf *line, const char *text)
{
	fg_buf_addc(line, '\t');
	fg_tsv_escape(line, text);
}

void fg_pass_put_number(struct fg_buf *line, int64_t number)
{
	fg_buf_addf(line, "\t%" PRId64, number);
}

void fg_pass_print_start(long pass, const char *fingerprint)
{
	printf(START "\t%ld\t%s\n", pass, fingerprint);
}

void fg_pass_print_end(uint32_t part)
{
	printf(END "\t%" PRIu32 "\n", part);
}

void fg_pass_file_damaged(const struct fg_pass_file *file)
{
	fg_lines_die(&file->lines, "these notes are cut off or damaged, or are not from "
				   "fg-stats --pass; start again from pass 1");
}

const char *fg_pass_file_text(struct fg_pass_file *file)
{
	char *text = file->rest;

	if (!text)
		fg_pass_file_damaged(file);
	size_t length = strcspn(text, "\t");

	file->rest = text[length] ? text + length + 1 : NULL;
	fg_tsv_unescape(text, length);
	return text;
}

int64_t fg_pass_file_number(struct fg_pass_file *file, int64_t least, int64_t most)
{
	const char *text = fg_pass_file_text(file);
	char *end;
	int64_t number = strtoll(text, &end, 10);

	if (end == text || *end || number < least || number > most)
		fg_pass_file_damaged(file);
	return number;
}

uint32_t fg_pass_file_index(struct fg_pass_file *file, size_t count)
{
	return (uint32_t)fg_pass_file_number(file, 0, (int64_t)count - 1);
}

void fg_pass_file_open(struct fg_pass_file *file, long pass, const char *fingerprint)
{
	file->pass = pass;
	file->fingerprint = fingerprint;
	file->seen = (struct fg_pass_parts){ 0 };
	fg_lines_open(&file->lines, file->path);
}

static void start_section(struct fg_pass_file *file)
{
	file->section_pass = (long)fg_pass_file_number(file, 1, INT32_MAX);
	if (file->section_pass == file->pass &&
	    !fg_equal(fg_pass_file_text(file), file->fingerprint))
		fg_lines_die(
			&file->lines,
			"these notes were made with other settings, manifests or parts, or by "
			"another version; give every pass the same, and start again from pass 1");
}

static void end_section(struct fg_pass_file *file)
{
	if (file->section_pass == file->pass) {
		file->seen.count++;
		file->seen.sum += (uint64_t)fg_pass_file_number(file, 0, UINT32_MAX);
	}
	file->section_pass = 0;
}

static void close_pass(struct fg_pass_file *file)
{
	if (file->section_pass)
		fg_pass_file_damaged(file);
	if (file->pass == 1)
		file->first = file->seen;
	if (!file->seen.count)
		fg_die("%s: no notes of pass %ld; add the output of that pass to this file",
		       file->lines.name, file->pass);
	if (file->seen.count != file->first.count || file->seen.sum != file->first.sum)
		fg_die("%s: pass %ld did not read the same parts as pass 1 (%" PRIu64
		       " against %" PRIu64 "); run every pass once on every part",
		       file->lines.name, file->pass, file->seen.count, file->first.count);
	fg_lines_close(&file->lines);
}

const char *fg_pass_file_next(struct fg_pass_file *file)
{
	while (fg_lines_next(&file->lines)) {
		file->rest = file->lines.text;
		const char *kind = fg_pass_file_text(file);

		/* A section's first line must come between sections, and no other line may. */
		if (file->lines.unfinished || fg_equal(kind, START) != !file->section_pass)
			fg_pass_file_damaged(file);
		if (!file->section_pass)
			start_section(file);
		else if (fg_equal(kind, END))
			end_section(file);
		else if (file->section_pass == file->pass)
			return kind;
	}
	close_pass(file);
	return NULL;
}
