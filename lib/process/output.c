#include "process/output.h"

#include "base/text.h"
#include "secrets/redact.h"

#include <stdlib.h>
#include <string.h>

enum { TAIL_LIMIT = 4000, SHOWN_LINES = 12 };

char *fg_output_tail(const struct fg_buf *output)
{
	const char *start = fg_buf_text(output), *end = start + output->length;
	struct fg_buf tail = { 0 };

	while (end > start && (end[-1] == '\n' || end[-1] == '\r'))
		end--;
	if (end - start > TAIL_LIMIT) {
		const char *line = memchr(end - TAIL_LIMIT, '\n', TAIL_LIMIT);

		start = line ? line + 1 : end - TAIL_LIMIT;
	}
	fg_buf_add_utf8(&tail, start, (size_t)(end - start));
	return fg_buf_take(&tail);
}

void fg_output_set_redacted(cJSON *record, const char *key, const char *text)
{
	struct fg_buf redacted = { 0 };

	fg_buf_add_redacted(&redacted, text);
	fg_json_set_nonempty(record, key, fg_buf_text(&redacted));
	fg_buf_release(&redacted);
}

void fg_output_show_tail(const char *output)
{
	char *copy = fg_strdup(output), *start = copy + strlen(copy);

	for (int lines = 0; start > copy && (start[-1] != '\n' || ++lines < SHOWN_LINES);)
		start--;
	for (char *line = strtok(start, "\n"); line; line = strtok(NULL, "\n"))
		fg_warn("  | %s", line);
	free(copy);
}
