#include "stats/stats.h"

#include "io/jsonl.h"
#include "stats/evidence/evidence.h"
#include "stats/failed_runs.h"

static fg_time listed_since(const struct fg_stats_settings *settings, const char *test)
{
	uint32_t number = fg_map_finds(settings->quarantined, test);

	return number < settings->listed_since.count ? settings->listed_since.items[number]
						     : FG_NO_TIME;
}

void fg_stats_test_record(struct fg_test_record *record, const struct fg_analysis *analysis,
			  const struct fg_timeline *timeline, uint32_t test, struct fg_arena *arena)
{
	fg_test_record_clear(record);
	record->test = fg_analysis_test_name(analysis, test);
	record->as_of = analysis->history->window.as_of;
	record->file = timeline->test->file;
	fg_evidence_counts(record, timeline, listed_since(analysis->settings, record->test), arena);
	fg_evidence_signatures(record, timeline, arena);
	fg_evidence_readings(record, timeline, analysis->tests[test].assessment, arena);
	fg_evidence_presence(record, timeline, fg_analysis_is_quarantined(analysis, test));
	fg_charts_fill_test(record, &analysis->axes, timeline, &analysis->failed_jobs[test], arena);
}

void fg_stats_finish_test_record(const struct fg_analysis *analysis,
				 struct fg_analysis_worker *worker, uint32_t test,
				 struct fg_test_record *record)
{
	fg_groups_fill(record, &analysis->groups[test]);
	record->alike = analysis->tests[test].alike;
	record->more_tests = analysis->tests[test].more_tests;
	fg_test_record_add_json(&worker->out, record);
	fg_buf_addc(&worker->out, '\n');
}

void fg_stats_print_test(struct fg_analysis *analysis, struct fg_analysis_worker *worker,
			 uint32_t test)
{

	struct fg_arena arena = { 0 };
	struct fg_test_record record;

	if (!analysis->tests[test].assessment || analysis->tests[test].omitted)
		return;
	/* To keep every timeline since its assessment would take too much memory. */
	fg_analysis_build_timeline(analysis, worker, test);
	fg_stats_test_record(&record, analysis, &worker->timeline, test, &arena);
	fg_stats_finish_test_record(analysis, worker, test, &record);
	fg_arena_release(&arena);
}

static void print_and_delete(cJSON *record)
{
	fg_jsonl_print(record);
	cJSON_Delete(record);
}

/* Says why no result counts, choosing the reason that the user can most likely act on. */
_Noreturn static void die_of_empty_window(const struct fg_history *history, const long *counts)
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
		die_of_empty_window(history, counts);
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
	fg_analysis_form_groups(&analysis);
	if (fg_stats_print_overview(&analysis))
		fg_analysis_for_each_test(&analysis, fg_stats_print_test);
	fg_analysis_release(&analysis);
}
