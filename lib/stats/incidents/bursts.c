#include "stats/incidents/bursts.h"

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

static bool is_fresh(const struct fg_track *track, const struct fg_slot *slot)
{
	return fg_slot_failed(slot) && (slot->previous == FG_NONE ||
					track->slots.items[slot->previous].outcome != FG_SOLID);
}

static struct fg_onset onset_at(const struct fg_track *track, const struct fg_slot *slot)
{
	return (struct fg_onset){ slot->job, track->history->faults.items[slot->fault].signature };
}

void fg_find_onsets(struct fg_involvement *involvement, const struct fg_track *track)
{
	for (size_t i = 0; i < track->slots.count; i++)
		if (is_fresh(track, &track->slots.items[i]))
			FG_PUSH(involvement->onsets, onset_at(track, &track->slots.items[i]));
	for (size_t i = 0; i < track->branch_slots.count; i++)
		if (track->branch_slots.items[i].outcome == FG_MIXED)
			FG_PUSH(involvement->onsets,
				(struct fg_onset){ track->branch_slots.items[i].job, FG_NONE });
}

static void join(struct fg_crowd *crowd, uint32_t family)
{
	crowd->families += crowd->last_family != family;
	crowd->last_family = family;
}

static void count_onset(struct fg_bursts *bursts, const struct fg_history *history,
			struct fg_onset onset, uint32_t family)
{
	const uint32_t key[] = { history->jobs.items[onset.job].run, onset.signature };

	join(&bursts->by_job[onset.job], family);
	if (onset.signature == FG_NONE)
		return;
	uint32_t number = fg_map_add(&bursts->signature_keys, key, sizeof(key));

	if (number >= bursts->by_signature.count)
		FG_PUSH(bursts->by_signature, (struct fg_crowd){ .signature = onset.signature });
	join(&bursts->by_signature.items[number], family);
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

static void find_job_bursts(struct fg_bursts *bursts, const struct fg_history *history, long size)
{
	FG_ARRAY(uint32_t) counts = { 0 };

	for (size_t i = 0; i < history->jobs.count; i++)
		if (history->jobs.items[i].rows || history->jobs.items[i].silent)
			FG_PUSH(counts, bursts->by_job[i].families);
	FG_SORT(counts, compare_counts);
	double usual = counts.count ? counts.items[(counts.count - 1) / 2] : 0;

	for (size_t i = 0; i < history->jobs.count; i++) {
		struct fg_crowd *crowd = &bursts->by_job[i];
		bool nearly_all = crowd->families >= 5 &&
				  crowd->families >= 0.8 * history->jobs.items[i].rows;

		crowd->burst = (crowd->families >= size || nearly_all) &&
			       stands_out(crowd->families, usual);
	}
	free(counts.items);
}

/* One cause may touch a few tests in each of many shards. */
static void find_signature_bursts(struct fg_bursts *bursts, const struct fg_history *history,
				  long size)
{
	double *total = fg_alloc(fg_map_count(&history->signatures), sizeof(*total)), runs = 0;

	for (size_t i = 0; i < history->runs.count; i++)
		runs += history->runs.items[i].mainline;
	for (size_t i = 0; i < bursts->by_signature.count; i++)
		total[bursts->by_signature.items[i].signature] +=
			bursts->by_signature.items[i].families;
	for (size_t i = 0; i < bursts->by_signature.count; i++) {
		struct fg_crowd *crowd = &bursts->by_signature.items[i];
		double usual = (total[crowd->signature] - crowd->families) / fmax(runs - 1, 1);

		crowd->burst = crowd->families >= size && stands_out(crowd->families, usual);
	}
	free(total);
}

void fg_find_bursts(struct fg_bursts *bursts, const struct fg_history *history,
		    const uint32_t *order, const struct fg_involvement *by_test, long size)
{
	struct fg_map families = { 0 };

	bursts->by_job = fg_alloc(history->jobs.count, sizeof(*bursts->by_job));
	for (size_t i = 0; i < history->tests.count; i++) {
		const struct fg_involvement *test = &by_test[order[i]];
		const char *name = fg_map_key(&history->test_names, order[i]);

		if (!test->onsets.count)
			continue;
		uint32_t family = 1 + fg_map_add(&families, name, fg_family_length(name));

		for (size_t j = 0; j < test->onsets.count; j++)
			count_onset(bursts, history, test->onsets.items[j], family);
	}
	find_job_bursts(bursts, history, size);
	find_signature_bursts(bursts, history, size);
	fg_map_release(&families);
}

void fg_bursts_release(struct fg_bursts *bursts)
{
	fg_map_release(&bursts->signature_keys);
	free(bursts->by_job);
	free(bursts->by_signature.items);
}

static bool is_burst(const struct fg_bursts *bursts, const struct fg_history *history,
		     struct fg_onset onset)
{
	const uint32_t key[] = { history->jobs.items[onset.job].run, onset.signature };
	uint32_t number = fg_map_find(&bursts->signature_keys, key, sizeof(key));

	return bursts->by_job[onset.job].burst ||
	       (number != FG_NONE && bursts->by_signature.items[number].burst);
}

bool fg_is_in_burst(const struct fg_bursts *bursts, const struct fg_history *history,
		    const struct fg_involvement *involvement)
{
	for (size_t i = 0; i < involvement->onsets.count; i++)
		if (is_burst(bursts, history, involvement->onsets.items[i]))
			return true;
	return false;
}

static uint32_t mark_rows(struct fg_track *track, const struct fg_slot *slot, bool healed)
{
	struct fg_result *rows = &track->test->results.items[slot->first];
	uint32_t failures = 0;

	for (uint32_t i = 0; i < slot->count; i++) {
		if (!fg_failed(rows[i]) || rows[i].isolated)
			continue;
		rows[i].aside = healed;
		rows[i].pending = !healed;
		failures++;
	}
	return failures;
}

static void add_casualty(struct fg_involvement *involvement, struct fg_casualty casualty)
{
	size_t count = involvement->casualties.count;
	struct fg_casualty *last = count ? &involvement->casualties.items[count - 1] : NULL;

	if (last && last->balance < 0 && casualty.balance < 0 &&
	    last->burst_run == casualty.burst_run)
		last->balance--;
	else
		FG_PUSH(involvement->casualties, casualty);
}

/* Marks the failures from `start` up to the test's next pass in that cell. */
static void mark_streak(struct fg_track *track, const struct fg_slot *start,
			struct fg_involvement *involvement)
{
	const struct fg_slot *slots = track->slots.items, *last = start;

	while (last->outcome == FG_SOLID && last->next != FG_NONE &&
	       fg_slot_failed(&slots[last->next]))
		last = &slots[last->next];
	bool healed = last->outcome == FG_MIXED || last->next != FG_NONE ||
		      track->lanes.items[last->lane].retired;

	for (const struct fg_slot *slot = start;; slot = &slots[slot->next]) {
		struct fg_casualty casualty = { start->run, slot->job, slot->fault,
						mark_rows(track, slot, healed),
						healed ? slot == start : -1 };

		if (healed || slot == start)
			add_casualty(involvement, casualty);
		if (slot == last)
			return;
	}
}

void fg_mark_bursts(const struct fg_bursts *bursts, struct fg_track *track,
		    struct fg_involvement *involvement)
{
	for (size_t i = 0; i < track->slots.count; i++) {
		const struct fg_slot *slot = &track->slots.items[i];

		if (is_fresh(track, slot) &&
		    is_burst(bursts, track->history, onset_at(track, slot)))
			mark_streak(track, slot, involvement);
	}
	for (size_t i = 0; i < track->branch_slots.count; i++) {
		const struct fg_slot *slot = &track->branch_slots.items[i];

		if (slot->outcome == FG_MIXED && bursts->by_job[slot->job].burst)
			mark_rows(track, slot, true);
	}
}
