/*
 * The test results of one report file, whatever its format. The readers in lib/formats fill this
 * structure, and fg-junit2tsv prints it as rows.
 *
 * Results are held until the file has been read to its end, because a file that turns out to be cut
 * off must give no rows. All their strings live in one buffer, and are referred to by offset.
 */
#ifndef FG_REPORTS_RESULTS_H
#define FG_REPORTS_RESULTS_H

#include "records/observation.h"

#define FG_NO_DURATION (-1)

/* A string in a report's `text`; see fg_results_text(). Offset 0 is the empty string. */
typedef uint32_t fg_text_offset;

/* One execution of one test. */
struct fg_reported_result {
	fg_text_offset test, file, message, detail;
	fg_text_offset reported_as; /* the id before a rule changed it, or 0 */
	uint32_t entry;	      /* in JUnit XML, how many testcase elements come before its own */
	int64_t microseconds; /* or FG_NO_DURATION */
	uint32_t try;	      /* from 1; a retry counts on */
	enum fg_status status;
	enum fg_source source;
};

/* For a format whose tries come in no order: when one began, and a hash of whose try it is. */
struct fg_result_start {
	double milliseconds;
	uint64_t history;
};

struct fg_results {
	int format; /* its number in formats/registry.h */
	FG_ARRAY(struct fg_reported_result) results;
	FG_ARRAY(struct fg_result_start) starts; /* one for each result, or none */
	struct fg_buf text;
	fg_text_offset suite;	/* the name of the one suite that holds all results, or 0 */
	fg_time time;		/* the earliest that it records */
	uint32_t microsecond;	/* of that time, if given: a quick suite runs twice in one second */
	bool has_id_rules;	/* id rules are in force, so its rows have the column reported_as */
	char doubtful_time[48]; /* the first time that had an unknown zone or no known form, or ""
				 */

	/* For convert/copies.h: its framework also writes JUnit copies; it was merged from others.
	 */
	bool is_primary, is_merged;

	size_t name_limit; /* for readers that keep a table of the tests */

	char *problem; /* why it gives no rows, or NULL */
	long problem_line;
	char *warning;	 /* why its rows may not be the whole story, or NULL */
	bool incomplete; /* the warning is of missing tests, and a row is to say so */
};

/* Release it afterwards, even if it has a `problem`. */
void fg_results_init(struct fg_results *report);
void fg_results_release(struct fg_results *report);

/* Adds the results of `other` after the report's own. */
void fg_results_append(struct fg_results *report, const struct fg_results *other);

/* Starts one row's detail with FG_INCOMPLETE_MARK and the reason. The report must have rows. */
void fg_results_mark_incomplete(struct fg_results *report, const char *why);

/* The string at that offset. It is valid until the next fg_results_keep(). */
static inline const char *fg_results_text(const struct fg_results *report, fg_text_offset at)
{
	return report->text.data + at;
}

/* The rest is for the readers of formats. This one copies text into the report. */
fg_text_offset fg_results_keep(struct fg_results *report, const char *text, size_t length);
void fg_results_add(struct fg_results *report, const struct fg_reported_result *result);

/* Refuses the report if a reader's table of test names has grown to over `name_limit`. */
void fg_results_check_names(struct fg_results *report, size_t count);

/*
 * Makes this the report's time if it is the earliest so far. With an unknown zone it counts as a
 * time with none, and text that is no time is ignored; both set `doubtful_time`.
 */
void fg_results_saw_time(struct fg_results *report, const char *text);

/* Set `problem` and `warning`. Of several, the first is kept. */
void fg_results_refuse(struct fg_results *report, const char *format, ...) FG_PRINTF(2, 3);
void fg_results_warn(struct fg_results *report, const char *format, ...) FG_PRINTF(2, 3);

/* Refuses the report as cut off, at `line` unless that is 0. */
void fg_results_refuse_cut_off(struct fg_results *report, long line);

/* The id as the report spelt it, before any id rule. */
static inline fg_text_offset fg_reported_id(const struct fg_reported_result *result)
{
	return result->reported_as ? result->reported_as : result->test;
}

static inline bool fg_result_failed(const struct fg_reported_result *result)
{
	return result->status == FG_FAIL || result->status == FG_ERROR;
}

#endif
