#include "quarantine/list.h"

#include "base/number.h"
#include "base/sha256.h"
#include "base/text.h"
#include "io/files.h"
#include "io/lines.h"
#include "io/tsv.h"
#include "secrets/redact.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum key { CELL, SIGNATURE, SINCE, RATE, ISSUE, KEYS };

static const char *const key_names[KEYS] = { "cell", "signature", "since", "rate", "issue" };

static enum key key_named(const char *name, size_t length)
{
	enum key key = 0;

	while (key < KEYS &&
	       (strlen(key_names[key]) != length || strncasecmp(key_names[key], name, length) != 0))
		key++;
	return key;
}

static bool is_signature(const char *text)
{
	size_t version = strspn(text, "0123456789");
	const char *hash = text + version + 1;

	return version && text[version] == ':' && *hash && !hash[strspn(hash, "0123456789abcdef")];
}

/* Returns NULL, or what is wrong with the value. */
static const char *assign(struct fg_quarantine_line *line, enum key key, char *value)
{
	switch (key) {
	case CELL:
		fg_strings_add(&line->cells, value);
		return *value ? NULL : "give a glob, or leave the field out to mean every cell";
	case SIGNATURE:
		fg_strings_add(&line->signatures, fg_lowercase(value));
		return is_signature(value)
			       ? NULL
			       : "expected one such as 2:0123456789abcdef, from fg-stats";
	case SINCE:
		return *value ? fg_parse_time(value, &line->since) : NULL;
	case RATE:
		return !*value || fg_parse_share(value, &line->rate)
			       ? NULL
			       : "expected a share such as 0.02 or 2%";
	default:
		free(line->issue);
		line->issue = *value ? fg_strdup(value) : NULL;
		return NULL;
	}
}

static char *decode(char *text)
{
	size_t length = strlen(text);
	bool quoted = length > 2 && text[0] == '"' && text[length - 1] == '"';

	fg_tsv_unescape(text + quoted, quoted ? length - 2 : length);
	return text + quoted;
}

/* An editor that turns tabs into spaces leaves a line that would name no test. */
static bool ends_in_a_field(const char *text)
{
	if (strchr("])\"", text[strlen(text) - 1]))
		return false;
	for (const char *at = strpbrk(text, " ,;"); at; at = strpbrk(at + 1, " ,;")) {
		size_t length = strcspn(at + 1, "= ,;");

		if (at[1 + length] == '=' && key_named(at + 1, length) != KEYS)
			return true;
	}
	return false;
}

/*
 * A test's name may really look like any of these typing mistakes, so they only earn a warning.
 * Returns NULL, or the part of the name that looks wrong.
 */
static const char *likely_mistake(const char *text)
{
	static const char *const quotes[] = { "“", "”", "„", "‘", "'", "`" };

	for (size_t i = 0; i < FG_LENGTH(quotes); i++)
		if (fg_starts_with(text, quotes[i]) &&
		    FG_ENDS_WITH_ANY(text, quotes[i], "”", "’", "“"))
			return "its quotes, which are not straight double ones";
	if (FG_STARTS_WITH_ANY(text, "- ", "* ", "// "))
		return "the mark before it";
	if (fg_starts_with(text, FG_NO_BREAK_SPACE) || fg_ends_with(text, FG_NO_BREAK_SPACE))
		return "a no-break space";
	if (!*text || strchr("])\"", text[strlen(text) - 1]))
		return NULL;
	if (strchr(",;", text[strlen(text) - 1]))
		return "the separator after it";
	return strstr(text, " # ") || ends_in_a_field(text)
		       ? "a comment or a field, which needs a tab before it"
		       : NULL;
}

static void warn_of_mistake(const struct fg_lines *in, const char *name)
{
	const char *mistake = likely_mistake(name);

	if (!mistake)
		return;
	char *redacted = fg_redacted_test_id(name);

	fg_warn("warning: %s:%ld: the name '%s' includes %s; if that is meant, put it in double quotes",
		in->name, in->number, redacted, mistake);
	free(redacted);
}

static void read_field(const struct fg_lines *in, struct fg_quarantine_line *line, char *field)
{
	char *equals = strchr(field, '=');

	if (equals)
		*equals = '\0';
	const char *name = fg_trim(field);
	enum key key = key_named(name, strlen(name));

	/* To ignore a misspelt "cell" would excuse the test everywhere. */
	if (!equals || key == KEYS)
		fg_lines_die(in,
			     "unknown field '%s': expected cell=, signature=, since=, rate=, "
			     "issue= or a # comment",
			     name);
	char *value = fg_trim(equals + 1);

	if (key == CELL)
		warn_of_mistake(in, value);
	value = decode(value);
	const char *problem = assign(line, key, value);

	if (problem)
		fg_lines_die(in, "bad value '%s' for '%s': %s", value, name, problem);
}

static void add_line(struct fg_quarantine *list, struct fg_quarantine_line line)
{
	uint32_t test = fg_map_adds(&list->tests, line.test), at = (uint32_t)list->lines.count;

	FG_PUSH(list->lines, line);
	if (test >= list->chains.count) {
		FG_PUSH(list->chains, (struct fg_quarantine_chain){ at, at });
		return;
	}
	list->lines.items[list->chains.items[test].last].next = at;
	list->chains.items[test].last = at;
}

static void read_line(struct fg_quarantine *list, const struct fg_lines *in)
{
	char *rest = in->text + strspn(in->text, " \t");
	char *id = fg_trim(strsep(&rest, "\t"));

	if (!*id || *id == '#')
		return;
	if (fg_starts_with(id, "<<<<<<< "))
		fg_lines_die(in, "this file holds a merge conflict; resolve it");
	if (!rest && ends_in_a_field(id))
		fg_lines_die(in, "put a tab before each field; if all of this is the test's name, "
				 "put it in double quotes");
	warn_of_mistake(in, id);
	id = decode(id);

	struct fg_quarantine_line line = { .test = fg_redacted_test_id(id),
					   .since = FG_NO_TIME,
					   .path = fg_strdup(in->name),
					   .number = in->number,
					   .next = FG_NONE };

	if (!fg_equal(line.test, id))
		line.written_as = fg_strdup(id);
	while (rest) {
		if (rest[strspn(rest, " ")] == '#') {
			line.comment = fg_strdup(fg_trim(rest));
			break;
		}
		char *field = fg_trim(strsep(&rest, "\t"));
		size_t length = strlen(field);

		/* A spreadsheet puts its quotes around the key too. */
		if (length > 1 && field[0] == '"' && field[length - 1] == '"') {
			field[length - 1] = '\0';
			field++;
		}
		if (*field)
			read_field(in, &line, field);
	}
	add_line(list, line);
}

/*
 * Skips notes, and the copies that editors and merges leave, which would keep a released test
 * listed.
 */
bool fg_quarantine_ignores_file(const char *name)
{
	return FG_STARTS_WITH_ANY(name, ".", "README") ||
	       FG_ENDS_WITH_ANY(name, "~", "#", ".bak", ".orig", ".rej", ".md");
}

static void read_folder(struct fg_quarantine *list, const char *path)
{
	fg_strings names = { 0 };

	fg_list_folder(path, &names);
	for (size_t i = 0; i < names.count; i++) {
		char *inner = fg_format("%s%s%s", path, fg_ends_with(path, "/") ? "" : "/",
					names.items[i]);

		if (!fg_quarantine_ignores_file(names.items[i]))
			fg_quarantine_read(list, inner);
		free(inner);
	}
	fg_strings_release(&names);
}

void fg_quarantine_read(struct fg_quarantine *list, const char *path)
{
	struct fg_lines in;

	if (!path || !fg_exists(path))
		return;
	if (fg_is_folder(path)) {
		read_folder(list, path);
		return;
	}
	fg_lines_open(&in, path);
	while (fg_lines_next(&in)) {
		/* A NUL would hide the fields after it, which narrow the line. */
		if (memchr(in.text, '\0', in.length))
			fg_lines_die(&in, "a NUL byte; the file is damaged or is not UTF-8 text");
		fg_lines_check_encoding(&in);
		read_line(list, &in);
	}
	fg_lines_close(&in);
}

void fg_quarantine_parse(struct fg_quarantine *list, const char *path, const char *text)
{
	char *copy = fg_strdup(text), *rest = copy;
	const char *line_end = strchr(text, '\n') ? "\n" : "\r";
	struct fg_lines in = { .name = path };

	while ((in.text = strsep(&rest, line_end))) {
		in.number++;
		in.text += fg_starts_with(in.text, FG_BOM) ? strlen(FG_BOM) : 0;
		read_line(list, &in);
	}
	free(copy);
}

void fg_quarantine_line_release(struct fg_quarantine_line *line)
{
	free(line->test);
	free(line->written_as);
	fg_strings_release(&line->cells);
	fg_strings_release(&line->signatures);
	free(line->issue);
	free(line->comment);
	free(line->path);
}

void fg_quarantine_release(struct fg_quarantine *list)
{
	for (size_t i = 0; i < list->lines.count; i++)
		fg_quarantine_line_release(&list->lines.items[i]);
	free(list->lines.items);
	free(list->chains.items);
	fg_map_release(&list->tests);
	*list = (struct fg_quarantine){ 0 };
}

const struct fg_quarantine_line *fg_quarantine_first(const struct fg_quarantine *list,
						     const char *test)
{
	char *redacted = fg_redacted_test_id(test);
	uint32_t number = fg_map_finds(&list->tests, redacted);

	free(redacted);
	return number == FG_NONE ? NULL : &list->lines.items[list->chains.items[number].first];
}

const struct fg_quarantine_line *fg_quarantine_next(const struct fg_quarantine *list,
						    const struct fg_quarantine_line *line)
{
	return line->next == FG_NONE ? NULL : &list->lines.items[line->next];
}

/* Quotes keep what the reader would trim, or take for something else. */
static void encode(struct fg_buf *out, const char *text)
{
	bool quoted =
		*text && (strchr("#\"< \f\v", *text) || strchr(" \f\v", text[strlen(text) - 1]) ||
			  fg_starts_with(text, FG_BOM) || likely_mistake(text));

	fg_buf_adds(out, quoted ? "\"" : "");
	fg_tsv_escape(out, text);
	fg_buf_adds(out, quoted ? "\"" : "");
}

static void add_field(struct fg_buf *out, enum key key, const char *value)
{
	fg_buf_addf(out, "\t%s=", key_names[key]);
	encode(out, value);
}

void fg_quarantine_format(struct fg_buf *out, const struct fg_quarantine_line *line)
{
	char *test = fg_redacted_test_id(line->test);

	encode(out, test);
	free(test);
	for (size_t i = 0; i < line->cells.count; i++)
		add_field(out, CELL, line->cells.items[i]);
	for (size_t i = 0; i < line->signatures.count; i++)
		add_field(out, SIGNATURE, line->signatures.items[i]);
	if (line->since != FG_NO_TIME)
		add_field(out, SINCE, fg_time_text(line->since).text);
	if (line->rate > 0)
		fg_buf_addf(out, "\trate=%.6f", FG_MAX(line->rate, 1e-6));
	if (line->issue)
		add_field(out, ISSUE, line->issue);
	if (line->comment)
		fg_buf_addf(out, "\t%s", line->comment);
}

/*
 * The end of an id is its most specific part. The hash separates ids that differ only in case or
 * punctuation.
 */
char *fg_quarantine_file_name(const char *id)
{
	enum { KEPT = 60 };
	char *test = fg_redacted_test_id(id);
	struct fg_buf words = { 0 };

	for (const unsigned char *at = (const unsigned char *)test; *at; at++) {
		if (*at < 0x80 && (isalnum(*at) || *at == '_'))
			fg_buf_addc(&words, (char)tolower(*at));
		else if (words.length && words.data[words.length - 1] != '-')
			fg_buf_addc(&words, '-');
	}
	const char *tail = fg_buf_text(&words) + (words.length > KEPT ? words.length - KEPT : 0);

	tail += *tail == '-';
	char *name = fg_format("%s%s%s.txt", tail, !*tail || fg_ends_with(tail, "-") ? "" : "-",
			       fg_sha256(test, strlen(test), 12).hex);

	fg_buf_release(&words);
	free(test);
	return name;
}
