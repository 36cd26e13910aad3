#include "stats/model/cell_memory.h"

#include <math.h>

double fg_cell_past_weight(const struct fg_cell_past *past, const struct fg_priors *priors)
{
	return (past->onsets + priors->cell_likeness) / (past->expected + priors->cell_likeness);
}

/*
 * Retries share whatever made the first try fail, so they are far from independent. A cell run
 * therefore adds at most two trials: its first try, and one retry if it failed and had any.
 */
static void count_cell_run(struct fg_run_counts *counts, const struct fg_cell_run *cell_run)
{
	bool failed = fg_cell_run_failed(cell_run), red = cell_run->outcome == FG_CELL_ALL_FAILED;
	uint32_t trials = failed && cell_run->counted.executions > 1 ? 2 : 1;

	counts->cells++;
	counts->failing_cells += failed;
	counts->red_cells += red;
	counts->trials += trials;
	counts->failures += red ? trials : failed;
	counts->red_failures += red ? trials : 0;
}

/*
 * Whether a break that is going on would be in this cell. Those that have failed longest must be
 * in it, or else those that have only just passed. The doubtful ones are in it if they are red now:
 * a cell that failed once may have flaked, and a new cell may be a broken one renamed.
 */
static bool is_suspect(const struct fg_cell_memory *memory, const struct fg_cell_past *past,
		       bool red)
{
	if (past->streak > 1 || (past->streak && !memory->long_failing) ||
	    (past->just_passed && !memory->failing))
		return true;
	return red && (past->streak || past->just_passed || (!past->last_step && memory->failing));
}

static void set_streak(struct fg_cell_memory *memory, struct fg_cell_past *past, uint32_t streak,
		       bool just_passed)
{
	memory->failing += (uint32_t)((streak > 0) - (past->streak > 0));
	memory->long_failing += (uint32_t)((streak > 1) - (past->streak > 1));
	memory->just_passed += (uint32_t)(just_passed - past->just_passed);
	past->streak = streak;
	past->just_passed = just_passed;
}

void fg_cell_memory_forget(struct fg_cell_memory *memory, uint32_t cell)
{
	if (cell < memory->cells.count)
		set_streak(memory, &memory->cells.items[cell], 0, false);
}

/* It is rounded, so that runs which are nearly alike can share their emission probabilities. */
static double affinity_of(const struct fg_cell_memory *memory, const struct fg_priors *priors,
			  const struct fg_cell_run *const *cell_runs, size_t count)
{
	const double largest_log = 50, steps_per_unit = 8;
	double sum = 0, logs = 0, failing = 0;

	for (size_t i = 0; i < count; i++) {
		double weight =
			fg_cell_past_weight(&memory->cells.items[cell_runs[i]->cell], priors);

		sum += weight;
		if (fg_cell_run_failed(cell_runs[i])) {
			logs += log(weight);
			failing++;
		}
	}
	logs = fmax(fmin(logs - failing * log(sum / (double)count), largest_log), -largest_log);
	return exp(round(logs * steps_per_unit) / steps_per_unit);
}

struct fg_run_evidence fg_cell_memory_add_run(struct fg_cell_memory *memory,
					      const struct fg_priors *priors,
					      const struct fg_cell_run *const *cell_runs,
					      size_t count)
{
	struct fg_run_evidence run = { .affinity = 1 };
	uint32_t absent = memory->failing + memory->just_passed;
	double onsets = 0;

	for (size_t i = 0; i < count; i++) {
		const struct fg_cell_run *cell_run = cell_runs[i];

		while (memory->cells.count <= cell_run->cell)
			FG_PUSH(memory->cells, (struct fg_cell_past){ 0 });
		const struct fg_cell_past *past = &memory->cells.items[cell_run->cell];
		bool suspect = is_suspect(memory, past, cell_run->outcome == FG_CELL_ALL_FAILED);

		count_cell_run(&run.all, cell_run);
		if (suspect)
			count_cell_run(&run.suspect, cell_run);
		if (cell_run->maybe_incident)
			count_cell_run(&run.outage, cell_run);
		if (cell_run->maybe_incident && !suspect)
			count_cell_run(&run.other_outage, cell_run);
		absent -= past->streak || past->just_passed;
		onsets += fg_cell_run_failed(cell_run) && !past->streak;
	}
	run.absent_suspects = absent > 0;
	if (run.all.failing_cells && run.all.failing_cells < count)
		run.affinity = (float)affinity_of(memory, priors, cell_runs, count);
	memory->steps++;
	for (size_t i = 0; i < count; i++) {
		struct fg_cell_past *past = &memory->cells.items[cell_runs[i]->cell];
		bool red = cell_runs[i]->outcome == FG_CELL_ALL_FAILED;

		past->onsets += fg_cell_run_failed(cell_runs[i]) && !past->streak;
		past->expected += onsets / (double)count;
		past->last_step = memory->steps;
		set_streak(memory, past, red ? past->streak + 1 : 0, !red && past->streak > 1);
	}
	return run;
}
