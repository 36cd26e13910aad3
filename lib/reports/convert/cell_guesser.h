/*
 * Finds the cells of a matrix in the paths of reports that have no layout. Taken for runs, they
 * would make a test that always fails on one platform look flaky.
 *
 * Once the run is taken out of each path (path_runs.h), what is left recurs from run to run. Where
 * two such paths hold the same tests, the names in which they differ are a cell's. So it does not
 * matter whether the cell is a file, a folder or an archive, nor whether it is above the run.
 */
#ifndef FG_REPORTS_CONVERT_CELL_GUESSER_H
#define FG_REPORTS_CONVERT_CELL_GUESSER_H

#include "reports/convert/held_reports.h"

struct fg_guessed_place {
	size_t report;	 /* its number among those held */
	bool starts_run; /* it is sure to be of another run than the one before */
};

/*
 * Sets the cell of each report that has none, and adds the cells to `cells`. Returns all reports
 * with each run's together, or in their own order if it found no cell. The caller frees the array.
 */
struct fg_guessed_place *fg_guess_cells(struct fg_held_reports *held, struct fg_map *cells);

#endif
