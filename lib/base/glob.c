#include "base/glob.h"

#include <string.h>

static const char *next_character(const char *text)
{
	do
		text++;
	while ((*text & 0xc0) == 0x80);
	return text;
}

/* A part of a glob that has no star. */
struct segment {
	const char *start, *end;
	size_t characters;
	bool has_question_mark;
};

static const char *plain_at(const char *glob)
{
	return glob + (glob[0] == '\\' && glob[1]);
}

static struct segment segment_at(const char *glob)
{
	struct segment segment = { .start = glob };

	for (; *glob && *glob != '*'; glob = plain_at(glob) + 1) {
		segment.characters += (*plain_at(glob) & 0xc0) != 0x80;
		segment.has_question_mark |= *glob == '?';
	}
	segment.end = glob;
	return segment;
}

/* These three return the text that follows the match, or NULL. */
static const char *match_start(const struct segment *segment, const char *text)
{
	for (const char *glob = segment->start; glob < segment->end; glob = plain_at(glob) + 1) {
		if (!*text || (*glob != '?' && *plain_at(glob) != *text))
			return NULL;
		text = *glob == '?' ? next_character(text) : text + 1;
	}
	return text;
}

static const char *match_end(const struct segment *segment, const char *text)
{
	const char *at = text + strlen(text);

	for (size_t left = segment->characters; left && at > text;)
		left -= (*--at & 0xc0) != 0x80;
	return match_start(segment, at);
}

static const char *match_first(const struct segment *segment, const char *text)
{
	const char *rest = NULL;
	struct fg_buf plain = { 0 };

	if (segment->has_question_mark) {
		while (*text && !(rest = match_start(segment, text)))
			text = next_character(text);
		return rest;
	}
	for (const char *glob = segment->start; glob < segment->end; glob = plain_at(glob) + 1)
		fg_buf_addc(&plain, *plain_at(glob));
	rest = strstr(text, fg_buf_text(&plain));
	rest = rest ? rest + plain.length : NULL;
	fg_buf_release(&plain);
	return rest;
}

/* A later star can take whatever an earlier one could, so no segment is ever tried again. */
bool fg_glob_match(const char *glob, const char *text)
{
	struct segment segment = segment_at(glob);

	text = match_start(&segment, text);
	while (text && *segment.end) {
		segment = segment_at(segment.end + 1);
		text = *segment.end ? match_first(&segment, text) : match_end(&segment, text);
	}
	return text && !*text;
}

const char *fg_glob_find(const fg_strings *globs, const char *text)
{
	for (size_t i = 0; i < globs->count; i++)
		if (fg_glob_match(globs->items[i], text))
			return globs->items[i];
	return NULL;
}

void fg_glob_escape(struct fg_buf *out, const char *text)
{
	for (; *text; text++) {
		if (strchr("*?\\", *text))
			fg_buf_addc(out, '\\');
		fg_buf_addc(out, *text);
	}
}
