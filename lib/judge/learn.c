#include "judge/learn.h"

#include "stats/evidence/place.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* The project's counts fade by a factor of e in so many days. */
#define FADE_DAYS 60.0

/* The model is made anew after so many days, or once the runs have grown by a quarter. */
#define MODEL_DAYS 7.0

/* A streak ends when its cell has not run the test for so many days, and for `retire_runs`. */
#define RETIRE_DAYS 14.0

struct learner {
	struct fg_view *view;
	struct fg_memory *memory;
	uint32_t run_place, workflow;
	struct fg_map jobs; /* those that have a place */
	FG_ARRAY(uint32_t) job_places;
	struct fg_arena arena;
};

static void release(struct learner *l)
{
	fg_map_release(&l->jobs);
	free(l->job_places.items);
	fg_arena_release(&l->arena);
}

static uint32_t place_of_job(struct learner *l, uint32_t job)
{
	uint32_t number = fg_map_add(&l->jobs, &job, sizeof(job));

	if (number == l->job_places.count)
		FG_PUSH(l->job_places,
			fg_memory_add_place(l->memory,
					    fg_place_of_job(l->view->run.history, job, &l->arena)));
	return l->job_places.items[number];
}

/* Most tests fail in one way, and an array would start with room for eight. */
#define MAKE_ROOM_FOR_ONE(array)                                                                   \
	((array).items = fg_alloc((array).room = 1, sizeof(*(array).items)))

static struct fg_failing_test *failing_part(struct fg_known_test *known)
{
	if (!known->failing) {
		known->failing = fg_alloc(1, sizeof(*known->failing));
		known->failing->ended_in = FG_NONE;
		MAKE_ROOM_FOR_ONE(known->failing->failures);
		MAKE_ROOM_FOR_ONE(known->failing->cells);
		MAKE_ROOM_FOR_ONE(known->failing->model_cells.cells);
	}
	return known->failing;
}

static uint32_t add_failure(struct learner *l, struct fg_failing_test *test,
			    const struct fg_judge_outcome *outcome)
{
	const struct fg_known_failure *fresh = fg_view_failure(l->view, outcome->mode);
	uint32_t index = fg_memory_find_failure(test, fresh);

	if (index != FG_NONE)
		return index;
	FG_PUSH(test->failures, *fresh);
	return (uint32_t)test->failures.count - 1;
}

/* One example is kept from each run. */
static void add_example(struct learner *l, struct fg_known_failure *failure, uint32_t job)
{
	uint32_t place = place_of_job(l, job), *examples = failure->examples;
	const struct fg_record_place *places = l->memory->places.items;

	if (examples[0] != FG_NONE && fg_equal(places[examples[0]].run, places[place].run))
		return;
	memmove(examples + 1, examples, (FG_MEMORY_EXAMPLES - 1) * sizeof(*examples));
	examples[0] = place;
}

static void count_ending(struct fg_endings *ended, const struct fg_known_cell *cell, double day)
{
	ended->breaks += cell->is_break;
	ended->outages += !cell->is_break && cell->is_mass;
	ended->flakes += !cell->is_break && !cell->is_mass;
	if (!cell->is_break)
		ended->last_day = day;
}

/* Notes how the failures in a cell have ended. Several cells of one run count once. */
static void end_streak(struct learner *l, uint32_t number, const struct fg_known_cell *cell)
{
	struct fg_memory *memory = l->memory;
	struct fg_failing_test *test = memory->tests.items[number].failing;
	struct fg_known_failure *failure = &test->failures.items[cell->failure];
	struct fg_known_error *error = &memory->errors.items[failure->version1];
	double day = l->view->day;

	if (!cell->is_break && !cell->is_mass) {
		test->transient *= exp(fmin(test->transient_day - day, 0) / FADE_DAYS);
		test->transient_day = day;
		memory->counts.pairs += 2 * test->transient++;
		memory->counts.transient++;
	}
	if (test->ended_in != memory->runs)
		count_ending(&test->ended, cell, day);
	if (failure->ended_in != memory->runs) {
		count_ending(&failure->ended, cell, day);
		count_ending(&error->ended, cell, day);
	}
	test->ended_in = failure->ended_in = memory->runs;
	if (!cell->is_break) {
		error->example = failure->examples[0];
		error->example_test = number;
	}
}

/* The last run in which both the test and its cell are known to have run. */
static uint32_t last_good_place(const struct fg_memory *memory, const struct fg_known_test *known,
				uint32_t cell)
{
	uint32_t in_cell = memory->cell_places.items[cell];

	return known->last_place == FG_NONE || in_cell == FG_NONE
		       ? FG_NONE
		       : FG_MIN(known->last_place, in_cell);
}

static void retire_cells(struct learner *l, uint32_t number)
{
	struct fg_memory *memory = l->memory;
	struct fg_failing_test *test = memory->tests.items[number].failing;

	for (uint32_t i = 0; i < test->cells.count; i++) {
		const struct fg_cell_past *past = &test->model_cells.cells.items[i];

		if ((past->streak || past->just_passed) &&
		    test->model_cells.steps - past->last_step >= memory->hmm.priors.retire_runs &&
		    l->view->day - test->cells.items[i].day >= RETIRE_DAYS)
			fg_cell_memory_forget(&test->model_cells, i);
	}
}

static void learn_failing_test(struct learner *l, const struct fg_judge_test *test)
{
	struct fg_view *view = l->view;
	struct fg_known_test *known = fg_view_test(view, test);
	struct fg_failing_test *state = failing_part(known);
	uint32_t number = view->tests[test->test];
	struct fg_hmm_step step = fg_view_step(view, test, state, false);
	bool lasting = false;

	known->clean_runs = known->clean_results = 0;
	for (size_t i = 0; i < test->count; i++) {
		const struct fg_judge_outcome *outcome = &view->run.outcomes.items[test->first + i];
		const struct fg_cell_run *cell_run = &view->cell_runs.items[i];
		struct fg_known_cell *cell = &state->cells.items[cell_run->cell];
		uint32_t streak = state->model_cells.cells.items[cell_run->cell].streak;

		cell->day = view->day;
		if (!streak && cell->first_bad != FG_NONE)
			end_streak(l, number, cell);
		if (streak <= 1)
			*cell = (struct fg_known_cell){ cell->cell, FG_NONE,
							FG_NONE,    FG_NONE,
							false,	    cell_run->maybe_incident,
							view->day };
		if (!fg_judge_outcome_failed(outcome))
			continue;
		cell->failure = add_failure(l, state, outcome);
		add_example(l, &state->failures.items[cell->failure], outcome->job);
		if (!streak)
			end_streak(l, number, cell);
		if (streak == 1) {
			cell->first_bad = place_of_job(l, outcome->job);
			cell->last_good = last_good_place(l->memory, known, cell->cell);
		}
		/* One failure in one cell is never taken for a break. */
		cell->is_break = streak && step.broken > 0.5 &&
				 (streak > 1 || step.seen.evidence.all.red_cells > 1);
		lasting |= streak == l->memory->hmm.priors.long_streak && !cell->is_mass;
	}
	l->memory->counts.lasting += lasting;
	if (step.seen.evidence.absent_suspects)
		retire_cells(l, number);
}

static bool may_be_broken(const struct fg_known_test *known)
{
	return known->failing &&
	       (known->failing->model_cells.failing || known->failing->model_cells.just_passed);
}

static void add_passes(struct learner *l, struct fg_known_test *known, size_t cells)
{
	if (!known->clean_runs++)
		known->clean_since = l->view->day;
	known->clean_results += (uint32_t)cells;
}

static void note_run(struct learner *l, struct fg_known_test *known, size_t cells)
{
	bool first = known->last_place != l->run_place;

	known->runs += first;
	known->last_place = l->run_place;
	known->last_day = l->view->day;
	l->memory->counts.test_runs += first;
	l->memory->counts.results += (double)cells;
}

static void learn_on_mainline(struct learner *l, const struct fg_judge_test *test)
{
	struct fg_known_test *known = fg_view_test(l->view, test);

	if (test->failing || may_be_broken(known))
		learn_failing_test(l, test);
	else
		add_passes(l, known, test->count);
	known->workflow = l->workflow;
	note_run(l, known, test->count);
}

typedef FG_ARRAY(uint32_t) cell_list;

static void infer_passes_of(struct learner *l, uint32_t number, const cell_list *cells)
{
	struct fg_known_test *known = &l->memory->tests.items[number];

	if (may_be_broken(known)) {
		fg_view_step_passes(l->view, known, cells->items, cells->count);
		known->clean_runs = known->clean_results = 0;
		for (size_t i = 0; i < cells->count; i++) {
			struct fg_known_cell *cell =
				&known->failing->cells.items[l->view->cell_runs.items[i].cell];

			if (cell->first_bad != FG_NONE)
				end_streak(l, number, cell);
			cell->first_bad = FG_NONE;
			cell->day = l->view->day;
		}
	} else {
		add_passes(l, known, cells->count);
	}
	note_run(l, known, cells->count);
}

/*
 * A green job with no report passed the tests that its workflow runs. Where it is one
 * shard beside others that have reports, that holds only for the tests that no report names.
 */
static void infer_passes(struct learner *l)
{
	const struct fg_judge_run *run = &l->view->run;
	cell_list unreported = { 0 }, all = { 0 };

	for (size_t rank = run->first_rank; rank < run->end_rank;) {
		const struct fg_job *first = fg_history_ranked_job(run->history, rank), *job;
		bool inferred = false, reported = false;

		for (; rank < run->end_rank &&
		       (job = fg_history_ranked_job(run->history, rank))->cell == first->cell;
		     rank++) {
			inferred |= job->passes_inferred && job->attempt <= 1 && job->cell_known;
			reported |= job->rows > 0;
		}
		if (inferred)
			FG_PUSH(all, l->view->cells[first->cell]);
		if (inferred && !reported)
			FG_PUSH(unreported, l->view->cells[first->cell]);
	}
	for (uint32_t i = 0; all.count && i < l->memory->tests.count; i++) {
		const struct fg_known_test *known = &l->memory->tests.items[i];
		const cell_list *cells = known->last_place == l->run_place ? &unreported : &all;

		if (cells->count && known->workflow == l->workflow)
			infer_passes_of(l, i, cells);
	}
	free(unreported.items);
	free(all.items);
}

static void note_proof(struct fg_known_failure *failure, uint32_t change)
{
	failure->proved_twice |= failure->proved_on != FG_NONE && failure->proved_on != change;
	failure->proved_on = change;
}

/*
 * One author's bug also fails the branches stacked on it and the entries queued behind it. So, as
 * in stats/timeline/episodes.h, failures on changes count by episodes that one bug could explain.
 */
static void note_change(struct learner *l, struct fg_known_failure *failure)
{
	const struct fg_priors *priors = &l->memory->hmm.priors;
	double days = l->view->day - failure->episode_day;

	failure->change_failures++;
	for (size_t i = 0; i < failure->changes.count; i++)
		if (failure->changes.items[i] == l->view->change)
			return;
	if (failure->changes.count == FG_MEMORY_CHANGES)
		memmove(failure->changes.items, failure->changes.items + 1,
			--failure->changes.count * sizeof(uint32_t));
	FG_PUSH(failure->changes, l->view->change);
	if (!failure->episodes || days > priors->bug_days ||
	    (failure->episode_changes >= priors->bug_changes && days > priors->min_bug_days)) {
		failure->episodes++;
		failure->episode_changes = 0;
		failure->episode_day = l->view->day;
	}
	failure->episode_changes++;
}

static void learn_on_change(struct learner *l, const struct fg_judge_test *test)
{
	struct fg_known_test *known = fg_view_test(l->view, test);

	known->change_runs++;
	for (size_t i = 0; test->failing && i < test->count; i++) {
		const struct fg_judge_outcome *outcome =
			&l->view->run.outcomes.items[test->first + i];

		/* What it inherits from a broken mainline is no sign of a flake. */
		if (!fg_judge_outcome_failed(outcome) ||
		    fg_view_failing_cell(l->view, known->failing,
					 fg_view_failure(l->view, outcome->mode),
					 l->view->cells[outcome->cell]) != FG_NONE)
			continue;
		uint32_t index = add_failure(l, failing_part(known), outcome);
		struct fg_known_failure *failure = &known->failing->failures.items[index];

		if (!failure->ended.flakes && !failure->ended.breaks)
			add_example(l, failure, outcome->job);
		note_change(l, failure);
		if (outcome->passed_at_once)
			note_proof(failure, l->view->change);
	}
}

static void fade_counts(struct fg_memory *memory, double day)
{
	struct fg_project_counts *counts = &memory->counts;
	double kept = exp(fmin(memory->day - day, 0) / FADE_DAYS);

	counts->results *= kept;
	counts->test_runs *= kept;
	counts->transient *= kept;
	counts->lasting *= kept;
	counts->pairs *= kept * kept;
	memory->counted_runs = memory->counted_runs * kept + 1;
	memory->day = fmax(memory->day, day);
}

static void end_mainline_run(struct learner *l)
{
	struct fg_memory *memory = l->memory;
	const struct fg_judge_run *run = &l->view->run;

	for (size_t rank = run->first_rank; rank < run->end_rank; rank++) {
		const struct fg_job *job = fg_history_ranked_job(run->history, rank);

		if (job->rows || job->passes_inferred)
			memory->cell_places.items[l->view->cells[job->cell]] = l->run_place;
	}
	memory->counts.tests = memory->counts.test_runs / memory->counted_runs;
	if (memory->day - memory->model_day < MODEL_DAYS &&
	    memory->runs < memory->model_runs + memory->model_runs / 4)
		return;
	memory->counts_in_use = memory->counts;
	memory->model_day = memory->day;
	memory->model_runs = memory->runs;
	fg_memory_make_model(memory);
}

static bool has_inferred_job(const struct fg_judge_run *run)
{
	for (size_t rank = run->first_rank; rank < run->end_rank; rank++)
		if (fg_history_ranked_job(run->history, rank)->passes_inferred)
			return true;
	return false;
}

void fg_learn_run(struct fg_view *view)
{
	const struct fg_judge_run *run = &view->run;
	struct learner l = { .view = view, .memory = view->memory };
	const struct fg_job *first = run->history->runs.items[run->number].first;
	bool mainline = view->change == FG_NONE;

	l.memory->as_of = FG_MAX(l.memory->as_of, run->history->runs.items[run->number].time);
	fg_map_adds(&l.memory->run_ids, first->text[FG_COL_RUN]);
	l.workflow = fg_map_adds(&l.memory->workflows, first->text[FG_COL_WORKFLOW]);
	if (!run->tests.count && !(mainline && has_inferred_job(run)))
		return;
	l.memory->runs++;
	if (mainline) {
		fade_counts(l.memory, view->day);
		l.run_place = fg_memory_add_place(
			l.memory, fg_place_of_run(run->history, run->number, &l.arena));
	}
	for (size_t i = 0; i < run->tests.count; i++)
		(mainline ? learn_on_mainline : learn_on_change)(&l, &run->tests.items[i]);
	if (mainline) {
		infer_passes(&l);
		end_mainline_run(&l);
	}
	release(&l);
}

/* If that failure is the whole streak, the mainline is not failing there after all. */
static void end_by_later_attempt(struct learner *l, uint32_t number, uint32_t cell_number)
{
	struct fg_failing_test *test = l->memory->tests.items[number].failing;
	const char *run =
		l->view->run.history->runs.items[l->view->run.number].first->text[FG_COL_RUN];

	for (uint32_t i = 0; i < test->cells.count; i++) {
		struct fg_known_cell *cell = &test->cells.items[i];

		if (cell->cell != cell_number || test->model_cells.cells.items[i].streak != 1 ||
		    !fg_equal(l->memory->places.items[cell->first_bad].run, run))
			continue;
		cell->is_break = false;
		end_streak(l, number, cell);
		cell->first_bad = FG_NONE;
		fg_cell_memory_forget(&test->model_cells, i);
	}
}

void fg_learn_later_attempts(struct fg_view *view)
{
	struct learner l = { .view = view, .memory = view->memory };

	for (const struct fg_judge_test *test = view->run.tests.items;
	     test < view->run.tests.items + view->run.tests.count; test++)
		for (size_t i = 0; test->failing && i < test->count; i++) {
			const struct fg_judge_outcome *outcome =
				&view->run.outcomes.items[test->first + i];

			if (!fg_judge_outcome_failed(outcome) || !outcome->passed ||
			    outcome->passed_at_once)
				continue;
			struct fg_failing_test *state = failing_part(fg_view_test(view, test));
			uint32_t index = add_failure(&l, state, outcome);

			if (view->change == FG_NONE)
				end_by_later_attempt(&l, view->tests[test->test],
						     view->cells[outcome->cell]);
			else
				note_proof(&state->failures.items[index], view->change);
		}
	release(&l);
}
