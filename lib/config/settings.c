#include "config/settings.h"

#include "config/trust.h"
#include "io/address.h"
#include "io/ini.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { LINE_COUNT_LIMIT = 10000 };

struct reader {
	struct fg_lines lines;
	const struct fg_option *options;
	fg_settings_filter *admit;
	void *context;
};

static char *check_line(void *context, struct fg_lines *lines)
{
	(void)context;
	if (lines->number > LINE_COUNT_LIMIT)
		fg_lines_die(lines, "over %d lines of settings; one glob can stand for many names",
			     LINE_COUNT_LIMIT);
	fg_lines_check_encoding(lines);
	char *line = fg_trim_pasted(lines->text);

	if (fg_starts_with(line, "//"))
		fg_lines_die(lines, "start a comment with #, not //");
	return line;
}

/* The first `quote` in `text` that only a comment, or nothing, follows. */
static char *closing_quote(const char *text, const char *quote)
{
	for (char *at = strstr(text, quote); at; at = strstr(at + 1, quote)) {
		const char *after = at + strlen(quote);

		if (strchr("#;", after[strspn(after, " \t")]))
			return at;
	}
	return NULL;
}

/* Moves `*value` inside its quotes, if it has any. Word processors and chat programs curl them. */
static bool unquote(char **value)
{
	static const char *const pairs[][2] = { { "\"", "\"" }, { "'", "'" }, { "“", "”" },
						{ "‘", "’" },	{ "„", "“" }, { "”", "”" } };

	for (size_t i = 0; i < FG_LENGTH(pairs); i++) {
		if (!fg_starts_with(*value, pairs[i][0]))
			continue;
		char *inside = *value + strlen(pairs[i][0]),
		     *closing = closing_quote(inside, pairs[i][1]);

		if (!closing)
			return false;
		*closing = '\0';
		*value = inside;
		return true;
	}
	return false;
}

/* The value without its quotes, or without the comment that follows it. */
static char *bare_value(char *written, bool *quoted)
{
	char *value = fg_trim_pasted(written);

	*quoted = unquote(&value);
	if (*quoted)
		return value;
	/* "# none yet" is a comment, and "#ci" a value. */
	if ((*value == '#' || *value == ';') && strchr(" \t", value[1]))
		*value = '\0';
	for (char *at = value; *at; at++)
		if (isspace((unsigned char)at[0]) && (at[1] == '#' || at[1] == ';')) {
			*at = '\0';
			break;
		}
	return fg_trim_pasted(value);
}

/* ["a", "b"] and "a", "b" could be a test's name, so they are read as one value all the same. */
static bool looks_like_a_list(const char *value)
{
	return fg_starts_with(value, "[\"") || fg_starts_with(value, "['") ||
	       (strstr(value, "\", \"") && !strpbrk(value, "(["));
}

static void apply(struct reader *reader, const char *key, char *written)
{
	bool quoted;
	const char *value = bare_value(written, &quoted);

	for (const struct fg_option *option = reader->options; option->name; option++) {
		if (!option->setting || !fg_equal(option->name, key))
			continue;
		if (reader->admit && !reader->admit(reader->context, option, value,
						    reader->lines.name, reader->lines.number))
			return;
		const char *problem = fg_option_assign(option, value);

		if (problem)
			fg_lines_die(&reader->lines, "bad value '%s' for '%s': %s", value, key,
				     problem);
		if (option->type == FG_OPTION_LIST && looks_like_a_list(value))
			fg_warn("warning: %s:%ld: this is read as one value; repeat '%s = ' on a line for each",
				reader->lines.name, reader->lines.number, key);
		if (!quoted && strstr(value, " // "))
			fg_warn("warning: %s:%ld: the value includes its '//'; start a comment with #, or put the value in quotes",
				reader->lines.name, reader->lines.number);
		return;
	}
	if (fg_setting_find(key, strlen(key)))
		return;
	fg_lines_die(&reader->lines, "unknown setting '%s'; flakeguard-config(5) lists them", key);
}

static void take_key(void *state, const char *section, const char *name, char *value)
{
	struct reader *reader = state;
	char *key = fg_strdup(name + strspn(name, "-"));

	(void)section;
	fg_trim_pasted(key);
	for (char *at = key; *at; at++)
		*at = *at == '_' || *at == ' ' ? '-' : (char)tolower((unsigned char)*at);
	apply(reader, key, value);
	free(key);
}

void fg_settings_read(const char *path, const struct fg_option *options)
{
	fg_settings_read_some(path, options, NULL, NULL);
}

void fg_settings_read_some(const char *path, const struct fg_option *options,
			   fg_settings_filter *admit, void *context)
{
	struct reader reader = { .options = options, .admit = admit, .context = context };

	fg_lines_open(&reader.lines, path);
	int bad_line = fg_ini_read(&reader.lines, &(struct fg_ini_handler){ check_line, take_key },
				   &reader);

	if (bad_line)
		fg_die("%s:%d: expected 'key = value', a [section] or a # comment", path, bad_line);
	fg_lines_close(&reader.lines);
}

/* Whether the value would be read back whole from between two such quotes. */
static bool fits_in_quotes(const char *value, const char *quote)
{
	char *quoted = fg_format("%s%s", value, quote);
	bool fits = closing_quote(quoted, quote) == quoted + strlen(value);

	free(quoted);
	return fits;
}

static void print_setting(const char *key, const char *value)
{
	const char *quote = fits_in_quotes(value, "\"") ? "\"" : "'";

	if (strpbrk(value, "\r\n"))
		fg_die("the value of '%s' holds a line break, which a settings file cannot", key);
	if (!fits_in_quotes(value, quote))
		fg_die("the value of '%s' holds both kinds of quote before a # or ;, which a "
		       "settings file cannot",
		       key);
	if (*value && !strpbrk(value, " \t\f\v#;\"'") && !(*value & 0x80) &&
	    !strstr(value, FG_NO_BREAK_SPACE))
		printf("%s = %s\n", key, value);
	else
		printf("%s = %s%s%s\n", key, quote, value, quote);
}

/* This output is saved with each sweep. An address with a credential becomes a comment without it.
 */
static void print_remote(const char *address)
{
	char *shown = fg_address_shown(address, NULL);

	if (!fg_equal(shown, address))
		fputs("# ", stdout);
	print_setting("remote", shown);
	free(shown);
}

void fg_settings_print(const struct fg_option *options)
{
	for (; options->name; options++) {
		struct fg_buf value = { 0 };

		if (!options->setting)
			continue;
		if (options->type == FG_OPTION_LIST) {
			const fg_strings *list = options->target;

			for (size_t i = 0; i < list->count; i++)
				print_setting(options->name, list->items[i]);
		}
		fg_setting_value(options, &value);
		if (fg_equal(options->name, "remote") && value.length)
			print_remote(value.data);
		else if (value.length || (value.data && options->type == FG_OPTION_TEXT))
			print_setting(options->name, value.data);
		fg_buf_release(&value);
	}
}
