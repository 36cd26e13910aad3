/* Follows a test through each of its cells: its streaks, and the cells that it has left. */
#include "stats/history/track.h"

#include <math.h>
#include <stdlib.h>

struct presence {
	long slots, first_step, last_step;
	bool in_window;
};

/*
 * A cell is retired when the test has been missing from it for far longer than is usual there, or
 * has run in the window only elsewhere: pruning the store would forget that cell.
 */
static void find_retired(struct fg_track *track)
{
	struct presence *seen = fg_alloc(track->lanes.count, sizeof(*seen));
	long step = 0, slots = 0;
	uint32_t run = FG_NONE;
	bool in_window = false;

	for (size_t i = 0; i < track->slots.count; i++) {
		const struct fg_slot *slot = &track->slots.items[i];
		struct presence *lane = &seen[slot->lane];

		if (slot->outcome == FG_SKIPPED)
			continue;
		step += slot->run != run;
		run = slot->run;
		slots++;
		if (!lane->slots++)
			lane->first_step = step;
		lane->last_step = step;
		in_window = lane->in_window = i >= track->window;
	}
	for (size_t i = 0; i < track->lanes.count; i++) {
		const struct presence *lane = &seen[i];
		long gap = lane->slots > 1
				   ? (lane->last_step - lane->first_step) / (lane->slots - 1)
				   : (long)track->lanes.count * step / FG_MAX(slots, 1);

		track->lanes.items[i].retired = !lane->slots || lane->in_window != in_window ||
						step - lane->last_step >= FG_MAX(6, 4 * gap);
	}
	free(seen);
}

/* The first slot of the streak that ends at `last`. */
static uint32_t streak_start(const struct fg_slot *slots, uint32_t last, uint32_t *length)
{
	for (*length = 1; slots[last].previous != FG_NONE; last = slots[last].previous, ++*length)
		if (slots[slots[last].previous].outcome != FG_SOLID)
			break;
	return last;
}

static bool ends_streak(const struct fg_slot *slots, uint32_t at)
{
	return slots[at].outcome == FG_SOLID &&
	       (slots[at].next == FG_NONE || slots[slots[at].next].outcome != FG_SOLID);
}

/* Returns how often the lane fails in the window outside its lasting streaks. */
static struct fg_tally mark_lasting(struct fg_track *track, const struct fg_lane *lane)
{
	struct fg_slot *slots = track->slots.items;
	struct fg_tally rest = { 0 };
	uint32_t length = 0;

	for (uint32_t at = lane->last; at != FG_NONE; at = slots[at].previous) {
		if (ends_streak(slots, at))
			streak_start(slots, at, &length);
		slots[at].lasting = slots[at].outcome == FG_SOLID && length >= FG_LASTING_STREAK;
		if (!slots[at].lasting && at >= track->window)
			fg_tally_add(&rest, (struct fg_tally){ 1, fg_slot_failed(&slots[at]) });
	}
	return rest;
}

/* A streak that a newer cell has carried on from its first run was renamed, not mended. */
static bool is_carried_on(const struct fg_track *track, const struct fg_slot *last)
{
	for (size_t i = 0; i < track->lanes.count; i++) {
		const struct fg_lane *heir = &track->lanes.items[i];
		const struct fg_slot *first = &track->slots.items[heir->streak_start];

		if (!heir->retired && heir->streak && first->previous == FG_NONE &&
		    first->run > last->run)
			return true;
	}
	return false;
}

static void mark_mended(struct fg_track *track, const struct fg_lane *lane, struct fg_tally rest)
{
	struct fg_slot *slots = track->slots.items;
	double rate = ((double)rest.failures + 0.5) / ((double)rest.executions + 1);
	bool mended = false;

	for (uint32_t at = lane->last; at != FG_NONE; at = slots[at].previous) {
		uint32_t length;

		if (slots[at].lasting && ends_streak(slots, at)) {
			streak_start(slots, at, &length);
			bool over = at != lane->last ||
				    (lane->retired && !is_carried_on(track, &slots[at]));

			mended = over && pow(rate, length) * (double)(rest.executions + 1) < 0.05;
		}
		slots[at].mended = slots[at].lasting && mended;
	}
}

void fg_track_link(struct fg_track *track)
{
	struct fg_slot *slots = track->slots.items;

	for (size_t i = 0; i < track->lanes.count; i++)
		track->lanes.items[i].last = FG_NONE;
	for (uint32_t at = 0; at < track->slots.count; at++) {
		struct fg_lane *lane = &track->lanes.items[slots[at].lane];

		slots[at].previous = lane->last;
		slots[at].next = FG_NONE;
		/* That older code still passes says nothing about the break. */
		if (slots[at].outcome == FG_PASSED && lane->streak > 1 &&
		    track->history->runs.items[slots[at].run].old_commit)
			slots[at].outcome = FG_SET_ASIDE;
		if (!fg_judged(&slots[at]))
			continue;
		if (lane->last != FG_NONE)
			slots[lane->last].next = at;
		lane->last = at;
		if (slots[at].outcome != FG_SOLID)
			lane->streak = 0;
		else if (at >= track->window && !lane->streak++)
			lane->streak_start = at;
	}
	find_retired(track);
	for (size_t i = 0; i < track->lanes.count; i++) {
		struct fg_lane *lane = &track->lanes.items[i];
		struct fg_tally rest = mark_lasting(track, lane);

		/* With one cell, the model's own broken state tells a break from a high rate. */
		if (track->lanes.count > 1)
			mark_mended(track, lane, rest);
		if (lane->retired)
			lane->streak = 0;
	}
}
