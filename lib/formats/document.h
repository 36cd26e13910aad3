/*
 * A report that is one JSON object, as test frameworks write them. cJSON needs up to forty times
 * the size of its input, so the long lists are parsed an item at a time, and what no reader wants,
 * such as coverage, is not parsed at all.
 */
#ifndef FG_FORMATS_DOCUMENT_H
#define FG_FORMATS_DOCUMENT_H

#include "base/text.h"
#include "io/json.h"
#include "io/stream.h"
#include "reports/report.h"

struct fg_document_format {
	/* Judges by the first keys of the object and of those in it, as in "stats.tests". */
	bool (*has_keys)(const fg_strings *keys);

	/* Keys of the object. `item` is called for each item of the lists, and then `end` with an
	 * object that holds the members of the summary. */
	const char *lists[5], *summary[12];
	void (*item)(void *reader, const char *list, const cJSON *item);
	void (*end)(void *reader, const cJSON *summary);
};

/* The object must start a line. Tests and launchers may have printed other lines around it. */
bool fg_document_in_view(const struct fg_stream *in, const struct fg_document_format *format);

/* Reads each such object in the stream. */
void fg_document_read(struct fg_stream *in, const struct fg_document_format *format, void *reader,
		      struct fg_results *report);

/* Microseconds from a count of units that are each `worth` so many, or FG_NO_DURATION. */
int64_t fg_json_duration(const cJSON *object, const char *key, double worth);

/* Like fg_results_saw_time(), for milliseconds since 1970, as JavaScript counts time. */
void fg_saw_milliseconds(struct fg_results *report, double milliseconds);

#endif
