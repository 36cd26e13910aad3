#include "stats/evidence/summary.h"

#include "base/sha256.h"
#include "io/jsonl.h"
#include "stats/evidence/place.h"
#include "stats/ids/unstable.h"

#include <stdlib.h>
#include <string.h>

/* A job is red if the test failed its last try there, in an incident or not. */
static bool mark_red_jobs(bool *red_jobs, const struct fg_result *rows, uint32_t count)
{
	uint32_t job = FG_NONE, last_try = 0;
	bool any = false;

	for (uint32_t i = count; i-- > 0;) {
		if (rows[i].isolated || rows[i].status == FG_SKIP)
			continue;
		if (rows[i].job != job)
			last_try = rows[i].try;
		job = rows[i].job;
		if (rows[i].try == last_try && fg_result_is_failure(rows[i]))
			any = red_jobs[job] = true;
	}
	return any;
}

/* Returns how many of its rows are the mainline's in the window. */
static long count_left_out(long *counts, const struct fg_history *history,
			   const struct fg_test *test)
{
	const struct fg_result *rows = test->results.items;
	long kept = 0, skips = 0, in_incident = 0;

	counts[FG_SUMMARY_EARLIER_ROWS] += (long)test->packed_count;
	for (size_t i = 0, count = test->results.count; i < count; i++) {
		uint32_t run = history->jobs.items[rows[i].job].run;

		if (run < history->first_run) {
			counts[FG_SUMMARY_EARLIER_ROWS]++;
		} else if (rows[i].isolated) {
			counts[FG_SUMMARY_ISOLATED_ROWS]++;
		} else if (!history->runs.items[run].mainline) {
			counts[FG_SUMMARY_BRANCH_ROWS]++;
		} else {
			skips += rows[i].status == FG_SKIP;
			in_incident += rows[i].in_incident;
			kept++;
		}
	}
	counts[FG_SUMMARY_SKIPS] += skips;
	counts[FG_SUMMARY_INCIDENT_ROWS] += in_incident;
	return kept;
}

void fg_summary_count_input(struct fg_summary *summary, const struct fg_history *history)
{
	summary->counts[FG_SUMMARY_ROWS] += history->rows;
	summary->counts[FG_SUMMARY_LATER_ROWS] += history->later_rows;
	summary->counts[FG_SUMMARY_WRONG_CLOCK_ROWS] += history->wrong_clock_rows;
	summary->counts[FG_SUMMARY_FORK_ROWS] += history->fork_rows;
	summary->counts[FG_SUMMARY_CACHED_ROWS] += history->cached_rows;
	summary->counts[FG_SUMMARY_FAILURE_MODES] += (long)history->failure_modes.count;
	for (size_t i = 0; i < history->failure_modes.count; i++)
		summary->counts[FG_SUMMARY_FAILURE_MODES_WITH_MESSAGE] +=
			*history->failure_modes.items[i].message != '\0';
}

static void add_red_jobs(struct fg_summary *summary, const struct fg_timeline *timeline,
			 const struct fg_cell_run *cell_run, uint32_t *last_red)
{
	if (cell_run->raw.failures &&
	    mark_red_jobs(summary->red_jobs, &timeline->test->results.items[cell_run->first],
			  cell_run->count)) {
		summary->red_tests[cell_run->run] += cell_run->run != *last_red;
		*last_red = cell_run->run;
	}
}

bool fg_summary_add(struct fg_summary *summary, const struct fg_timeline *timeline)
{
	const struct fg_history *history = timeline->history;
	struct fg_tally tally = { 0 };
	uint32_t last_red = FG_NONE;

	if (!summary->red_jobs) {
		summary->red_jobs = fg_alloc(history->jobs.count, sizeof(*summary->red_jobs));
		summary->red_tests = fg_alloc(history->runs.count, sizeof(*summary->red_tests));
	}
	for (size_t at = timeline->window; at < timeline->cell_runs.count; at++) {
		fg_tally_add(&tally, timeline->cell_runs.items[at].raw);
		add_red_jobs(summary, timeline, &timeline->cell_runs.items[at], &last_red);
	}
	/* A failure that says nothing about its test has still turned its run red. */
	for (size_t at = 0; at < timeline->branch_cell_runs.count; at++) {
		const struct fg_cell_run *cell_run = &timeline->branch_cell_runs.items[at];

		if (cell_run->run >= history->first_run &&
		    history->runs.items[cell_run->run].mainline)
			add_red_jobs(summary, timeline, cell_run, &last_red);
	}
	summary->counts[FG_SUMMARY_UNPROVED] += timeline->unproved;
	summary->counts[FG_SUMMARY_EXECUTIONS] += tally.executions;
	summary->counts[FG_SUMMARY_FAILURES] += tally.failures;
	summary->counts[FG_SUMMARY_TESTS] += timeline->window < timeline->cell_runs.count;
	summary->counts[FG_SUMMARY_FAILING_TESTS] += tally.failures > 0;
	count_left_out(summary->counts, history, timeline->test);
	return tally.failures > 0;
}

bool fg_summary_fails_in_window(const struct fg_history *history, uint32_t number)
{
	const struct fg_test *test = &history->tests.items[number];

	for (size_t i = 0; test->failed && i < test->results.count; i++) {
		struct fg_result row = test->results.items[i];

		if (fg_result_is_failure(row) &&
		    history->jobs.items[row.job].run >= history->first_run)
			return true;
	}
	return false;
}

bool fg_summary_add_passing(struct fg_summary *summary, const struct fg_history *history,
			    uint32_t test)
{
	const struct fg_test *passing = &history->tests.items[test];
	long skips_before = summary->counts[FG_SUMMARY_SKIPS];

	if (passing->isolated || history->inferred_jobs)
		return false;
	long rows = count_left_out(summary->counts, history, passing);

	summary->counts[FG_SUMMARY_EXECUTIONS] +=
		rows - (summary->counts[FG_SUMMARY_SKIPS] - skips_before);
	summary->counts[FG_SUMMARY_TESTS] += rows > 0;
	return true;
}

void fg_summary_merge(struct fg_summary *whole, struct fg_history *history,
		      const struct fg_summary *part)
{
	for (size_t i = 0; i < FG_SUMMARY_COUNTS; i++)
		whole->counts[i] += part->counts[i];
	if (!part->red_jobs)
		return;
	for (size_t i = 0; i < history->jobs.count; i++)
		history->jobs.items[i].red |= part->red_jobs[i];
	for (size_t i = 0; i < history->runs.count; i++)
		history->runs.items[i].red_tests += part->red_tests[i];
}

void fg_summary_release(struct fg_summary *summary)
{
	free(summary->red_jobs);
	free(summary->red_tests);
}

struct job_totals {
	struct fg_tally jobs, runs;
	uint32_t first_run, last_run;
	long cells, no_report, inferred, queue_runs;
};

static struct job_totals total_jobs(const struct fg_history *history)
{
	struct job_totals totals = { .first_run = FG_NONE, .last_run = FG_NONE };
	bool *seen = fg_alloc(fg_map_count(&history->cell_names), sizeof(*seen));
	uint32_t last_red = FG_NONE;

	for (size_t i = 0; i < history->jobs.count; i++) {
		const struct fg_job *job = fg_history_ranked_job(history, i);
		bool red = fg_job_ended_red(job);

		if (job->run < history->first_run || !history->runs.items[job->run].mainline)
			continue;
		totals.inferred += job->passes_inferred;
		totals.no_report += !job->rows && !job->has_cached && !job->passes_inferred &&
				    job->conclusion != FG_JOB_UNKNOWN;
		if (!fg_job_counts(history, job))
			continue;
		fg_tally_add(&totals.jobs, (struct fg_tally){ 1, red });
		fg_tally_add(&totals.runs, (struct fg_tally){ job->run != totals.last_run,
							      red && job->run != last_red });
		totals.queue_runs += job->run != totals.last_run &&
				     history->runs.items[job->run].kind == FG_RUN_QUEUE;
		last_red = red ? job->run : last_red;
		totals.first_run = FG_MIN(totals.first_run, job->run);
		totals.last_run = job->run;
		totals.cells += !seen[job->cell];
		seen[job->cell] = true;
	}
	free(seen);
	return totals;
}

cJSON *fg_summary_write_passed(cJSON *parent, const char *key, struct fg_tally tally)
{
	cJSON *object = fg_json_set_object(parent, key);

	fg_json_set_count(object, "total", tally.executions);
	fg_json_set_count(object, "passed", tally.executions - tally.failures);
	return object;
}

static void set_pass_rate(cJSON *record, const char *key, struct fg_tally tally)
{
	struct fg_arena arena = { 0 };
	struct fg_record_rate rate =
		fg_record_rate_of(tally.executions - tally.failures, tally.executions, &arena);

	fg_schema_write(&fg_record_rate_schema, &rate, fg_summary_write_passed(record, key, tally));
	fg_arena_release(&arena);
}

static void set_left_out(cJSON *record, const long *counts, const struct job_totals *totals)
{
	const struct {
		const char *reason;
		long count;
		const char *unit, *why;
	} items[] = {
		{ "incidents", counts[FG_SUMMARY_INCIDENT_ROWS], "failures",
		  "many tests failed together and then healed" },
		{ "other_branches", counts[FG_SUMMARY_BRANCH_ROWS], "results",
		  "they ran on other branches, which enter no rate" },
		{ "unmerged_changes", counts[FG_SUMMARY_UNPROVED], "failures",
		  "they may be the bugs of changes that were not yet merged" },
		{ "before_window", counts[FG_SUMMARY_EARLIER_ROWS], "results",
		  "they are older than the window" },
		{ "after_as_of", counts[FG_SUMMARY_LATER_ROWS], "results",
		  "they are later than --as-of" },
		{ "wrong_clock", counts[FG_SUMMARY_WRONG_CLOCK_ROWS], "results",
		  "they are dated in the future or before 1990, so a clock is wrong" },
		{ "forks", counts[FG_SUMMARY_FORK_ROWS], "results",
		  "runs from forks are not trusted" },
		{ "skipped", counts[FG_SUMMARY_SKIPS], "results", "a skipped test did not run" },
		{ "cached", counts[FG_SUMMARY_CACHED_ROWS], "results",
		  "they were replayed from a cache, which go test -count=1 prevents" },
		{ "isolated", counts[FG_SUMMARY_ISOLATED_ROWS], "results",
		  "a test run alone enters no rate" },
		{ "no_report", totals->no_report, "jobs",
		  "they left no report, and their passes cannot be inferred" },
	};
	cJSON *list = fg_json_set_array(record, "left_out");

	for (size_t i = 0; i < FG_LENGTH(items); i++) {
		if (!items[i].count)
			continue;
		cJSON *item = fg_json_set_object(list, NULL);

		fg_json_set_text(item, "reason", items[i].reason);
		fg_json_set_count(item, "count", items[i].count);
		fg_json_set_text(item, "unit", items[i].unit);
		fg_json_set_text(item, "why", items[i].why);
	}
}

static void set_missing(cJSON *record, const struct fg_history *history, const long *counts)
{
	const struct {
		bool missing;
		const char *column, *unlocks;
	} items[] = {
		{ !history->has_commits, "commit",
		  "the commit that broke a test, and whether the code or its environment is to blame" },
		{ !history->timed, "time", "dates, and how long a test has been flaky" },
		{ fg_map_count(&history->cell_names) == 1 && !*fg_map_key(&history->cell_names, 0),
		  "cell", "failures that happen on one platform only" },
		{ counts[FG_SUMMARY_FAILURE_MODES] &&
			  !counts[FG_SUMMARY_FAILURE_MODES_WITH_MESSAGE],
		  "message", "the different ways in which a test fails" },
	};
	cJSON *list = fg_json_set_array(record, "missing");

	for (size_t i = 0; i < FG_LENGTH(items); i++) {
		if (!items[i].missing)
			continue;
		cJSON *item = fg_json_set_object(list, NULL);

		fg_json_set_text(item, "column", items[i].column);
		fg_json_set_text(item, "unlocks", items[i].unlocks);
	}
}

cJSON *fg_summary_record(const struct fg_summary *summary, const struct fg_history *history)
{
	struct job_totals totals = total_jobs(history);
	const long *counts = summary->counts;
	cJSON *record = fg_record_new("summary");

	fg_json_set_time(record, "as_of", history->window.as_of);
	if (history->timed && history->window.days)
		fg_json_set_count(record, "days", history->window.days);
	fg_json_set_nonempty(record, "branch", history->window.branch);
	if (totals.runs.executions) {
		const struct fg_job *last = history->runs.items[totals.last_run].first;

		fg_json_set_nonempty(record, "repo", last->text[FG_COL_REPO]);
		fg_place_write_run(record, "first_run", history, totals.first_run);
		fg_place_write_run(record, "last_run", history, totals.last_run);
	}
	fg_json_set_count(record, "tests", counts[FG_SUMMARY_TESTS]);
	fg_json_set_count(record, "failing_tests", counts[FG_SUMMARY_FAILING_TESTS]);
	fg_json_set_count(record, "cells", totals.cells);
	fg_json_set_count(record, "executions", counts[FG_SUMMARY_EXECUTIONS]);
	fg_json_set_count(record, "failures", counts[FG_SUMMARY_FAILURES]);
	set_pass_rate(record, "jobs", totals.jobs);
	set_pass_rate(record, "runs", totals.runs);
	if (totals.queue_runs)
		fg_json_set_count(record, "queue_runs", totals.queue_runs);
	if (history->only_changes)
		fg_json_set_count(record, "change_runs", totals.runs.executions);
	if (totals.inferred)
		fg_json_set_count(record, "inferred_jobs", totals.inferred);
	set_left_out(record, counts, &totals);
	set_missing(record, history, counts);
	fg_unstable_ids_write(record, history);
	return record;
}

cJSON *fg_summary_incident_record(const struct fg_incident *incident,
				  const struct fg_history *history)
{
	const char *signature = fg_map_key(&history->signatures, incident->example->signature);
	const struct fg_run *first = &history->runs.items[incident->first_run];
	char *identity = fg_format("%s %s", first->first->text[FG_COL_RUN], signature);
	cJSON *record = fg_record_new("incident");

	fg_json_set_time(record, "as_of", history->window.as_of);
	fg_json_set_textf(record, "id", "i-%s", fg_sha256(identity, strlen(identity), 12).hex);
	fg_json_set_time(record, "start", first->time);
	fg_json_set_time(record, "end", history->runs.items[incident->last_run].time);
	fg_place_write_run(record, "first_run", history, incident->first_run);
	fg_place_write_run(record, "last_run", history, incident->last_run);
	fg_json_set_count(record, "tests", incident->tests);
	fg_json_set_count(record, "failures", incident->failures);
	fg_json_set_count(record, "jobs", incident->jobs);
	fg_json_set_count(record, "runs", incident->runs);
	cJSON *cells = fg_json_set_array(record, "cells");

	for (size_t i = 0; i < incident->cells.count; i++)
		fg_json_set_text(cells, NULL,
				 fg_map_key(&history->cell_names, incident->cells.items[i]));
	fg_json_set_text(record, "signature", signature);
	fg_json_set_nonempty(record, "message", incident->example->message);
	free(identity);
	return record;
}
