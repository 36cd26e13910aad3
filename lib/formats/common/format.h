/*
 * The interface of a report format, such as JUnit XML or TAP. To add one, define a
 * `const struct fg_report_format fg_NAME_format` in a new file in lib/formats, and add NAME to the
 * table in registry.c. rspec.c and xunit.c are short examples for JSON and for XML. Build results
 * with result_builder.h, and read a format made of lines with line_reader.h.
 */
#ifndef FG_FORMATS_COMMON_FORMAT_H
#define FG_FORMATS_COMMON_FORMAT_H

#include "io/stream.h"
#include "reports/results.h"

/* Both functions get UTF-8 with no byte order mark, and may run on several threads at once. */
struct fg_report_format {
	const char *name; /* as --formats spells it */

	/* Whether the start of a file, `in->next` to `in->end`, is surely in this format. */
	bool (*recognises)(const struct fg_stream *in);

	/* Adds the file's results. Bad input goes to fg_results_refuse(), and never to fg_die(). */
	void (*read)(struct fg_stream *in, struct fg_results *report);

	/*
	 * Optional. It is an error if a file with this extension is empty or is no report.
	 * fg-test finds reports by it, unless they end in .xml, .json or .jsonl.
	 */
	const char *extension;

	/* Its ids end in parameters or examples that the same run's JUnit XML spells otherwise. */
	bool own_parameters;
};

#endif
