#include "lint/parse/language.h"

#include "io/ini.h"

#include <stdlib.h>
#include <string.h>

#include "lint/data/clock.ini.inc"
#include "lint/data/languages.ini.inc"
#include "lint/data/overmock.ini.inc"
#include "lint/data/random.ini.inc"
#include "lint/data/selector.ini.inc"
#include "lint/data/sleep.ini.inc"

static const struct {
	const char *prefix, *text;
} files[] = {
	{ "", languages_ini },	 { "sleep.", sleep_ini },	{ "random.", random_ini },
	{ "clock.", clock_ini }, { "selector.", selector_ini }, { "overmock.", overmock_ini },
};

static const struct {
	const char *name, *extensions;
} names[] = {
	{ "python", "py" },
	{ "go", "go" },
	{ "javascript", "js jsx mjs cjs ts tsx mts cts" },
	{ "java", "java" },
	{ "kotlin", "kt kts" },
	{ "ruby", "rb" },
	{ "rust", "rs" },
	{ "csharp", "cs" },
};

/* In the order of the bits of enum fg_syntax. */
static const char *const syntax_words[] = {
	"hash-comments",    "nested-comments", "triple-quotes",	 "raw-triple-quotes",
	"raw-backticks",    "templates",       "interpolation",	 "string-prefixes",
	"verbatim-strings", "fenced-strings",  "long-strings",	 "lifetimes",
	"regex-literals",   "heredocs",	       "quoted-names",	 "indented-blocks",
	"end-blocks",	    "semicolons",      "tight-literals", "directives",
};

const char *fg_language_of_path(const char *path)
{
	const char *dot = strrchr(path, '.');

	for (size_t i = 0; dot && i < FG_LENGTH(names); i++)
		if (fg_span_in_list(fg_span_of(dot + 1), names[i].extensions))
			return names[i].name;
	return NULL;
}

struct load_context {
	struct fg_language *language;
	const char *prefix;
};

static void add_key(void *context, const char *section, const char *name, char *value)
{
	struct load_context *load_context = context;
	struct fg_language *language = load_context->language;

	if (!fg_equal(section, "all") && !fg_span_in_list(fg_span_of(language->name), section))
		return;
	char *key = fg_format("%s%s", load_context->prefix, name);
	uint32_t number = fg_map_adds(&language->keys, key);

	if (number == language->entries.count)
		FG_PUSH(language->entries, (struct fg_language_entry){ 0 });
	fg_strings_add(&language->entries.items[number].values, value);
	free(key);
}

void fg_language_load(struct fg_language *language, const char *name)
{
	*language = (struct fg_language){ .name = name };
	for (size_t i = 0; i < FG_LENGTH(files); i++) {
		struct load_context load_context = { language, files[i].prefix };
		struct fg_lines lines;

		fg_lines_open_text(&lines, files[i].prefix, files[i].text);
		int line = fg_ini_read(&lines, &(struct fg_ini_handler){ .key = add_key },
				       &load_context);

		fg_lines_close(&lines);

		if (line)
			fg_die("line %d of the built-in lint data %sini is malformed", line,
			       *files[i].prefix ? files[i].prefix : "languages.");
	}
	for (size_t i = 0; i < FG_LENGTH(syntax_words); i++)
		if (fg_span_in_list(fg_span_of(syntax_words[i]),
				    fg_language_value(language, "syntax")))
			language->syntax |= 1U << i;
}

void fg_language_release(struct fg_language *language)
{
	for (size_t i = 0; i < language->entries.count; i++) {
		fg_strings_release(&language->entries.items[i].values);
		fg_regex_release(&language->entries.items[i].regex);
	}
	free(language->entries.items);
	fg_map_release(&language->keys);
}

static struct fg_language_entry *find_entry(const struct fg_language *language, const char *key)
{
	uint32_t number = fg_map_finds(&language->keys, key);

	return number == FG_NONE ? NULL : &language->entries.items[number];
}

const fg_strings *fg_language_values(const struct fg_language *language, const char *key)
{
	const struct fg_language_entry *entry = find_entry(language, key);

	return entry ? &entry->values : NULL;
}

const char *fg_language_value(const struct fg_language *language, const char *key)
{
	const fg_strings *values = fg_language_values(language, key);

	return values ? values->items[values->count - 1] : "";
}

/*
 * Joins a key's values into one pattern. In a (?|...) group each alternative numbers its captures
 * from 1.
 */
static void compile(struct fg_regex *regex, const fg_strings *alternatives)
{
	struct fg_buf source = { 0 };

	for (size_t i = 0; i < alternatives->count; i++)
		fg_buf_addf(&source, "%s(?|%s)", i ? "|" : "(?|", alternatives->items[i]);
	fg_buf_addc(&source, ')');
	regex->source = source.data;
	fg_regex_compile(regex, NULL);
	fg_buf_release(&source);
}

static struct fg_span group(struct fg_span text, const struct fg_regex_match *found, int number)
{
	if (!fg_regex_has_group(found, number))
		return (struct fg_span){ 0 };
	return (struct fg_span){ text.text + found->groups[number].start,
				 found->groups[number].end - found->groups[number].start };
}

bool fg_language_find(struct fg_language *language, const char *key, struct fg_span text,
		      size_t from, struct fg_language_match *match)
{
	struct fg_language_entry *entry = find_entry(language, key);

	if (!entry || !text.text)
		return false;
	if (!entry->regex.code)
		compile(&entry->regex, &entry->values);
	struct fg_regex_match found;

	if (!fg_regex_search(&entry->regex, text.text, text.length, from, &found))
		return false;
	*match = (struct fg_language_match){ group(text, &found, 0), group(text, &found, 1),
					     group(text, &found, 2) };
	return true;
}

bool fg_language_has(struct fg_language *language, const char *key, struct fg_span text)
{
	struct fg_language_match match;

	return fg_language_find(language, key, text, 0, &match);
}
