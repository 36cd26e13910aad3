/*
 * The computation behind fg-stats, as a sequence of phases over one history:
 *
 *	1. scan each test, to find where it began to fail
 *	2. find the mass failures among those onsets, and move the priors by the other onsets
 *	3. assess each test with the model, leaving out what was an incident
 *	4. add up the summary and the groups
 *
 * Phases 1 and 3 look at one test at a time, and run on a pool of threads. Phases 2 and 4 need the
 * results for all tests. stats.c calls them in this order within one process. passes/ calls the
 * same functions on several machines, and carries the results between them in files.
 */
#ifndef FG_STATS_ANALYSIS_H
#define FG_STATS_ANALYSIS_H

#include "stats/charts/charts.h"
#include "stats/evidence/groups.h"
#include "stats/evidence/summary.h"
#include "stats/priors/project.h"

struct fg_stats_settings {
	struct fg_priors priors;
	size_t threads;	      /* 0 means 1 */
	bool all;	      /* every test gets a record, whether or not it failed */
	bool allow_empty;     /* print nothing, instead of dying, if no result is in the window */
	fg_strings manifests; /* paths */
	const struct fg_map *quarantined; /* tests that get a record whatever they did */
	FG_ARRAY(fg_time) listed_since;	  /* by number in that: the latest `since` of its lines */
	struct fg_map acted_on; /* tests in the ledger, which are never omitted for examples */
};

/* What is known of one test after phase 3. */
struct fg_test_analysis {
	struct fg_assessment *assessment; /* NULL unless this process has a record to make of it */
	char *example_key;		  /* from fg_example_key(); NULL if none may stand for it */
	uint32_t failing_since;		  /* from fg_timeline_failing_since() */

	/* Set by fg_failed_runs_analyse(). */
	const char *alike;   /* the first example among the tests that are like it, or NULL */
	uint32_t more_tests; /* for that first example, how many of them are omitted */
	bool omitted;
};

/* The scratch memory and partial sums of one worker of the pool; see base/pool.h. */
struct fg_analysis_worker {
	struct fg_timeline timeline;
	struct fg_assess_workspace workspace;
	struct fg_summary summary;
	uint32_t *run_sizes; /* by run: how many of this worker's tests ran in it */
	uint32_t *last_test; /* by run: the test that was counted last, plus one */
	struct fg_buf out;   /* goes to standard output, in the order of the tests' names */
};

struct fg_analysis {
	struct fg_history *history;
	const struct fg_stats_settings *settings;
	size_t threads; /* the caller may lower it between phases */
	struct fg_analysis_worker *workers;
	uint32_t *order;     /* the numbers of all tests, sorted by name */
	uint32_t *last_runs; /* from fg_unstable_ids_last_runs() */
	struct fg_axes axes;

	/* By test. */
	struct fg_incident_membership *memberships; /* from phases 1 and 3 */
	struct fg_test_analysis *tests;		    /* from phase 3 */
	fg_failed_jobs *failed_jobs;		    /* from phase 3 */
	struct fg_group_member *groups;		    /* from phases 3 and 4 */

	struct fg_mass_failures mass_failures; /* from phase 2 */
	struct fg_priors priors;   /* from phase 2: those of the settings, moved by this history */
	struct fg_summary summary; /* from phase 4, as is the next */
	uint32_t *run_sizes;	   /* by run: how many tests ran in it */
};

/* Prepares a history that has been read: adds the manifests' jobs, and arranges it. */
void fg_analysis_arrange(struct fg_history *history, const struct fg_stats_settings *settings);

/* Adds the quarantined tests that have no results, since they too must get a record. */
void fg_analysis_add_quarantined(struct fg_history *history,
				 const struct fg_stats_settings *settings);

/* From here on the history must gain no tests. It and the settings must outlive the analysis. */
void fg_analysis_start(struct fg_analysis *analysis, struct fg_history *history,
		       const struct fg_stats_settings *settings);
void fg_analysis_release(struct fg_analysis *analysis);

/* A step runs beside others, so it may change only its worker and what belongs to its test. */
typedef void fg_analysis_step(struct fg_analysis *analysis, struct fg_analysis_worker *worker,
			      uint32_t test);
void fg_analysis_for_each_test(struct fg_analysis *analysis, fg_analysis_step *step);

/* Phase 1. It also sets the test's `appearance` and `first_run` in the history. */
fg_analysis_step fg_analysis_scan_test;

/* Phase 2. */
void fg_analysis_find_mass_failures(struct fg_analysis *analysis);
struct fg_project_counts fg_analysis_count_project(const struct fg_analysis *analysis);

/* Phase 3. If the test gets an assessment, the worker is left holding its timeline. */
fg_analysis_step fg_analysis_assess_test;

/* Phase 4. */
void fg_analysis_merge_workers(struct fg_analysis *analysis);
void fg_analysis_form_groups(struct fg_analysis *analysis);

/* Builds the test's whole timeline in the worker, just as it was built for the assessment. */
fg_analysis_step fg_analysis_build_timeline;

static inline const char *fg_analysis_test_name(const struct fg_analysis *analysis, uint32_t test)
{
	return fg_map_key(&analysis->history->test_names, test);
}

static inline bool fg_analysis_is_quarantined(const struct fg_analysis *analysis, uint32_t test)
{
	return fg_map_finds(analysis->settings->quarantined,
			    fg_analysis_test_name(analysis, test)) != FG_NONE;
}

#endif
