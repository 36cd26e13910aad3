#include "formats/plain.h"

#include "base/text.h"

#include <string.h>

enum { UTF16_LONGEST = 4 };

static ssize_t read_converted(struct fg_stream *in, char *into, size_t room)
{
	struct fg_plain *plain = in->source;
	size_t held = fg_stream_peek(plain->raw, UTF16_LONGEST), left = room;

	if (held)
		iconv(plain->converter, &plain->raw->next, &held, &into, &left);
	if (held && left == room)
		in->problem = "its UTF-16 is cut off or damaged; did its run finish?";
	return (ssize_t)(room - left);
}

void fg_plain_open(struct fg_plain *plain, struct fg_stream *in)
{
	bool little = fg_starts_with(in->next, "\xff\xfe");

	*plain = (struct fg_plain){ .in = in, .raw = in };
	if (little || fg_starts_with(in->next, "\xfe\xff")) {
		plain->converter = iconv_open("UTF-8", little ? "UTF-16LE" : "UTF-16BE");
		if ((intptr_t)plain->converter == -1)
			fg_die_errno("cannot convert UTF-16");
		plain->converted = (struct fg_stream){ .read = read_converted, .source = plain };
		plain->in = &plain->converted;
	}
	fg_stream_peek(plain->in, strlen(FG_BOM));
	if (fg_starts_with(plain->in->next, FG_BOM))
		plain->in->next += strlen(FG_BOM);
}

void fg_plain_peek(struct fg_plain *plain, const struct fg_stream *in)
{
	struct fg_stream view = *in;

	view.ended = true;
	fg_plain_open(plain, &view);
	plain->view = view;
	plain->raw = &plain->view;
	if (plain->in == &view)
		plain->in = &plain->view;
}

bool fg_plain_next(struct fg_plain *plain)
{
	struct fg_stream *in = plain->in;
	struct fg_buf *bytes = &plain->bytes;
	const char *end = NULL;
	size_t held;

	if (!fg_stream_peek(in, 1))
		return false;
	fg_buf_cut(bytes, 0);
	while (!end && (held = fg_stream_peek(in, 1))) {
		end = memchr(in->next, '\n', held);
		size_t length = end ? (size_t)(end - in->next) : held;

		fg_buf_add(bytes, in->next, FG_MIN(length, FG_PLAIN_LINE_LIMIT - bytes->length));
		in->next += length + (end != NULL);
	}
	while (bytes->length && bytes->data[bytes->length - 1] == '\r')
		fg_buf_cut(bytes, bytes->length - 1);
	/* Files that were joined each bring their own mark. */
	size_t mark = fg_starts_with(fg_buf_text(bytes), FG_BOM) ? strlen(FG_BOM) : 0;

	fg_buf_cut(&plain->line, 0);
	fg_buf_adds(&plain->line, "");
	fg_buf_add_utf8(&plain->line, fg_buf_text(bytes) + mark, bytes->length - mark);
	plain->unended = !end;
	plain->number++;
	return true;
}

void fg_plain_close(struct fg_plain *plain, struct fg_results *report)
{
	if (plain->in == &plain->converted) {
		if (report && plain->converted.problem)
			fg_results_refuse(report, "%s", plain->converted.problem);
		iconv_close(plain->converter);
		fg_stream_release(&plain->converted);
	}
	fg_buf_release(&plain->line);
	fg_buf_release(&plain->bytes);
}

int64_t fg_json_duration(const cJSON *object, const char *key, double worth)
{
	const cJSON *count = fg_json_get(object, key);
	double microseconds = cJSON_IsNumber(count) ? count->valuedouble * worth : -1;

	return microseconds >= 0 && microseconds < 1e15 ? (int64_t)((2 * microseconds + 1) / 2)
							: FG_NO_DURATION;
}

void fg_saw_milliseconds(struct fg_results *report, double milliseconds)
{
	if (milliseconds <= 0 || milliseconds >= 1e14)
		return;
	int64_t whole = (int64_t)milliseconds;
	fg_time before = report->time;

	fg_results_saw_time(report, fg_time_text(whole / 1000).text);
	if (report->time != before)
		report->microsecond = (uint32_t)(whole % 1000 * 1000);
}
