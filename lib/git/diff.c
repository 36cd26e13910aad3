#include "git/diff.h"

#include "git/git.h"
#include "io/lines.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_DIGITS = 9 };

struct parser {
	const char *name, *at, *end;
	struct fg_diff_line line; /* of the diff itself */
	fg_diff *diff;
	struct fg_diff_file *file; /* NULL while in a deleted one */
	bool in_file, any_header;
	bool from_git;	/* this file has git's header */
	bool prefixed;	/* git has put a folder such as b/ before the path */
	char *moved_to; /* a rename's target, which never has a prefix */
};

struct hunk {
	size_t parents; /* more than one in the diff of a merge */
	long old_left, new_left, number;
};

static bool starts(const struct fg_diff_line *line, const char *prefix)
{
	return line->length >= strlen(prefix) && !memcmp(line->text, prefix, strlen(prefix));
}

static struct fg_diff_line after(struct fg_diff_line line, size_t count)
{
	count = FG_MIN(count, line.length);
	line.text += count;
	line.length -= count;
	return line;
}

static struct fg_diff_line without_bom(struct fg_diff_line line)
{
	return after(line, starts(&line, FG_BOM) ? strlen(FG_BOM) : 0);
}

struct fg_diff_line fg_diff_take_line(const char **at, const char *end)
{
	const char *stop = memchr(*at, '\n', (size_t)(end - *at));
	struct fg_diff_line line = { .text = *at, .length = (size_t)((stop ? stop : end) - *at) };

	*at = stop ? stop + 1 : end;
	while (line.length && line.text[line.length - 1] == '\r')
		line.length--;
	return without_bom(line);
}

static bool advance(struct parser *parser)
{
	long number = parser->line.number;

	if (parser->at == parser->end)
		return false;
	parser->line = fg_diff_take_line(&parser->at, parser->end);
	parser->line.number = number + 1;
	return true;
}

static _Noreturn void reject(const struct parser *parser, const char *problem)
{
	fg_die("%s:%ld: %s; make the diff again with git diff or diff -u", parser->name,
	       parser->line.number, problem);
}

/* A tab ends a path: a date may follow it. */
static char *take_path(struct fg_diff_line line)
{
	char *path = fg_strndup(line.text, line.length);

	path[strcspn(path, "\t")] = '\0';
	if (*path == '"')
		fg_git_unquote(path);
	return path;
}

static void end_file(struct parser *parser)
{
	free(parser->moved_to);
	parser->moved_to = NULL;
	parser->in_file = parser->from_git = parser->prefixed = false;
}

/* Git's path prefixes can be changed or switched off. They are off if both paths are the same. */
static void read_git_header(struct parser *parser)
{
	struct fg_diff_line paths = after(parser->line, strlen("diff --git "));
	size_t half = paths.length / 2;

	end_file(parser);
	parser->any_header = parser->from_git = true;
	parser->prefixed =
		paths.length % 2 == 0 || memcmp(paths.text, paths.text + half + 1, half) != 0;
}

static void open_file(struct parser *parser, struct fg_diff_line old_header)
{
	char *old = take_path(after(old_header, 4)), *new = take_path(after(parser->line, 4));
	const char *path = new, *slash = strchr(new, '/');
	bool usual_prefix = fg_starts_with(new, "b/") &&
			    (fg_starts_with(old, "a/") || fg_equal(old, "/dev/null"));

	if (parser->moved_to)
		path = parser->moved_to;
	else if (slash && (parser->from_git ? parser->prefixed : usual_prefix))
		path = slash + 1;
	while (fg_starts_with(path, "./"))
		path += 2;
	parser->file = NULL;
	if (!fg_equal(new, "/dev/null")) {
		FG_PUSH(*parser->diff, (struct fg_diff_file){ .path = fg_strdup(path) });
		parser->file = &parser->diff->items[parser->diff->count - 1];
	}
	end_file(parser);
	parser->in_file = parser->any_header = true;
	free(old);
	free(new);
}

static bool skip(struct fg_diff_line *rest, const char *prefix)
{
	bool found = starts(rest, prefix);

	*rest = after(*rest, found ? strlen(prefix) : 0);
	return found;
}

static bool take_number(struct fg_diff_line *rest, long *number)
{
	size_t digits = 0;

	for (*number = 0; digits < FG_MIN(rest->length, MAX_DIGITS); digits++) {
		if (!isdigit((unsigned char)rest->text[digits]))
			break;
		*number = *number * 10 + (rest->text[digits] - '0');
	}
	*rest = after(*rest, digits);
	return digits > 0;
}

static bool take_range(struct fg_diff_line *rest, const char *sign, long *first, long *count)
{
	*count = 1;
	return skip(rest, sign) && take_number(rest, first) &&
	       (!skip(rest, ",") || take_number(rest, count));
}

static struct hunk read_hunk_header(struct parser *parser)
{
	struct fg_diff_line rest = after(parser->line, 1);
	struct hunk hunk = { 0 };
	bool valid = true;

	while (skip(&rest, "@"))
		hunk.parents++;
	for (size_t i = 0; valid && i < hunk.parents; i++)
		valid = take_range(&rest, " -", &hunk.number, &hunk.old_left);
	if (!valid || !take_range(&rest, " +", &hunk.number, &hunk.new_left) ||
	    !skip(&rest, " @@") || (hunk.new_left && !hunk.number))
		reject(parser, "this is no hunk header like '@@ -1,2 +1,3 @@'");
	rest = after(rest, hunk.parents);
	rest.number = 0;
	if (parser->file && rest.length)
		FG_PUSH(parser->file->lines, rest);
	return hunk;
}

static size_t count_signs(const struct fg_diff_line *line, size_t columns, char sign)
{
	size_t count = 0;

	for (size_t i = 0; i < FG_MIN(columns, line->length); i++)
		count += line->text[i] == sign;
	return count;
}

/* Editors and mail programs strip the space from an empty line of context. */
static void read_hunk_line(struct parser *parser, struct hunk *hunk, bool *removing)
{
	const struct fg_diff_line *raw = &parser->line;
	struct fg_diff_line line = without_bom(after(*raw, hunk->parents));
	struct fg_diff_file *file = parser->file;
	size_t plus = count_signs(raw, hunk->parents, '+');
	size_t minus = count_signs(raw, hunk->parents, '-');
	char last = raw->length >= hunk->parents ? raw->text[hunk->parents - 1] : ' ';

	if (plus + minus + count_signs(raw, hunk->parents, ' ') <
	    FG_MIN(raw->length, hunk->parents))
		reject(parser, "this line of a hunk starts with none of '+', '-' and a space");
	hunk->old_left -= minus ? last == '-' : last == ' ';
	hunk->new_left -= !minus;
	if (hunk->old_left < 0 || hunk->new_left < 0)
		reject(parser, "the hunk does not have the lines that its header counts");
	if (minus && !*removing && line.length && file && file->lines.count)
		file->lines.items[file->lines.count - 1].cut = true;
	*removing = minus > 0;
	if (minus || !file)
		return;
	line.number = hunk->number++;
	line.added = plus == hunk->parents;
	FG_PUSH(file->lines, line);
}

static void read_hunk(struct parser *parser)
{
	struct hunk hunk = read_hunk_header(parser);
	bool removing = false;

	while (hunk.old_left || hunk.new_left) {
		if (!advance(parser))
			reject(parser, "the diff ends in the middle of a hunk");
		if (!starts(&parser->line, "\\")) /* "No newline at end of file" */
			read_hunk_line(parser, &hunk, &removing);
	}
}

static void read_line(struct parser *parser, struct fg_diff_line previous)
{
	struct fg_diff_line line = parser->line;

	if (starts(&line, "diff --git ")) {
		read_git_header(parser);
	} else if (starts(&line, "+++ ") && starts(&previous, "--- ")) {
		open_file(parser, previous);
	} else if (parser->in_file && starts(&line, "@@")) {
		read_hunk(parser);
	} else if (parser->prefixed && (skip(&line, "rename to ") || skip(&line, "copy to "))) {
		free(parser->moved_to);
		parser->moved_to = take_path(line);
	} else if (starts(&line, "Binary files ") || starts(&line, "Only in ")) {
		parser->any_header = true;
	} else if (parser->in_file && starts(&line, "+")) {
		reject(parser, "the hunk above has more lines than its header counts");
	} else if (line.length && !strchr(" \\", *line.text) && !starts(&line, "--- ")) {
		parser->in_file = false; /* what follows may be the next commit's message */
	}
}

/* A coloured diff starts with an escape. In any other, an escape is part of somebody's file. */
static void drop_colours(struct fg_buf *text)
{
	size_t kept = 0;

	if (*fg_buf_text(text) != '\033')
		return;
	for (size_t at = 0; at < text->length;) {
		size_t colour = fg_ansi_length(text->data + at);

		if (colour)
			at += colour;
		else
			text->data[kept++] = text->data[at++];
	}
	fg_buf_cut(text, kept);
}

void fg_diff_parse(fg_diff *diff, struct fg_buf *text, const char *name)
{
	drop_colours(text);
	const char *start = fg_buf_text(text);
	struct parser parser = { .name = name,
				 .at = start,
				 .end = start + text->length,
				 .line.text = "",
				 .diff = diff };

	for (struct fg_diff_line previous = parser.line; advance(&parser); previous = parser.line)
		read_line(&parser, previous);
	end_file(&parser);
	if (!parser.any_header && strspn(start, " \t\r\n") < text->length)
		fg_die("%s: found no unified diff; give what git diff or diff -u prints, "
		       "or name the test files",
		       name);
}

void fg_diff_read(fg_diff *diff, struct fg_buf *text, const char *path)
{
	struct fg_lines in;

	fg_lines_open(&in, path);
	while (fg_lines_next(&in)) {
		fg_buf_add(text, in.text, in.length);
		fg_buf_addc(text, '\n');
	}
	fg_diff_parse(diff, text, in.name);
	fg_lines_close(&in);
}

void fg_diff_release(fg_diff *diff)
{
	for (size_t i = 0; i < diff->count; i++) {
		free(diff->items[i].path);
		free(diff->items[i].lines.items);
	}
	free(diff->items);
	*diff = (fg_diff){ 0 };
}
