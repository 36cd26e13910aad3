/*
 * The results of a bisection so far. Each probe, one run of the test at one commit, becomes a
 * `probe` record, which is kept here and reported to the search. fg-bisect(1) describes the record.
 */
#ifndef FG_BISECT_PROBES_H
#define FG_BISECT_PROBES_H

#include "bisect/range.h"
#include "bisect/runner.h"
#include "bisect/sought.h"
#include "io/jsonl.h"

struct fg_probed_commit {
	const cJSON *failure;	      /* its first probe that failed, or NULL */
	long other_failures_in_a_row; /* since its last run that counted */
	bool untestable;
};

struct fg_probes {
	const struct fg_bisect_settings *settings;
	struct fg_search *search;
	struct fg_bisect_range range;
	struct fg_probed_commit *commits; /* indexed like the range's */
	fg_record_list records;
	fg_sought_failures sought;

	/* Examples to show, from `records`, or NULL. */
	const cJSON *failure, *skip, *untestable;

	long runs, failures; /* that the search counts */
	long other_failures; /* that are not the one sought */
	long incomplete;     /* passes at commits that lack a test of the condition */
	bool gave_up;	     /* because nothing could be run */
};

/* Reads the range from git and starts a search of it. Dies if the range cannot be searched. */
void fg_probes_open(struct fg_probes *probes, const struct fg_bisect_settings *settings);
void fg_probes_release(struct fg_probes *probes);

/* Adds a record from the probe log, and takes ownership of it. */
void fg_probes_replay(struct fg_probes *probes, cJSON *probe);

/* Adds the result of a job that has ended. `probes` owns the record that it returns. */
const cJSON *fg_probes_add(struct fg_probes *probes, const struct fg_bisect_job *job);

/*
 * Whether the bad end should be run again. It may fail in several ways, so before other failures
 * rule a commit out, it gets a few chances to show them too.
 */
bool fg_probes_doubt_sought(const struct fg_probes *probes);

/* Sets the record's `candidates` to the `most` likeliest commits, and its `unchanged`. */
void fg_probes_set_candidates(const struct fg_probes *probes, cJSON *record, size_t most,
			      bool with_subjects);

#endif
