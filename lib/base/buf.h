/*
 * A growing string buffer. Zero it to start. Once anything is added, `data` ends in a NUL. No
 * function fails: running out of memory ends the program.
 */
#ifndef FG_BASE_BUF_H
#define FG_BASE_BUF_H

#include "base/diag.h"

#include <stdarg.h>
#include <stddef.h>

struct fg_buf {
	char *data;
	size_t length, room;
};

/* Makes room for `extra` more bytes and the NUL. */
void fg_buf_reserve(struct fg_buf *buf, size_t extra);

/* These append bytes, a string, one byte, or formatted text. */
void fg_buf_add(struct fg_buf *buf, const void *bytes, size_t length);
void fg_buf_adds(struct fg_buf *buf, const char *text);
void fg_buf_addc(struct fg_buf *buf, char byte);
void fg_buf_addf(struct fg_buf *buf, const char *format, ...) FG_PRINTF(2, 3);
void fg_buf_vaddf(struct fg_buf *buf, const char *format, va_list args) FG_PRINTF(2, 0);

/* For the body of a function like printf(): appends what its `format` and its "..." make. */
#define FG_BUF_ADD_VARARGS(buf, format)                                                            \
	do {                                                                                       \
		va_list varargs;                                                                   \
		va_start(varargs, format);                                                         \
		fg_buf_vaddf(buf, format, varargs);                                                \
		va_end(varargs);                                                                   \
	} while (0)

/* Replaces the contents with `text`, which must not point into them. */
void fg_buf_set(struct fg_buf *buf, const char *text);

/* Truncates the contents to `length` bytes, if they are longer, and keeps the memory. */
void fg_buf_cut(struct fg_buf *buf, size_t length);

/* The contents, valid until the next change; "" for an untouched buffer. */
const char *fg_buf_text(const struct fg_buf *buf);

/* Hands over the contents, never NULL, for the caller to free. The buffer is left empty. */
char *fg_buf_take(struct fg_buf *buf);
void fg_buf_release(struct fg_buf *buf);

/* A newly allocated formatted string. */
char *fg_format(const char *format, ...) FG_PRINTF(1, 2);

#endif
