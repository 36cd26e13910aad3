/* The call on a red job in which no test failed; see logs.h. */
#include "judge/logs.h"

#include "base/regex.h"
#include "judge/view.h"
#include "stats/evidence/groups.h"
#include "stats/evidence/place.h"

#include <math.h>

enum {
	LASTING_RUNS = 3,     /* so many failures in a row did not just come and go */
	FLAKES_PER_BREAK = 3, /* a signature must have been a flake so many times as often */
	WIDE_JOBS = 3,	      /* so many jobs of one run do not flake in the same way by chance */
	MOST_LIKE_LOGS = 200, /* these two bound the work for one call */
	MOST_STEPS = 2000,
};

/* From this confidence on a cause is sure, though only one log shows it. */
static const double sure = 0.8;

/*
 * The chances that a break begins. There are too few labelled logs to fit them, so they are rough,
 * and err on the high side.
 */
static const double chance_of_code_error = 0.9, chance_if_unknown = 0.5, chance_of_doubtful = 0.3,
		    chance_if_broken = 0.1, chance_if_broken_otherwise = 0.3, least_chance = 0.05;

struct judged {
	const struct fg_judge_logs *logs;
	const struct fg_history *history;
	const struct fg_job *job;
	const struct fg_judge_log *log; /* may be NULL */
	struct fg_failure_record record;
	struct fg_arena *arena;

	/* How the mainline's like failures ended, in any job. */
	long flakes, breaks;

	/* This job on the mainline: its latest result, and its streak of like failures. */
	const struct fg_job *latest, *first_bad, *last_good;
	long streak;
};

static uint32_t number_of(const struct judged *j, const struct fg_job *job)
{
	return (uint32_t)(job - j->history->jobs.items);
}

static const struct fg_run *run_of(const struct judged *j, const struct fg_job *job)
{
	return &j->history->runs.items[job->run];
}

/* The neighbour in its cell, or NULL. */
static const struct fg_job *step(const struct judged *j, const struct fg_job *job, bool back)
{
	uint32_t to = back ? j->logs->previous_in_cell[number_of(j, job)] : job->next_in_cell;

	return to == FG_NONE ? NULL : &j->history->jobs.items[to];
}

static bool is_same_job(const struct fg_job *a, const struct fg_job *b)
{
	return a->name == b->name && a->text[FG_COL_WORKFLOW] == b->text[FG_COL_WORKFLOW];
}

/* An earlier run may have been re-run after the judged one began. */
static bool was_known(const struct judged *j, const struct fg_job *job)
{
	return job->run < j->job->run && job->time <= run_of(j, j->job)->time;
}

static bool is_like(const struct judged *j, const struct fg_job *job)
{
	const struct fg_judge_log *log = fg_judge_log_of(j->logs, number_of(j, job));

	return log && job->conclusion == FG_JOB_RED && fg_equal(log->signature, j->log->signature);
}

/* A mainline's run is compared with its own line, and a change with the first mainline. */
static bool is_compared(const struct judged *j, const struct fg_job *job,
			const struct fg_job *other)
{
	const struct fg_run *run = run_of(j, other);

	if (run->kind != FG_RUN_MAINLINE || run->old_commit)
		return false;
	if (run_of(j, job)->kind == FG_RUN_MAINLINE)
		return run->line == run_of(j, job)->line;
	return fg_is_first_mainline(j->history->window.branch, other->text[FG_COL_BRANCH]);
}

/* The same job's nearest green or red result on the mainline, before or after, or NULL. */
static const struct fg_job *neighbour(const struct judged *j, const struct fg_job *job, bool back)
{
	const struct fg_job *other = step(j, job, back);

	for (int steps = 0; other && steps < MOST_STEPS; steps++, other = step(j, other, back))
		if (is_same_job(job, other) && was_known(j, other) && is_compared(j, job, other) &&
		    (other->conclusion == FG_JOB_GREEN || other->conclusion == FG_JOB_RED))
			return other;
	return NULL;
}

/* Counts the runs of the streak of like failures that ends with `*job`, and moves it to the first.
 */
static long walk_streak(const struct judged *j, const struct fg_job **job)
{
	long runs = 1;

	for (const struct fg_job *before;
	     runs < MOST_LIKE_LOGS && (before = neighbour(j, *job, true)) && is_like(j, before);
	     *job = before)
		runs += before->run != (*job)->run;
	return runs;
}

static bool is_code_error(const struct fg_judge_log *log)
{
	return fg_equal(log->cause.name, "code_error");
}

/* The signature is of one line. Other tests may be failing behind the same line. */
static bool names_no_other_test(const struct fg_judge_log *log, const struct fg_judge_log *like)
{
	for (size_t i = 0; i < log->cause.tests.count; i++)
		if (!fg_text_list_has(like->cause.tests, log->cause.tests.items[i]))
			return false;
	return true;
}

/* An error in the code that the next commit lacks was mended, and did not go by itself. */
static bool was_a_flake(const struct judged *j, const struct fg_judge_log *like,
			const struct fg_job *green)
{
	const struct fg_job *job = &j->history->jobs.items[like->job], *first = job;
	const char *commit = fg_run_commit(j->history, job->run);
	bool same_code = green->run == job->run ||
			 (*commit && commit == fg_run_commit(j->history, green->run));

	return walk_streak(j, &first) < LASTING_RUNS && (same_code || !is_code_error(like));
}

static void count_endings(struct judged *j)
{
	uint32_t at = j->log->earlier_like, last_run = FG_NONE;

	for (int count = 0; at != FG_NONE && count < MOST_LIKE_LOGS; count++) {
		const struct fg_judge_log *like = &j->logs->list.items[at];
		const struct fg_job *job = &j->history->jobs.items[like->job];

		at = like->earlier_like;
		if (!was_known(j, job) || job->run == last_run ||
		    !names_no_other_test(j->log, like))
			continue;
		const struct fg_job *next = neighbour(j, job, false);

		if (j->record.seen.count < FG_MEMORY_EXAMPLES &&
		    (!next || next->conclusion == FG_JOB_GREEN))
			FG_LIST_ADD(
				j->arena, j->record.seen,
				((struct fg_like_failure){
					fg_place_of_job(j->history, like->job, j->arena), "" }));
		if (!next || next->conclusion != FG_JOB_GREEN)
			continue;
		last_run = job->run;
		++*(was_a_flake(j, like, next) ? &j->flakes : &j->breaks);
	}
}

/* Logs alone show no passes, so without a manifest a failure says nothing of the next day. */
static void find_streak(struct judged *j)
{
	j->latest = neighbour(j, j->job, true);
	if (!j->latest || !is_like(j, j->latest))
		return;
	const struct fg_judge_log *like = fg_judge_log_of(j->logs, number_of(j, j->latest));

	if (!names_no_other_test(j->log, like) ||
	    (!like->listed && run_of(j, j->job)->day - run_of(j, j->latest)->day > 1))
		return;
	j->first_bad = j->latest;
	j->streak = walk_streak(j, &j->first_bad);
	const struct fg_job *before = neighbour(j, j->first_bad, true);

	j->last_good = before && before->conclusion == FG_JOB_GREEN ? before : NULL;
}

/* Whether any failure at all might end with this line. */
static bool is_generic(const struct fg_judge_log *log)
{
	static struct fg_regex status = {
		.source =
			"exit(?:ed)?(?: with)?(?: non-zero)? (?:code|status)|returned (?:a )?non-zero"
			"|^\\S*make\\S*: \\*\\*\\*",
		.options = PCRE2_CASELESS
	};

	return !*log->signature ||
	       (log->cause.confidence < sure && (!fg_message_is_distinctive(log->message) ||
						 fg_regex_matches(&status, log->message)));
}

/* Whether the run itself shows that this is no chance failure. */
static bool repeats_in_run(const struct judged *j)
{
	const struct fg_history *history = j->history;
	size_t rank = j->job->rank;
	long others = 0;

	while (rank && fg_history_ranked_job(history, rank - 1)->run == j->job->run)
		rank--;
	for (; rank < history->jobs.count; rank++) {
		const struct fg_job *other = fg_history_ranked_job(history, rank);

		if (other->run != j->job->run)
			break;
		if (other == j->job || !is_like(j, other))
			continue;
		if (is_same_job(other, j->job))
			return true;
		others += other->attempt == j->job->attempt;
	}
	return others + 1 >= WIDE_JOBS;
}

static void conclude(struct judged *j, enum fg_call call, double chance, const char *why)
{
	j->record.call = call;
	j->record.chance_new = fg_round_chance(chance);
	j->record.why = why;
}

static void call_broken(struct judged *j)
{
	const struct fg_judge_log *like = fg_judge_log_of(j->logs, number_of(j, j->latest));
	bool differs = is_code_error(j->log) && !fg_equal(like->message, j->log->message);

	j->record.has_first_bad = true;
	j->record.first_bad = fg_place_of_run(j->history, j->first_bad->run, j->arena);
	j->record.has_last_good = j->last_good;
	if (j->last_good)
		j->record.last_good = fg_place_of_run(j->history, j->last_good->run, j->arena);
	conclude(j, FG_CALL_BROKEN, differs ? chance_if_broken_otherwise : chance_if_broken,
		 fg_arena_format(j->arena,
				 "The job failed with this error in the mainline's last %s too%s.",
				 j->streak > 1 ? fg_arena_format(j->arena, "%ld runs", j->streak)
					       : "run",
				 differs ? ", though its numbers differ" : ""));
}

static const char *why_new(const struct judged *j, bool flakes)
{
	if (is_generic(j->log))
		return j->latest && j->latest->conclusion == FG_JOB_RED
			       ? "The job is failing on the mainline too, but this error says too little to compare."
			       : "Its error says too little to compare with earlier ones.";
	if (flakes)
		return "This error has come and gone on the mainline, but this run has it again and again.";
	if (j->latest && j->latest->conclusion == FG_JOB_RED && !is_like(j, j->latest))
		return "The job is failing on the mainline too, but is not known to fail in this way.";
	if (j->breaks)
		return "The mainline was once broken in this way.";
	return j->log->earlier_like != FG_NONE && j->record.seen.count
		       ? "The mainline has had this error, but it is not known how that ended."
		       : "The mainline is not known to have failed in this way.";
}

static double chance_by_cause(const struct fg_judge_log *log)
{
	if (is_code_error(log))
		return chance_of_code_error;
	return fg_equal(log->cause.name, "unknown") ? chance_if_unknown : chance_of_doubtful;
}

static bool is_outage(const struct fg_judge_log *log)
{
	return log && fg_is_outside_cause(log->cause.name) && log->cause.confidence >= sure;
}

static void call_by_log(struct judged *j)
{
	if (!is_generic(j->log))
		count_endings(j);
	find_streak(j);
	bool flakes = j->flakes > FLAKES_PER_BREAK * j->breaks && j->streak < LASTING_RUNS;

	if (is_outage(j->log))
		conclude(j, FG_CALL_OUTAGE, fmax(1 - j->log->cause.confidence, least_chance),
			 "The error in its log is probably the machine's or a service's.");
	else if (flakes && !repeats_in_run(j))
		conclude(j, FG_CALL_FLAKE,
			 fmax(((double)j->breaks + 0.5) / (double)(j->flakes + j->breaks + 2),
			      least_chance),
			 fg_arena_format(
				 j->arena,
				 "This error came and went in %ld earlier run%s of the mainline.",
				 j->flakes, fg_plural(j->flakes)));
	else if (j->streak && !is_generic(j->log))
		call_broken(j);
	else
		conclude(j, FG_CALL_NEW, chance_by_cause(j->log), why_new(j, flakes));
}

/* Sets `passed_later`, and returns whether a later attempt failed outside any test too. */
static bool read_later_attempts(struct judged *j)
{
	bool failed_again = false;

	for (const struct fg_job *later = step(j, j->job, false);
	     later && later->run == j->job->run; later = step(j, later, false)) {
		if (!is_same_job(later, j->job))
			continue;
		j->record.passed_later |= later->conclusion == FG_JOB_GREEN;
		failed_again |= later->conclusion == FG_JOB_RED && !later->has_failure;
	}
	return failed_again;
}

struct fg_failure_record fg_call_log(const struct fg_judge_logs *logs,
				     const struct fg_history *history, uint32_t job,
				     struct fg_run_summary *summary, struct fg_arena *arena)
{
	const struct fg_judge_log *log = fg_judge_log_of(logs, job);
	struct fg_record_place place = fg_place_of_job(history, job, arena);
	struct judged j = {
		.logs = logs,
		.history = history,
		.job = &history->jobs.items[job],
		.log = log,
		.arena = arena,
		.record = { .run = place.run,
			    .cell = place.cell,
			    .url = place.url,
			    .attempt = FG_MAX(history->jobs.items[job].attempt, 1),
			    .test = "",
			    .file = "",
			    .signature = log ? log->signature : "",
			    .message = log ? log->message : "",
			    .cause = log ? log->cause.name : "" },
	};
	bool failed_again = read_later_attempts(&j);

	if (j.record.passed_later)
		conclude(&j, is_outage(log) ? FG_CALL_OUTAGE : FG_CALL_FLAKE, 0,
			 "The job then passed on the same code.");
	else if (log)
		call_by_log(&j);
	else
		conclude(&j, FG_CALL_NEW, chance_if_unknown,
			 "The job failed outside any test, and there is no log to say why.");
	*fg_run_summary_count(summary, j.record.call) += !failed_again;
	return j.record;
}
