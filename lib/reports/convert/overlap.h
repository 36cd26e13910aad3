/*
 * Leaves out a report that only repeats, in another format, the results of its job's other reports;
 * see flakeguard-reports(5). The rest are passed on in the order in which they came.
 */
#ifndef FG_REPORTS_CONVERT_OVERLAP_H
#define FG_REPORTS_CONVERT_OVERLAP_H

#include "reports/convert/pairing.h"
#include "reports/convert/runs.h"

struct fg_neighbour {
	struct fg_roll roll;
	struct fg_placed_report placed; /* until it is passed on or left out */
};

/* Zero it, and set the first two. */
struct fg_overlap {
	void (*pass_on)(void *context, struct fg_placed_report *placed); /* takes ownership */
	void *context;

	FG_ARRAY(struct fg_neighbour) reports;
	size_t passed, bytes;
	unsigned formats; /* a bit for each among `reports` */
	long left_out, doubtful;
	char *first_left_out, *first_doubtful;
};

/* Takes ownership. A report with no rows serves only to have another marked as incomplete. */
void fg_overlap_add(struct fg_overlap *overlap, struct fg_placed_report *placed);

/* Passes on all that waits, says what was left out, and frees everything. */
void fg_overlap_finish(struct fg_overlap *overlap);

#endif
