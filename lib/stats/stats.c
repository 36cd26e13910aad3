#include "stats/analysis.h"

#include "io/jsonl.h"
#include "stats/evidence/evidence.h"
#include "stats/ids/unstable.h"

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
	struct fg_hmm model = { .rise_rate = settings->rise_rate,
				.rise_factor = settings->rise_factor };

	*analysis = (struct fg_analysis){
		.history = history,
		.settings = settings,
		.crew = fg_crew_new(history->threads, model),
		.order = fg_map_sorted(&history->test_names),
		.last_runs = fg_unstable_ids_last_runs(history),
		.tests = fg_alloc(history->tests.count, sizeof(*analysis->tests)),
		.memberships = fg_alloc(history->tests.count, sizeof(*analysis->memberships)),
		.failed_jobs = fg_alloc(history->tests.count, sizeof(*analysis->failed_jobs)),
		.run_sizes = fg_alloc(history->runs.count, sizeof(*analysis->run_sizes)),
		.axes = fg_axes_new(history),
	};
	fg_summary_count_input(&analysis->summary, history);
}

void fg_analysis_for_each_test(struct fg_analysis *analysis, fg_analysis_step *step)
{
	fg_crew_run(&analysis->crew, analysis->order, analysis->history->tests.count, step,
		    analysis);
}

void fg_analysis_release(struct fg_analysis *analysis)
{
	for (size_t test = 0; test < analysis->history->tests.count; test++) {
		struct fg_test_analysis *subject = &analysis->tests[test];

		if (subject->assessment)
			fg_assessment_release(subject->assessment);
		free(subject->assessment);
		free(subject->group);
		free(subject->likeness);
		free(analysis->failed_jobs[test].items);
		free(analysis->memberships[test].onsets.items);
		free(analysis->memberships[test].failures.items);
	}
	free(analysis->order);
	free(analysis->last_runs);
	free(analysis->run_sizes);
	free(analysis->tests);
	free(analysis->memberships);
	free(analysis->failed_jobs);
	fg_axes_release(&analysis->axes);
	fg_mass_failures_release(&analysis->mass_failures);
	fg_groups_release(&analysis->groups);
	fg_crew_release(&analysis->crew);
}

static const char *name_of(const struct fg_analysis *analysis, uint32_t test)
{
	return fg_map_key(&analysis->history->test_names, test);
}

static bool is_quarantined(const struct fg_analysis *analysis, uint32_t test)
{
	return fg_map_finds(analysis->settings->quarantined, name_of(analysis, test)) != FG_NONE;
}

/* A quarantined test's failures are excused, so a green job says nothing about it. */
static void follow(const struct fg_analysis *analysis, struct fg_analysis_worker *worker,
		   uint32_t test)
{
	fg_timeline_build(&worker->timeline, analysis->history, test,
			  !is_quarantined(analysis, test));
}

void fg_analysis_scan_test(void *context, struct fg_analysis_worker *worker, uint32_t test)
{
	struct fg_analysis *analysis = context;
	struct fg_test *subject = &analysis->history->tests.items[test];

	subject->appearance =
		fg_unstable_ids_appearance(analysis->history, subject, analysis->last_runs);
	/* Only a quarantined test is looked at for a successor. */
	if (fg_map_count(analysis->settings->quarantined))
		subject->first_run = fg_evidence_first_run(analysis->history, subject);
	if (!subject->failed || !analysis->settings->incident_size)
		return;
	fg_timeline_build_partial(&worker->timeline, analysis->history, test, false);
	fg_onsets_find(&analysis->memberships[test], &worker->timeline);
}

void fg_analysis_find_mass_failures(struct fg_analysis *analysis)
{
	fg_mass_failures_find(&analysis->mass_failures, analysis->history, analysis->order,
			      analysis->memberships, analysis->settings->incident_size);
}

void fg_analysis_assess_test(void *context, struct fg_analysis_worker *worker, uint32_t test)
{
	struct fg_analysis *analysis = context;
	struct fg_test_analysis *subject = &analysis->tests[test];
	const struct fg_timeline *timeline = &worker->timeline;
	bool all = analysis->settings->all, quarantined = is_quarantined(analysis, test);

	fg_run_sizes_count(&worker->run_sizes, analysis->history, test);
	if (fg_mass_failures_include(&analysis->mass_failures, analysis->history,
				     &analysis->memberships[test])) {
		fg_timeline_build_partial(&worker->timeline, analysis->history, test, false);
		fg_mass_failures_mark(&analysis->mass_failures, &worker->timeline,
				      &analysis->memberships[test]);
	}
	if (all || quarantined || fg_summary_fails_in_window(analysis->history, test))
		follow(analysis, worker, test);
	else if (fg_summary_add_passing(&worker->summary, analysis->history, test))
		return;
	else
		fg_timeline_build_partial(&worker->timeline, analysis->history, test, true);
	bool failed = fg_summary_add(&worker->summary, timeline) || timeline->rerun_passes.count;

	if (!failed && !quarantined && !(all && timeline->window < timeline->cell_runs.count))
		return;
	fg_failed_jobs_list(&analysis->failed_jobs[test], timeline);
	subject->assessment = fg_alloc(1, sizeof(*subject->assessment));
	*subject->assessment = fg_assess(&worker->workspace, timeline);
	subject->group = fg_groups_key(name_of(analysis, test), timeline, subject->assessment);
	subject->failing_since = fg_timeline_failing_since(timeline);
	if (!all && !quarantined)
		subject->likeness = fg_example_key(timeline, subject->assessment);
}

void fg_analysis_merge_workers(struct fg_analysis *analysis)
{
	for (size_t i = 0; i < analysis->crew.desk_count; i++) {
		const struct fg_analysis_worker *worker = &analysis->crew.desks[i];

		fg_summary_merge(&analysis->summary, analysis->history, &worker->summary);
		for (size_t run = 0; worker->run_sizes.tests && run < analysis->history->runs.count;
		     run++)
			analysis->run_sizes[run] += worker->run_sizes.tests[run];
	}
}

void fg_analysis_count_groups(struct fg_analysis *analysis)
{
	for (size_t test = 0; test < analysis->history->tests.count; test++)
		if (analysis->tests[test].group)
			fg_groups_add(&analysis->groups, analysis->tests[test].group);
}

void fg_stats_test_record(struct fg_test_record *record, const struct fg_analysis *analysis,
			  const struct fg_timeline *timeline, uint32_t test, struct fg_arena *arena)
{
	fg_test_record_clear(record);
	record->test = name_of(analysis, test);
	record->as_of = analysis->history->window.as_of;
	record->file = timeline->test->file;
	fg_evidence_counts(record, timeline, arena);
	fg_evidence_signatures(record, timeline, arena);
	fg_evidence_readings(record, timeline, analysis->tests[test].assessment, arena);
	fg_evidence_presence(record, timeline, is_quarantined(analysis, test));
	fg_charts_fill_test(record, &analysis->axes, timeline, &analysis->failed_jobs[test], arena);
}

void fg_stats_finish_test_record(const struct fg_analysis *analysis,
				 struct fg_analysis_worker *worker, uint32_t test,
				 struct fg_test_record *record)
{
	fg_groups_fill(record, &analysis->groups, analysis->tests[test].group);
	record->alike = analysis->tests[test].alike;
	record->more_tests = analysis->tests[test].more_tests;
	fg_test_record_add_json(&worker->out, record);
	fg_buf_addc(&worker->out, '\n');
}

void fg_stats_print_test(void *context, struct fg_analysis_worker *worker, uint32_t test)
{
	const struct fg_analysis *analysis = context;
	struct fg_arena arena = { 0 };
	struct fg_test_record record;

	if (!analysis->tests[test].assessment || analysis->tests[test].omitted)
		return;
	follow(analysis, worker, test);
	fg_stats_test_record(&record, analysis, &worker->timeline, test, &arena);
	fg_stats_finish_test_record(analysis, worker, test, &record);
	fg_arena_release(&arena);
}

static void print_and_delete(cJSON *record)
{
	fg_jsonl_print(record);
	cJSON_Delete(record);
}

_Noreturn static void refuse_empty(const struct fg_history *history, const long *counts)
{
	if (!counts[FG_SUMMARY_ROWS])
		fg_die("no observations in the input, so nothing can be said of any test");
	if (counts[FG_SUMMARY_BRANCH_ROWS])
		fg_die("no results on branch '%s' in the window; name the mainline with --branch",
		       history->window.branch);
	if (counts[FG_SUMMARY_EARLIER_ROWS])
		fg_die("no results in the %ld days before %s; change --days or --as-of",
		       history->window.days, fg_time_text(history->window.as_of).text);
	if (counts[FG_SUMMARY_LATER_ROWS])
		fg_die("every result is later than --as-of %s",
		       fg_time_text(history->window.as_of).text);
	if (counts[FG_SUMMARY_WRONG_CLOCK_ROWS])
		fg_die("no result counts: all are dated by a wrong clock");
	fg_die("no result counts: all are cached or from forks");
}

bool fg_stats_print_overview(struct fg_analysis *analysis)
{
	const struct fg_history *history = analysis->history;
	const long *counts = analysis->summary.counts;
	fg_incident_list incidents = { 0 };

	if (!counts[FG_SUMMARY_TESTS] && !counts[FG_SUMMARY_ISOLATED_ROWS]) {
		if (analysis->settings->allow_empty)
			return false;
		refuse_empty(history, counts);
	}
	cJSON *summary = fg_summary_record(&analysis->summary, history);

	fg_failed_runs_analyse(analysis, summary);
	fg_charts_write_suite(summary, &analysis->axes, history, analysis->order,
			      analysis->failed_jobs);
	print_and_delete(summary);
	fg_incident_list_build(&incidents, history, analysis->order, analysis->memberships);
	for (size_t i = 0; i < incidents.count; i++)
		if (incidents.items[i].last_run >= history->first_run)
			print_and_delete(fg_summary_incident_record(&incidents.items[i], history));
	fg_incident_list_release(&incidents);
	return true;
}

void fg_stats_print(struct fg_history *history, const struct fg_stats_settings *settings)
{
	struct fg_analysis analysis;

	fg_analysis_arrange(history, settings);
	fg_analysis_add_quarantined(history, settings);
	fg_analysis_start(&analysis, history, settings);
	fg_analysis_for_each_test(&analysis, fg_analysis_scan_test);
	fg_analysis_find_mass_failures(&analysis);
	fg_analysis_for_each_test(&analysis, fg_analysis_assess_test);
	fg_analysis_merge_workers(&analysis);
	fg_analysis_count_groups(&analysis);
	if (fg_stats_print_overview(&analysis))
		fg_analysis_for_each_test(&analysis, fg_stats_print_test);
	fg_analysis_release(&analysis);
}
