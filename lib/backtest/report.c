#include "backtest/report.h"

#include "base/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_LISTED_TESTS = 10, COLUMN_GAP = 3 };

/* A count is followed by its share of the count that `whole` names, if there is one. */
static const struct row {
	const char *label, *key, *whole;
} rows[] = {
	{ "Red jobs", "red_jobs", NULL },
	{ "  only flakes or older breaks", "jobs_explainable", "red_jobs" },
	{ "    explained", "jobs_explained", "jobs_explainable" },
	{ "Runs in which a break began", "breaks", NULL },
	{ "  missed", "breaks_missed", "breaks" },
	{ "Runs", "runs", NULL },
	{ "  red", "red_runs", "runs" },
	{ "Red runs saved", "red_runs_saved", "red_runs" },
	{ "  though a break was in them", "false_greens", NULL },
	{ "Failures excused", "failures_excused", "failures" },
	{ "Breaks masked (failures)", "breaks_masked", NULL },
	{ "Tickets opened", "tickets_opened", NULL },
	{ "  issues", "issues", NULL },
	{ "Tests quarantined", "quarantines", NULL },
	{ "  most at one time", "listed", NULL },
	{ "Quarantine lines updated", "updates", NULL },
	{ "Releases", "releases", NULL },
	{ "Relapses", "relapses", NULL },
	{ "Longest review queue", "reviews", NULL },
};

/* The lines of the table, to which columns are added: the heading, and then each row. */
enum { LINES = 1 + FG_LENGTH(rows) };

static size_t count_characters(const char *utf8)
{
	size_t count = 0;

	for (; *utf8; utf8++)
		count += (*utf8 & 0xc0) != 0x80;
	return count;
}

static void add_labels(struct fg_buf lines[LINES])
{
	size_t width = 0;

	for (size_t i = 0; i < FG_LENGTH(rows); i++)
		width = FG_MAX(width, strlen(rows[i].label));
	for (size_t i = 0; i < LINES; i++)
		fg_buf_addf(&lines[i], "%-*s", (int)width, i ? rows[i - 1].label : "");
}

static void add_figure(struct fg_buf *cell, const cJSON *total, const struct row *row)
{
	long count = fg_json_count(total, row->key);
	long whole = row->whole ? fg_json_count(total, row->whole) : 0;

	fg_buf_addf(cell, "%ld", count);
	if (whole > 0)
		fg_buf_addf(cell, " (%.0f%%)", floor((double)count * 100 / (double)whole));
}

static void add_column(struct fg_buf lines[LINES], const cJSON *total)
{
	struct fg_buf cells[LINES] = { 0 };
	size_t width = 0;

	fg_buf_add_printable(&cells[0], fg_json_text(total, "settings"));
	for (size_t i = 1; i < LINES; i++)
		add_figure(&cells[i], total, &rows[i - 1]);
	for (size_t i = 0; i < LINES; i++)
		width = FG_MAX(width, count_characters(fg_buf_text(&cells[i])));
	for (size_t i = 0; i < LINES; i++) {
		const char *text = fg_buf_text(&cells[i]);

		fg_buf_addf(&lines[i], "%*s%s", (int)(COLUMN_GAP + width - count_characters(text)),
			    "", text);
		fg_buf_release(&cells[i]);
	}
}

static void add_headline(struct fg_buf *out, const cJSON *total)
{
	long red = fg_json_count(total, "red_jobs"), breaks = fg_json_count(total, "breaks");

	if (red)
		fg_buf_addf(out, "Of %ld red job%s, %ld would have been explained", red,
			    fg_plural(red), fg_json_count(total, "jobs_explained"));
	else
		fg_buf_adds(out, "No job was red");
	if (breaks)
		fg_buf_addf(out, "; of %ld break%s, %ld would have been missed.\n", breaks,
			    fg_plural(breaks), fg_json_count(total, "breaks_missed"));
	else
		fg_buf_adds(out, "; no break began.\n");
}

static void add_tests(struct fg_buf *out, const cJSON *total, const char *key, const char *title)
{
	const cJSON *tests = fg_json_get(total, key);
	int count = cJSON_GetArraySize(tests);

	if (!count)
		return;
	fg_buf_addf(out, "\n%s with ", title);
	fg_buf_add_printable(out, fg_json_text(total, "settings"));
	fg_buf_adds(out, ":\n");
	for (int i = 0; i < FG_MIN(count, MAX_LISTED_TESTS); i++) {
		fg_buf_adds(out, "  - ");
		fg_buf_add_printable(out, fg_json_string(cJSON_GetArrayItem(tests, i)));
		fg_buf_addc(out, '\n');
	}
	if (count > MAX_LISTED_TESTS)
		fg_buf_addf(out, "  and %d more; --json lists them\n", count - MAX_LISTED_TESTS);
}

bool fg_backtest_report(struct fg_buf *out, const fg_record_list *records)
{
	FG_ARRAY(const cJSON *) totals = { 0 };
	struct fg_buf lines[LINES] = { 0 };

	for (size_t i = 0; i < records->count; i++)
		if (fg_json_is(records->items[i], "scope", "total"))
			FG_PUSH(totals, records->items[i]);
	if (!totals.count)
		return false;
	const cJSON *first = totals.items[0];
	long sweeps = fg_json_count(first, "sweeps");

	if (fg_json_get(first, "red_jobs"))
		add_headline(out, first);
	fg_buf_addf(out,
		    "%ld sweep%s from %s to %s, as if every proposal had been merged at once\n\n",
		    sweeps, fg_plural(sweeps), fg_date_text(fg_json_time(first, "from")).text,
		    fg_date_text(fg_json_time(first, "to")).text);
	add_labels(lines);
	for (size_t i = 0; i < totals.count; i++)
		add_column(lines, totals.items[i]);
	for (size_t i = 0; i < LINES; i++) {
		fg_buf_addf(out, "%s\n", lines[i].data);
		fg_buf_release(&lines[i]);
	}
	for (size_t i = 0; i < totals.count; i++)
		if (!i || !cJSON_Compare(fg_json_get(first, "missed_tests"),
					 fg_json_get(totals.items[i], "missed_tests"), true))
			add_tests(out, totals.items[i], "missed_tests", "Breaks missed");
	for (size_t i = 0; i < totals.count; i++)
		add_tests(out, totals.items[i], "masked_tests", "Breaks masked");
	free(totals.items);
	return true;
}
