#include "backtest/hindsight.h"

#include "backtest/calls.h"
#include "io/files.h"
#include "io/jsonl.h"
#include "quarantine/list.h"
#include "quarantine/match.h"
#include "records/annotated.h"
#include "stats/history/failure_modes.h"
#include "stats/timeline/timeline.h"
#include "tickets/outcome.h"

#include <stdlib.h>

enum figure {
	RED_JOBS,
	EXPLAINABLE,
	EXPLAINED,
	BREAKS,
	MISSED,
	RUNS,
	RED_RUNS,
	SAVED,
	FALSE_GREENS,
	FAILURES,
	EXCUSED,
	MASKED,
	TICKETS,
	ISSUES,
	QUARANTINES,
	UPDATES,
	RELEASES,
	RELAPSES,
	CLOSES,
	LISTED, /* for this and the rest, the total is the peak, not the sum */
	REVIEWS,
	FIGURES
};

static const char *const figure_names[FIGURES] = {
	"red_jobs",	  "jobs_explainable", "jobs_explained",
	"breaks",	  "breaks_missed",    "runs",
	"red_runs",	  "red_runs_saved",   "false_greens",
	"failures",	  "failures_excused", "breaks_masked",
	"tickets_opened", "issues",	      "quarantines",
	"updates",	  "releases",	      "relapses",
	"closes",	  "listed",	      "reviews",
};

/* The time from one sweep to the next, and its figures. */
struct period {
	fg_time from, to;
	struct fg_quarantine list;
	long figures[FIGURES];
	fg_strings masked, missed; /* tests, which may repeat */
	cJSON *actions;
};

struct run_outcome {
	struct period *period; /* NULL if the run is not scored */
	bool red, stays_red, masks;
};

struct replay {
	const struct fg_history *history;
	FG_ARRAY(struct period) periods;
	struct run_outcome *runs;
	struct fg_map groups; /* the groups that have had a ticket */
};

static fg_time mainline_edge(const struct fg_history *history, bool last)
{
	for (size_t i = 0; history->timed && i < history->runs.count; i++) {
		const struct fg_run *run =
			&history->runs.items[last ? history->runs.count - 1 - i : i];

		if (run->mainline)
			return run->time;
	}
	if (history->runs.count && !history->timed)
		fg_die("these observations have no 'time' column, so there are no dates to replay");
	fg_die("there are no runs of the mainline to replay; check the input and --branch");
}

void fg_backtest_dates(const struct fg_history *history, struct fg_backtest_span span,
		       fg_time_list *dates)
{
	enum { USUAL_SWEEPS = 60 };
	fg_time first = mainline_edge(history, false), last = mainline_edge(history, true);
	fg_time from = span.from != FG_NO_TIME ? span.from : (first / FG_DAY + 1) * FG_DAY;
	fg_time to = span.to != FG_NO_TIME ? FG_MIN(span.to, last) : last;
	fg_time step =
		FG_DAY *
		(span.every ? span.every
			    : FG_MAX(0, to - FG_MAX(from, first)) / (USUAL_SWEEPS * FG_DAY) + 1);
	size_t run = 0;

	for (fg_time date = from; date < to; date += step) {
		bool has_new_run = false;

		for (; run < history->runs.count && history->runs.items[run].time <= date; run++)
			has_new_run |= history->runs.items[run].mainline;
		if (has_new_run)
			FG_PUSH(*dates, date);
	}
	if (!dates->count)
		fg_die("no date to replay has runs both before and after it: the runs go from %s to %s; "
		       "gather a longer history, or change --from, --to or --every",
		       fg_time_text(first).text, fg_time_text(last).text);
}

/* Whether the action opens a ticket. A test that joins its group's ticket does not. */
static bool opens_ticket(struct replay *replay, const struct fg_test_record *test)
{
	char *key = fg_format("%d %s", test->decision.action, test->group);
	bool opens = !*test->group || fg_map_adds_new(&replay->groups, key);

	free(key);
	return opens;
}

/* A group's name changes as tests join it, but one with a test on the list has had its ticket. */
static void note_listed_groups(struct replay *replay, const char *const *paths)
{
	struct fg_jsonl in;

	fg_jsonl_open(&in, paths);
	for (cJSON *record; (record = fg_jsonl_next(&in)); cJSON_Delete(record))
		if (fg_json_flag(record, "quarantined"))
			fg_map_addf(&replay->groups, "%d %s", FG_ACTION_QUARANTINE,
				    fg_json_text(record, "group"));
}

/* A group is one thing to review, as it is one entry of the report. */
static bool needs_own_review(struct fg_map *groups, const struct fg_test_record *test)
{
	return test->decision.action == FG_ACTION_REVIEW &&
	       (!*test->group || fg_map_adds_new(groups, test->group));
}

/* Returns FIGURES for an outcome that is not counted. */
static enum figure figure_of(enum fg_outcome outcome)
{
	switch (outcome) {
	case FG_OUTCOME_REPORTED:
		return ISSUES;
	case FG_OUTCOME_QUARANTINED:
		return QUARANTINES;
	case FG_OUTCOME_UPDATED:
		return UPDATES;
	case FG_OUTCOME_RELEASED:
		return RELEASES;
	case FG_OUTCOME_CLOSED:
		return CLOSES;
	default:
		return FIGURES;
	}
}

static void count_record(struct replay *replay, struct period *period,
			 struct fg_map *reviewed_groups, const cJSON *json)
{
	static const char *const kept[] = { "test", "verdict", "group", "reason", "outcome" };
	struct fg_annotated_record record;
	struct fg_arena arena = { 0 };

	fg_annotated_record_read(&record, json, &arena);
	enum figure figure = figure_of(fg_outcome_named(record.outcome));

	period->figures[REVIEWS] += needs_own_review(reviewed_groups, &record.test);
	if (figure != FIGURES) {
		bool opens = (figure == ISSUES || figure == QUARANTINES) &&
			     opens_ticket(replay, &record.test);
		cJSON *action = fg_json_set_object(period->actions, NULL);

		period->figures[figure] += figure != ISSUES || opens;
		period->figures[TICKETS] += opens;
		period->figures[RELAPSES] += record.test.decision.reason == FG_REASON_RELAPSE;
		for (size_t i = 0; i < FG_LENGTH(kept); i++)
			fg_json_copy(action, kept[i], json, kept[i]);
	}
	fg_arena_release(&arena);
}

static void read_sweep(struct replay *replay, const char *folder, const char *name)
{
	char *list = fg_format("%s/%s/quarantine", folder, name);
	char *outcomes = fg_format("%s/%s/act.jsonl", folder, name);
	const char *paths[] = { outcomes, NULL };
	struct period period = { .actions = fg_allocated(cJSON_CreateArray()) };
	struct fg_map reviewed_groups = { 0 };
	struct fg_jsonl in;
	cJSON *record;

	if (fg_parse_time(name, &period.from))
		fg_die("%s/%s: expected a sweep's folder, named like 2026-06-01T00:00:00Z", folder,
		       name);
	fg_quarantine_read(&period.list, list);
	period.figures[LISTED] = fg_map_count(&period.list.tests);
	note_listed_groups(replay, paths);
	fg_jsonl_open(&in, paths);
	while ((record = fg_jsonl_next(&in))) {
		count_record(replay, &period, &reviewed_groups, record);
		cJSON_Delete(record);
	}
	FG_PUSH(replay->periods, period);
	fg_map_release(&reviewed_groups);
	free(outcomes);
	free(list);
}

static void assign_runs_to_periods(struct replay *replay, fg_time to)
{
	const struct fg_history *history = replay->history;
	struct period *periods = replay->periods.items;
	size_t count = replay->periods.count, at = 0;

	for (size_t i = 0; i < count; i++)
		periods[i].to = i + 1 < count ? periods[i + 1].from : to;
	for (size_t i = 0; i < history->runs.count; i++) {
		const struct fg_run *run = &history->runs.items[i];

		while (at < count && run->time > periods[at].to)
			at++;
		if (at < count && run->mainline && run->time > periods[at].from)
			replay->runs[i].period = &periods[at];
	}
	/* A job that failed outside any test stays red whatever is quarantined. */
	for (size_t i = 0; i < history->jobs.count; i++) {
		const struct fg_job *job = &history->jobs.items[i];

		if (job->conclusion == FG_JOB_RED && !job->has_failure)
			replay->runs[job->run].red = replay->runs[job->run].stays_red = true;
	}
}

static bool covers_failure_mode(const struct fg_quarantine *list, const char *test,
				const char *cell, const struct fg_history *history,
				const struct fg_failure_mode *mode)
{
	size_t count;
	const struct fg_signatures *failures = fg_failure_mode_signatures(history, mode, &count);

	for (size_t i = 0; i < count; i++) {
		struct fg_reported_failure known = { failures[i], failures[i],
						     failures[i].of[FG_SIGNATURE_V1], i > 0 };

		if (!fg_quarantine_match(list, test, cell,
					 &(struct fg_quarantine_failure){ .signatures = &known }))
			return false;
	}
	return true;
}

static bool is_excused(const struct fg_timeline *timeline, const struct fg_cell_run *cell_run,
		       const struct fg_quarantine *list, const char *test)
{
	const struct fg_history *history = timeline->history;

	for (uint32_t i = cell_run->first; i < cell_run->first + cell_run->count; i++) {
		struct fg_result row = timeline->test->results.items[i];

		if (fg_result_is_failure(row) && !row.isolated &&
		    !covers_failure_mode(list, test, history->jobs.items[row.job].text[FG_COL_CELL],
					 history, &history->failure_modes.items[row.failure_mode]))
			return false;
	}
	return true;
}

static void score_test(struct replay *replay, const struct fg_timeline *timeline, const char *test)
{
	size_t counted = timeline->cell_runs.count;

	/* A failure that is no evidence, such as an author's bug in the queue, is red all the same.
	 */
	for (size_t i = 0; i < counted + timeline->branch_cell_runs.count; i++) {
		const struct fg_cell_run *cell_run =
			i < counted ? &timeline->cell_runs.items[i]
				    : &timeline->branch_cell_runs.items[i - counted];
		struct run_outcome *run = &replay->runs[cell_run->run];
		struct period *period = run->period;

		if (!period || !cell_run->red)
			continue;
		bool excused = is_excused(timeline, cell_run, &period->list, test);

		run->red = true;
		run->stays_red |= !excused;
		period->figures[FAILURES]++;
		period->figures[EXCUSED] += excused;
		if (!excused || !cell_run->in_long_streak)
			continue;
		run->masks = true;
		period->figures[MASKED]++;
		if (!fg_strings_have(&period->masked, test))
			fg_strings_add(&period->masked, test);
	}
}

static void score_runs(struct replay *replay)
{
	const struct fg_history *history = replay->history;
	struct fg_timeline timeline = fg_timeline_new(history, &fg_default_priors);

	for (uint32_t test = 0; test < history->tests.count; test++) {
		if (!history->tests.items[test].failed)
			continue;
		fg_timeline_build_evidence(&timeline, test, true);
		score_test(replay, &timeline, fg_map_key(&history->test_names, test));
	}
	fg_timeline_release(&timeline);
	for (size_t i = 0; i < history->runs.count; i++) {
		const struct run_outcome *run = &replay->runs[i];

		if (!run->period)
			continue;
		run->period->figures[RUNS]++;
		run->period->figures[RED_RUNS] += run->red;
		run->period->figures[SAVED] += run->red && !run->stays_red;
		run->period->figures[FALSE_GREENS] += run->masks && !run->stays_red;
	}
}

static void score_calls(struct replay *replay, struct fg_history *history)
{
	struct fg_marked_run *runs = fg_mark_calls(history);

	for (size_t i = 0; i < history->runs.count; i++) {
		const struct fg_marked_run *run = &runs[i];
		struct period *period = replay->runs[i].period;

		if (!period)
			continue;
		period->figures[RED_JOBS] += run->red_jobs;
		period->figures[EXPLAINABLE] += run->explainable;
		period->figures[EXPLAINED] += run->explained;
		period->figures[BREAKS] += run->breaks;
		period->figures[MISSED] += run->breaks && !run->caught;
		for (size_t k = 0; k < run->broken.count && !run->caught; k++)
			fg_strings_add(&period->missed, run->broken.items[k]);
	}
	fg_marked_runs_release(runs, history->runs.count);
}

/* Lists each test once, and releases them. */
static void move_tests(cJSON *record, const char *key, fg_strings *tests)
{
	cJSON *array = fg_json_set_array(record, key);

	fg_strings_sort(tests);
	for (size_t i = 0; i < tests->count; i++)
		if (!i || !fg_equal(tests->items[i - 1], tests->items[i]))
			fg_json_set_text(array, NULL, tests->items[i]);
	fg_strings_release(tests);
}

/* Prints the period and releases it. */
static void finish_period(struct period *period, const char *settings, size_t sweeps)
{
	cJSON *record = fg_record_new("backtest");

	fg_json_set_nonempty(record, "settings", settings);
	fg_json_set_text(record, "scope", period->actions ? "sweep" : "total");
	fg_json_set_time(record, "from", period->from);
	fg_json_set_time(record, "to", period->to);
	fg_json_set_count(record, "sweeps", (long)sweeps);
	for (size_t i = 0; i < FIGURES; i++)
		fg_json_set_count(record, figure_names[i], period->figures[i]);
	move_tests(record, "missed_tests", &period->missed);
	move_tests(record, "masked_tests", &period->masked);
	if (period->actions)
		fg_json_set(record, "actions", period->actions);
	fg_jsonl_print(record);
	cJSON_Delete(record);
	fg_quarantine_release(&period->list);
}

static void add_period(struct period *total, const struct period *period)
{
	total->from = FG_MIN(total->from, period->from);
	total->to = period->to;
	for (size_t i = 0; i < FIGURES; i++)
		total->figures[i] = i < LISTED ? total->figures[i] + period->figures[i]
					       : FG_MAX(total->figures[i], period->figures[i]);
	for (size_t i = 0; i < period->masked.count; i++)
		fg_strings_add(&total->masked, period->masked.items[i]);
	for (size_t i = 0; i < period->missed.count; i++)
		fg_strings_add(&total->missed, period->missed.items[i]);
}

void fg_backtest_score(struct fg_history *history, const char *folder, fg_time to,
		       const char *settings)
{
	fg_time last = mainline_edge(history, true);
	struct replay replay = { .history = history };
	struct period total = { .from = INT64_MAX };
	fg_strings sweeps = { 0 };

	fg_list_folder(folder, &sweeps);
	if (!sweeps.count)
		fg_die("%s holds no sweeps", folder);
	for (size_t i = 0; i < sweeps.count; i++)
		read_sweep(&replay, folder, sweeps.items[i]);
	replay.runs = fg_alloc(history->runs.count, sizeof(*replay.runs));
	assign_runs_to_periods(&replay, to == FG_NO_TIME ? last : FG_MIN(to, last));
	score_runs(&replay);
	score_calls(&replay, history);
	for (size_t i = 0; i < replay.periods.count; i++) {
		add_period(&total, &replay.periods.items[i]);
		finish_period(&replay.periods.items[i], settings, 1);
	}
	finish_period(&total, settings, sweeps.count);
	fg_strings_release(&sweeps);
	fg_map_release(&replay.groups);
	free(replay.periods.items);
	free(replay.runs);
}
