#include "stats/passes/pass_data.h"

#include "base/text.h"
#include "stats/stats.h"

#include <stdio.h>
#include <string.h>

/* The kinds of line. */
#define JOB_LINE "job"
#define SCAN_LINE "survey"
#define INCIDENT_FAILURES_LINE "casualties"
#define RECORD_LINE "draft"
#define TOTALS_LINE "totals"

/* A limit on the counts that are read, so that no sum of them overflows. */
#define LARGEST_COUNT ((int64_t)1 << 40)

static void print_and_release(struct fg_buf *lines)
{
	fputs(fg_buf_text(lines), stdout);
	fg_buf_release(lines);
}

static bool read_flag(struct fg_pass_file *file)
{
	return fg_pass_file_number(file, 0, 1);
}

static void expect(const struct fg_pass_file *file, const char *kind, const char *expected)
{
	if (!fg_equal(kind, expected))
		fg_pass_file_damaged(file);
}

/* Jobs go by rank: their numbers differ between parts, but after pass 1 their ranks do not. */
static void put_job(struct fg_buf *out, const struct fg_history *history, uint32_t job)
{
	fg_pass_put_number(out, history->jobs.items[job].rank);
}

static uint32_t read_job(struct fg_pass_file *file, const struct fg_history *history)
{
	return history->ranked_jobs.items[fg_pass_file_index(file, history->ranked_jobs.count)];
}

void fg_pass_write_jobs(const struct fg_history *history)
{
	struct fg_buf out = { 0 };

	for (size_t i = 0; i < history->jobs.count; i++) {
		const struct fg_job *job = &history->jobs.items[i];

		fg_buf_adds(&out, JOB_LINE);
		for (size_t column = 0; column < FG_JOB_COLUMNS; column++)
			fg_pass_put_text(&out, job->text[column]);
		fg_pass_put_number(&out, job->time);
		fg_pass_put_number(&out, job->attempt);
		fg_pass_put_number(&out, job->rows);
		fg_pass_put_number(&out, job->first_passes);
		fg_pass_put_number(&out, job->has_failure);
		fg_pass_put_number(&out, job->has_retry);
		fg_pass_put_number(&out, job->has_cached);
		fg_pass_put_number(&out, job->has_non_failure);
		fg_buf_addc(&out, '\n');
	}
	print_and_release(&out);
}

static void read_job_line(struct fg_pass_file *file, struct fg_history *history)
{
	struct fg_job job = { 0 };

	for (size_t column = 0; column < FG_JOB_COLUMNS; column++)
		job.text[column] = fg_history_intern(history, fg_pass_file_text(file));
	job.time = fg_pass_file_number(file, FG_NO_TIME, LARGEST_COUNT);
	if (job.time != FG_NO_TIME && job.time < -LARGEST_COUNT)
		fg_pass_file_damaged(file);
	job.attempt = (long)fg_pass_file_number(file, 0, INT64_MAX);
	job.rows = (uint32_t)fg_pass_file_number(file, 0, UINT32_MAX);
	job.first_passes = (uint32_t)fg_pass_file_number(file, 0, UINT32_MAX);
	job.has_failure = read_flag(file);
	job.has_retry = read_flag(file);
	job.has_cached = read_flag(file);
	job.has_non_failure = read_flag(file);
	fg_history_add_job(history, job);
}

/* The file also holds this part's own jobs, whose rows must not be counted twice. */
void fg_pass_read_jobs(struct fg_pass_file *file, struct fg_history *history)
{
	for (size_t i = 0; i < history->jobs.count; i++)
		history->jobs.items[i].rows = history->jobs.items[i].first_passes = 0;
	for (const char *kind; (kind = fg_pass_file_next(file));) {
		expect(file, kind, JOB_LINE);
		read_job_line(file, history);
	}
}

static void start_test_line(struct fg_buf *out, const char *kind,
			    const struct fg_analysis *analysis, uint32_t test)
{
	fg_buf_adds(out, kind);
	fg_pass_put_text(out, fg_analysis_test_name(analysis, test));
}

void fg_pass_write_scan(struct fg_analysis *analysis, struct fg_analysis_worker *worker,
			uint32_t test)
{

	const struct fg_history *history = analysis->history;
	const struct fg_incident_membership *membership = &analysis->memberships[test];
	const struct fg_test *scanned = &history->tests.items[test];

	fg_analysis_scan_test(analysis, worker, test);
	start_test_line(&worker->out, SCAN_LINE, analysis, test);
	fg_pass_put_number(&worker->out, scanned->first_run);
	fg_pass_put_number(&worker->out, scanned->appearance.run);
	fg_pass_put_number(&worker->out, scanned->appearance.seen);
	fg_pass_put_number(&worker->out, scanned->appearance.current);
	for (size_t i = 0; i < membership->onsets.count; i++) {
		struct fg_onset onset = membership->onsets.items[i];

		put_job(&worker->out, history, onset.job);
		fg_pass_put_number(&worker->out, onset.transient);
		fg_pass_put_number(&worker->out, onset.after_pass);
		fg_pass_put_text(&worker->out,
				 onset.signature == FG_NONE
					 ? ""
					 : fg_map_key(&history->signatures, onset.signature));
	}
	fg_buf_addc(&worker->out, '\n');
}

static void read_scan(struct fg_pass_file *file, struct fg_history *history, fg_pass_scans *scans)
{
	const char *name = fg_pass_file_text(file);
	uint32_t test = fg_history_add_test(history, name, strlen(name));
	uint32_t first_run = (uint32_t)fg_pass_file_number(file, 0, FG_NONE);

	while (scans->count <= test)
		FG_PUSH(*scans, (struct fg_pass_scan){ 0 });
	struct fg_pass_scan *scan = &scans->items[test];

	if (scan->seen)
		fg_lines_die(&file->lines,
			     "the test '%s' is in two parts; put all of a test's rows in one",
			     name);
	if (first_run != FG_NONE && first_run >= history->runs.count)
		fg_pass_file_damaged(file);
	scan->seen = true;
	struct fg_test *scanned = &history->tests.items[test];

	scanned->first_run = first_run;
	scanned->appearance.run = (uint32_t)fg_pass_file_number(file, 0, FG_NONE);
	scanned->appearance.seen = read_flag(file);
	scanned->appearance.current = read_flag(file);
	while (file->rest) {
		uint32_t job = read_job(file, history);
		bool transient = read_flag(file), after_pass = read_flag(file);
		const char *signature = fg_pass_file_text(file);
		uint32_t number =
			*signature ? fg_map_adds(&history->signatures, signature) : FG_NONE;

		FG_PUSH(scan->membership.onsets,
			(struct fg_onset){ job, number, transient, after_pass });
	}
}

void fg_pass_read_scans(struct fg_pass_file *file, struct fg_history *history, fg_pass_scans *scans)
{
	for (const char *kind; (kind = fg_pass_file_next(file));) {
		expect(file, kind, SCAN_LINE);
		read_scan(file, history, scans);
	}
}

/* A failure mode is spelt out only where it differs from the one before. */
static void write_incident_failures(struct fg_buf *out, const struct fg_analysis *analysis,
				    uint32_t test)
{
	const struct fg_history *history = analysis->history;
	const struct fg_incident_membership *membership = &analysis->memberships[test];
	uint32_t last_mode = FG_NONE;

	if (!membership->failures.count)
		return;
	start_test_line(out, INCIDENT_FAILURES_LINE, analysis, test);
	for (size_t i = 0; i < membership->failures.count; i++) {
		const struct fg_incident_failure *failure = &membership->failures.items[i];
		const struct fg_failure_mode *mode =
			&history->failure_modes.items[failure->failure_mode];

		fg_pass_put_number(out, failure->start_run);
		put_job(out, history, failure->job);
		fg_pass_put_number(out, failure->failures);
		fg_pass_put_number(out, failure->balance);
		fg_pass_put_number(out, failure->failure_mode != last_mode);
		if (failure->failure_mode != last_mode) {
			fg_pass_put_text(out, fg_map_key(&history->signatures, mode->signature));
			fg_pass_put_text(out, mode->message);
		}
		last_mode = failure->failure_mode;
	}
	fg_buf_addc(out, '\n');
}

static void read_incident_failures(struct fg_pass_file *file, struct fg_analysis *analysis,
				   uint32_t test)
{
	struct fg_history *history = analysis->history;

	while (file->rest) {
		struct fg_incident_failure failure = { .start_run = fg_pass_file_index(
							       file, history->runs.count) };

		failure.job = read_job(file, history);
		failure.failures = (uint32_t)fg_pass_file_number(file, 0, UINT32_MAX);
		failure.balance = (int32_t)fg_pass_file_number(file, INT32_MIN, 1);
		if (read_flag(file)) {
			uint32_t signature =
				fg_map_adds(&history->signatures, fg_pass_file_text(file));
			char *message = fg_strdup(fg_pass_file_text(file));

			FG_PUSH(history->failure_modes,
				(struct fg_failure_mode){ .signature = signature,
							  .message = message });
		}
		if (!history->failure_modes.count)
			fg_pass_file_damaged(file);
		failure.failure_mode = (uint32_t)history->failure_modes.count - 1;
		FG_PUSH(analysis->memberships[test].failures, failure);
	}
}

static void write_group_member(struct fg_buf *out, const struct fg_group_member *member)
{
	fg_pass_put_text(out, member->key ? member->key : "");
	fg_pass_put_number(out, member->kind);
	fg_pass_put_number(out, member->flaked.exposure);
	fg_pass_put_number(out, (int64_t)member->flaked.jobs.count);
	for (size_t i = 0; i < member->flaked.jobs.count; i++) {
		fg_pass_put_number(out, member->flaked.jobs.items[i].run);
		fg_pass_put_number(out, member->flaked.jobs.items[i].cell);
	}
}

static void read_group_member(struct fg_pass_file *file, struct fg_group_member *member)
{
	const char *key = fg_pass_file_text(file);

	member->key = *key ? fg_strdup(key) : NULL;
	member->kind = (enum fg_group_kind)fg_pass_file_number(file, 0, FG_GROUP_CHANGE);
	member->flaked.exposure = (long)fg_pass_file_number(file, 0, UINT32_MAX);
	for (int64_t left = fg_pass_file_number(file, 0, UINT32_MAX); left > 0; left--) {
		struct fg_job_place place = { .run = fg_pass_file_index(file, FG_NONE) };

		place.cell = fg_pass_file_index(file, FG_NONE);
		FG_PUSH(member->flaked.jobs, place);
	}
}

/*
 * The record, and what the join needs to finish it: only there is it known whether the test shares
 * its group, is omitted, or was alone in turning a run red.
 */
static void write_record(struct fg_analysis_worker *worker, const struct fg_analysis *analysis,
			 uint32_t test)
{
	const struct fg_timeline *timeline = &worker->timeline;
	const struct fg_test_analysis *result = &analysis->tests[test];
	const fg_failed_jobs *failed = &analysis->failed_jobs[test];
	struct fg_arena arena = { 0 };
	struct fg_test_record record;
	struct fg_buf text = { 0 };
	uint32_t last_red = FG_NONE;

	fg_stats_test_record(&record, analysis, timeline, test, &arena);
	fg_test_record_add_json(&text, &record);
	start_test_line(&worker->out, RECORD_LINE, analysis, test);
	write_group_member(&worker->out, &analysis->groups[test]);
	fg_pass_put_text(&worker->out, fg_buf_text(&text));
	fg_pass_put_text(&worker->out, result->example_key ? result->example_key : "");
	fg_pass_put_number(&worker->out, result->failing_since);
	fg_pass_put_number(&worker->out, (int64_t)failed->count);
	for (size_t i = 0; i < failed->count; i++) {
		put_job(&worker->out, analysis->history, failed->items[i].job);
		fg_pass_put_number(&worker->out, failed->items[i].red);
	}
	for (size_t at = timeline->window; at < timeline->cell_runs.count; at++)
		if (timeline->cell_runs.items[at].red &&
		    timeline->cell_runs.items[at].run != last_red) {
			last_red = timeline->cell_runs.items[at].run;
			fg_pass_put_number(&worker->out, last_red);
		}
	fg_buf_addc(&worker->out, '\n');
	fg_buf_release(&text);
	fg_arena_release(&arena);
}

static void read_record(struct fg_pass_file *file, struct fg_analysis *analysis, uint32_t test,
			struct fg_pass_record *partial)
{
	struct fg_test_analysis *result = &analysis->tests[test];

	if (partial->json)
		fg_lines_die(&file->lines,
			     "a test is noted twice; run every pass once on every part");
	read_group_member(file, &analysis->groups[test]);
	const char *record = fg_pass_file_text(file), *example_key = fg_pass_file_text(file);

	result->example_key = *example_key ? fg_strdup(example_key) : NULL;
	result->failing_since = (uint32_t)fg_pass_file_number(file, 0, FG_NONE);
	partial->json = fg_strdup(record);
	for (int64_t left = fg_pass_file_number(file, 0, UINT32_MAX); left > 0; left--) {
		struct fg_failed_job failed = { .job = read_job(file, analysis->history) };

		failed.red = read_flag(file);
		FG_PUSH(analysis->failed_jobs[test], failed);
	}
	while (file->rest)
		FG_PUSH(partial->red_runs, fg_pass_file_index(file, analysis->history->runs.count));
}

void fg_pass_write_assessment(struct fg_analysis *analysis, struct fg_analysis_worker *worker,
			      uint32_t test)
{

	fg_analysis_assess_test(analysis, worker, test);
	write_incident_failures(&worker->out, analysis, test);
	if (analysis->tests[test].assessment)
		write_record(worker, analysis, test);
}

void fg_pass_write_totals(const struct fg_analysis *analysis)
{
	const struct fg_history *history = analysis->history;
	struct fg_buf out = { 0 };

	fg_buf_adds(&out, TOTALS_LINE);
	for (size_t i = 0; i < FG_SUMMARY_COUNTS; i++)
		fg_pass_put_number(&out, analysis->summary.counts[i]);
	for (size_t i = 0; i < history->runs.count; i++) {
		fg_pass_put_number(&out, history->runs.items[i].red_tests);
		fg_pass_put_number(&out, analysis->run_sizes[i]);
	}
	for (uint32_t job = 0; job < history->jobs.count; job++)
		if (history->jobs.items[job].red)
			put_job(&out, history, job);
	fg_buf_addc(&out, '\n');
	print_and_release(&out);
}

static void read_totals(struct fg_pass_file *file, struct fg_analysis *analysis)
{
	struct fg_history *history = analysis->history;

	for (size_t i = 0; i < FG_SUMMARY_COUNTS; i++)
		analysis->summary.counts[i] += (long)fg_pass_file_number(file, 0, LARGEST_COUNT);
	for (size_t i = 0; i < history->runs.count; i++) {
		history->runs.items[i].red_tests +=
			(uint32_t)fg_pass_file_number(file, 0, UINT32_MAX);
		analysis->run_sizes[i] += (uint32_t)fg_pass_file_number(file, 0, UINT32_MAX);
	}
	while (file->rest)
		history->jobs.items[read_job(file, history)].red = true;
}

void fg_pass_read_assessments(struct fg_pass_file *file, struct fg_analysis *analysis,
			      struct fg_pass_record *records)
{
	for (const char *kind; (kind = fg_pass_file_next(file));) {
		if (fg_equal(kind, TOTALS_LINE)) {
			read_totals(file, analysis);
			continue;
		}
		uint32_t test =
			fg_map_finds(&analysis->history->test_names, fg_pass_file_text(file));

		if (test == FG_NONE)
			fg_pass_file_damaged(file);
		if (fg_equal(kind, INCIDENT_FAILURES_LINE)) {
			read_incident_failures(file, analysis, test);
			continue;
		}
		expect(file, kind, RECORD_LINE);
		read_record(file, analysis, test, &records[test]);
	}
}
