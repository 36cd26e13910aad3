/* A language as the files in data/ describe it: its syntax, and the patterns that the rules use. */
#ifndef FG_LINT_LANGUAGE_H
#define FG_LINT_LANGUAGE_H

#include "base/map.h"
#include "base/text.h"

/* The words of the key `syntax`, which data/languages.ini explains. */
enum fg_syntax {
	FG_HASH_COMMENTS = 1 << 0,
	FG_NESTED_COMMENTS = 1 << 1,
	FG_TRIPLE_QUOTES = 1 << 2,
	FG_RAW_TRIPLE_QUOTES = 1 << 3,
	FG_RAW_BACKTICKS = 1 << 4,
	FG_TEMPLATES = 1 << 5,
	FG_INTERPOLATION = 1 << 6,
	FG_STRING_PREFIXES = 1 << 7,
	FG_VERBATIM_STRINGS = 1 << 8,
	FG_FENCED_STRINGS = 1 << 9,
	FG_LONG_STRINGS = 1 << 10,
	FG_LIFETIMES = 1 << 11,
	FG_REGEX_LITERALS = 1 << 12,
	FG_HEREDOCS = 1 << 13,
	FG_QUOTED_NAMES = 1 << 14,
	FG_INDENTED_BLOCKS = 1 << 15,
	FG_END_BLOCKS = 1 << 16,
	FG_SEMICOLONS = 1 << 17,
	FG_TIGHT_LITERALS = 1 << 18,
	FG_DIRECTIVES = 1 << 19,
};

struct fg_span {
	const char *text;
	size_t length;
};

/* The whole match and its first two groups. A group that took no part has no text. */
struct fg_match {
	struct fg_span all, first, second;
};

/* One key's values. As a pattern, each is an alternative. */
struct fg_language_entry {
	fg_strings values;
	void *compiled;
};

struct fg_language {
	const char *name;
	unsigned syntax;
	struct fg_map keys;
	FG_ARRAY(struct fg_language_entry) entries;
	void *scratch;
};

/* The keys of the sections [all] and [NAME]; a rule's keys are led by its name: "sleep.wait". */
void fg_language_load(struct fg_language *language, const char *name);
void fg_language_release(struct fg_language *language);

/* The key's values, or NULL; and its last value, or "". */
const fg_strings *fg_language_values(const struct fg_language *language, const char *key);
const char *fg_language_value(const struct fg_language *language, const char *key);

/* Looks for the key's pattern from byte `from` on. A key that is not set matches nothing. */
bool fg_language_find(struct fg_language *language, const char *key, struct fg_span text,
		      size_t from, struct fg_match *match);
bool fg_language_has(struct fg_language *language, const char *key, struct fg_span text);

struct fg_span fg_span_of(const char *text);
struct fg_span fg_span_of_buf(const struct fg_buf *buf);

/* Where `part`, which lies inside `whole`, ends. */
size_t fg_span_end(struct fg_span whole, struct fg_span part);

/* Whether `word` is one of the space-separated words of `list`. */
bool fg_span_among(struct fg_span word, const char *list);

static inline bool fg_is_name_byte(char c)
{
	return ((c | 0x20) >= 'a' && (c | 0x20) <= 'z') || (c >= '0' && c <= '9') || c == '_' ||
	       c == '$' || (c & 0x80);
}

#endif
