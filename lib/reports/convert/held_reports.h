/*
 * Holds the reports that have no run until all have been seen, since only all their paths together
 * show which part names a cell (cell_guesser.h). Past a few megabytes they wait in a temporary
 * file.
 */
#ifndef FG_REPORTS_CONVERT_HELD_REPORTS_H
#define FG_REPORTS_CONVERT_HELD_REPORTS_H

#include "reports/convert/run_guesser.h"

#include <stdio.h>

enum { FG_SKETCH_SIZE = 16 };

struct fg_held_report {
	struct fg_job_report item; /* its results and their text may be in the file */

	/* The smallest hashes of its tests' ids. Reports of the same tests have much the same. */
	uint64_t sketch[FG_SKETCH_SIZE];
	size_t sketch_size;

	off_t offset; /* in the file, or -1 */
};

/* Zero it to start. */
struct fg_held_reports {
	FG_ARRAY(struct fg_held_report) reports;
	size_t bytes;
	FILE *file;
};

/* Takes ownership. */
void fg_held_reports_add(struct fg_held_reports *held, struct fg_job_report *item);

/* Returns a report whole, with its ownership. Take each once, and then release the rest. */
struct fg_job_report fg_held_reports_take(struct fg_held_reports *held, size_t number);
void fg_held_reports_release(struct fg_held_reports *held);

#endif
