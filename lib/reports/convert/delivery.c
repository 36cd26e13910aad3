#include "reports/convert/delivery.h"

#include "base/text.h"
#include "formats/registry.h"
#include "reports/convert/cell_guesser.h"
#include "reports/convert/former_runs.h"
#include "reports/convert/package.h"
#include "reports/convert/rows.h"

#include <stdlib.h>

static enum fg_run_origin run_origin(const struct fg_conversion *options,
				     const struct fg_job_report *item)
{
	if (!item->job.values[FG_COL_RUN])
		return options->environment.values[FG_COL_RUN] ? FG_RUN_FROM_CI : FG_RUN_GUESSED;
	return item->id.origin == FG_RUN_FROM_LAYOUT ? FG_RUN_FROM_LAYOUT : FG_RUN_GIVEN;
}

static void warn_of_doubtful_time(struct fg_delivery *delivery, const struct fg_job_report *item)
{
	const char *text = item->report.doubtful_time;
	fg_time time;

	if (!*text || item->job.values[FG_COL_TIME] || delivery->warned_of_time)
		return;
	bool has_zone = fg_parse_time(text, &time) == fg_unknown_zone;

	/* Another of its times was read, or this is the year 1 of a runner with no clock to hand.
	 */
	if (!has_zone && (item->report.time != FG_NO_TIME || fg_starts_with(text, "0001-")))
		return;
	delivery->warned_of_time = true;
	fg_warn("warning: %s: %s the time '%s' and any like it, whose %s; --time or a manifest says "
		"when it ran",
		item->path, has_zone ? "took for UTC" : "ignored", text,
		has_zone ? "zone is unknown or ambiguous" : "form is unknown");
}

void fg_delivery_note_former_run(struct fg_delivery *delivery, const struct fg_job_report *item)
{
	if (delivery->options->former_runs && !delivery->options->environment.values[FG_COL_RUN])
		fg_former_runs_add(&delivery->former, item);
}

void fg_deliver(void *context, struct fg_job_report *item)
{
	struct fg_delivery *delivery = context;
	const struct fg_conversion *options = delivery->options;
	const char *run = item->job.values[FG_COL_RUN];
	const char *now = options->environment.values[FG_COL_RUN];

	if (item->report.format != FG_JUNIT)
		fg_delivery_note_former_run(delivery, item);
	item->id = fg_report_id_of(&item->report, item->path, run_origin(options, item),
				   options->rules_hash);
	fg_rename(options->renamer, &item->report);
	/* Only this run takes the environment: its commit on older runs would fake a flake. */
	if (!run || options->flags.values[FG_COL_RUN] || (now && fg_equal(run, now)))
		fg_job_set_defaults(&item->job, &options->environment);
	warn_of_doubtful_time(delivery, item);
	if (!run && !now) {
		/* Undated copies are known by their paths. Dated ones need their cells. */
		if (!item->id.dated && fg_duplicate_reports_check(&delivery->duplicates, item))
			fg_job_report_release(item);
		else
			fg_held_reports_add(&delivery->held, item);
		return;
	}
	fg_report_find_package(item);
	if (fg_duplicate_reports_check(&delivery->duplicates, item)) {
		fg_job_report_release(item);
	} else if (run) {
		fg_replays_mark(&delivery->replays, item);
		fg_print_rows(&item->job, &item->report, fg_report_id_text(&item->id).text);
		fg_job_report_release(item);
	} else {
		fg_run_guesser_add(&delivery->this_job, item);
	}
}

static void deliver_held(struct fg_delivery *delivery)
{
	struct fg_guessed_place *places = fg_guess_cells(&delivery->held, &delivery->guessed_cells);

	for (size_t i = 0; i < delivery->held.reports.count; i++) {
		struct fg_job_report item = fg_held_reports_take(&delivery->held, places[i].report);

		if (places[i].starts_run)
			fg_run_guesser_end_run(&delivery->unnamed);
		fg_report_find_package(&item);
		if (item.id.dated && fg_duplicate_reports_check(&delivery->duplicates, &item))
			fg_job_report_release(&item);
		else
			fg_run_guesser_add(&delivery->unnamed, &item);
	}
	free(places);
	fg_held_reports_release(&delivery->held);
}

void fg_delivery_finish(struct fg_delivery *delivery)
{
	deliver_held(delivery);
	if (delivery->options->former_runs)
		fg_former_runs_write(&delivery->former, &delivery->unnamed,
				     delivery->options->former_runs);
	fg_run_guesser_finish(&delivery->former);
	fg_run_guesser_finish(&delivery->unnamed);
	fg_run_guesser_finish(&delivery->this_job);
}
