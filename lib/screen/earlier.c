#include "screen/earlier.h"

#include "stats/history/failure_modes.h"

#include <limits.h>
#include <stdlib.h>

enum { USUAL_JOBS = 9 };

static bool shares(const struct fg_earlier *earlier, const struct fg_job *job, size_t column)
{
	return *job->text[column] && fg_equal(job->text[column], earlier->run->job[column]);
}

/* The history may hold this very run already. */
static bool is_earlier(const struct fg_earlier *earlier, const struct fg_job *job)
{
	const char *branch = job->text[FG_COL_BRANCH], *ours = earlier->run->job[FG_COL_BRANCH];

	return job->run >= earlier->history.first_run &&
	       !(shares(earlier, job, FG_COL_RUN) &&
		 (!*branch || !*ours || fg_equal(branch, ours)));
}

static bool on_mainline(const struct fg_earlier *earlier, const struct fg_job *job)
{
	return earlier->history.runs.items[job->run].mainline;
}

static bool is_before_change(const struct fg_earlier *earlier, const struct fg_job *job)
{
	return is_earlier(earlier, job) && !shares(earlier, job, FG_COL_COMMIT) &&
	       on_mainline(earlier, job);
}

void fg_earlier_arrange(struct fg_earlier *earlier)
{
	struct fg_history *history = &earlier->history;

	fg_history_arrange(history);
	for (size_t i = 0; i < history->jobs.count && !earlier->known; i++)
		earlier->known = history->jobs.items[i].rows &&
				 is_before_change(earlier, &history->jobs.items[i]);
}

/* One result, with what it is sorted by. A turn is all of one run's results in one cell. */
struct step {
	const struct fg_job *job;
	struct fg_result result;
	uint32_t lane;
};

typedef FG_ARRAY(struct step) step_list;

static int compare_steps(const void *left, const void *right)
{
	const struct step *a = left, *b = right;

	return a->lane != b->lane ? FG_COMPARE(a->lane, b->lane)
				  : FG_COMPARE(a->job->run, b->job->run);
}

static step_list steps_of(const struct fg_earlier *earlier, const char *name)
{
	const struct fg_history *history = &earlier->history;
	uint32_t number = fg_map_finds(&history->test_names, name);
	step_list steps = { 0 };

	for (size_t i = 0; number != FG_NONE && i < history->tests.items[number].results.count;
	     i++) {
		struct fg_result result = history->tests.items[number].results.items[i];
		const struct fg_job *job = &history->jobs.items[result.job];

		if (result.status != FG_SKIP && !result.isolated && is_earlier(earlier, job))
			FG_PUSH(steps, (struct step){ job, result, job->cell });
	}
	FG_SORT(steps, compare_steps);
	return steps;
}

struct turn {
	const struct step *first;
	bool passed, failed_so;
};

/* Which failures to look for. What is NULL stands for any. */
struct wanted {
	const struct fg_reported_failure *failure;
	const char *listed; /* a signature of any kind */
};

static bool is_wanted(const struct fg_signatures *seen, struct wanted wanted)
{
	bool listed = !wanted.listed;

	for (size_t kind = 0; kind < FG_SIGNATURE_KINDS && !listed; kind++)
		listed = fg_equal(seen->of[kind].text, wanted.listed);
	return listed && (!wanted.failure || fg_same_failure(wanted.failure, seen));
}

/* A failure that left no message may have been any. */
static bool failed_so(const struct fg_history *history, struct fg_result result,
		      struct wanted wanted)
{
	if (!fg_result_is_failure(result))
		return false;
	const struct fg_failure_mode *fault = &history->failure_modes.items[result.failure_mode];
	size_t count;
	const struct fg_signatures *seen = fg_failure_mode_signatures(history, fault, &count);

	for (size_t i = 0; i < count; i++)
		if (is_wanted(&seen[i], wanted))
			return true;
	return !*fault->message && !wanted.listed;
}

static struct turn next_turn(const struct fg_history *history, const step_list *steps, size_t *at,
			     struct wanted wanted)
{
	struct turn turn = { .first = &steps->items[*at] };

	for (; *at < steps->count && !compare_steps(turn.first, &steps->items[*at]); ++*at) {
		turn.passed |= steps->items[*at].result.status == FG_PASS;
		turn.failed_so |= failed_so(history, steps->items[*at].result, wanted);
	}
	return turn;
}

static bool has_flaked(const struct fg_earlier *earlier, const char *test, struct wanted wanted,
		       long max_streak)
{
	step_list steps = steps_of(earlier, test);
	bool flaked = false, in_streak = false;
	uint32_t lane = FG_NONE;
	long streak = 0;

	for (size_t at = 0; at < steps.count && !flaked;) {
		struct turn turn = next_turn(&earlier->history, &steps, &at, wanted);
		const struct fg_job *job = turn.first->job;
		bool before = is_before_change(earlier, job);
		bool elsewhere = !on_mainline(earlier, job) && *earlier->run->job[FG_COL_BRANCH] &&
				 !shares(earlier, job, FG_COL_BRANCH) &&
				 !shares(earlier, job, FG_COL_COMMIT);

		/* On another branch, only a pass in the same run shows that it was no bug. */
		flaked = turn.failed_so && turn.passed && (before || elsewhere);
		if (!before)
			continue;
		if (turn.passed || turn.first->lane != lane) {
			flaked |= in_streak && streak < max_streak;
			in_streak = false;
			streak = 0;
		}
		lane = turn.first->lane;
		streak += !turn.passed;
		in_streak |= turn.failed_so;
	}
	free(steps.items);
	return flaked || (in_streak && streak < max_streak);
}

bool fg_earlier_flaked(const struct fg_earlier *earlier, const char *test,
		       const struct fg_reported_failure *failure, long max_streak)
{
	return has_flaked(earlier, test, (struct wanted){ .failure = failure }, max_streak);
}

/* What only this change's own branch has seen does not count. */
static enum fg_quarantine_seen seen(const struct fg_quarantine_failure *failure, const char *test,
				    const char *listed)
{
	const struct fg_earlier *earlier = failure->history;

	if (has_flaked(earlier, test, (struct wanted){ failure->signatures, listed }, LONG_MAX))
		return FG_SEEN_THIS;
	return has_flaked(earlier, test, (struct wanted){ .listed = listed }, LONG_MAX)
		       ? FG_SEEN_OTHERS
		       : FG_SEEN_NONE;
}

struct fg_quarantine_failure fg_earlier_failure(const struct fg_earlier *earlier,
						const struct fg_reported_failure *signatures)
{
	return (struct fg_quarantine_failure){ signatures, seen, earlier };
}

/* Only the cell's own results; where it has none, as after a rename, all cells as one. */
static void narrow(step_list *steps, uint32_t cell)
{
	size_t kept = 0;

	for (size_t i = 0; i < steps->count; i++) {
		steps->items[i].lane = 0;
		if (steps->items[i].job->cell == cell)
			steps->items[kept++] = steps->items[i];
	}
	if (kept)
		steps->count = kept;
	FG_SORT(*steps, compare_steps);
}

long fg_earlier_streak(const struct fg_earlier *earlier, const char *test, const char *cell)
{
	step_list steps = steps_of(earlier, test);
	long mainline = 0, branch = 0;

	narrow(&steps, fg_map_finds(&earlier->history.cell_names, cell));
	for (size_t at = 0; at < steps.count;) {
		struct turn turn = next_turn(&earlier->history, &steps, &at, (struct wanted){ 0 });

		if (on_mainline(earlier, turn.first->job))
			mainline = turn.passed ? 0 : mainline + 1;
		else if (shares(earlier, turn.first->job, FG_COL_BRANCH))
			branch = turn.passed ? 0 : branch + 1;
	}
	free(steps.items);
	return FG_MAX(mainline, branch);
}

struct tally {
	long tests, shared;
	uint32_t last_test; /* plus one */
};

/* By job: how many tests it ran, and how many of those this run's cell ran too. */
static struct tally *tally_jobs(const struct fg_earlier *earlier, const char *cell)
{
	const struct fg_history *history = &earlier->history;
	struct tally *tallies = fg_alloc(history->jobs.count, sizeof(*tallies));

	for (uint32_t number = 0; number < history->tests.count; number++) {
		const struct fg_test *test = &history->tests.items[number];
		bool shared = fg_screened_run_has(earlier->run,
						  fg_map_key(&history->test_names, number), cell);

		for (size_t i = 0; i < test->results.count; i++) {
			struct fg_result result = test->results.items[i];
			struct tally *tally = &tallies[result.job];

			if (result.status == FG_SKIP || result.isolated ||
			    tally->last_test == number + 1)
				continue;
			*tally = (struct tally){ tally->tests + 1, tally->shared + shared,
						 number + 1 };
		}
	}
	return tallies;
}

static int compare_counts(const void *left, const void *right)
{
	return FG_COMPARE(*(const long *)left, *(const long *)right);
}

/* The jobs of this suite are those that share a test with it. A NULL `cell` stands for any. */
static bool is_comparable(const struct fg_earlier *earlier, const struct tally *tallies,
			  uint32_t number, const char *cell)
{
	const struct fg_job *job = &earlier->history.jobs.items[number];

	return tallies[number].shared && job->attempt <= 1 && is_earlier(earlier, job) &&
	       on_mainline(earlier, job) && (!cell || fg_equal(job->text[FG_COL_CELL], cell));
}

/* The median of the latest jobs. */
static struct fg_usual usual_of(const struct fg_earlier *earlier, const struct tally *tallies,
				const char *cell)
{
	const struct fg_history *history = &earlier->history;
	struct fg_usual usual = { 0 };
	long counts[USUAL_JOBS];
	size_t found = 0;

	for (size_t rank = history->jobs.count; rank-- && found < USUAL_JOBS;) {
		uint32_t number = history->ranked_jobs.items[rank];

		if (!is_comparable(earlier, tallies, number, cell))
			continue;
		if (!found)
			usual.missing = tallies[number].tests - tallies[number].shared;
		counts[found++] = tallies[number].tests;
	}
	fg_sort(counts, found, sizeof(*counts), compare_counts);
	usual.tests = found ? counts[found / 2] : 0;
	return usual;
}

struct fg_usual fg_earlier_usual(const struct fg_earlier *earlier, const char *cell)
{
	struct tally *tallies = tally_jobs(earlier, cell);
	struct fg_usual usual = usual_of(earlier, tallies, cell);

	if (!usual.tests)
		usual = usual_of(earlier, tallies, NULL);
	free(tallies);
	return usual;
}

struct fg_tally fg_earlier_tally(const struct fg_earlier *earlier, const char *test)
{
	step_list steps = steps_of(earlier, test);
	struct fg_tally tally = { 0 };

	for (size_t i = 0; i < steps.count; i++)
		if (is_before_change(earlier, steps.items[i].job))
			fg_tally_add(&tally,
				     (struct fg_tally){
					     1, fg_result_is_failure(steps.items[i].result) });
	free(steps.items);
	return tally;
}

/* Marks the latest comparable jobs in `recent`, and returns the newest, or FG_NONE. */
static uint32_t latest_jobs(const struct fg_earlier *earlier, const struct tally *tallies,
			    const char *cell, const struct fg_map *commits, bool *recent)
{
	const struct fg_history *history = &earlier->history;
	uint32_t newest = FG_NONE;

	for (size_t rank = history->jobs.count, found = 0; rank-- && found < USUAL_JOBS;) {
		uint32_t number = history->ranked_jobs.items[rank];
		const char *commit = history->jobs.items[number].text[FG_COL_COMMIT];

		if (!is_comparable(earlier, tallies, number, cell) ||
		    (commits && fg_map_finds(commits, commit) == FG_NONE))
			continue;
		recent[number] = true;
		if (!found++)
			newest = number;
	}
	return newest;
}

static bool always_ran(const struct fg_test *test, uint32_t newest, const bool *recent)
{
	bool ran = false;

	for (size_t i = 0; i < test->results.count; i++) {
		struct fg_result result = test->results.items[i];

		if (result.status == FG_SKIP && recent[result.job])
			return false;
		ran |= result.job == newest && !result.isolated;
	}
	return ran;
}

fg_lost_tests fg_earlier_lost(const struct fg_earlier *earlier, const char *cell,
			      const struct fg_map *ancestors)
{
	const struct fg_history *history = &earlier->history;
	struct tally *tallies = tally_jobs(earlier, cell);
	bool *recent = fg_alloc(history->jobs.count, sizeof(*recent));
	uint32_t newest = latest_jobs(earlier, tallies, cell, ancestors, recent);
	fg_lost_tests lost = { 0 };

	if (newest == FG_NONE)
		newest = latest_jobs(earlier, tallies, cell, NULL, recent);
	bool same_cell = newest != FG_NONE;

	if (!same_cell)
		newest = latest_jobs(earlier, tallies, NULL, NULL, recent);
	for (uint32_t number = 0; newest != FG_NONE && number < history->tests.count; number++) {
		const struct fg_test *test = &history->tests.items[number];
		const char *name = fg_map_key(&history->test_names, number);

		if (!fg_screened_run_has(earlier->run, name, cell) &&
		    always_ran(test, newest, recent))
			FG_PUSH(lost, (struct fg_lost_test){ name, test->file, same_cell });
	}
	free(recent);
	free(tallies);
	return lost;
}
