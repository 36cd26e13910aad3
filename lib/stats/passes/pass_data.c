#include "stats/passes/pass_data.h"

#include "base/text.h"

#include <stdio.h>
#include <string.h>

/* So that no sum of them overflows. */
#define LARGEST_COUNT ((int64_t)1 << 40)

static void print_and_release(struct fg_buf *lines)
{
	fputs(fg_buf_text(lines), stdout);
	fg_buf_release(lines);
}

static bool read_flag(struct fg_notes *notes)
{
	return fg_notes_number(notes, 0, 1);
}

static void expect(const struct fg_notes *notes, const char *kind, const char *expected)
{
	if (!fg_equal(kind, expected))
		fg_notes_damaged(notes);
}

/* Once all parts know all jobs, a job's rank and a run's number mean the same in each. */
static void note_job(struct fg_buf *out, const struct fg_history *history, uint32_t job)
{
	fg_note_number(out, history->jobs.items[job].rank);
}

static uint32_t read_job(struct fg_notes *notes, const struct fg_history *history)
{
	return history->ranked_jobs.items[fg_notes_index(notes, history->ranked_jobs.count)];
}

void fg_print_jobs(const struct fg_history *history)
{
	struct fg_buf out = { 0 };

	for (size_t i = 0; i < history->jobs.count; i++) {
		const struct fg_job *job = &history->jobs.items[i];

		fg_buf_adds(&out, "job");
		for (size_t column = 0; column < FG_JOB_COLUMNS; column++)
			fg_note_text(&out, job->text[column]);
		fg_note_number(&out, job->time);
		fg_note_number(&out, job->attempt);
		fg_note_number(&out, job->rows);
		fg_note_number(&out, job->has_failure);
		fg_note_number(&out, job->has_retry);
		fg_note_number(&out, job->has_cached);
		fg_note_number(&out, job->has_non_failure);
		fg_buf_addc(&out, '\n');
	}
	print_and_release(&out);
}

static void read_job_note(struct fg_notes *notes, struct fg_history *history)
{
	struct fg_job noted = { 0 };

	for (size_t column = 0; column < FG_JOB_COLUMNS; column++)
		noted.text[column] = fg_history_intern(history, fg_notes_text(notes));
	noted.time = fg_notes_number(notes, FG_NO_TIME, LARGEST_COUNT);
	if (noted.time != FG_NO_TIME && noted.time < -LARGEST_COUNT)
		fg_notes_damaged(notes);
	noted.attempt = (long)fg_notes_number(notes, 0, INT64_MAX);
	noted.rows = (uint32_t)fg_notes_number(notes, 0, UINT32_MAX);
	noted.has_failure = read_flag(notes);
	noted.has_retry = read_flag(notes);
	noted.has_cached = read_flag(notes);
	noted.has_non_failure = read_flag(notes);
	fg_history_add_job(history, noted);
}

void fg_read_jobs(struct fg_notes *notes, struct fg_history *history)
{
	for (size_t i = 0; i < history->jobs.count; i++)
		history->jobs.items[i].rows = 0;
	for (const char *kind; (kind = fg_notes_next(notes));) {
		expect(notes, kind, "job");
		read_job_note(notes, history);
	}
}

static void start_test_note(struct fg_buf *out, const char *kind,
			    const struct fg_analysis *analysis, uint32_t test)
{
	fg_buf_adds(out, kind);
	fg_note_text(out, fg_map_key(&analysis->history->test_names, test));
}

void fg_note_survey(void *context, struct fg_analysis_worker *worker, uint32_t test)
{
	const struct fg_analysis *analysis = context;
	const struct fg_history *history = analysis->history;
	const struct fg_incident_membership *membership = &analysis->memberships[test];
	const struct fg_test *surveyed = &history->tests.items[test];

	fg_analysis_scan_test(context, worker, test);
	start_test_note(&worker->out, "survey", analysis, test);
	fg_note_number(&worker->out, surveyed->first_run);
	fg_note_number(&worker->out, surveyed->appearance.run);
	fg_note_number(&worker->out, surveyed->appearance.seen);
	fg_note_number(&worker->out, surveyed->appearance.current);
	for (size_t i = 0; i < membership->onsets.count; i++) {
		struct fg_onset onset = membership->onsets.items[i];

		note_job(&worker->out, history, onset.job);
		fg_note_text(&worker->out,
			     onset.signature == FG_NONE
				     ? ""
				     : fg_map_key(&history->signatures, onset.signature));
	}
	fg_buf_addc(&worker->out, '\n');
}

static void read_survey(struct fg_notes *notes, struct fg_history *history, fg_surveys *surveys)
{
	const char *name = fg_notes_text(notes);
	uint32_t test = fg_history_add_test(history, name, strlen(name));
	uint32_t first_run = (uint32_t)fg_notes_number(notes, 0, FG_NONE);

	while (surveys->count <= test)
		FG_PUSH(*surveys, (struct fg_survey){ 0 });
	struct fg_survey *survey = &surveys->items[test];

	if (survey->noted)
		fg_lines_die(&notes->lines,
			     "the test '%s' is in two parts; put all of a test's rows in one",
			     name);
	if (first_run != FG_NONE && first_run >= history->runs.count)
		fg_notes_damaged(notes);
	survey->noted = true;
	struct fg_test *surveyed = &history->tests.items[test];

	surveyed->first_run = first_run;
	surveyed->appearance.run = (uint32_t)fg_notes_number(notes, 0, FG_NONE);
	surveyed->appearance.seen = read_flag(notes);
	surveyed->appearance.current = read_flag(notes);
	while (notes->rest) {
		uint32_t job = read_job(notes, history);
		const char *signature = fg_notes_text(notes);
		uint32_t number =
			*signature ? fg_map_adds(&history->signatures, signature) : FG_NONE;

		FG_PUSH(survey->membership.onsets, (struct fg_onset){ job, number });
	}
}

void fg_read_surveys(struct fg_notes *notes, struct fg_history *history, fg_surveys *surveys)
{
	for (const char *kind; (kind = fg_notes_next(notes));) {
		expect(notes, kind, "survey");
		read_survey(notes, history, surveys);
	}
}

static void note_casualties(struct fg_buf *out, const struct fg_analysis *analysis, uint32_t test)
{
	const struct fg_history *history = analysis->history;
	const struct fg_incident_membership *membership = &analysis->memberships[test];
	uint32_t last_fault = FG_NONE;

	if (!membership->failures.count)
		return;
	start_test_note(out, "casualties", analysis, test);
	for (size_t i = 0; i < membership->failures.count; i++) {
		const struct fg_incident_failure *failure = &membership->failures.items[i];
		const struct fg_failure_mode *mode =
			&history->failure_modes.items[failure->failure_mode];

		fg_note_number(out, failure->start_run);
		note_job(out, history, failure->job);
		fg_note_number(out, failure->failures);
		fg_note_number(out, failure->balance);
		fg_note_number(out, failure->failure_mode != last_fault);
		if (failure->failure_mode != last_fault) {
			fg_note_text(out, fg_map_key(&history->signatures, mode->signature));
			fg_note_text(out, mode->message);
		}
		last_fault = failure->failure_mode;
	}
	fg_buf_addc(out, '\n');
}

static void read_casualties(struct fg_notes *notes, struct fg_analysis *analysis, uint32_t test)
{
	struct fg_history *history = analysis->history;

	while (notes->rest) {
		struct fg_incident_failure failure = { .start_run = fg_notes_index(
							       notes, history->runs.count) };

		failure.job = read_job(notes, history);
		failure.failures = (uint32_t)fg_notes_number(notes, 0, UINT32_MAX);
		failure.balance = (int32_t)fg_notes_number(notes, INT32_MIN, 1);
		if (read_flag(notes)) {
			uint32_t signature =
				fg_map_adds(&history->signatures, fg_notes_text(notes));
			char *message = fg_strdup(fg_notes_text(notes));

			FG_PUSH(history->failure_modes,
				(struct fg_failure_mode){ .signature = signature,
							  .message = message });
		}
		if (!history->failure_modes.count)
			fg_notes_damaged(notes);
		failure.failure_mode = (uint32_t)history->failure_modes.count - 1;
		FG_PUSH(analysis->memberships[test].failures, failure);
	}
}

/* Only the join can know whether it shares its group, or was alone in turning a run red. */
static void note_draft(struct fg_analysis_worker *worker, const struct fg_analysis *analysis,
		       uint32_t test)
{
	const struct fg_timeline *timeline = &worker->timeline;
	const struct fg_test_analysis *subject = &analysis->tests[test];
	const fg_failed_jobs *failed = &analysis->failed_jobs[test];
	struct fg_arena arena = { 0 };
	struct fg_test_record record;
	struct fg_buf text = { 0 };
	uint32_t last_red = FG_NONE;

	fg_stats_test_record(&record, analysis, timeline, test, &arena);
	fg_test_record_add_json(&text, &record);
	start_test_note(&worker->out, "draft", analysis, test);
	fg_note_text(&worker->out, subject->group ? subject->group : "");
	fg_note_text(&worker->out, fg_buf_text(&text));
	fg_note_text(&worker->out, subject->likeness ? subject->likeness : "");
	fg_note_number(&worker->out, subject->failing_since);
	fg_note_number(&worker->out, (int64_t)failed->count);
	for (size_t i = 0; i < failed->count; i++) {
		note_job(&worker->out, analysis->history, failed->items[i].job);
		fg_note_number(&worker->out, failed->items[i].red);
	}
	for (size_t at = timeline->window; at < timeline->cell_runs.count; at++)
		if (timeline->cell_runs.items[at].red &&
		    timeline->cell_runs.items[at].run != last_red) {
			last_red = timeline->cell_runs.items[at].run;
			fg_note_number(&worker->out, last_red);
		}
	fg_buf_addc(&worker->out, '\n');
	fg_buf_release(&text);
	fg_arena_release(&arena);
}

static void read_draft(struct fg_notes *notes, struct fg_analysis *analysis, uint32_t test,
		       struct fg_draft *draft)
{
	const char *group = fg_notes_text(notes), *record = fg_notes_text(notes);
	const char *likeness = fg_notes_text(notes);
	struct fg_test_analysis *subject = &analysis->tests[test];

	if (draft->record)
		fg_lines_die(&notes->lines,
			     "a test is noted twice; run every pass once on every part");
	subject->group = *group ? fg_strdup(group) : NULL;
	subject->likeness = *likeness ? fg_strdup(likeness) : NULL;
	subject->failing_since = (uint32_t)fg_notes_number(notes, 0, FG_NONE);
	draft->record = fg_strdup(record);
	for (int64_t left = fg_notes_number(notes, 0, UINT32_MAX); left > 0; left--) {
		struct fg_failed_job failed = { .job = read_job(notes, analysis->history) };

		failed.red = read_flag(notes);
		FG_PUSH(analysis->failed_jobs[test], failed);
	}
	while (notes->rest)
		FG_PUSH(draft->red_runs, fg_notes_index(notes, analysis->history->runs.count));
}

void fg_note_assessment(void *context, struct fg_analysis_worker *worker, uint32_t test)
{
	const struct fg_analysis *analysis = context;

	fg_analysis_assess_test(context, worker, test);
	note_casualties(&worker->out, analysis, test);
	if (analysis->tests[test].assessment)
		note_draft(worker, analysis, test);
}

void fg_print_totals(struct fg_analysis *analysis)
{
	const struct fg_history *history = analysis->history;
	struct fg_buf out = { 0 };

	fg_buf_adds(&out, "totals");
	for (size_t i = 0; i < FG_SUMMARY_COUNTS; i++)
		fg_note_number(&out, analysis->summary.counts[i]);
	for (size_t i = 0; i < history->runs.count; i++) {
		fg_note_number(&out, history->runs.items[i].red_tests);
		fg_note_number(&out, analysis->run_sizes[i]);
	}
	for (uint32_t job = 0; job < history->jobs.count; job++)
		if (history->jobs.items[job].red)
			note_job(&out, history, job);
	fg_buf_addc(&out, '\n');
	print_and_release(&out);
}

static void read_totals(struct fg_notes *notes, struct fg_analysis *analysis)
{
	struct fg_history *history = analysis->history;

	for (size_t i = 0; i < FG_SUMMARY_COUNTS; i++)
		analysis->summary.counts[i] += (long)fg_notes_number(notes, 0, LARGEST_COUNT);
	for (size_t i = 0; i < history->runs.count; i++) {
		history->runs.items[i].red_tests += (uint32_t)fg_notes_number(notes, 0, UINT32_MAX);
		analysis->run_sizes[i] += (uint32_t)fg_notes_number(notes, 0, UINT32_MAX);
	}
	while (notes->rest)
		history->jobs.items[read_job(notes, history)].red = true;
}

void fg_read_assessments(struct fg_notes *notes, struct fg_analysis *analysis,
			 struct fg_draft *drafts)
{
	for (const char *kind; (kind = fg_notes_next(notes));) {
		if (fg_equal(kind, "totals")) {
			read_totals(notes, analysis);
			continue;
		}
		uint32_t test = fg_map_finds(&analysis->history->test_names, fg_notes_text(notes));

		if (test == FG_NONE)
			fg_notes_damaged(notes);
		if (fg_equal(kind, "casualties")) {
			read_casualties(notes, analysis, test);
			continue;
		}
		expect(notes, kind, "draft");
		read_draft(notes, analysis, test, &drafts[test]);
	}
}
