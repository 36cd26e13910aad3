/*
 * A streaming reader for reports that are one JSON object, as those of Jest, Mocha, Playwright and
 * RSpec are. cJSON needs up to forty times the size of its input, so the long lists are parsed an
 * item at a time, and what no reader wants, such as coverage, is not parsed at all.
 */
#ifndef FG_FORMATS_COMMON_JSON_REPORT_H
#define FG_FORMATS_COMMON_JSON_REPORT_H

#include "base/text.h"
#include "io/json.h"
#include "io/stream.h"
#include "reports/results.h"

struct fg_json_report_format {
	/* Recognises the format by its first keys. Nested ones are dotted, as in "stats.tests". */
	bool (*has_keys)(const fg_strings *keys);

	/* The report is an array of such objects, as Cucumber's is of features. */
	bool in_array;

	/*
	 * Keys of the object. `item` is called for each item of the `lists`. Then `end` is called
	 * with an object that holds the members named in `summary`.
	 */
	const char *lists[5], *summary[12];
	void (*item)(void *reader, const char *list, const cJSON *item);
	void (*end)(void *reader, const cJSON *summary);
};

/* Whether such an object starts a line in view. Tests may have printed other lines around it. */
bool fg_json_report_in_view(const struct fg_stream *in, const struct fg_json_report_format *format);

/* Reads each such object in the stream. */
void fg_json_report_read(struct fg_stream *in, const struct fg_json_report_format *format,
			 void *reader, struct fg_results *report);

/* The duration at `key` in microseconds, or FG_NO_DURATION. For seconds, `worth` is 1e6. */
int64_t fg_json_duration(const cJSON *object, const char *key, double worth);

/* Like fg_results_saw_time(), for milliseconds since 1970, as JavaScript counts time. */
void fg_saw_milliseconds(struct fg_results *report, double milliseconds);

#endif
