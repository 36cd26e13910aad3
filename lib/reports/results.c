#include "reports/results.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"

enum { RESULT_LIMIT = 5000000, NAME_LIMIT = 1000000, TEXT_LIMIT = 1 << 30 };

/* 1990. Runners with no clock to hand write 1970 or the year 1. */
#define EARLIEST_REAL_TIME 631152000

void fg_results_init(struct fg_results *report)
{
	*report = (struct fg_results){ .time = FG_NO_TIME, .name_limit = NAME_LIMIT };
	fg_buf_addc(&report->text, '\0');
}

void fg_results_release(struct fg_results *report)
{
	free(report->results.items);
	free(report->starts.items);
	fg_buf_release(&report->text);
	free(report->problem);
	free(report->warning);
}

static void keep_earliest(struct fg_results *report, fg_time time)
{
	if (time >= EARLIEST_REAL_TIME && (report->time == FG_NO_TIME || time < report->time))
		report->time = time;
}

static void copy_text(struct fg_results *report, const struct fg_results *other, fg_text_offset *at)
{
	const char *text = fg_results_text(other, *at);

	*at = fg_results_keep(report, text, strlen(text));
}

void fg_results_append(struct fg_results *report, const struct fg_results *other)
{
	for (size_t i = 0; i < other->results.count; i++) {
		struct fg_reported_result result = other->results.items[i];

		copy_text(report, other, &result.test);
		copy_text(report, other, &result.file);
		copy_text(report, other, &result.message);
		copy_text(report, other, &result.detail);
		fg_results_add(report, &result);
	}
	for (size_t i = 0; i < other->starts.count; i++)
		FG_PUSH(report->starts, other->starts.items[i]);
	keep_earliest(report, other->time);
}

void fg_results_mark_incomplete(struct fg_results *report, const char *why)
{
	struct fg_reported_result *row = &report->results.items[report->results.count - 1];
	struct fg_buf detail = { 0 };

	/* A failure's detail is read for its cause, so any other row is better. */
	while (row > report->results.items && fg_result_failed(row))
		row--;
	fg_buf_adds(&detail, FG_INCOMPLETE_MARK);
	fg_buf_add_utf8(&detail, why, strlen(why)); /* it may quote text that was cut short */
	fg_buf_addf(&detail, "%s%s", row->detail ? "\n" : "", fg_results_text(report, row->detail));
	row->detail = fg_results_keep(report, detail.data, detail.length);
	fg_buf_release(&detail);
}

fg_text_offset fg_results_keep(struct fg_results *report, const char *text, size_t length)
{
	size_t at = report->text.length;

	if (at + length > TEXT_LIMIT)
		fg_results_refuse(report, "over 1 GB of names and messages; split the report");
	if (!length || report->problem)
		return 0;
	fg_buf_reserve(&report->text, length + 1);
	fg_buf_add(&report->text, text, length);
	report->text.data[++report->text.length] = '\0';
	return (fg_text_offset)at;
}

void fg_results_add(struct fg_results *report, const struct fg_reported_result *result)
{
	if (report->results.count == RESULT_LIMIT)
		fg_results_refuse(report, "over %d results; split the report", RESULT_LIMIT);
	else
		FG_PUSH(report->results, *result);
}

void fg_results_check_names(struct fg_results *report, size_t count)
{
	if (count > report->name_limit)
		fg_results_refuse(report, "over %zu tests; split the report", report->name_limit);
}

void fg_results_saw_time(struct fg_results *report, const char *text)
{
	fg_time time;

	if (!*text)
		return;
	const char *problem = fg_parse_time(text, &time);

	if (problem && !*report->doubtful_time)
		snprintf(report->doubtful_time, sizeof(report->doubtful_time), "%.*s",
			 (int)fg_utf8_clip(text, strcspn(text, "\r\n"),
					   sizeof(report->doubtful_time) - 1),
			 text);
	if (problem && problem != fg_unknown_zone)
		return;
	const char *clock = strchr(text, ':'), *point = clock ? strchr(clock, '.') : NULL;

	if (point && (report->time == FG_NO_TIME || time < report->time))
		report->microsecond = (uint32_t)(strtod(point, NULL) * 1e6 + 0.5);
	keep_earliest(report, time);
}

static void keep_first(char **note, const char *format, va_list args)
{
	struct fg_buf text = { 0 };

	if (*note)
		return;
	fg_buf_vaddf(&text, format, args);
	*note = fg_buf_take(&text);
}

void fg_results_refuse(struct fg_results *report, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	keep_first(&report->problem, format, args);
	va_end(args);
}

void fg_results_warn(struct fg_results *report, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	keep_first(&report->warning, format, args);
	va_end(args);
}

void fg_results_refuse_cut_off(struct fg_results *report, long line)
{
	if (!report->problem)
		report->problem_line = line;
	fg_results_refuse(report, "the report is cut off or damaged; did its run finish?");
}
