#include "render/text/workflow.h"

#include "base/buf.h"
#include "base/text.h"

#include <string.h>

bool fg_workflow_is_command(const char *text)
{
	/* The runner first trims white space, Unicode's too. */
	while (*text == ' ' || (unsigned char)*text >= 0x80)
		text++;
	return fg_starts_with(text, "::");
}

void fg_workflow_put_escaped(FILE *log, const char *text, const char *reserved)
{
	struct fg_buf line = { 0 };

	fg_buf_add_printable(&line, text);
	for (const char *at = fg_buf_text(&line); *at; at++)
		fprintf(log, strchr(reserved, *at) ? "%%%02X" : "%c", *at);
	fg_buf_release(&line);
}
