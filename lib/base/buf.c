#include "base/buf.h"

#include "base/alloc.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void fg_buf_reserve(struct fg_buf *buf, size_t extra)
{
	if (buf->data && extra < buf->room - buf->length)
		return;
	buf->room = FG_MAX(buf->length + extra + 1, buf->room * 2 + 64);
	buf->data = fg_resize(buf->data, buf->room, 1);
	buf->data[buf->length] = '\0';
}

void fg_buf_add(struct fg_buf *buf, const void *bytes, size_t length)
{
	fg_buf_reserve(buf, length);
	if (length)
		memcpy(buf->data + buf->length, bytes, length);
	buf->length += length;
	buf->data[buf->length] = '\0';
}

void fg_buf_adds(struct fg_buf *buf, const char *text)
{
	fg_buf_add(buf, text, strlen(text));
}

void fg_buf_addc(struct fg_buf *buf, char byte)
{
	fg_buf_reserve(buf, 1);
	buf->data[buf->length++] = byte;
	buf->data[buf->length] = '\0';
}

void fg_buf_vaddf(struct fg_buf *buf, const char *format, va_list args)
{
	va_list again;

	va_copy(again, args);
	int length = vsnprintf(NULL, 0, format, again);
	va_end(again);
	if (length < 0)
		fg_allocated(NULL);
	fg_buf_reserve(buf, (size_t)length);
	vsnprintf(buf->data + buf->length, (size_t)length + 1, format, args);
	buf->length += (size_t)length;
}

void fg_buf_addf(struct fg_buf *buf, const char *format, ...)
{
	FG_BUF_ADD_VARARGS(buf, format);
}

void fg_buf_set(struct fg_buf *buf, const char *text)
{
	fg_buf_cut(buf, 0);
	fg_buf_adds(buf, text);
}

void fg_buf_cut(struct fg_buf *buf, size_t length)
{
	if (length >= buf->length)
		return;
	buf->length = length;
	buf->data[length] = '\0';
}

const char *fg_buf_text(const struct fg_buf *buf)
{
	return buf->data ? buf->data : "";
}

char *fg_buf_take(struct fg_buf *buf)
{
	fg_buf_reserve(buf, 0);
	char *text = buf->data;

	*buf = (struct fg_buf){ 0 };
	return text;
}

void fg_buf_release(struct fg_buf *buf)
{
	free(buf->data);
	*buf = (struct fg_buf){ 0 };
}

char *fg_format(const char *format, ...)
{
	struct fg_buf buf = { 0 };

	FG_BUF_ADD_VARARGS(&buf, format);
	return fg_buf_take(&buf);
}
