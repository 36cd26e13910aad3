#include "io/ini.h"

#include "base/text.h"

#include <ini.h>
#include <stdio.h>
#include <string.h>

struct parser {
	struct fg_lines *lines;
	const struct fg_ini_handler *handler;
	void *context;
	char *line; /* the whole of the current one */
};

/* inih's buffer holds 200 bytes, so it sees only the start of a line, which has the key. */
static char *next_line(char *out, int room, void *state)
{
	struct parser *parser = state;
	struct fg_lines *lines = parser->lines;

	if (!fg_lines_next(lines))
		return NULL;
	parser->line = fg_trim(parser->handler->line ? parser->handler->line(parser->context, lines)
						     : lines->text);
	snprintf(out, (size_t)room - 2, "%s", parser->line);
	return out;
}

static int take_key(void *state, const char *section, const char *key, const char *start_of_value)
{
	struct parser *parser = state;

	(void)start_of_value;
	parser->handler->key(parser->context, section, key,
			     fg_trim(parser->line + strcspn(parser->line, "=:") + 1));
	return 1;
}

int fg_ini_read(struct fg_lines *lines, const struct fg_ini_handler *handler, void *context)
{
	struct parser parser = { lines, handler, context, NULL };

	return ini_parse_stream(next_line, &parser, take_key, &parser);
}
