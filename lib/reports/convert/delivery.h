/*
 * The last stage of convert.c: it gives each report its id and its run, drops one that was met
 * before, and prints the rest. A report that names no run is held until all have been seen.
 */
#ifndef FG_REPORTS_CONVERT_DELIVERY_H
#define FG_REPORTS_CONVERT_DELIVERY_H

#include "reports/convert/convert.h"
#include "reports/convert/duplicates.h"
#include "reports/convert/held_reports.h"
#include "reports/convert/replays.h"
#include "reports/convert/run_guesser.h"

/* To start, set `options` and `former.names_only`, and zero the rest. */
struct fg_delivery {
	const struct fg_conversion *options;
	struct fg_held_reports held;
	struct fg_map guessed_cells;
	struct fg_run_guesser unnamed, this_job, former;
	struct fg_duplicate_reports duplicates;
	struct fg_replays replays;
	bool warned_of_time;
};

/* Takes over the report. `context` is the struct fg_delivery, so that overlap.h can call it. */
void fg_deliver(void *context, struct fg_job_report *item);

/* Counts the report for former_runs.h. fg_deliver() does so itself for all formats but JUnit. */
void fg_delivery_note_former_run(struct fg_delivery *delivery, const struct fg_job_report *item);

/* Prints what was held. The counts stay, and `guessed_cells`, `duplicates` and `replays` are the
 * caller's to release. */
void fg_delivery_finish(struct fg_delivery *delivery);

#endif
