/*
 * The results of one report file, whatever its format. They are held until the file has been read
 * to its end, because a file that turns out to be cut off must give no rows.
 */
#ifndef FG_REPORTS_REPORT_H
#define FG_REPORTS_REPORT_H

#include "io/stream.h"
#include "records/observation.h"

#define FG_NO_DURATION (-1)

/* A place in a report's `text`; 0 is the empty string. */
typedef uint32_t fg_text_at;

struct fg_reported {
	fg_text_at test, file, message, detail;
	fg_text_at reported_as; /* the id before a rule changed it, or 0 */
	int64_t microseconds;
	uint32_t try;
	enum fg_status status;
	enum fg_source source;
};

struct fg_results {
	int format; /* its number in formats/registry.h */
	FG_ARRAY(struct fg_reported) results;
	struct fg_buf text;
	fg_time time;	      /* the earliest that it records */
	uint32_t microsecond; /* of that time, if given: a quick suite runs twice in one second */
	bool ruled;	      /* id rules are in force, so its rows have the column reported_as */

	size_t name_limit; /* for readers that keep a table of the tests */

	char *problem; /* why it gives no rows, or NULL */
	long problem_line;
	char *warning;	 /* why its rows may not be the whole story, or NULL */
	bool incomplete; /* the warning is of missing tests, and a row is to say so */
};

void fg_results_init(struct fg_results *report);
void fg_results_release(struct fg_results *report);

/* Adds the results of `other` after the report's own. */
void fg_results_append(struct fg_results *report, const struct fg_results *other);

/* Starts one row's detail with FG_INCOMPLETE_MARK and the reason. The report must have rows. */
void fg_results_mark_incomplete(struct fg_results *report, const char *why);

/* Valid until more text is kept. */
static inline const char *fg_results_text(const struct fg_results *report, fg_text_at at)
{
	return report->text.data + at;
}

/* For readers. Of several problems, or several warnings, the first is kept. */
fg_text_at fg_results_keep(struct fg_results *report, const char *text, size_t length);
void fg_results_add(struct fg_results *report, const struct fg_reported *result);
void fg_results_check_names(struct fg_results *report, size_t count);
void fg_results_saw_time(struct fg_results *report, const char *text);
void fg_results_refuse(struct fg_results *report, const char *format, ...) FG_PRINTF(2, 3);
void fg_results_warn(struct fg_results *report, const char *format, ...) FG_PRINTF(2, 3);

/* Refuses the report as cut off, at `line` unless that is 0. */
void fg_refuse_cut_off(struct fg_results *report, long line);

static inline fg_text_at fg_reported_id(const struct fg_reported *result)
{
	return result->reported_as ? result->reported_as : result->test;
}

static inline bool fg_result_failed(const struct fg_reported *result)
{
	return result->status == FG_FAIL || result->status == FG_ERROR;
}

#endif
