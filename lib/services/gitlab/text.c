#include "services/gitlab/text.h"

#include "base/map.h"
#include "base/text.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

/* U+2060, which has no width, but ends a word for GitLab's patterns. */
#define WORD_JOINER "\xe2\x81\xa0"

enum { TITLE_LIMIT = 255 };

char *fg_gitlab_guard_body(const char *body)
{
	struct fg_buf out = { 0 };

	for (const char *at = body; *at; at++) {
		if (*at == '/' && (!out.length || out.data[out.length - 1] == '\n'))
			fg_buf_addc(&out, ' ');
		/* GitLab drops these before it looks for commands. */
		if (*at != '\r')
			fg_buf_addc(&out, *at);
	}
	while (out.length && isspace((unsigned char)out.data[out.length - 1]))
		fg_buf_cut(&out, out.length - 1);
	return fg_buf_take(&out);
}

static bool starts_with_any_case(const char *text, const char *prefix)
{
	return !strncasecmp(text, prefix, strlen(prefix));
}

/* Whether the word may name an issue: #1, a/b#1, GL-1, JIRA-1, [issue:1] or an address. */
static bool may_name_issue(const char *word)
{
	for (const char *at = word; *at && *at != '\\' && !isspace((unsigned char)*at); at++)
		if (strchr("#[:", *at) || (*at == '-' && isdigit((unsigned char)at[1])))
			return true;
	return false;
}

/* Whether `space` is the first of those between a closing keyword and an issue. */
static bool is_in_closing_phrase(const char *line, const char *space)
{
	static const char *const keywords[] = {
		"close",     "closes",	   "closed",	  "closing",	  "fix",      "fixes",
		"fixed",     "fixing",	   "resolve",	  "resolves",	  "resolved", "resolving",
		"implement", "implements", "implemented", "implementing",
	};
	const char *end = space - (space > line && space[-1] == ':');
	bool follows_keyword = false;

	for (size_t i = 0; *space == ' ' && i < FG_LENGTH(keywords); i++)
		follows_keyword |= (size_t)(end - line) >= strlen(keywords[i]) &&
				   starts_with_any_case(end - strlen(keywords[i]), keywords[i]);
	if (!follows_keyword)
		return false;
	const char *next = space + strspn(space, " ");

	if (starts_with_any_case(next, "issue ") || starts_with_any_case(next, "issues "))
		next += strcspn(next, " ");
	return may_name_issue(next + strspn(next, " "));
}

char *fg_gitlab_guard_closing(const char *description, const char *saved)
{
	struct fg_map saved_lines = { 0 };
	struct fg_buf out = { 0 };

	for (; *saved; saved += strspn(saved, "\r\n")) {
		fg_map_add(&saved_lines, saved, strcspn(saved, "\r\n"));
		saved += strcspn(saved, "\r\n");
	}
	for (const char *line = description, *end; *line; line = end) {
		size_t length = strcspn(line, "\n");
		bool is_new = fg_map_find(&saved_lines, line, length) == FG_NONE;
		/* The names of tests in the marker must not change, and in JSON this is a space. */
		bool is_marker = fg_starts_with(line, "<!-- flakeguard:");

		end = line + length + (line[length] == '\n');
		for (const char *at = line; at < end; at++)
			if (is_new && is_in_closing_phrase(line, at))
				fg_buf_adds(&out, is_marker ? "\\u0020" : WORD_JOINER " ");
			else
				fg_buf_addc(&out, *at);
	}
	fg_map_release(&saved_lines);
	return fg_buf_take(&out);
}

/* Whether GitLab would act on what starts here. A title may also become a commit's message. */
static bool starts_reference(const char *title, const char *at)
{
	if (strchr("@#!&%~$", *at))
		return isalnum((unsigned char)at[1]) || at[1] == '"' || at[1] == '_' ||
		       at[1] == '.';
	if (*at == '-')
		return at > title && isdigit((unsigned char)at[1]) &&
		       (isupper((unsigned char)at[-1]) || isdigit((unsigned char)at[-1]) ||
			at[-1] == '_');
	return fg_starts_with(at, "://") ||
	       fg_any(starts_with_any_case, at,
		      FG_WORDS("[issue:", "[work_item:", "[epic:", "[skip", "[ci"));
}

char *fg_gitlab_guard_title(const char *title)
{
	struct fg_buf out = { 0 };

	for (const char *at = title; *at; at++) {
		fg_buf_addc(&out, *at);
		if (starts_reference(title, at))
			fg_buf_adds(&out, WORD_JOINER);
	}
	fg_buf_cut(&out, fg_utf8_clip(fg_buf_text(&out), out.length, TITLE_LIMIT));
	return fg_buf_take(&out);
}
