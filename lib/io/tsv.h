/* Escapes a TSV field. There are four escapes, \t \n \r and \\, as in jq's @tsv, and no quoting. */
#ifndef FG_IO_TSV_H
#define FG_IO_TSV_H

#include "base/buf.h"

/* Adds `text` as one field. */
void fg_tsv_escape(struct fg_buf *out, const char *text);

/* Undoes the escapes in place, ends the text with a NUL and returns its new length. */
size_t fg_tsv_unescape(char *text, size_t length);

#endif
