#include "stats/incidents/mass_failures.h"

#include "base/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

size_t fg_family_length(const char *test)
{
	const char *separator = strstr(test, "::");
	const char *name = separator ? separator + 2 : test;
	size_t length = strcspn(name, fg_starts_with(name, "Test") ? "[(/" : "[(");

	return length ? (size_t)(name - test) + length : strlen(test);
}

static bool is_fresh(const struct fg_timeline *timeline, const struct fg_cell_run *cell_run)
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
		timeline->history->failure_modes.items[cell_run->failure_mode].signature
	};
}

void fg_onsets_find(struct fg_incident_membership *membership, const struct fg_timeline *timeline)
{
	for (size_t i = 0; i < timeline->cell_runs.count; i++)
		if (is_fresh(timeline, &timeline->cell_runs.items[i]))
			FG_PUSH(membership->onsets,
				onset_at(timeline, &timeline->cell_runs.items[i]));
	for (size_t i = 0; i < timeline->branch_cell_runs.count; i++)
		if (timeline->branch_cell_runs.items[i].outcome == FG_CELL_FAILED_AND_PASSED)
			FG_PUSH(membership->onsets,
				(struct fg_onset){ timeline->branch_cell_runs.items[i].job,
						   FG_NONE });
}

static void join(struct fg_onset_count *crowd, uint32_t family)
{
	crowd->families += crowd->last_family != family;
	crowd->last_family = family;
}

static void count_onset(struct fg_mass_failures *mass_failures, const struct fg_history *history,
			struct fg_onset onset, uint32_t family)
{
	const uint32_t key[] = { history->jobs.items[onset.job].run, onset.signature };

	join(&mass_failures->by_job[onset.job], family);
	if (onset.signature == FG_NONE)
		return;
	uint32_t number = fg_map_add(&mass_failures->signature_keys, key, sizeof(key));

	if (number >= mass_failures->by_signature.count)
		FG_PUSH(mass_failures->by_signature,
			(struct fg_onset_count){ .signature = onset.signature });
	join(&mass_failures->by_signature.items[number], family);
}

static int compare_counts(const void *left, const void *right)
{
	return FG_COMPARE(*(const uint32_t *)left, *(const uint32_t *)right);
}

/* In a suite with hundreds of flakes, ten failures in a job are an ordinary day. */
static bool stands_out(uint32_t families, double usual)
{
	return families > 2 * usual + 4 * sqrt(usual);
}

static void find_job_bursts(struct fg_mass_failures *mass_failures,
			    const struct fg_history *history, long size)
{
	FG_ARRAY(uint32_t) counts = { 0 };

	for (size_t i = 0; i < history->jobs.count; i++)
		if (history->jobs.items[i].rows || history->jobs.items[i].passes_inferred)
			FG_PUSH(counts, mass_failures->by_job[i].families);
	FG_SORT(counts, compare_counts);
	double usual = counts.count ? counts.items[(counts.count - 1) / 2] : 0;

	for (size_t i = 0; i < history->jobs.count; i++) {
		struct fg_onset_count *crowd = &mass_failures->by_job[i];
		bool nearly_all = crowd->families >= 5 &&
				  crowd->families >= 0.8 * history->jobs.items[i].rows;

		crowd->burst = (crowd->families >= size || nearly_all) &&
			       stands_out(crowd->families, usual);
	}
	free(counts.items);
}

/* One cause may touch a few tests in each of many shards. */
static void find_signature_bursts(struct fg_mass_failures *mass_failures,
				  const struct fg_history *history, long size)
{
	double *total = fg_alloc(fg_map_count(&history->signatures), sizeof(*total)), runs = 0;

	for (size_t i = 0; i < history->runs.count; i++)
		runs += history->runs.items[i].mainline;
	for (size_t i = 0; i < mass_failures->by_signature.count; i++)
		total[mass_failures->by_signature.items[i].signature] +=
			mass_failures->by_signature.items[i].families;
	for (size_t i = 0; i < mass_failures->by_signature.count; i++) {
		struct fg_onset_count *crowd = &mass_failures->by_signature.items[i];
		double usual = (total[crowd->signature] - crowd->families) / fmax(runs - 1, 1);

		crowd->burst = crowd->families >= size && stands_out(crowd->families, usual);
	}
	free(total);
}

void fg_mass_failures_find(struct fg_mass_failures *mass_failures, const struct fg_history *history,
			   const uint32_t *order, const struct fg_incident_membership *by_test,
			   long size)
{
	struct fg_map families = { 0 };

	mass_failures->by_job = fg_alloc(history->jobs.count, sizeof(*mass_failures->by_job));
	for (size_t i = 0; i < history->tests.count; i++) {
		const struct fg_incident_membership *test = &by_test[order[i]];
		const char *name = fg_map_key(&history->test_names, order[i]);

		if (!test->onsets.count)
			continue;
		uint32_t family = 1 + fg_map_add(&families, name, fg_family_length(name));

		for (size_t j = 0; j < test->onsets.count; j++)
			count_onset(mass_failures, history, test->onsets.items[j], family);
	}
	find_job_bursts(mass_failures, history, size);
	find_signature_bursts(mass_failures, history, size);
	fg_map_release(&families);
}

void fg_mass_failures_release(struct fg_mass_failures *mass_failures)
{
	fg_map_release(&mass_failures->signature_keys);
	free(mass_failures->by_job);
	free(mass_failures->by_signature.items);
}

static bool is_burst(const struct fg_mass_failures *mass_failures, const struct fg_history *history,
		     struct fg_onset onset)
{
	const uint32_t key[] = { history->jobs.items[onset.job].run, onset.signature };
	uint32_t number = fg_map_find(&mass_failures->signature_keys, key, sizeof(key));

	return mass_failures->by_job[onset.job].burst ||
	       (number != FG_NONE && mass_failures->by_signature.items[number].burst);
}

bool fg_mass_failures_include(const struct fg_mass_failures *mass_failures,
			      const struct fg_history *history,
			      const struct fg_incident_membership *membership)
{
	for (size_t i = 0; i < membership->onsets.count; i++)
		if (is_burst(mass_failures, history, membership->onsets.items[i]))
			return true;
	return false;
}

static uint32_t mark_rows(struct fg_timeline *timeline, const struct fg_cell_run *cell_run,
			  bool healed)
{
	struct fg_result *rows = &timeline->test->results.items[cell_run->first];
	uint32_t failures = 0;

	for (uint32_t i = 0; i < cell_run->count; i++) {
		if (!fg_result_is_failure(rows[i]) || rows[i].isolated)
			continue;
		rows[i].in_incident = healed;
		rows[i].maybe_incident = !healed;
		failures++;
	}
	return failures;
}

static void add_casualty(struct fg_incident_membership *membership,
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

/* Marks the failures from `start` up to the test's next pass in that cell. */
static void mark_streak(struct fg_timeline *timeline, const struct fg_cell_run *start,
			struct fg_incident_membership *membership)
{
	const struct fg_cell_run *cell_runs = timeline->cell_runs.items, *last = start;

	while (last->outcome == FG_CELL_ALL_FAILED && last->next != FG_NONE &&
	       fg_cell_run_failed(&cell_runs[last->next]))
		last = &cell_runs[last->next];
	bool healed = last->outcome == FG_CELL_FAILED_AND_PASSED || last->next != FG_NONE ||
		      timeline->cells.items[last->cell].retired;

	for (const struct fg_cell_run *cell_run = start;; cell_run = &cell_runs[cell_run->next]) {
		struct fg_incident_failure failure = { start->run, cell_run->job,
						       cell_run->failure_mode,
						       mark_rows(timeline, cell_run, healed),
						       healed ? cell_run == start : -1 };

		if (healed || cell_run == start)
			add_casualty(membership, failure);
		if (cell_run == last)
			return;
	}
}

void fg_mass_failures_mark(const struct fg_mass_failures *mass_failures,
			   struct fg_timeline *timeline, struct fg_incident_membership *membership)
{
	for (size_t i = 0; i < timeline->cell_runs.count; i++) {
		const struct fg_cell_run *cell_run = &timeline->cell_runs.items[i];

		if (is_fresh(timeline, cell_run) &&
		    is_burst(mass_failures, timeline->history, onset_at(timeline, cell_run)))
			mark_streak(timeline, cell_run, membership);
	}
	for (size_t i = 0; i < timeline->branch_cell_runs.count; i++) {
		const struct fg_cell_run *cell_run = &timeline->branch_cell_runs.items[i];

		if (cell_run->outcome == FG_CELL_FAILED_AND_PASSED &&
		    mass_failures->by_job[cell_run->job].burst)
			mark_rows(timeline, cell_run, true);
	}
}
