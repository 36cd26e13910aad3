#include "cause/log_record.h"

#include "io/jsonl.h"
#include "reports/convert/rows.h"
#include "signature/version1.h"

#include <string.h>

enum { LISTED_TESTS = 100 };

static void set_job(cJSON *record, const struct fg_listed_job *job)
{
	for (enum fg_job_column i = FG_COL_REPO; i < FG_JOB_COLUMNS; i++) {
		const char *key = fg_manifest_columns[i].name, *value = job->job.values[i];

		if (i == FG_COL_ATTEMPT)
			fg_json_set_count(record, key, job->attempt);
		else if (i == FG_COL_FORK && job->fork)
			fg_json_set_flag(record, key, true);
		else if (i != FG_COL_FORK && value)
			fg_json_set_text(record, key, value);
	}
	fg_json_set_nonempty(record, "conclusion", job->conclusion);
	fg_json_set_flag(record, "passed_on_rerun", job->passed_on_rerun);
}

static void set_message(cJSON *record, const char *line)
{
	if (fg_starts_with(line, "##[error]"))
		line += strlen("##[error]");
	line += strspn(line, " \t");
	fg_json_set_text(record, "signature", fg_signature_v1(line).text);
	fg_json_set_text(record, "message", line);
}

static void set_tests(cJSON *cause, const fg_failed_tests *tests)
{
	cJSON *ids = fg_json_set_array(cause, "tests");

	for (size_t i = 0; i < FG_MIN(tests->count, LISTED_TESTS); i++)
		fg_json_set_text(ids, NULL, tests->items[i].id);
	if (tests->count > LISTED_TESTS)
		fg_json_set_count(cause, "more_tests", (long)tests->count - LISTED_TESTS);
}

cJSON *fg_log_record(struct fg_rules *rules, const struct fg_log *log, const char *path,
		     const struct fg_listed_job *job, fg_time as_of)
{
	const struct fg_excerpt *excerpt = &log->excerpt;
	struct fg_cause cause = fg_rules_judge(
		rules, excerpt, job && job->passed_on_rerun ? FG_RULE_FLAKY : FG_RULE_ANY_VERDICT);
	cJSON *record = fg_record_new("log");

	fg_json_set_time(record, "as_of", as_of == FG_NO_TIME ? log->time : as_of);
	fg_json_set_text(record, "path", path);
	if (job)
		set_job(record, job);
	if (!fg_json_get(record, "time"))
		fg_json_set_time(record, "time", log->time);
	fg_json_set_count(record, "lines", log->lines);
	if (excerpt->count)
		set_message(record, excerpt->lines[cause.line].text);
	set_tests(fg_cause_set(record, &cause, excerpt), &log->tests);
	return record;
}

static fg_text_offset keep(struct fg_results *report, const char *text)
{
	return fg_results_keep(report, text, strlen(text));
}

void fg_print_failed_tests(const struct fg_log *log, const struct fg_job_values *job)
{
	struct fg_results report;

	fg_results_init(&report);
	report.time = log->time;
	for (size_t i = 0; i < log->tests.count; i++) {
		const struct fg_failed_test *test = &log->tests.items[i];
		struct fg_reported_result result = { .microseconds = FG_NO_DURATION,
						     .try = 1,
						     .status = test->status };

		result.test = keep(&report, test->id);
		result.file = keep(&report, test->file);
		result.message = keep(&report, test->message);
		fg_results_add(&report, &result);
	}
	fg_print_rows(job, &report, NULL);
	fg_results_release(&report);
}
