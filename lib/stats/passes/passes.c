#include "stats/passes/passes.h"

#include "base/sha256.h"
#include "stats/passes/pass_data.h"

#include <stdlib.h>

struct part {
	struct fg_analysis analysis; /* first, so that a step can cast it back to the part */
	struct fg_pass_file file;
	fg_pass_scans scans;
	struct fg_pass_record *records;
	size_t own_tests; /* tests with lower numbers are this part's, and the rest are others' */
};

static struct fg_sha256 digest_and_release(struct fg_buf *text)
{
	struct fg_sha256 digest = fg_sha256(fg_buf_text(text), text->length, 16);

	fg_buf_release(text);
	return digest;
}

static void put_names(struct fg_buf *text, const struct fg_map *names)
{
	uint32_t *order = fg_map_sorted(names);

	for (uint32_t i = 0; i < fg_map_count(names); i++)
		fg_pass_put_text(text, fg_map_key(names, order[i]));
	free(order);
}

/* Identifies a part's input, so that the reader can check that every pass read the same parts. */
static uint32_t hash_of_part(const struct fg_history *history)
{
	struct fg_buf text = { 0 };

	fg_pass_put_number(&text, history->rows);
	put_names(&text, &history->test_names);
	return (uint32_t)strtoull(digest_and_release(&text).hex, NULL, 16);
}

/* A hash of all that the parts must agree on. For an arranged history that includes its jobs. */
static struct fg_sha256 fingerprint_of(const struct fg_history *history,
				       const struct fg_stats_settings *settings)
{
	const struct fg_window *window = &history->window;
	const struct fg_priors *priors = &settings->priors;
	struct fg_buf text = { 0 };

	fg_buf_addf(&text, "%s %lld %ld %ld %d %d %ld %ld %a", FG_VERSION, (long long)window->as_of,
		    window->days, window->recent_days, history->infer_passes, settings->all,
		    priors->incident_size, priors->rise_factor, priors->rise_rate);
	fg_pass_put_text(&text, window->branch ? window->branch : "\n");
	fg_pass_put_text(&text, history->run_url ? history->run_url : "\n");
	put_names(&text, settings->quarantined);
	for (size_t i = 0; i < history->ranked_jobs.count; i++) {
		const struct fg_job *job = fg_history_ranked_job(history, i);

		for (size_t column = 0; column < FG_JOB_COLUMNS; column++)
			fg_pass_put_text(&text, job->text[column]);
		fg_pass_put_number(&text, job->time);
		fg_pass_put_number(&text, job->rows);
		fg_pass_put_number(&text, job->conclusion);
	}
	return digest_and_release(&text);
}

static void start_analysis(struct part *part, struct fg_history *history,
			   const struct fg_stats_settings *settings)
{
	fg_analysis_start(&part->analysis, history, settings);
	for (size_t test = 0; test < part->scans.count; test++)
		part->analysis.memberships[test] = part->scans.items[test].membership;
}

static void assess_if_own(struct fg_analysis *analysis, struct fg_analysis_worker *worker,
			  uint32_t test)
{
	const struct part *part = (struct part *)analysis;

	if (test < part->own_tests)
		fg_pass_write_assessment(analysis, worker, test);
}

/* A quarantined test with no results is in no part, so the join assesses it. */
static void assess_if_in_no_part(struct fg_analysis *analysis, struct fg_analysis_worker *worker,
				 uint32_t test)
{
	const struct part *part = (struct part *)analysis;

	if (test >= part->scans.count)
		fg_analysis_assess_test(analysis, worker, test);
}

static void finish_record(struct fg_analysis *analysis, struct fg_analysis_worker *worker,
			  uint32_t test)
{
	const struct part *part = (struct part *)analysis;
	const struct fg_pass_record *partial = &part->records[test];
	struct fg_arena arena = { 0 };
	struct fg_test_record record;

	if (!partial->json || analysis->tests[test].omitted) {
		fg_stats_print_test(analysis, worker, test);
		return;
	}
	cJSON *json = cJSON_Parse(partial->json);

	if (fg_test_record_read(&record, json, FG_AFTER_STATS, &arena))
		fg_die("%s: a record in these notes is damaged; start again from pass 1",
		       part->file.path);
	record.red_runs.alone = 0;
	for (size_t i = 0; i < partial->red_runs.count; i++)
		record.red_runs.alone +=
			analysis->history->runs.items[partial->red_runs.items[i]].red_tests == 1;
	fg_stats_finish_test_record(analysis, worker, test, &record);
	cJSON_Delete(json);
	fg_arena_release(&arena);
}

static void join(struct part *part)
{
	struct fg_analysis *analysis = &part->analysis;

	part->records = fg_alloc(analysis->history->tests.count, sizeof(*part->records));
	fg_analysis_for_each_test(analysis, assess_if_in_no_part);
	fg_analysis_merge_workers(analysis);
	fg_pass_read_assessments(&part->file, analysis, part->records);
	fg_analysis_form_groups(analysis);
	fg_stats_print_overview(analysis);
	/* cJSON's parser keeps its errors in a global, so the records are parsed on one thread. */
	analysis->threads = 1;
	fg_analysis_for_each_test(analysis, finish_record);
	for (size_t test = 0; test < analysis->history->tests.count; test++) {
		free(part->records[test].json);
		free(part->records[test].red_runs.items);
	}
	free(part->records);
}

static void assess_part(struct fg_analysis *analysis)
{
	fg_analysis_find_mass_failures(analysis);
	fg_analysis_for_each_test(analysis, assess_if_own);
	fg_analysis_merge_workers(analysis);
	fg_pass_write_totals(analysis);
}

/* Catches up by reading the output of each earlier pass, and then runs this one. */
static void run_later_pass(struct fg_history *history, const struct fg_stats_settings *settings,
			   enum fg_pass pass, const char *path)
{
	struct part part = { .file.path = path, .own_tests = history->tests.count };
	struct fg_sha256 fingerprint = fingerprint_of(history, settings);

	fg_pass_file_open(&part.file, FG_PASS_JOBS, fingerprint.hex);
	fg_pass_read_jobs(&part.file, history);
	fg_analysis_arrange(history, settings);
	fingerprint = fingerprint_of(history, settings);
	if (pass > FG_PASS_SCAN) {
		fg_pass_file_open(&part.file, FG_PASS_SCAN, fingerprint.hex);
		fg_pass_read_scans(&part.file, history, &part.scans);
	}
	if (pass == FG_PASS_JOIN) {
		fg_analysis_add_quarantined(history, settings);
		fg_pass_file_open(&part.file, FG_PASS_ASSESS, fingerprint.hex);
	} else {
		fg_pass_print_start(pass, fingerprint.hex);
	}
	start_analysis(&part, history, settings);
	if (pass == FG_PASS_SCAN)
		fg_analysis_for_each_test(&part.analysis, fg_pass_write_scan);
	else if (pass == FG_PASS_ASSESS)
		assess_part(&part.analysis);
	else
		join(&part);
	fg_analysis_release(&part.analysis);
	free(part.scans.items);
}

void fg_pass_print(struct fg_history *history, const struct fg_stats_settings *settings,
		   enum fg_pass pass, const char *path)
{
	uint32_t part_hash = hash_of_part(history);

	if (pass == FG_PASS_JOBS) {
		fg_pass_print_start(pass, fingerprint_of(history, settings).hex);
		fg_pass_write_jobs(history);
	} else {
		run_later_pass(history, settings, pass, path);
	}
	if (pass != FG_PASS_JOIN)
		fg_pass_print_end(part_hash);
}
