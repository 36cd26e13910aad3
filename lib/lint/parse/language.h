/*
 * A programming language as the .ini files in lint/data/ describe it: flags that configure the
 * lexer and the parser, and named regular expressions for the parser and the rules. The files are
 * compiled into the program.
 */
#ifndef FG_LINT_PARSE_LANGUAGE_H
#define FG_LINT_PARSE_LANGUAGE_H

#include "base/map.h"
#include "base/regex.h"
#include "base/text.h"
#include "lint/parse/span.h"

/* Features of a language's syntax: the words of the key `syntax`, which languages.ini explains. */
enum fg_syntax {
	FG_SYNTAX_HASH_COMMENTS = 1 << 0,
	FG_SYNTAX_NESTED_COMMENTS = 1 << 1,
	FG_SYNTAX_TRIPLE_QUOTES = 1 << 2,
	FG_SYNTAX_RAW_TRIPLE_QUOTES = 1 << 3,
	FG_SYNTAX_RAW_BACKTICKS = 1 << 4,
	FG_SYNTAX_TEMPLATES = 1 << 5,
	FG_SYNTAX_INTERPOLATION = 1 << 6,
	FG_SYNTAX_STRING_PREFIXES = 1 << 7,
	FG_SYNTAX_VERBATIM_STRINGS = 1 << 8,
	FG_SYNTAX_FENCED_STRINGS = 1 << 9,
	FG_SYNTAX_LONG_STRINGS = 1 << 10,
	FG_SYNTAX_LIFETIMES = 1 << 11,
	FG_SYNTAX_REGEX_LITERALS = 1 << 12,
	FG_SYNTAX_HEREDOCS = 1 << 13,
	FG_SYNTAX_QUOTED_NAMES = 1 << 14,
	FG_SYNTAX_INDENTED_BLOCKS = 1 << 15,
	FG_SYNTAX_END_BLOCKS = 1 << 16,
	FG_SYNTAX_SEMICOLONS = 1 << 17,
	FG_SYNTAX_TIGHT_LITERALS = 1 << 18,
	FG_SYNTAX_DIRECTIVES = 1 << 19,
};

/* A match and its first two capture groups. A group that captured nothing has NULL text. */
struct fg_language_match {
	struct fg_span all, first, second;
};

/* The values of one key. Used as a pattern, they are alternatives, compiled at first use. */
struct fg_language_entry {
	fg_strings values;
	struct fg_regex regex;
};

struct fg_language {
	const char *name;
	unsigned syntax;
	struct fg_map keys;
	FG_ARRAY(struct fg_language_entry) entries;
};

/* The name of the language that the path's extension stands for, or NULL. */
const char *fg_language_of_path(const char *path);

/*
 * Loads the keys in the sections [all] and [NAME] of every file. A key from a rule's file is
 * prefixed with the rule's name, as in "sleep.wait". `name` is not copied.
 */
void fg_language_load(struct fg_language *language, const char *name);
void fg_language_release(struct fg_language *language);

/* All of the key's values, or NULL if it is not set. */
const fg_strings *fg_language_values(const struct fg_language *language, const char *key);

/* The key's last value, or "". */
const char *fg_language_value(const struct fg_language *language, const char *key);

/* Searches `text` for the key's pattern, from byte `from` on. An unset key matches nothing. */
bool fg_language_find(struct fg_language *language, const char *key, struct fg_span text,
		      size_t from, struct fg_language_match *match);
bool fg_language_has(struct fg_language *language, const char *key, struct fg_span text);

#endif
