#include "stats/passes/passes.h"

#include "base/sha256.h"
#include "stats/passes/pass_data.h"

#include <stdlib.h>

struct part {
	struct fg_analysis analysis;
	struct fg_notes notes;
	fg_surveys surveys;
	struct fg_draft *drafts;
	size_t own_tests; /* they have the lowest numbers */
};

static struct fg_sha256 digest_and_release(struct fg_buf *text)
{
	struct fg_sha256 digest = fg_sha256(fg_buf_text(text), text->length, 16);

	fg_buf_release(text);
	return digest;
}

static void note_names(struct fg_buf *text, const struct fg_map *names)
{
	uint32_t *order = fg_map_sorted(names);

	for (uint32_t i = 0; i < fg_map_count(names); i++)
		fg_note_text(text, fg_map_key(names, order[i]));
	free(order);
}

static uint32_t identity_of(const struct fg_history *history)
{
	struct fg_buf text = { 0 };

	fg_note_number(&text, history->rows);
	note_names(&text, &history->test_names);
	return (uint32_t)strtoull(digest_and_release(&text).hex, NULL, 16);
}

/* All that the parts must agree on. Once the history is arranged, that includes its jobs. */
static struct fg_sha256 terms_of(const struct fg_history *history,
				 const struct fg_stats_settings *settings)
{
	const struct fg_window *window = &history->window;
	struct fg_buf text = { 0 };

	fg_buf_addf(&text, "%s %lld %ld %ld %d %d %ld %ld %a", FG_VERSION, (long long)window->as_of,
		    window->days, window->recent_days, history->infer_passes, settings->all,
		    settings->incident_size, settings->rise_factor, settings->rise_rate);
	fg_note_text(&text, window->branch ? window->branch : "\n");
	fg_note_text(&text, history->run_url ? history->run_url : "\n");
	note_names(&text, settings->quarantined);
	for (size_t i = 0; i < history->ranked_jobs.count; i++) {
		const struct fg_job *job = &history->jobs.items[history->ranked_jobs.items[i]];

		for (size_t column = 0; column < FG_JOB_COLUMNS; column++)
			fg_note_text(&text, job->text[column]);
		fg_note_number(&text, job->time);
		fg_note_number(&text, job->rows);
		fg_note_number(&text, job->conclusion);
	}
	return digest_and_release(&text);
}

static void start_study(struct part *part, struct fg_history *history,
			const struct fg_stats_settings *settings)
{
	fg_analysis_start(&part->analysis, history, settings);
	for (size_t test = 0; test < part->surveys.count; test++)
		part->analysis.memberships[test] = part->surveys.items[test].membership;
}

static void note_own_assessment(void *context, struct fg_analysis_worker *worker, uint32_t test)
{
	struct part *part = context;

	if (test < part->own_tests)
		fg_note_assessment(&part->analysis, worker, test);
}

static void each_test(struct part *part, fg_analysis_step *step)
{
	fg_crew_run(&part->analysis.crew, part->analysis.order, part->analysis.history->tests.count,
		    step, part);
}

/* A quarantined test with no rows is in no part. */
static void assess_if_unnoted(void *context, struct fg_analysis_worker *worker, uint32_t test)
{
	struct part *part = context;

	if (test >= part->surveys.count)
		fg_analysis_assess_test(&part->analysis, worker, test);
}

static void finish_draft(void *context, struct fg_analysis_worker *worker, uint32_t test)
{
	struct part *part = context;
	const struct fg_draft *draft = &part->drafts[test];
	struct fg_arena arena = { 0 };
	struct fg_test_record record;

	if (!draft->record || part->analysis.tests[test].omitted) {
		fg_stats_print_test(&part->analysis, worker, test);
		return;
	}
	cJSON *json = cJSON_Parse(draft->record);

	if (fg_test_record_read(&record, json, FG_AFTER_STATS, &arena))
		fg_die("%s: a record in these notes is damaged; start again from pass 1",
		       part->notes.path);
	record.red_runs.alone = 0;
	for (size_t i = 0; i < draft->red_runs.count; i++)
		record.red_runs.alone +=
			part->analysis.history->runs.items[draft->red_runs.items[i]].red_tests == 1;
	fg_stats_finish_test_record(&part->analysis, worker, test, &record);
	cJSON_Delete(json);
	fg_arena_release(&arena);
}

static void join(struct part *part)
{
	struct fg_analysis *analysis = &part->analysis;

	part->drafts = fg_alloc(analysis->history->tests.count, sizeof(*part->drafts));
	each_test(part, assess_if_unnoted);
	fg_analysis_merge_workers(analysis);
	fg_read_assessments(&part->notes, analysis, part->drafts);
	fg_analysis_count_groups(analysis);
	fg_stats_print_overview(analysis);
	/* cJSON's parser keeps its errors in a global. */
	analysis->crew.threads = 1;
	each_test(part, finish_draft);
	for (size_t test = 0; test < analysis->history->tests.count; test++) {
		free(part->drafts[test].record);
		free(part->drafts[test].red_runs.items);
	}
	free(part->drafts);
}

static void assess_part(struct part *part)
{
	fg_analysis_find_mass_failures(&part->analysis);
	each_test(part, note_own_assessment);
	fg_analysis_merge_workers(&part->analysis);
	fg_print_totals(&part->analysis);
}

static void run_later_pass(struct fg_history *history, const struct fg_stats_settings *settings,
			   enum fg_pass pass, const char *notes_path)
{
	struct part part = { .notes.path = notes_path, .own_tests = history->tests.count };
	struct fg_sha256 terms = terms_of(history, settings);

	fg_notes_open(&part.notes, FG_PASS_JOBS, terms.hex);
	fg_read_jobs(&part.notes, history);
	fg_analysis_arrange(history, settings);
	terms = terms_of(history, settings);
	if (pass > FG_PASS_SCAN) {
		fg_notes_open(&part.notes, FG_PASS_SCAN, terms.hex);
		fg_read_surveys(&part.notes, history, &part.surveys);
	}
	if (pass == FG_PASS_JOIN) {
		fg_analysis_add_quarantined(history, settings);
		fg_notes_open(&part.notes, FG_PASS_ASSESS, terms.hex);
	} else {
		fg_notes_print_start(pass, terms.hex);
	}
	start_study(&part, history, settings);
	if (pass == FG_PASS_SCAN)
		fg_analysis_for_each_test(&part.analysis, fg_note_survey);
	else if (pass == FG_PASS_ASSESS)
		assess_part(&part);
	else
		join(&part);
	fg_analysis_release(&part.analysis);
	free(part.surveys.items);
}

void fg_pass_print(struct fg_history *history, const struct fg_stats_settings *settings,
		   enum fg_pass pass, const char *notes_path)
{
	uint32_t identity = identity_of(history);

	if (pass == FG_PASS_JOBS) {
		fg_notes_print_start(pass, terms_of(history, settings).hex);
		fg_print_jobs(history);
	} else {
		run_later_pass(history, settings, pass, notes_path);
	}
	if (pass != FG_PASS_JOIN)
		fg_notes_print_end(identity);
}
