#include "formats/common/line_reader.h"

#include "base/text.h"

#include <string.h>

enum { LINE_LIMIT = 1 << 20 };

bool fg_line_reader_next(struct fg_line_reader *lines)
{
	struct fg_stream *in = lines->in;
	struct fg_buf *bytes = &lines->bytes;
	const char *end = NULL;
	size_t held;

	if (!fg_stream_peek(in, 1))
		return false;
	fg_buf_cut(bytes, 0);
	while (!end && (held = fg_stream_peek(in, 1))) {
		end = memchr(in->next, '\n', held);
		size_t length = end ? (size_t)(end - in->next) : held;

		fg_buf_add(bytes, in->next, FG_MIN(length, LINE_LIMIT - bytes->length));
		in->next += length + (end != NULL);
	}
	while (bytes->length && bytes->data[bytes->length - 1] == '\r')
		fg_buf_cut(bytes, bytes->length - 1);
	/* Files that were joined each bring their own mark. */
	size_t mark = fg_starts_with(fg_buf_text(bytes), FG_BOM) ? strlen(FG_BOM) : 0;

	fg_buf_cut(&lines->line, 0);
	fg_buf_add_utf8(&lines->line, fg_buf_text(bytes) + mark, bytes->length - mark);
	lines->unended = !end;
	lines->number++;
	return true;
}

void fg_line_reader_release(struct fg_line_reader *lines)
{
	fg_buf_release(&lines->line);
	fg_buf_release(&lines->bytes);
}
