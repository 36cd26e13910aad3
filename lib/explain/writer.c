#include "explain/writer.h"

#include "render/text/sanitize.h"

#include <stdlib.h>
#include <string.h>

enum { SHORT_LIST = 5, FULL_LIST = 40, MAX_LINE = 1500 };

static void add_line(struct fg_explain_writer *writer, bool quoted, const char *text)
{
	char *safe = fg_sanitize(text, MAX_LINE);
	struct fg_buf line = { 0 };

	if (quoted)
		fg_buf_addc(&line, FG_EXPLAIN_QUOTED);
	fg_buf_add_printable(&line, safe);
	FG_PUSH(writer->lines, fg_buf_take(&line));
	free(safe);
}

void fg_explain_say(struct fg_explain_writer *writer, const char *format, ...)
{
	struct fg_buf text = { 0 };

	FG_BUF_ADD_VARARGS(&text, format);
	if (text.length)
		add_line(writer, false, text.data);
	fg_buf_release(&text);
}

void fg_explain_say_if(struct fg_explain_writer *writer, const char *prefix, const char *text)
{
	if (*text)
		fg_explain_say(writer, "%s%s", prefix, text);
}

void fg_explain_quote(struct fg_explain_writer *writer, const char *traceback)
{
	char *text = fg_sanitize(traceback, FG_MAX_TRACEBACK), *rest = NULL;

	for (char *line = strtok_r(text, "\r\n", &rest); line; line = strtok_r(NULL, "\r\n", &rest))
		add_line(writer, true, line);
	free(text);
}

bool fg_explain_shows(struct fg_explain_writer *writer, size_t index, size_t count)
{
	size_t limit = writer->full ? FULL_LIST : SHORT_LIST;

	/* One item over the limit takes no more room than saying that it is left out. */
	if (count <= limit + 1 || index < limit)
		return index < count;
	fg_explain_say(writer, "And %zu more.", count - limit);
	return false;
}
