#include "stats/incidents/mass_failures.h"

#include "base/text.h"
#include "stats/incidents/recurring.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/*
 * Cases follow '[' or '('. Only Go's tests, whose names start with Test, have subtests after '/'.
 */
size_t fg_family_length(const char *test)
{
	const char *separator = strstr(test, "::");
	const char *name = separator ? separator + 2 : test;
	size_t length = strcspn(name, fg_starts_with(name, "Test") ? "[(/" : "[(");

	return length ? (size_t)(name - test) + length : strlen(test);
}

static bool is_onset(const struct fg_timeline *timeline, const struct fg_cell_run *cell_run)
{
	return fg_cell_run_failed(cell_run) &&
	       (cell_run->previous == FG_NONE ||
		timeline->cell_runs.items[cell_run->previous].outcome != FG_CELL_ALL_FAILED);
}

static struct fg_onset onset_at(const struct fg_timeline *timeline,
				const struct fg_cell_run *cell_run)
{
	return (struct fg_onset){
		cell_run->job,
		timeline->history->failure_modes.items[cell_run->failure_mode].signature,
		fg_cell_run_is_transient(timeline, cell_run),
		cell_run->previous != FG_NONE && cell_run->previous >= timeline->window
	};
}

void fg_onsets_find(struct fg_incident_membership *membership, const struct fg_timeline *timeline)
{
	for (size_t i = 0; i < timeline->cell_runs.count; i++)
		if (is_onset(timeline, &timeline->cell_runs.items[i]))
			FG_PUSH(membership->onsets,
				onset_at(timeline, &timeline->cell_runs.items[i]));
	for (size_t i = 0; i < timeline->branch_cell_runs.count; i++)
		if (fg_cell_run_failed(&timeline->branch_cell_runs.items[i]))
			FG_PUSH(membership->onsets,
				(struct fg_onset){ timeline->branch_cell_runs.items[i].job, FG_NONE,
						   true, false });
}

/* Tests are counted in the order of their names, so the members of a family come together. */
static void count_family(struct fg_onset_count *count, uint32_t family)
{
	count->tests++;
	count->families += count->last_family != family;
	count->last_family = family;
}

static void count_onset(struct fg_mass_failures *found, const struct fg_history *history,
			struct fg_onset onset, uint32_t family)
{
	const uint32_t key[] = { history->jobs.items[onset.job].run, onset.signature };

	count_family(&found->by_job[onset.job], family);
	if (onset.signature == FG_NONE)
		return;
	uint32_t number = fg_map_add(&found->signature_keys, key, sizeof(key));

	if (number >= found->by_signature.count)
		FG_PUSH(found->by_signature,
			(struct fg_onset_count){ .signature = onset.signature });
	count_family(&found->by_signature.items[number], family);
}

static int compare_counts(const void *left, const void *right)
{
	return FG_COMPARE(*(const uint32_t *)left, *(const uint32_t *)right);
}

/*
 * In a suite with hundreds of flakes, ten failures in a job are an ordinary day. So the count must
 * also be far above the usual one, whose standard deviation is its square root (Poisson).
 */
static bool stands_out(const struct fg_priors *priors, uint32_t families, double usual)
{
	return families > priors->incident_ratio * usual + priors->incident_sigmas * sqrt(usual);
}

/* The usual count is the median over all jobs, which the mass failures themselves hardly move. */
static void find_in_jobs(struct fg_mass_failures *found, const struct fg_history *history,
			 const struct fg_priors *priors)
{
	FG_ARRAY(uint32_t) counts = { 0 };

	for (size_t i = 0; i < history->jobs.count; i++)
		if (history->jobs.items[i].rows || history->jobs.items[i].passes_inferred)
			FG_PUSH(counts, found->by_job[i].families);
	FG_SORT(counts, compare_counts);
	double usual = counts.count ? counts.items[(counts.count - 1) / 2] : 0;

	for (size_t i = 0; i < history->jobs.count; i++) {
		struct fg_onset_count *count = &found->by_job[i];
		bool nearly_all = count->families >= priors->small_incident_size &&
				  count->families >= priors->small_incident_share *
							     history->jobs.items[i].rows;

		count->is_mass_failure = (count->families >= priors->incident_size || nearly_all) &&
					 stands_out(priors, count->families, usual);
	}
	free(counts.items);
}

/*
 * One cause may touch a few tests in each of many jobs. Here the usual count is the mean for that
 * signature over the other runs.
 */
static void find_by_signature(struct fg_mass_failures *found, const struct fg_history *history,
			      const struct fg_priors *priors)
{
	double *total = fg_alloc(fg_map_count(&history->signatures), sizeof(*total)), runs = 0;

	for (size_t i = 0; i < history->runs.count; i++)
		runs += history->runs.items[i].mainline;
	for (size_t i = 0; i < found->by_signature.count; i++)
		total[found->by_signature.items[i].signature] +=
			found->by_signature.items[i].families;
	for (size_t i = 0; i < found->by_signature.count; i++) {
		struct fg_onset_count *count = &found->by_signature.items[i];
		double usual = (total[count->signature] - count->families) / fmax(runs - 1, 1);

		count->is_mass_failure = count->families >= priors->incident_size &&
					 stands_out(priors, count->families, usual);
	}
	free(total);
}

bool fg_mass_failures_have(const struct fg_mass_failures *found, const struct fg_history *history,
			   struct fg_onset onset)
{
	const uint32_t run = history->jobs.items[onset.job].run, key[] = { run, onset.signature };
	uint32_t number = fg_map_find(&found->signature_keys, key, sizeof(key));

	return !found->recurring[run] &&
	       (found->by_job[onset.job].is_mass_failure ||
		(number != FG_NONE && found->by_signature.items[number].is_mass_failure));
}

/* A test's onsets in one run come together, so a repeat is always the last in the run's list. */
static void add_to_run(struct fg_mass_failure_run *runs, const struct fg_mass_failures *found,
		       const struct fg_history *history, uint32_t test, struct fg_onset onset)
{
	const struct fg_job *job = &history->jobs.items[onset.job];
	struct fg_mass_failure_run *run = &runs[job->run];

	if (job->run < history->first_run || !fg_mass_failures_have(found, history, onset))
		return;
	run->took_a_job |= found->by_job[onset.job].tests >= job->first_passes;
	if (run->took_a_job || (run->tests.count && run->tests.items[run->tests.count - 1] == test))
		return;
	FG_PUSH(run->tests, test);
	run->transient += onset.transient;
}

static void find_recurring(struct fg_mass_failures *found, const struct fg_history *history,
			   const struct fg_priors *priors,
			   const struct fg_incident_membership *by_test)
{
	struct fg_mass_failure_run *runs = fg_alloc(history->runs.count, sizeof(*runs));

	found->recurring = fg_alloc(history->runs.count, sizeof(*found->recurring));
	for (uint32_t test = 0; test < history->tests.count; test++)
		for (size_t i = 0; i < by_test[test].onsets.count; i++)
			add_to_run(runs, found, history, test, by_test[test].onsets.items[i]);
	fg_recurring_mark(runs, history, priors);
	for (size_t run = 0; run < history->runs.count; run++) {
		found->recurring[run] = runs[run].recurring;
		free(runs[run].tests.items);
	}
	free(runs);
}

void fg_mass_failures_find(struct fg_mass_failures *found, const struct fg_history *history,
			   const struct fg_priors *priors, const uint32_t *order,
			   const struct fg_incident_membership *by_test)
{
	struct fg_map families = { 0 };

	found->by_job = fg_alloc(history->jobs.count, sizeof(*found->by_job));
	for (size_t i = 0; i < history->tests.count; i++) {
		const struct fg_incident_membership *test = &by_test[order[i]];
		const char *name = fg_map_key(&history->test_names, order[i]);

		if (!test->onsets.count)
			continue;
		uint32_t family = 1 + fg_map_add(&families, name, fg_family_length(name));

		for (size_t j = 0; j < test->onsets.count; j++)
			count_onset(found, history, test->onsets.items[j], family);
	}
	if (priors->incident_size) {
		find_in_jobs(found, history, priors);
		find_by_signature(found, history, priors);
	}
	find_recurring(found, history, priors, by_test);
	fg_map_release(&families);
}

void fg_mass_failures_release(struct fg_mass_failures *found)
{
	fg_map_release(&found->signature_keys);
	free(found->by_job);
	free(found->recurring);
	free(found->by_signature.items);
}

bool fg_mass_failures_include(const struct fg_mass_failures *found,
			      const struct fg_history *history,
			      const struct fg_incident_membership *membership)
{
	for (size_t i = 0; i < membership->onsets.count; i++)
		if (fg_mass_failures_have(found, history, membership->onsets.items[i]))
			return true;
	return false;
}

/* Returns how many failures it marked. */
static uint32_t mark_rows(struct fg_timeline *timeline, const struct fg_cell_run *cell_run,
			  bool ended)
{
	struct fg_result *rows = &timeline->test->results.items[cell_run->first];
	uint32_t failures = 0;

	for (uint32_t i = 0; i < cell_run->count; i++) {
		if (!fg_result_is_failure(rows[i]) || rows[i].isolated)
			continue;
		rows[i].in_incident = ended;
		rows[i].maybe_incident = !ended;
		failures++;
	}
	return failures;
}

/* Streaks that are still going on matter only by their number, so they share an entry. */
static void add_failure(struct fg_incident_membership *membership,
			struct fg_incident_failure failure)
{
	size_t count = membership->failures.count;
	struct fg_incident_failure *last = count ? &membership->failures.items[count - 1] : NULL;

	if (last && last->balance < 0 && failure.balance < 0 &&
	    last->start_run == failure.start_run)
		last->balance--;
	else
		FG_PUSH(membership->failures, failure);
}

/*
 * Marks the failures from `start` up to the test's next pass in that cell. A retired cell will
 * never show that pass, so its streak counts as ended.
 */
static void mark_streak(struct fg_timeline *timeline, const struct fg_cell_run *start,
			struct fg_incident_membership *membership)
{
	const struct fg_cell_run *cell_runs = timeline->cell_runs.items, *last = start;

	while (last->outcome == FG_CELL_ALL_FAILED && last->next != FG_NONE &&
	       fg_cell_run_failed(&cell_runs[last->next]))
		last = &cell_runs[last->next];
	bool ended = last->outcome == FG_CELL_FAILED_AND_PASSED || last->next != FG_NONE ||
		     timeline->cells.items[last->cell].retired;

	for (const struct fg_cell_run *cell_run = start;; cell_run = &cell_runs[cell_run->next]) {
		struct fg_incident_failure failure = { start->run, cell_run->job,
						       cell_run->failure_mode,
						       mark_rows(timeline, cell_run, ended),
						       ended ? cell_run == start : -1 };

		if (ended || cell_run == start)
			add_failure(membership, failure);
		if (cell_run == last)
			return;
	}
}

void fg_mass_failures_mark(const struct fg_mass_failures *found, struct fg_timeline *timeline,
			   struct fg_incident_membership *membership)
{
	for (size_t i = 0; i < timeline->cell_runs.count; i++) {
		const struct fg_cell_run *cell_run = &timeline->cell_runs.items[i];

		if (is_onset(timeline, cell_run) &&
		    fg_mass_failures_have(found, timeline->history, onset_at(timeline, cell_run)))
			mark_streak(timeline, cell_run, membership);
	}
	for (size_t i = 0; i < timeline->branch_cell_runs.count; i++) {
		const struct fg_cell_run *cell_run = &timeline->branch_cell_runs.items[i];

		if (fg_cell_run_failed(cell_run) && found->by_job[cell_run->job].is_mass_failure &&
		    !found->recurring[cell_run->run])
			mark_rows(timeline, cell_run, true);
	}
}
