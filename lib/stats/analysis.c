#include "stats/analysis.h"

#include "base/pool.h"
#include "stats/evidence/evidence.h"
#include "stats/example_key.h"
#include "stats/ids/unstable.h"
#include "stats/timeline/partial.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void fg_analysis_arrange(struct fg_history *history, const struct fg_stats_settings *settings)
{
	for (size_t i = 0; i < settings->manifests.count; i++)
		fg_history_read_manifest(history, settings->manifests.items[i]);
	fg_history_arrange(history);
}

void fg_analysis_add_quarantined(struct fg_history *history,
				 const struct fg_stats_settings *settings)
{
	for (uint32_t i = 0; i < fg_map_count(settings->quarantined); i++) {
		const char *name = fg_map_key(settings->quarantined, i);

		fg_history_add_test(history, name, strlen(name));
	}
}

void fg_analysis_start(struct fg_analysis *analysis, struct fg_history *history,
		       const struct fg_stats_settings *settings)
{
	size_t workers = fg_pool_worker_count(settings->threads);
	size_t tests = history->tests.count, runs = history->runs.count;

	*analysis = (struct fg_analysis){
		.history = history,
		.settings = settings,
		.priors = settings->priors,
		.threads = settings->threads,
		.workers = fg_alloc(workers, sizeof(*analysis->workers)),
		.order = fg_map_sorted(&history->test_names),
		.last_runs = fg_unstable_ids_last_runs(history),
		.axes = fg_axes_new(history),
		.memberships = fg_alloc(tests, sizeof(*analysis->memberships)),
		.tests = fg_alloc(tests, sizeof(*analysis->tests)),
		.failed_jobs = fg_alloc(tests, sizeof(*analysis->failed_jobs)),
		.groups = fg_alloc(tests, sizeof(*analysis->groups)),
		.run_sizes = fg_alloc(runs, sizeof(uint32_t)),
	};
	for (size_t i = 0; i < workers; i++) {
		analysis->workers[i].timeline = fg_timeline_new(history, &settings->priors);
		analysis->workers[i].run_sizes = fg_alloc(runs, sizeof(uint32_t));
		analysis->workers[i].last_test = fg_alloc(runs, sizeof(uint32_t));
	}
	fg_summary_count_input(&analysis->summary, history);
}

static void release_worker(struct fg_analysis_worker *worker)
{
	fg_timeline_release(&worker->timeline);
	fg_assess_workspace_release(&worker->workspace);
	fg_summary_release(&worker->summary);
	free(worker->run_sizes);
	free(worker->last_test);
	fg_buf_release(&worker->out);
}

void fg_analysis_release(struct fg_analysis *analysis)
{
	for (size_t test = 0; test < analysis->history->tests.count; test++) {
		struct fg_test_analysis *result = &analysis->tests[test];

		if (result->assessment)
			fg_assessment_release(result->assessment);
		free(result->assessment);
		fg_group_member_release(&analysis->groups[test]);
		free(result->example_key);
		free(analysis->failed_jobs[test].items);
		free(analysis->memberships[test].onsets.items);
		free(analysis->memberships[test].failures.items);
	}
	for (size_t i = 0; i < fg_pool_worker_count(analysis->settings->threads); i++)
		release_worker(&analysis->workers[i]);
	free(analysis->workers);
	free(analysis->order);
	free(analysis->last_runs);
	free(analysis->run_sizes);
	free(analysis->tests);
	free(analysis->memberships);
	free(analysis->failed_jobs);
	free(analysis->groups);
	fg_axes_release(&analysis->axes);
	fg_mass_failures_release(&analysis->mass_failures);
}

struct loop {
	struct fg_analysis *analysis;
	fg_analysis_step *step;
};

static void step_through_batch(void *context, size_t worker, size_t from, size_t to)
{
	const struct loop *loop = context;
	struct fg_analysis *analysis = loop->analysis;

	for (size_t i = from; i < to; i++)
		loop->step(analysis, &analysis->workers[worker], analysis->order[i]);
}

static void print_batch(void *context, size_t worker)
{
	const struct loop *loop = context;
	struct fg_buf *out = &loop->analysis->workers[worker].out;

	fwrite(fg_buf_text(out), 1, out->length, stdout);
	fg_buf_cut(out, 0);
}

void fg_analysis_for_each_test(struct fg_analysis *analysis, fg_analysis_step *step)
{
	fg_pool_for(analysis->threads, analysis->history->tests.count, step_through_batch,
		    print_batch, &(struct loop){ analysis, step });
}

/* A quarantined test's failures are excused, so no pass of it is inferred from a green job. */
void fg_analysis_build_timeline(struct fg_analysis *analysis, struct fg_analysis_worker *worker,
				uint32_t test)
{
	fg_timeline_build_evidence(&worker->timeline, test,
				   !fg_analysis_is_quarantined(analysis, test));
	if (analysis->tests[test].assessment)
		fg_assessment_mark_breaks(analysis->tests[test].assessment, &worker->timeline);
}

void fg_analysis_scan_test(struct fg_analysis *analysis, struct fg_analysis_worker *worker,
			   uint32_t test)
{
	struct fg_history *history = analysis->history;
	struct fg_test *scanned = &history->tests.items[test];

	scanned->appearance = fg_unstable_ids_appearance(history, scanned, analysis->last_runs);
	/* The first run serves only to guess the new name of a quarantined test that has gone. */
	if (fg_map_count(analysis->settings->quarantined))
		scanned->first_run = fg_evidence_first_run(history, scanned);
	if (!scanned->failed)
		return;
	fg_timeline_build_partial(&worker->timeline, test, false);
	fg_onsets_find(&analysis->memberships[test], &worker->timeline);
}

/* Adds one test's streaks. A break in many cells at once is one break. */
static void count_streaks(struct fg_project_counts *counts, const struct fg_analysis *analysis,
			  const struct fg_incident_membership *test)
{
	const struct fg_history *history = analysis->history;
	uint32_t broke_in = FG_NONE;
	double transient = 0;

	for (size_t i = 0; i < test->onsets.count; i++) {
		struct fg_onset onset = test->onsets.items[i];
		uint32_t run = history->jobs.items[onset.job].run;

		if (!onset.after_pass ||
		    fg_mass_failures_have(&analysis->mass_failures, history, onset))
			continue;
		transient += onset.transient;
		counts->lasting += !onset.transient && run != broke_in;
		broke_in = onset.transient ? broke_in : run;
	}
	counts->transient += transient;
	counts->pairs += transient * (transient - 1);
}

struct fg_project_counts fg_analysis_count_project(const struct fg_analysis *analysis)
{
	const struct fg_history *history = analysis->history;
	struct fg_project_counts counts = { 0 };
	uint32_t run = FG_NONE, largest_job = 0;

	for (size_t rank = 0; rank < history->ranked_jobs.count; rank++) {
		const struct fg_job *job = fg_history_ranked_job(history, rank);

		if (!fg_job_counts(history, job))
			continue;
		largest_job = job->run == run ? largest_job : 0;
		run = job->run;
		counts.results += job->rows;
		counts.test_runs += FG_MAX(job->rows, largest_job) - largest_job;
		largest_job = FG_MAX(job->rows, largest_job);
	}
	for (size_t test = 0; test < history->tests.count; test++) {
		counts.tests += history->tests.items[test].appearance.seen;
		count_streaks(&counts, analysis, &analysis->memberships[test]);
	}
	return counts;
}

void fg_analysis_find_mass_failures(struct fg_analysis *analysis)
{
	fg_mass_failures_find(&analysis->mass_failures, analysis->history,
			      &analysis->settings->priors, analysis->order, analysis->memberships);
	analysis->priors = fg_priors_for_project(&analysis->settings->priors,
						 fg_analysis_count_project(analysis));
}

/* Counts the test once in each run in which it ran as part of the suite. */
static void add_to_run_sizes(struct fg_analysis_worker *worker, const struct fg_history *history,
			     uint32_t test)
{
	const struct fg_result *rows = history->tests.items[test].results.items;
	size_t count = history->tests.items[test].results.count;

	for (size_t i = 0; i < count; i++) {
		uint32_t run = history->jobs.items[rows[i].job].run;

		if (rows[i].status == FG_SKIP || rows[i].isolated)
			continue;
		worker->run_sizes[run] += worker->last_test[run] != test + 1;
		worker->last_test[run] = test + 1;
	}
}

void fg_analysis_assess_test(struct fg_analysis *analysis, struct fg_analysis_worker *worker,
			     uint32_t test)
{
	const struct fg_history *history = analysis->history;
	struct fg_incident_membership *membership = &analysis->memberships[test];
	struct fg_test_analysis *result = &analysis->tests[test];
	struct fg_timeline *timeline = &worker->timeline;
	bool all = analysis->settings->all,
	     quarantined = fg_analysis_is_quarantined(analysis, test);

	add_to_run_sizes(worker, history, test);
	/* This marks results in the history, so every later timeline leaves incidents out. */
	if (fg_mass_failures_include(&analysis->mass_failures, history, membership)) {
		fg_timeline_build_partial(timeline, test, false);
		fg_mass_failures_mark(&analysis->mass_failures, timeline, membership);
	}
	/* Most tests get no record, and the summary can count them in a cheaper way. */
	if (all || quarantined || fg_summary_fails_in_window(history, test))
		fg_analysis_build_timeline(analysis, worker, test);
	else if (fg_summary_add_passing(&worker->summary, history, test))
		return;
	else
		fg_timeline_build_partial(timeline, test, true);
	bool failed = fg_summary_add(&worker->summary, timeline) ||
		      fg_timeline_has_other_evidence(timeline);

	if (!failed && !quarantined && !(all && timeline->window < timeline->cell_runs.count))
		return;
	fg_failed_jobs_list(&analysis->failed_jobs[test], timeline);
	result->assessment = fg_alloc(1, sizeof(*result->assessment));
	*result->assessment = fg_assess(timeline, &analysis->priors, &worker->workspace);
	fg_assessment_mark_breaks(result->assessment, timeline);
	analysis->groups[test] = fg_group_member_new(fg_analysis_test_name(analysis, test),
						     timeline, result->assessment);
	result->failing_since = fg_timeline_failing_since(timeline);
	if (!all && !quarantined)
		result->example_key = fg_example_key(timeline, result->assessment);
}

void fg_analysis_merge_workers(struct fg_analysis *analysis)
{
	struct fg_history *history = analysis->history;

	for (size_t i = 0; i < fg_pool_worker_count(analysis->settings->threads); i++) {
		fg_summary_merge(&analysis->summary, history, &analysis->workers[i].summary);
		for (size_t run = 0; run < history->runs.count; run++)
			analysis->run_sizes[run] += analysis->workers[i].run_sizes[run];
	}
}

void fg_analysis_form_groups(struct fg_analysis *analysis)
{
	fg_groups_form(analysis->groups, analysis->history, analysis->order,
		       &analysis->settings->priors);
}
