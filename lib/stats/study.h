/*
 * The steps from a history to its records. Those that take a desk concern one test alone. Between
 * them the tests are pooled: in memory by stats.c, or through notes by parts.c.
 */
#ifndef FG_STATS_STUDY_H
#define FG_STATS_STUDY_H

#include "stats/charts/charts.h"
#include "stats/evidence/groups.h"
#include "stats/history/pool.h"
#include "stats/stats.h"

struct fg_subject {
	struct fg_assessment *assessment; /* NULL unless it gets a record from this process */
	char *group;			  /* what it would share with other tests, or NULL */
	char *likeness;		/* from fg_likeness(); NULL if it must have a record of its own */
	uint32_t failing_since; /* from fg_failing_since() */
	const char *alike;	/* for an example, the name of the first example of its set */
	uint32_t more_tests;	/* how many omitted tests its record stands for */
	bool omitted;
};

struct fg_study {
	struct fg_history *history;
	const struct fg_stats_settings *settings;
	struct fg_crew crew;
	uint32_t *order;		     /* every test's number, by name */
	struct fg_subject *subjects;	     /* by test */
	struct fg_involvement *involvements; /* by test */
	fg_failed_jobs *failed_jobs;	     /* by test, once it is assessed */
	uint32_t *last_runs;		     /* by cell */
	uint32_t *run_sizes;		     /* by run, how many tests ran */
	struct fg_axes axes;
	struct fg_bursts bursts;
	struct fg_groups groups;
	struct fg_summary summary;
};

/* The history has been arranged, and gains no more tests. */
void fg_study_start(struct fg_study *study, struct fg_history *history,
		    const struct fg_stats_settings *settings);
void fg_study_each(struct fg_study *study, fg_test_step *step);
void fg_study_release(struct fg_study *study);

void fg_arrange_with_manifests(struct fg_history *history,
			       const struct fg_stats_settings *settings);
void fg_add_quarantined(struct fg_history *history, const struct fg_stats_settings *settings);

/* Notes in which runs the test was seen, and where it began to fail. */
fg_test_step fg_survey_test;

/* Needs the survey of every test. */
void fg_study_bursts(struct fg_study *study);

/* Sets its failures in bursts aside, counts it in the desk's summary, and weighs the rest. */
fg_test_step fg_assess_test;

/* Add up the desks' summaries, and the subjects' groups. */
void fg_study_pool(struct fg_study *study);
void fg_study_groups(struct fg_study *study);

/*
 * Prints the summary and the incidents, and settles which tests are omitted. Dies if the window
 * holds no mainline result.
 */
bool fg_print_overview(struct fg_study *study);

/* The record of the assessed test whose track is on the desk, without `together`. */
cJSON *fg_test_record(const struct fg_study *study, const struct fg_desk *desk, uint32_t test);

/* Adds `together`, `alike` and `more_tests`, puts the record on the desk as a line, and deletes it.
 */
void fg_hand_in(const struct fg_study *study, struct fg_desk *desk, uint32_t test, cJSON *record);

fg_test_step fg_print_test;

#endif
