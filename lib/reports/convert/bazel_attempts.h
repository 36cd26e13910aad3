/*
 * Merges the reports of one Bazel target into one report of several tries, for convert.c. Bazel
 * keeps a target's last attempt in test.xml, and others in test_attempts/attempt_N.xml. With
 * --runs_per_test they are in a folder for each run, such as run_2_of_5.
 */
#ifndef FG_REPORTS_CONVERT_BAZEL_ATTEMPTS_H
#define FG_REPORTS_CONVERT_BAZEL_ATTEMPTS_H

#include "reports/convert/run_guesser.h"

struct fg_bazel_attempt {
	struct fg_job_report item;
	size_t target_length; /* of the path up to the target's folder */
	long run, number;
	bool run_failed;
};

typedef FG_ARRAY(struct fg_bazel_attempt) fg_bazel_attempts;

/* Fills in the other members from the path of `item`. False if Bazel gives no report that name. */
bool fg_bazel_attempt_parse(struct fg_bazel_attempt *attempt);

/* Whether it is one more attempt at the same target as those in `attempts`. */
bool fg_bazel_attempts_accept(const fg_bazel_attempts *attempts,
			      const struct fg_bazel_attempt *attempt);

/*
 * Empties `attempts` into `merged`, which the caller then owns; false if there were none. Its
 * report has a `problem` if they could not be merged.
 */
bool fg_bazel_attempts_merge(fg_bazel_attempts *attempts, struct fg_job_report *merged);

#endif
