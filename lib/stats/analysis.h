/*
 * The steps from a history to its records. Those that take a desk concern one test alone. Between
 * them the tests are pooled: in memory by stats.c, or through notes by parts.c.
 */
#ifndef FG_STATS_ANALYSIS_H
#define FG_STATS_ANALYSIS_H

#include "stats/charts/charts.h"
#include "stats/evidence/groups.h"
#include "stats/stats.h"
#include "stats/workers.h"

struct fg_test_analysis {
	struct fg_assessment *assessment; /* NULL unless it gets a record from this process */
	char *group;			  /* what it would share with other tests, or NULL */
	char *likeness; /* from fg_example_key(); NULL if it must have a record of its own */
	uint32_t failing_since; /* from fg_timeline_failing_since() */
	const char *alike;	/* for an example, the name of the first example of its set */
	uint32_t more_tests;	/* how many omitted tests its record stands for */
	bool omitted;
};

struct fg_analysis {
	struct fg_history *history;
	const struct fg_stats_settings *settings;
	struct fg_crew crew;
	uint32_t *order;			    /* every test's number, by name */
	struct fg_test_analysis *tests;		    /* by test */
	struct fg_incident_membership *memberships; /* by test */
	fg_failed_jobs *failed_jobs;		    /* by test, once it is assessed */
	uint32_t *last_runs;			    /* by cell */
	uint32_t *run_sizes;			    /* by run, how many tests ran */
	struct fg_axes axes;
	struct fg_mass_failures mass_failures;
	struct fg_groups groups;
	struct fg_summary summary;
};

/* The history has been arranged, and gains no more tests. */
void fg_analysis_start(struct fg_analysis *analysis, struct fg_history *history,
		       const struct fg_stats_settings *settings);
void fg_analysis_for_each_test(struct fg_analysis *analysis, fg_analysis_step *step);
void fg_analysis_release(struct fg_analysis *analysis);

void fg_analysis_arrange(struct fg_history *history, const struct fg_stats_settings *settings);
void fg_analysis_add_quarantined(struct fg_history *history,
				 const struct fg_stats_settings *settings);

/* Notes in which runs the test was seen, and where it began to fail. */
fg_analysis_step fg_analysis_scan_test;

/* Needs the survey of every test. */
void fg_analysis_find_mass_failures(struct fg_analysis *analysis);

/* Sets its failures in bursts aside, counts it in the desk's summary, and weighs the rest. */
fg_analysis_step fg_analysis_assess_test;

/* Add up the desks' summaries, and the subjects' groups. */
void fg_analysis_merge_workers(struct fg_analysis *analysis);
void fg_analysis_count_groups(struct fg_analysis *analysis);

/*
 * Prints the summary and the incidents, and settles which tests are omitted. Dies if the window
 * holds no mainline result.
 */
bool fg_stats_print_overview(struct fg_analysis *analysis);

/* Fills the record of an assessed test, but for the keys that depend on other tests. */
void fg_stats_test_record(struct fg_test_record *record, const struct fg_analysis *analysis,
			  const struct fg_timeline *timeline, uint32_t test,
			  struct fg_arena *arena);

/* Adds those keys (`together`, `alike` and `more_tests`), and writes it to the worker's output. */
void fg_stats_finish_test_record(const struct fg_analysis *analysis,
				 struct fg_analysis_worker *worker, uint32_t test,
				 struct fg_test_record *record);

fg_analysis_step fg_stats_print_test;

#endif
