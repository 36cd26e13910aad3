#include "judge/call.h"

#include "judge/reason.h"
#include "stats/evidence/groups.h"
#include "stats/evidence/place.h"
#include "stats/history/failure_modes.h"

#include <math.h>
#include <stdlib.h>

/* A failure is wide if it is in so many cells, and in this share of those that ran the test. */
enum { WIDE_CELLS = 3 };
#define WIDE_SHARE 0.8

/* Fewer tests than this may have filled the disk or lost a connection by themselves. */
enum { SEVERAL_TESTS = 3 };

struct called {
	uint32_t rank, order;
	struct fg_failure_record record;
};

struct caller {
	struct fg_view *view;
	const struct fg_history *history;
	const struct fg_judge_logs *logs;
	FG_ARRAY(struct called) list;
	struct fg_run_summary summary;
	struct fg_arena arena;
	bool with_evidence;
};

static int compare_called(const void *left, const void *right)
{
	const struct called *a = left, *b = right;

	return a->rank != b->rank ? FG_COMPARE(a->rank, b->rank) : FG_COMPARE(a->order, b->order);
}

/* The model's step over this run, on a copy of its state. */
static struct fg_hmm_step try_step(struct fg_view *view, const struct fg_judge_test *test)
{
	const struct fg_failing_test *past = fg_view_test(view, test)->failing;
	struct fg_failing_test copy = { 0 };

	if (past) {
		copy = *past;
		copy.failures.items = NULL;
		copy.cells.items = NULL;
		copy.model_cells.cells.items = NULL;
		copy.failures.count = copy.cells.count = copy.model_cells.cells.count = 0;
		for (size_t i = 0; i < past->cells.count; i++) {
			FG_PUSH(copy.cells, past->cells.items[i]);
			FG_PUSH(copy.model_cells.cells, past->model_cells.cells.items[i]);
		}
	}
	struct fg_hmm_step step = fg_view_step(view, test, &copy, true);

	fg_failing_test_release(&copy);
	return step;
}

/* A change's own earlier failures are no evidence, since it may have caused them all. */
static bool flakes_on_changes(const struct fg_known_failure *like, uint32_t change,
			      const struct fg_priors *priors)
{
	long episodes = like->episodes;

	for (size_t i = 0; i < like->changes.count; i++)
		episodes -= like->changes.items[i] == change;
	return episodes >= priors->proving_episodes || like->proved_twice ||
	       (like->proved_on != FG_NONE && like->proved_on != change);
}

static struct fg_failure_facts facts_of(struct caller *c, const struct fg_judge_test *test,
					const struct fg_judge_outcome *outcome, uint32_t mode,
					const struct fg_hmm_step *step)
{
	struct fg_view *view = c->view;
	const struct fg_known_failure *failure = fg_view_failure(view, mode);
	const struct fg_known_test *known = fg_view_test(view, test);
	const struct fg_failing_test *past = known->failing;
	uint32_t like = fg_memory_find_failure(past, failure);
	uint32_t failing = fg_view_failing_cell(view, past, failure, view->cells[outcome->cell]);
	const struct fg_run_counts *cells = &step->seen.evidence.all;
	struct fg_failure_facts facts = {
		.test = known,
		.past = past,
		.anywhere = &view->memory->errors.items[failure->version1],
		.step = step,
		.on_change = view->change != FG_NONE,
		.distinctive =
			fg_message_is_distinctive(c->history->failure_modes.items[mode].message),
		.mass = fg_view_is_mass(view, outcome),
		.alike = fg_view_alike(view, failure),
		.in_job = view->job_onsets[outcome->job],
		.wide = cells->red_cells >= WIDE_CELLS &&
			cells->red_cells >= WIDE_SHARE * cells->cells,
		.outside_cause = "",
	};

	if (facts.alike >= SEVERAL_TESTS && !facts.wide)
		facts.outside_cause = fg_view_outside_cause(view, mode);
	if (past && like != FG_NONE) {
		facts.like = &past->failures.items[like];
		facts.failing = failing == FG_NONE ? NULL : &past->cells.items[failing];
		facts.flakes_on_changes =
			flakes_on_changes(facts.like, view->change, &view->memory->hmm.priors);
	}
	return facts;
}

static enum fg_call call_job(struct caller *c, const struct fg_judge_test *test,
			     const struct fg_judge_outcome *outcome, struct fg_result result,
			     const struct fg_hmm_step *step)
{
	const struct fg_job *job = &c->history->jobs.items[result.job];
	const struct fg_failure_mode *mode = &c->history->failure_modes.items[result.failure_mode];
	struct fg_record_place place = fg_place_of_job(c->history, result.job, &c->arena);
	struct fg_failure_facts facts = facts_of(c, test, outcome, result.failure_mode, step);
	double *terms = fg_arena_alloc(&c->arena, FG_ODDS_TERMS, sizeof(*terms));
	size_t signatures;
	struct fg_failure_record record = {
		.run = place.run,
		.cell = place.cell,
		.url = place.url,
		.attempt = FG_MAX(job->attempt, 1),
		.test = fg_map_key(&c->history->test_names, test->test),
		.file = c->history->tests.items[test->test].file,
		.signature = fg_failure_mode_signatures(c->history, mode, &signatures)
				     ->of[FG_SIGNATURE_FULL]
				     .text,
		.message = mode->message,
		.chance_new = fg_odds_of_break(&facts, &c->view->memory->hmm.priors, terms),
		.passed_later = outcome->passed,
		.cause = "",
	};

	for (size_t i = 0; c->with_evidence && i < FG_ODDS_TERMS; i++)
		FG_LIST_ADD(&c->arena, record.evidence, terms[i]);
	fg_reason_decide(&record, &facts, c->view->memory, &c->arena);
	FG_PUSH(c->list, ((struct called){ job->rank, (uint32_t)c->list.count, record }));
	return record.call;
}

/* A test with several calls counts under one. */
static enum fg_call gravest(const bool *has)
{
	if (has[FG_CALL_NEW])
		return FG_CALL_NEW;
	if (has[FG_CALL_BROKEN])
		return FG_CALL_BROKEN;
	return has[FG_CALL_OUTAGE] ? FG_CALL_OUTAGE : FG_CALL_FLAKE;
}

static void call_test(struct caller *c, const struct fg_judge_test *test)
{
	const struct fg_judge_run *run = &c->view->run;
	struct fg_hmm_step step = try_step(c->view, test);
	bool has[FG_CALLS] = { false };

	for (size_t i = test->first; i < test->first + test->count; i++) {
		const struct fg_judge_outcome *outcome = &run->outcomes.items[i];
		uint32_t last_job = FG_NONE;

		for (size_t at = outcome->first; at < outcome->first + outcome->count; at++) {
			struct fg_result result = run->results[at].result;

			if (!fg_result_is_failure(result) || result.job == last_job)
				continue;
			last_job = result.job;
			has[call_job(c, test, outcome, result, &step)] = true;
		}
	}
	++*fg_run_summary_count(&c->summary, gravest(has));
}

static void call_log(struct caller *c, const struct fg_job *job)
{
	struct fg_failure_record record =
		fg_call_log(c->logs, c->history, c->history->ranked_jobs.items[job->rank],
			    &c->summary, &c->arena);

	FG_PUSH(c->list, ((struct called){ job->rank, (uint32_t)c->list.count, record }));
}

/* A job is red if the manifest says so, or else if some test's last try in it failed. */
static void count_jobs(struct caller *c)
{
	const struct fg_judge_run *run = &c->view->run;
	size_t jobs = run->end_rank - run->first_rank;
	bool *failed = fg_arena_alloc(&c->arena, jobs, sizeof(*failed));

	for (size_t i = 0; c->list.count && i < run->outcomes.count; i++) {
		const struct fg_judge_outcome *outcome = &run->outcomes.items[i];

		for (size_t at = outcome->first, end = at + outcome->count; at < end; at++) {
			struct fg_result result = run->results[at].result;
			bool retried = at + 1 < end &&
				       run->results[end - 1].result.job == result.job &&
				       run->results[end - 1].result.try > result.try;

			failed[c->history->jobs.items[result.job].rank - run->first_rank] |=
				fg_result_is_failure(result) && !retried;
		}
	}
	for (size_t i = 0; i < jobs; i++) {
		const struct fg_job *job = fg_history_ranked_job(c->history, run->first_rank + i);

		c->summary.red_jobs += job->conclusion == FG_JOB_RED ||
				       (failed[i] && job->conclusion != FG_JOB_GREEN);
		if (job->conclusion == FG_JOB_RED && !failed[i])
			call_log(c, job);
	}
	c->summary.jobs = (long)jobs;
}

void fg_call_run(struct fg_view *view, const struct fg_judge_logs *logs,
		 const struct fg_judge_output *output)
{
	const struct fg_judge_run *run = &view->run;
	struct caller c = { .view = view,
			    .history = run->history,
			    .logs = logs,
			    .with_evidence = output->with_evidence };

	c.summary = (struct fg_run_summary){
		.place = fg_place_of_run(c.history, run->number, &c.arena),
		.branch = c.history->runs.items[run->number].first->text[FG_COL_BRANCH],
		.mainline = view->change == FG_NONE,
		.earlier_runs = view->memory->runs,
	};
	for (size_t i = 0; i < run->tests.count; i++)
		if (run->tests.items[i].failing)
			call_test(&c, &run->tests.items[i]);
	count_jobs(&c);
	FG_SORT(c.list, compare_called);
	for (size_t i = 0; i < c.list.count; i++)
		output->failure(output->context, &c.list.items[i].record);
	output->summary(output->context, &c.summary);
	free(c.list.items);
	fg_arena_release(&c.arena);
}
