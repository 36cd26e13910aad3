/*
 * Finds the reports that a build cache replayed. Gradle and Bazel restore a report byte for byte,
 * so it comes again in a later run with the same time and the same durations. Its rows are kept
 * with the source `cached`: they show that the tests still exist, and nothing more.
 *
 * convert.c compares the reports that it reads together, and ingest/replayed_rows.h compares new
 * rows with a store. fg-fetch learns from it that a green job need not have run its tests.
 * Reports whose run is a guess are left to the two duplicates.h.
 */
#ifndef FG_REPORTS_CONVERT_REPLAYS_H
#define FG_REPORTS_CONVERT_REPLAYS_H

#include "reports/convert/run_guesser.h"

/* Zero it to start. */
struct fg_replays {
	struct fg_map reports;	  /* each report that has been noted */
	struct fg_map attempts;	  /* each attempt at a run */
	struct fg_map in_attempt; /* pairs of their numbers: the report ran in that attempt */
	long count;		  /* of replays found */
};

/*
 * Notes that the report ran in `attempt`, which is any text that names one attempt at one run. Two
 * cells of that attempt may have equal reports by chance, so the cell is no part of it.
 */
void fg_replays_note(struct fg_replays *replays, const struct fg_report_id *id,
		     const char *attempt);

/*
 * Whether the report ran in another attempt and not in this one. If so it changes `id`, so that a
 * store can tell the replay from the original, and else it notes the report.
 */
bool fg_replays_check(struct fg_replays *replays, struct fg_report_id *id, const char *attempt);

/* The same for a report that has its id and its job. A replay's results are marked as cached. */
void fg_replays_mark(struct fg_replays *replays, struct fg_job_report *item);

/* Says how many replays there were, if any. */
void fg_replays_warn(const struct fg_replays *replays);
void fg_replays_release(struct fg_replays *replays);

#endif
