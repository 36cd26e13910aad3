#include "reports/convert/overlap.h"

#include "base/text.h"
#include "formats/registry.h"

#include <stdlib.h>

/* Past the first, what is in hand is settled at the end of a job; past the second, at once. */
enum { USUAL_BYTES = 16 << 20, MOST_BYTES = 128 << 20 };

#define ONLY_JUNIT (1U << FG_JUNIT)

static bool is_mixed(const struct fg_overlap *overlap)
{
	return overlap->formats & (overlap->formats - 1);
}

static void note(long *count, char **first, const char *path)
{
	if (!(*count)++)
		*first = fg_strdup(path);
}

static void judge(struct fg_overlap *overlap, struct fg_pairing *pairing,
		  struct fg_neighbour *report)
{
	enum fg_likeness likeness = fg_pairing_try(pairing, &report->roll);

	if (likeness == FG_ALIKE)
		note(&overlap->doubtful, &overlap->first_doubtful, report->placed.path);
	if (likeness != FG_REPEAT)
		return;
	note(&overlap->left_out, &overlap->first_left_out, report->placed.path);
	report->placed.report.results.count = 0;
	fg_buf_cut(&report->roll.rows, 0);
}

static void leave_out_repeats(struct fg_overlap *overlap)
{
	struct fg_neighbour *reports = overlap->reports.items;
	struct fg_pairing pairing = { 0 };

	for (int format = FG_JUNIT; overlap->formats >> format; format++) {
		for (size_t i = 0; format != FG_JUNIT && i < overlap->reports.count; i++)
			if (reports[i].roll.format == format)
				judge(overlap, &pairing, &reports[i]);
		for (size_t i = 0; overlap->formats >> format > 1 && i < overlap->reports.count;
		     i++)
			if (reports[i].roll.format == format)
				fg_pairing_offer(&pairing, &reports[i].roll);
	}
	fg_pairing_release(&pairing);
}

/* A report with no rows, or none left, has those of the nearest in its job speak for it. */
static void mark_incomplete(struct fg_overlap *overlap, size_t from, size_t step)
{
	const struct fg_neighbour *silent = NULL;

	for (size_t i = from; i >= overlap->passed && i < overlap->reports.count; i += step) {
		struct fg_neighbour *report = &overlap->reports.items[i];
		struct fg_results *results = &report->placed.report;

		if (silent && silent->roll.job != report->roll.job)
			silent = NULL;
		if (results->results.count && silent) {
			fg_results_mark_incomplete(results, silent->placed.report.warning);
			silent = NULL;
		} else if (!results->results.count && results->incomplete) {
			silent = report;
		}
	}
}

static void pass_on_waiting(struct fg_overlap *overlap)
{
	for (; overlap->passed < overlap->reports.count; overlap->passed++) {
		struct fg_placed_report *placed = &overlap->reports.items[overlap->passed].placed;

		if (placed->report.results.count)
			overlap->pass_on(overlap->context, placed);
		else
			fg_placed_report_release(placed);
	}
}

static void settle(struct fg_overlap *overlap)
{
	if (is_mixed(overlap))
		leave_out_repeats(overlap);
	mark_incomplete(overlap, overlap->passed, 1);
	mark_incomplete(overlap, overlap->reports.count - 1, (size_t)-1);
	pass_on_waiting(overlap);
	for (size_t i = 0; i < overlap->reports.count; i++)
		fg_buf_release(&overlap->reports.items[i].roll.rows);
	overlap->reports.count = overlap->passed = overlap->bytes = overlap->formats = 0;
}

/* With no run to go by, the next is taken to start where the formats come round again. */
static bool starts_a_job(const struct fg_overlap *overlap, const struct fg_neighbour *next)
{
	const struct fg_roll *first = &overlap->reports.items[0].roll;
	const struct fg_roll *last = &overlap->reports.items[overlap->reports.count - 1].roll;

	if (next->placed.job.values[FG_COL_RUN])
		return next->roll.job != last->job;
	return next->roll.format == first->format &&
	       (last->format != first->format || !is_mixed(overlap));
}

void fg_overlap_add(struct fg_overlap *overlap, struct fg_placed_report *placed)
{
	struct fg_neighbour next = { fg_roll_of(&placed->report, fg_job_hash(&placed->job)),
				     *placed };
	const struct fg_results *report = &next.placed.report;

	if (overlap->bytes > MOST_BYTES ||
	    (overlap->bytes > USUAL_BYTES && starts_a_job(overlap, &next)))
		settle(overlap);
	overlap->formats |= 1U << report->format;
	overlap->bytes += sizeof(next) + next.roll.rows.length;
	/* JUnit is never left out, so only the latest waits, in case it must be marked. */
	if (overlap->formats == ONLY_JUNIT)
		pass_on_waiting(overlap);
	else
		overlap->bytes +=
			report->text.length + report->results.count * sizeof(struct fg_reported);
	FG_PUSH(overlap->reports, next);
}

void fg_overlap_finish(struct fg_overlap *overlap)
{
	settle(overlap);
	if (overlap->left_out)
		fg_warn("left out %ld report%s whose results the same job has in another format "
			"(%s%s); --formats chooses otherwise",
			overlap->left_out, fg_plural(overlap->left_out), overlap->first_left_out,
			overlap->left_out > 1 ? " is the first" : "");
	if (overlap->doubtful)
		fg_warn("warning: kept %ld report%s whose results the same job partly has in another "
			"format (%s%s); if they count twice, choose one with --formats",
			overlap->doubtful, fg_plural(overlap->doubtful), overlap->first_doubtful,
			overlap->doubtful > 1 ? " is the first" : "");
	free(overlap->first_left_out);
	free(overlap->first_doubtful);
	free(overlap->reports.items);
}
