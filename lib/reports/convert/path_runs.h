/*
 * Finds the part of each report's path that changes from run to run, for cell_guesser.c. That is a
 * date, a hash, a long number, a number after a word like "build", and of the other numbers the one
 * that takes the most values.
 */
#ifndef FG_REPORTS_CONVERT_PATH_RUNS_H
#define FG_REPORTS_CONVERT_PATH_RUNS_H

#include "base/text.h"

struct fg_report_path {
	fg_strings names; /* from fg_path_split() */
	struct fg_buf run;
	size_t outer_run; /* the length of the part of `run` that is from the outermost name */
};

/* Moves those parts out of each path's `names` and into its `run`. */
void fg_paths_take_runs(struct fg_report_path *paths, size_t count);

/* Adds a part to the path's `run`. */
void fg_path_add_to_run(struct fg_report_path *path, const char *text, size_t length);

#endif
