#include "stats/passes/parts.h"

#include "base/sha256.h"
#include "stats/passes/findings.h"

#include <stdlib.h>

struct part {
	struct fg_study study;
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
	fg_study_start(&part->study, history, settings);
	for (size_t test = 0; test < part->surveys.count; test++)
		part->study.involvements[test] = part->surveys.items[test].involvement;
}

static void note_own_assessment(void *context, struct fg_desk *desk, uint32_t test)
{
	struct part *part = context;

	if (test < part->own_tests)
		fg_note_assessment(&part->study, desk, test);
}

static void each_test(struct part *part, fg_test_step *step)
{
	fg_crew_run(&part->study.crew, part->study.order, part->study.history->tests.count, step,
		    part);
}

/* A quarantined test with no rows is in no part. */
static void assess_if_unnoted(void *context, struct fg_desk *desk, uint32_t test)
{
	struct part *part = context;

	if (test >= part->surveys.count)
		fg_assess_test(&part->study, desk, test);
}

static void finish_draft(void *context, struct fg_desk *desk, uint32_t test)
{
	struct part *part = context;
	const struct fg_draft *draft = &part->drafts[test];
	long alone = 0;

	if (!draft->record || part->study.subjects[test].omitted) {
		fg_print_test(&part->study, desk, test);
		return;
	}
	cJSON *record = cJSON_Parse(draft->record), *red = fg_json_get(record, "red_runs");

	if (!cJSON_IsObject(red))
		fg_die("%s: a record in these notes is damaged; start again from pass 1",
		       part->notes.path);
	for (size_t i = 0; i < draft->red_runs.count; i++)
		alone += part->study.history->runs.items[draft->red_runs.items[i]].red_tests == 1;
	fg_json_set_count(red, "alone", alone);
	fg_hand_in(&part->study, desk, test, record);
}

static void join(struct part *part)
{
	struct fg_study *study = &part->study;

	part->drafts = fg_alloc(study->history->tests.count, sizeof(*part->drafts));
	each_test(part, assess_if_unnoted);
	fg_study_pool(study);
	fg_read_assessments(&part->notes, study, part->drafts);
	fg_study_groups(study);
	fg_print_overview(study);
	/* cJSON's parser keeps its errors in a global. */
	study->crew.threads = 1;
	each_test(part, finish_draft);
	for (size_t test = 0; test < study->history->tests.count; test++) {
		free(part->drafts[test].record);
		free(part->drafts[test].red_runs.items);
	}
	free(part->drafts);
}

static void assess_part(struct part *part)
{
	fg_study_bursts(&part->study);
	each_test(part, note_own_assessment);
	fg_study_pool(&part->study);
	fg_print_totals(&part->study);
}

static void run_later_pass(struct fg_history *history, const struct fg_stats_settings *settings,
			   enum fg_pass pass, const char *notes_path)
{
	struct part part = { .notes.path = notes_path, .own_tests = history->tests.count };
	struct fg_sha256 terms = terms_of(history, settings);

	fg_notes_open(&part.notes, FG_JOBS_PASS, terms.hex);
	fg_read_jobs(&part.notes, history);
	fg_arrange_with_manifests(history, settings);
	terms = terms_of(history, settings);
	if (pass > FG_SURVEY_PASS) {
		fg_notes_open(&part.notes, FG_SURVEY_PASS, terms.hex);
		fg_read_surveys(&part.notes, history, &part.surveys);
	}
	if (pass == FG_JOIN) {
		fg_add_quarantined(history, settings);
		fg_notes_open(&part.notes, FG_ASSESSMENT_PASS, terms.hex);
	} else {
		fg_notes_print_start(pass, terms.hex);
	}
	start_study(&part, history, settings);
	if (pass == FG_SURVEY_PASS)
		fg_study_each(&part.study, fg_note_survey);
	else if (pass == FG_ASSESSMENT_PASS)
		assess_part(&part);
	else
		join(&part);
	fg_study_release(&part.study);
	free(part.surveys.items);
}

void fg_print_pass(struct fg_history *history, const struct fg_stats_settings *settings,
		   enum fg_pass pass, const char *notes_path)
{
	uint32_t identity = identity_of(history);

	if (pass == FG_JOBS_PASS) {
		fg_notes_print_start(pass, terms_of(history, settings).hex);
		fg_print_jobs(history);
	} else {
		run_later_pass(history, settings, pass, notes_path);
	}
	if (pass != FG_JOIN)
		fg_notes_print_end(identity);
}
