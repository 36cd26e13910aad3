/*
 * fg-bisect finds the commit at which a test began to fail more often. Unlike git bisect it copes
 * with flaky results, by running commits repeatedly and keeping a probability for each. One run of
 * the test at one commit is a probe. See fg-bisect(1).
 *
 * search/ chooses the probes, runner.h runs them, probes.h records them, probe_log.h saves them so
 * that a search can resume, and conclusion.h states the answer.
 */
#ifndef FG_BISECT_BISECT_H
#define FG_BISECT_BISECT_H

#include "bisect/settings.h"

/*
 * Runs the search, prints its records, and returns the exit status. The launcher must have been
 * prepared. An interrupt ends the program.
 */
int fg_bisect(struct fg_bisect_settings *settings);

#endif
