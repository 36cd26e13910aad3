/*
 * The names that guessed runs had when their reports were read more simply: with no cells from
 * paths, no TestNG, Robot Framework or Allure files beside the JUnit ones, no zone names and no
 * `flaky` marks. A store may still hold them so, and must replace them or count each result twice.
 * convert.c collects the names, and ingest/dedupe.c is told of them.
 *
 * A name holds a hash of all the run's results, so it only matches a run that was just read again.
 */
#ifndef FG_REPORTS_CONVERT_FORMER_RUNS_H
#define FG_REPORTS_CONVERT_FORMER_RUNS_H

#include "reports/convert/run_guesser.h"

/* Copies the report if it has no run. `former` is a guesser with `names_only` set. */
void fg_former_runs_add(struct fg_run_guesser *former, const struct fg_job_report *item);

/* Writes the names that `current` does not use, a line each and escaped as in TSV. */
void fg_former_runs_write(struct fg_run_guesser *former, struct fg_run_guesser *current,
			  const char *path);

#endif
