#include "judge/view.h"

#include "stats/incidents/mass_failures.h"

#include <stdlib.h>
#include <string.h>

/* A spell of passes is taken in so many steps, which lets the rate change within it. */
enum { CLEAN_STEPS = 3 };

/* A test that the mainline has not run for so many days is skipped or gone, and no longer failing.
 */
enum { STALE_DAYS = 32 };

struct fg_view fg_view_new(struct fg_memory *memory, struct fg_history *history, uint32_t from)
{
	struct fg_view view = {
		.memory = memory,
		.loaded = FG_NONE,
		.run = fg_judge_run_new(history, from),
		.tests = fg_alloc(history->tests.count, sizeof(uint32_t)),
		.cells = fg_alloc(fg_map_count(&history->cell_names), sizeof(uint32_t)),
		.modes = fg_alloc(history->failure_modes.count, sizeof(struct fg_known_failure)),
		.has_mode = fg_alloc(history->failure_modes.count, sizeof(bool)),
		.causes = fg_alloc(fg_map_count(&history->signatures), sizeof(const char *)),
		.job_onsets = fg_alloc(history->jobs.count, sizeof(uint32_t)),
	};

	for (size_t i = 0; i < history->tests.count; i++)
		view.tests[i] = FG_NONE;
	return view;
}

void fg_view_release(struct fg_view *view)
{
	fg_judge_run_release(&view->run);
	free(view->tests);
	free(view->cells);
	free(view->modes);
	free(view->has_mode);
	free(view->causes);
	if (view->rules)
		fg_rules_release(view->rules);
	free(view->job_onsets);
	fg_map_release(&view->errors);
	free(view->error_onsets.items);
	free(view->local_cells.items);
	free(view->cell_runs.items);
	free(view->pointers.items);
}

struct fg_known_test *fg_view_test(struct fg_view *view, const struct fg_judge_test *test)
{
	if (view->tests[test->test] == FG_NONE)
		view->tests[test->test] = fg_memory_test(
			view->memory, fg_map_key(&view->run.history->test_names, test->test));
	return &view->memory->tests.items[view->tests[test->test]];
}

const struct fg_known_failure *fg_view_failure(struct fg_view *view, uint32_t mode)
{
	if (!view->has_mode[mode])
		view->modes[mode] = fg_memory_new_failure(view->memory, view->run.history, mode);
	view->has_mode[mode] = true;
	return &view->modes[mode];
}

bool fg_is_outside_cause(const char *name)
{
	return FG_EQUALS_ANY(name, "resource_exhaustion", "infrastructure_blip", "network_timeout",
			     "dependency_flake");
}

const char *fg_view_outside_cause(struct fg_view *view, uint32_t mode)
{
	const double sure = 0.7;
	const struct fg_failure_mode *failure = &view->run.history->failure_modes.items[mode];
	const char **known = &view->causes[failure->signature];

	if (*known)
		return *known;
	if (!view->rules)
		view->rules = fg_rules_load(NULL);
	struct fg_cause cause = fg_cause_of_message(view->rules, failure->message);

	return *known = fg_is_outside_cause(cause.name) && cause.confidence >= sure ? cause.name
										    : "";
}

bool fg_is_first_mainline(const char *mainlines, const char *branch)
{
	size_t length = strcspn(mainlines, ", ");

	if (!*branch || (!mainlines[length] && !strpbrk(mainlines, "*?[")))
		return true;
	return fg_mainline_matches(NULL, branch) ||
	       (strlen(branch) == length && !strncmp(branch, mainlines, length));
}

/*
 * The cells of any other mainline get names of their own, so that a break on a release branch is
 * not ended by main's passes, and excuses nothing there.
 */
static uint32_t cell_of(struct fg_memory *memory, const struct fg_history *history,
			const struct fg_job *job)
{
	const char *name = fg_map_key(&history->cell_names, job->cell);
	const char *branch = fg_branch_short_name(job->text[FG_COL_BRANCH]);

	/* A few runs may not show that a job is a shard, where the whole history did. */
	if (history->names[job->name].is_shard &&
	    fg_map_adds_new(&memory->job_names, job->text[FG_COL_CELL]))
		FG_PUSH(memory->job_cells, fg_memory_cell(memory, name));
	uint32_t shard = fg_map_finds(&memory->job_names, job->text[FG_COL_CELL]);

	if (shard != FG_NONE)
		name = fg_map_key(&memory->cell_names, memory->job_cells.items[shard]);
	if (history->runs.items[job->run].kind != FG_RUN_MAINLINE ||
	    fg_is_first_mainline(memory->mainlines, branch))
		return fg_memory_cell(memory, name);
	char *own = fg_format("%s\t%s", name, branch);
	uint32_t cell = fg_memory_cell(memory, own);

	free(own);
	return cell;
}

/* What tells one change from another: its pull request, its branch, or failing those its run. */
static uint32_t change_of(struct fg_memory *memory, const struct fg_job *job)
{
	const char *branch = fg_branch_short_name(job->text[FG_COL_BRANCH]);
	long request = fg_branch_pull_request(job->text[FG_COL_BRANCH]);

	if (request)
		return fg_map_addf(&memory->changes, "#%ld", request);
	if (*branch && !fg_mainline_matches(memory->mainlines, branch))
		return fg_map_adds(&memory->changes, branch);
	return fg_map_addf(&memory->changes, "@%s",
			   job->text[*job->text[FG_COL_COMMIT] ? FG_COL_COMMIT : FG_COL_RUN]);
}

/* The part of a cell's name that cell_of() adds for another mainline. */
static const char *mainline_of(const struct fg_memory *memory, uint32_t cell)
{
	const char *tab = strrchr(fg_map_key(&memory->cell_names, cell), '\t');

	return tab ? tab : "";
}

uint32_t fg_view_failing_cell(const struct fg_view *view, const struct fg_failing_test *test,
			      const struct fg_known_failure *failure, uint32_t preferred)
{
	uint32_t index =
		test && test->model_cells.failing ? fg_memory_find_failure(test, failure) : FG_NONE;
	uint32_t found = FG_NONE;

	for (uint32_t i = 0; index != FG_NONE && i < test->cells.count; i++) {
		const struct fg_known_cell *cell = &test->cells.items[i];

		if (!test->model_cells.cells.items[i].streak || cell->failure != index ||
		    view->memory->day - cell->day > STALE_DAYS ||
		    !fg_equal(mainline_of(view->memory, cell->cell),
			      mainline_of(view->memory, preferred)))
			continue;
		if (cell->cell == preferred)
			return i;
		if (found == FG_NONE || cell->is_break > test->cells.items[found].is_break)
			found = i;
	}
	return found;
}

/* Whether this family of tests is met for the first time under that key. */
static bool is_new_family(struct fg_map *seen, char what, uint32_t number, const char *test)
{
	size_t count = fg_map_count(seen);

	return fg_map_addf(seen, "%c%u %.*s", what, number, (int)fg_family_length(test), test) ==
	       count;
}

static void count_onsets(struct fg_view *view, const struct fg_judge_test *test,
			 struct fg_map *seen)
{
	const char *name = fg_map_key(&view->run.history->test_names, test->test);

	for (size_t i = test->first; i < test->first + test->count; i++) {
		const struct fg_judge_outcome *outcome = &view->run.outcomes.items[i];

		if (!fg_judge_outcome_failed(outcome))
			continue;
		const struct fg_known_failure *failure = fg_view_failure(view, outcome->mode);

		if (fg_view_failing_cell(view, fg_view_test(view, test)->failing, failure,
					 view->cells[outcome->cell]) != FG_NONE)
			continue;
		uint32_t error = fg_map_add(&view->errors, &failure->version1, sizeof(uint32_t));

		if (error == view->error_onsets.count)
			FG_PUSH(view->error_onsets, 0);
		view->error_onsets.items[error] += is_new_family(seen, 'e', error, name);
		view->job_onsets[outcome->job] += is_new_family(seen, 'j', outcome->job, name);
		view->onsets += is_new_family(seen, 'r', 0, name);
	}
}

void fg_view_load(struct fg_view *view, uint32_t run)
{
	const struct fg_history *history = view->run.history;
	const struct fg_run *about = &history->runs.items[run];
	struct fg_map seen = { 0 };

	fg_judge_run_load(&view->run, run);
	view->loaded = run;
	view->day = about->day;
	view->change =
		about->kind == FG_RUN_MAINLINE ? FG_NONE : change_of(view->memory, about->first);
	for (size_t rank = view->run.first_rank; rank < view->run.end_rank; rank++) {
		const struct fg_job *job = fg_history_ranked_job(history, rank);

		view->cells[job->cell] = cell_of(view->memory, history, job);
		view->job_onsets[history->ranked_jobs.items[rank]] = 0;
	}
	fg_map_release(&view->errors);
	view->error_onsets.count = view->onsets = 0;
	for (size_t i = 0; i < view->run.tests.count; i++)
		if (view->run.tests.items[i].failing)
			count_onsets(view, &view->run.tests.items[i], &seen);
	fg_map_release(&seen);
}

uint32_t fg_view_alike(const struct fg_view *view, const struct fg_known_failure *failure)
{
	uint32_t error = fg_map_find(&view->errors, &failure->version1, sizeof(uint32_t));

	return error == FG_NONE ? 0 : view->error_onsets.items[error];
}

bool fg_view_is_mass(struct fg_view *view, const struct fg_judge_outcome *outcome)
{
	const struct fg_priors *priors = &view->memory->hmm.priors;
	long in_job = view->job_onsets[outcome->job];

	return in_job >= priors->incident_size ||
	       fg_view_alike(view, fg_view_failure(view, outcome->mode)) >= priors->incident_size ||
	       (in_job >= priors->small_incident_size &&
		(double)in_job >= priors->small_incident_share *
					  view->run.history->jobs.items[outcome->job].rows);
}

static void advance(struct fg_memory *memory, struct fg_failing_test *state,
		    struct fg_hmm_step *step, double day)
{
	step->seen.days = state->started ? FG_MAX(day - state->day, 0) : 0;
	fg_hmm_advance(&memory->hmm, &state->state, step, !state->started, 1);
	state->started = true;
	state->day = day;
}

static void take_clean_runs(struct fg_memory *memory, struct fg_failing_test *state,
			    const struct fg_known_test *known)
{
	uint32_t steps = FG_MIN(known->clean_runs, CLEAN_STEPS);

	for (uint32_t i = 1; i <= steps; i++) {
		uint32_t passes = known->clean_results / steps;
		struct fg_hmm_step step = { .seen.evidence = {
						    .all = { .cells = passes, .trials = passes },
						    .affinity = 1 } };

		advance(memory, state, &step,
			known->clean_since + (known->last_day - known->clean_since) * i / steps);
	}
}

/* The cell's index among the test's, to which it is added if it is new. */
static uint32_t local_cell(struct fg_view *view, struct fg_failing_test *state, uint32_t cell)
{
	uint32_t *index = &view->local_cells.items[cell];

	if (*index >= state->cells.count || state->cells.items[*index].cell != cell) {
		*index = (uint32_t)state->cells.count;
		FG_PUSH(state->cells, ((struct fg_known_cell){ cell, FG_NONE, FG_NONE, FG_NONE,
							       false, false, 0 }));
		FG_PUSH(state->model_cells.cells, (struct fg_cell_past){ 0 });
	}
	return *index;
}

static struct fg_cell_run cell_run_of(struct fg_view *view, const struct fg_judge_outcome *outcome,
				      struct fg_failing_test *state, bool to_judge)
{
	struct fg_cell_run cell_run = { .cell = local_cell(view, state, view->cells[outcome->cell]),
					.outcome = FG_CELL_PASSED };

	if (!fg_judge_outcome_failed(outcome))
		return cell_run;
	bool passed = to_judge ? outcome->passed : outcome->passed_at_once;
	bool retried = outcome->count > 1 && view->run.results[outcome->first + 1].result.job ==
						     view->run.results[outcome->first].result.job;

	cell_run.outcome = passed ? FG_CELL_FAILED_AND_PASSED : FG_CELL_ALL_FAILED;
	cell_run.counted.executions = to_judge || retried ? outcome->tries : 1;
	cell_run.maybe_incident = !to_judge && (state->model_cells.cells.items[cell_run.cell].streak
							? state->cells.items[cell_run.cell].is_mass
							: fg_view_is_mass(view, outcome));
	return cell_run;
}

static void begin_step(struct fg_view *view, const struct fg_known_test *known,
		       struct fg_failing_test *state)
{
	take_clean_runs(view->memory, state, known);
	while (view->local_cells.count < fg_map_count(&view->memory->cell_names))
		FG_PUSH(view->local_cells, FG_NONE);
	for (uint32_t i = 0; i < state->cells.count; i++)
		view->local_cells.items[state->cells.items[i].cell] = i;
	view->cell_runs.count = view->pointers.count = 0;
}

static struct fg_hmm_step end_step(struct fg_view *view, const struct fg_known_test *known,
				   struct fg_failing_test *state)
{
	struct fg_memory *memory = view->memory;
	const char *commit = fg_run_commit(view->run.history, view->run.number);
	struct fg_hmm_step step = { 0 };

	for (size_t i = 0; i < view->cell_runs.count; i++)
		FG_PUSH(view->pointers, &view->cell_runs.items[i]);
	step.seen.evidence = fg_cell_memory_add_run(&state->model_cells, &memory->hmm.priors,
						    view->pointers.items, view->pointers.count);
	step.seen.new_commit = !*commit || known->last_place == FG_NONE ||
			       !fg_equal(commit, memory->places.items[known->last_place].commit);
	advance(memory, state, &step, view->day);
	return step;
}

struct fg_hmm_step fg_view_step(struct fg_view *view, const struct fg_judge_test *test,
				struct fg_failing_test *state, bool to_judge)
{
	const struct fg_known_test *known = fg_view_test(view, test);

	begin_step(view, known, state);
	for (size_t i = 0; i < test->count; i++)
		FG_PUSH(view->cell_runs,
			cell_run_of(view, &view->run.outcomes.items[test->first + i], state,
				    to_judge));
	return end_step(view, known, state);
}

void fg_view_step_passes(struct fg_view *view, const struct fg_known_test *known,
			 const uint32_t *cells, size_t count)
{
	begin_step(view, known, known->failing);
	for (size_t i = 0; i < count; i++)
		FG_PUSH(view->cell_runs,
			((struct fg_cell_run){ .cell = local_cell(view, known->failing, cells[i]),
					       .outcome = FG_CELL_PASSED }));
	end_step(view, known, known->failing);
}
