#include "render/text/markdown.h"

#include "base/text.h"
#include "render/text/workflow.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

static size_t longest_backticks(const char *text)
{
	size_t longest = 0;

	while ((text = strchr(text, '`'))) {
		size_t length = strspn(text, "`");

		longest = FG_MAX(longest, length);
		text += length;
	}
	return longest;
}

static void add_backticks(struct fg_buf *out, size_t count)
{
	while (count--)
		fg_buf_addc(out, '`');
}

void fg_md_code(struct fg_buf *out, const char *text)
{
	struct fg_buf line = { 0 };

	fg_buf_add_printable(&line, text);
	if (line.length) {
		size_t inside = longest_backticks(line.data);
		const char *pad = inside ? " " : ""; /* CommonMark drops one space at each end */

		add_backticks(out, inside + 1);
		fg_buf_addf(out, "%s%s%s", pad, line.data, pad);
		add_backticks(out, inside + 1);
	}
	fg_buf_release(&line);
}

/* A milestone such as %1, or an issue such as GL-1 or one in Jira. */
static bool is_gitlab_reference(const char *word, const char *at)
{
	const char *key = at;

	if (*at == '%')
		return isalnum((unsigned char)at[1]) || at[1] == '"';
	if (*at != '-' || !isdigit((unsigned char)at[1]))
		return false;
	while (key > word && isdigit((unsigned char)key[-1]))
		key--;
	return key > word && isupper((unsigned char)key[-1]);
}

/*
 * This lists what is safe. Backslashes would not do, because GitHub looks for mentions and links
 * after it has undone escapes.
 */
static bool is_plain(const char *word)
{
	for (const char *at = word; *at; at++) {
		bool ends_clause = *at == ':' && !at[1];

		if (!strncasecmp(at, "www.", 4) || !strncasecmp(at, "gh-", 3) ||
		    is_gitlab_reference(word, at))
			return false;
		if ((unsigned char)*at < 0x80 && !isalnum((unsigned char)*at) && !ends_clause &&
		    !strchr(".,;%()'\"/?-", *at))
			return false;
	}
	return true;
}

/* At the start of a line, these would open a list or draw a rule. */
static bool opens_block(const char *word)
{
	const char *rest = word + strspn(word, "0123456789");

	return *word == '-' || (rest > word && (fg_equal(rest, ".") || fg_equal(rest, ")")));
}

void fg_md_text(struct fg_buf *out, const char *text)
{
	struct fg_buf line = { 0 };
	bool first = true;
	char *rest;

	fg_buf_add_printable(&line, text);
	for (char *word = strtok_r(line.data, " ", &rest); word;
	     word = strtok_r(NULL, " ", &rest)) {
		if (!first)
			fg_buf_addc(out, ' ');
		if (is_plain(word) && !(first && opens_block(word)))
			fg_buf_adds(out, word);
		else
			fg_md_code(out, word);
		first = false;
	}
	fg_buf_release(&line);
}

static void add_block_line(struct fg_buf *out, const char *text, size_t length)
{
	struct fg_buf spaced = { 0 }, shown = { 0 };

	for (size_t i = 0; i < length; i++)
		if (text[i] == '\t')
			fg_buf_adds(&spaced, "    ");
		else if (text[i] != '\r' || i + 1 < length)
			fg_buf_addc(&spaced, text[i]);
	fg_buf_add_printable(&shown, fg_buf_text(&spaced));
	if (fg_workflow_is_command(shown.data))
		fg_buf_addc(out, '\\');
	fg_buf_addf(out, "%s\n", shown.data);
	fg_buf_release(&spaced);
	fg_buf_release(&shown);
}

void fg_md_block(struct fg_buf *out, const char *text)
{
	struct fg_buf body = { 0 };

	while (*text) {
		size_t length = strcspn(text, "\n");

		add_block_line(&body, text, length);
		text += length + (text[length] == '\n');
	}
	size_t inside = longest_backticks(fg_buf_text(&body)), fence = FG_MAX(3, inside + 1);

	add_backticks(out, fence);
	fg_buf_addf(out, "text\n%s", fg_buf_text(&body));
	add_backticks(out, fence);
	fg_buf_addc(out, '\n');
	fg_buf_release(&body);
}

bool fg_is_web_url(const char *url)
{
	struct fg_buf shown = { 0 };

	if (strncasecmp(url, "https://", 8) != 0 && strncasecmp(url, "http://", 7) != 0)
		return false;
	fg_buf_add_printable(&shown, url);
	bool clean = fg_equal(shown.data, url) && !strchr(url, ' ') && strstr(url, "//")[2];

	fg_buf_release(&shown);
	return clean;
}

void fg_md_url(struct fg_buf *out, const char *url)
{
	for (; *url; url++)
		if (isalnum((unsigned char)*url) || strchr("-._~:/?#@!&+,;=%", *url))
			fg_buf_addc(out, *url);
		else
			fg_buf_addf(out, "%%%02X", (unsigned char)*url);
}

void fg_md_link(struct fg_buf *out, const char *label, const char *url)
{
	if (!fg_is_web_url(url)) {
		fg_md_text(out, label);
		return;
	}
	fg_buf_addc(out, '[');
	fg_md_text(out, label);
	fg_buf_adds(out, "](");
	fg_md_url(out, url);
	fg_buf_addc(out, ')');
}

void fg_md_end_cell(struct fg_buf *out, struct fg_buf *cell)
{
	const char *markdown = fg_buf_text(cell);

	fg_buf_adds(out, "| ");
	for (const char *at = markdown; *at; at++) {
		/* Renderers disagree on whether \\| ends a cell, so a space keeps the two apart. */
		if (*at == '|')
			fg_buf_adds(out, at > markdown && at[-1] == '\\' ? " \\" : "\\");
		fg_buf_addc(out, *at);
	}
	fg_buf_addc(out, ' ');
	fg_buf_release(cell);
}

void fg_md_end_paragraph(struct fg_buf *out)
{
	while (!fg_ends_with(fg_buf_text(out), "\n\n"))
		fg_buf_addc(out, '\n');
}

bool fg_md_keep_if_fits(struct fg_buf *out, size_t start, size_t limit)
{
	if (out->length <= limit)
		return true;
	fg_buf_cut(out, start);
	return false;
}
