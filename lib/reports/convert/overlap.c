#include "reports/convert/overlap.h"

#include "base/text.h"
#include "formats/registry.h"
#include "reports/convert/bazel_logs.h"
#include "reports/convert/copies.h"
#include "reports/convert/hidden_retries.h"

#include <stdlib.h>

/* Waiting reports are compared at the end of a job past the first size, at once past the second. */
enum { USUAL_BYTES = 16 << 20, MOST_BYTES = 128 << 20 };

#define ONLY_JUNIT (1U << FG_JUNIT)

static bool is_mixed(const struct fg_overlap *overlap)
{
	return overlap->formats & (overlap->formats - 1);
}

static void count_path(long *count, char **first, const char *path)
{
	if (!(*count)++)
		*first = fg_strdup(path);
}

/* A partner that has been passed on can no longer be changed. */
static void keep_retries(struct fg_overlap *overlap, const struct fg_test_matcher *matcher,
			 const struct fg_results *from)
{
	for (size_t i = 0; from->starts.count && i < matcher->retried.count; i++) {
		const struct fg_retried_match *match = &matcher->retried.items[i];

		for (size_t k = overlap->passed; k < overlap->reports.count; k++)
			if (&overlap->reports.items[k].outcomes == match->outcomes)
				fg_copy_hidden_retries(&overlap->reports.items[k].item.report,
						       match->partner, from, match->test);
	}
}

static void compare_report(struct fg_overlap *overlap, struct fg_test_matcher *matcher,
			   struct fg_overlap_report *report)
{
	enum fg_report_similarity similarity = fg_test_matcher_compare(matcher, &report->outcomes);

	if (similarity == FG_REPORT_PARTLY_SAME)
		count_path(&overlap->doubtful, &overlap->first_doubtful, report->item.path);
	if (similarity != FG_REPORT_SAME)
		return;
	keep_retries(overlap, matcher, &report->item.report);
	count_path(&overlap->left_out, &overlap->first_left_out, report->item.path);
	report->item.report.results.count = 0;
	fg_buf_cut(&report->outcomes.rows, 0);
}

static void leave_out_copies(struct fg_overlap *overlap)
{
	struct fg_overlap_report *waiting = overlap->reports.items + overlap->passed;
	size_t count = overlap->reports.count - overlap->passed;
	struct fg_copy_candidate *candidates = fg_alloc(count, sizeof(*candidates));

	for (size_t i = 0; i < count; i++)
		candidates[i].item = &waiting[i].item;
	fg_remove_copies(candidates, count);
	for (size_t i = 0; i < count; i++) {
		struct fg_overlap_report *report = &waiting[i];

		report->must_count = candidates[i].has_copies;
		if (!candidates[i].shrank)
			continue;
		if (!report->item.report.results.count)
			count_path(&overlap->left_out, &overlap->first_left_out, report->item.path);
		fg_buf_release(&report->outcomes.rows);
		report->outcomes = fg_test_outcomes_of(&report->item.report, report->outcomes.job);
	}
	free(candidates);
}

static void leave_out_repeats(struct fg_overlap *overlap)
{
	struct fg_overlap_report *reports = overlap->reports.items;
	struct fg_test_matcher matcher = { 0 };

	fg_bazel_reconcile(reports + overlap->passed, overlap->reports.count - overlap->passed);
	for (int format = FG_JUNIT; overlap->formats >> format; format++)
		matcher.loose |=
			(overlap->formats >> format & 1) && fg_formats_has_own_parameters(format);
	for (int format = FG_JUNIT; overlap->formats >> format; format++) {
		for (size_t i = 0; format != FG_JUNIT && i < overlap->reports.count; i++)
			if (reports[i].outcomes.format == format && !reports[i].must_count)
				compare_report(overlap, &matcher, &reports[i]);
		for (size_t i = 0; overlap->formats >> format > 1 && i < overlap->reports.count;
		     i++)
			if (reports[i].outcomes.format == format)
				fg_test_matcher_add(&matcher, &reports[i].outcomes);
	}
	fg_test_matcher_release(&matcher);
}

/* An incomplete report with no rows marks the nearest report of its job that has some. */
static void mark_incomplete(struct fg_overlap *overlap, size_t from, size_t step)
{
	const struct fg_overlap_report *rowless = NULL;

	for (size_t i = from; i >= overlap->passed && i < overlap->reports.count; i += step) {
		struct fg_overlap_report *report = &overlap->reports.items[i];
		struct fg_results *results = &report->item.report;

		if (rowless && rowless->outcomes.job != report->outcomes.job)
			rowless = NULL;
		if (results->results.count && rowless) {
			fg_results_mark_incomplete(results, rowless->item.report.warning);
			rowless = NULL;
		} else if (!results->results.count && results->incomplete) {
			rowless = report;
		}
	}
}

static void pass_on_waiting(struct fg_overlap *overlap)
{
	for (; overlap->passed < overlap->reports.count; overlap->passed++) {
		struct fg_job_report *item = &overlap->reports.items[overlap->passed].item;

		if (item->report.results.count)
			overlap->pass_on(overlap->context, item);
		else
			fg_job_report_release(item);
	}
}

static void flush(struct fg_overlap *overlap)
{
	if (overlap->formats & ~ONLY_JUNIT)
		leave_out_copies(overlap);
	if (is_mixed(overlap))
		leave_out_repeats(overlap);
	mark_incomplete(overlap, overlap->passed, 1);
	mark_incomplete(overlap, overlap->reports.count - 1, (size_t)-1);
	pass_on_waiting(overlap);
	for (size_t i = 0; i < overlap->reports.count; i++)
		fg_buf_release(&overlap->reports.items[i].outcomes.rows);
	overlap->reports.count = overlap->passed = overlap->bytes = overlap->formats = 0;
	overlap->awaits_events = false;
	overlap->awaits_primary = false;
}

/* With no run to go by, the next is taken to start where the formats come round again. */
static bool starts_a_job(const struct fg_overlap *overlap, const struct fg_overlap_report *next)
{
	const struct fg_test_outcomes *first = &overlap->reports.items[0].outcomes;
	const struct fg_test_outcomes *last =
		&overlap->reports.items[overlap->reports.count - 1].outcomes;

	if (next->item.job.values[FG_COL_RUN])
		return next->outcomes.job != last->job;
	return next->outcomes.format == first->format &&
	       (last->format != first->format || !is_mixed(overlap));
}

void fg_overlap_add(struct fg_overlap *overlap, struct fg_job_report *item)
{
	struct fg_overlap_report next = { .outcomes = fg_test_outcomes_of(&item->report,
									  fg_job_hash(&item->job)),
					  .item = *item };
	const struct fg_results *report = &next.item.report;

	if (overlap->bytes > MOST_BYTES ||
	    (overlap->bytes > USUAL_BYTES && starts_a_job(overlap, &next)))
		flush(overlap);
	overlap->awaits_events |= fg_bazel_target_length(item->path) > 0;
	overlap->formats |= 1U << report->format;
	overlap->bytes += sizeof(next) + next.outcomes.rows.length;
	if (overlap->awaits_primary &&
	    overlap->reports.items[overlap->reports.count - 1].outcomes.job != next.outcomes.job)
		overlap->awaits_primary = false;
	/* Other JUnit is never left out, so only the latest waits, in case it must be marked. */
	bool streams = overlap->formats == ONLY_JUNIT && !overlap->awaits_primary &&
		       !overlap->awaits_events;

	overlap->awaits_primary |= fg_may_be_copy(report);
	if (streams)
		pass_on_waiting(overlap);
	else
		overlap->bytes += report->text.length +
				  report->results.count * sizeof(struct fg_reported_result);
	FG_PUSH(overlap->reports, next);
}

void fg_overlap_finish(struct fg_overlap *overlap)
{
	flush(overlap);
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
