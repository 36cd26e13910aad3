/* What the formats other than XML need: text in UTF-8, its lines, and pieces of JSON. */
#ifndef FG_FORMATS_PLAIN_H
#define FG_FORMATS_PLAIN_H

#include "io/json.h"
#include "reports/report.h"

#include <iconv.h>

enum { FG_PLAIN_LINE_LIMIT = 1 << 20 };

/* It points into itself, so it must not be moved while it is open. */
struct fg_plain {
	struct fg_stream *in; /* the text after any byte order mark; UTF-16 comes converted */
	struct fg_buf line;   /* valid UTF-8, with no line end, and cut at the limit */
	long number;
	bool unended; /* no line end followed `line` */

	struct fg_stream *raw, view, converted;
	struct fg_buf bytes;
	iconv_t converter;
};

void fg_plain_open(struct fg_plain *plain, struct fg_stream *in);

/* Opens only the bytes in view, and consumes none of them. */
void fg_plain_peek(struct fg_plain *plain, const struct fg_stream *in);

/* Moves to the next line. Returns false at the end. */
bool fg_plain_next(struct fg_plain *plain);

/* Refuses `report`, unless that is NULL, if the text could not be converted. */
void fg_plain_close(struct fg_plain *plain, struct fg_results *report);

/* Microseconds from a count of units that are each worth so many, or FG_NO_DURATION. */
int64_t fg_json_duration(const cJSON *object, const char *key, double worth);

/* Notes a time in milliseconds since 1970, as JavaScript counts it. */
void fg_saw_milliseconds(struct fg_results *report, double milliseconds);

#endif
