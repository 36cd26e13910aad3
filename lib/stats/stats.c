#include "stats/stats.h"

#include "io/jsonl.h"
#include "stats/evidence/evidence.h"
#include "stats/failed_runs.h"

#include <stdlib.h>

static fg_time listed_since(const struct fg_stats_settings *settings, const char *test)
{
	uint32_t number = fg_map_finds(settings->quarantined, test);

	return number < settings->listed_since.count ? settings->listed_since.items[number]
						     : FG_NO_TIME;
}

static void fill_evidence(struct fg_test_record *record, const struct fg_analysis *analysis,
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
}

void fg_stats_test_record(struct fg_test_record *record, const struct fg_analysis *analysis,
			  const struct fg_timeline *timeline, uint32_t test, struct fg_arena *arena)
{
	fill_evidence(record, analysis, timeline, test, arena);
	fg_charts_fill_test(record, &analysis->axes, timeline, &analysis->failed_jobs[test], arena);
}

static void fill_relations(struct fg_test_record *record, const struct fg_analysis *analysis,
			   uint32_t test)
{
	fg_groups_fill(record, &analysis->groups[test]);
	record->alike = analysis->tests[test].alike;
	record->more_tests = analysis->tests[test].more_tests;
}

void fg_stats_finish_test_record(const struct fg_analysis *analysis,
				 struct fg_analysis_worker *worker, uint32_t test,
				 struct fg_test_record *record)
{
	fill_relations(record, analysis, test);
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

static void analyse(struct fg_analysis *analysis, fg_analysis_step *assess)
{
	fg_analysis_for_each_test(analysis, fg_analysis_scan_test);
	fg_analysis_find_mass_failures(analysis);
	fg_analysis_for_each_test(analysis, assess);
	fg_analysis_merge_workers(analysis);
	fg_analysis_form_groups(analysis);
}

static void prepare(struct fg_analysis *analysis, struct fg_history *history,
		    const struct fg_stats_settings *settings)
{
	fg_analysis_arrange(history, settings);
	fg_analysis_add_quarantined(history, settings);
	fg_analysis_start(analysis, history, settings);
}

void fg_stats_print(struct fg_history *history, const struct fg_stats_settings *settings)
{
	struct fg_analysis analysis;

	prepare(&analysis, history, settings);
	analyse(&analysis, fg_analysis_assess_test);
	if (fg_stats_print_overview(&analysis))
		fg_analysis_for_each_test(&analysis, fg_stats_print_test);
	fg_analysis_release(&analysis);
}

struct collection {
	struct fg_analysis analysis; /* comes first, so that a step can find the rest */
	struct collected {
		struct fg_test_record *record;
		struct fg_arena arena;
	} * tests;
};

/* Filling the record at once saves building the timeline again. */
static void assess_and_fill(struct fg_analysis *analysis, struct fg_analysis_worker *worker,
			    uint32_t test)
{
	struct collected *own = &((struct collection *)analysis)->tests[test];

	fg_analysis_assess_test(analysis, worker, test);
	if (!analysis->tests[test].assessment)
		return;
	own->record = fg_arena_alloc(&own->arena, 1, sizeof(*own->record));
	fill_evidence(own->record, analysis, &worker->timeline, test, &own->arena);
}

void fg_stats_visit(struct fg_history *history, const struct fg_stats_settings *settings,
		    fg_evidence_visitor *visit, void *context)
{
	struct collection all;
	struct fg_analysis *analysis = &all.analysis;
	cJSON *unused_summary = fg_allocated(cJSON_CreateObject());

	prepare(analysis, history, settings);
	all.tests = fg_alloc(history->tests.count, sizeof(*all.tests));
	analyse(analysis, assess_and_fill);
	fg_failed_runs_analyse(analysis, unused_summary);
	for (size_t i = 0; i < history->tests.count; i++) {
		uint32_t test = analysis->order[i];
		struct collected *own = &all.tests[test];

		if (own->record && !analysis->tests[test].omitted) {
			fill_relations(own->record, analysis, test);
			visit(context, own->record);
		}
		fg_arena_release(&own->arena);
	}
	cJSON_Delete(unused_summary);
	free(all.tests);
	fg_analysis_release(analysis);
}
