#include "stats/timeline/mainlines.h"

#include <stdlib.h>

/* One cell of one mainline. Its members index the timeline's `cell_runs`. */
struct track {
	uint32_t start; /* the last pass, or the first failure if there was none */
	uint32_t last;
	uint32_t failures; /* since that pass */
};

/* What is known of each cell run. */
struct mark {
	uint32_t previous;  /* on its track, or FG_NONE */
	bool opens, closes; /* a streak begins to hold its cell after it, or has ceased to */
	bool in_streak;	    /* or one of the passes on either side of it */
};

static const struct fg_run *run_at(const struct fg_timeline *timeline, size_t at)
{
	return &timeline->history->runs.items[timeline->cell_runs.items[at].run];
}

static bool has_several_lines(const struct fg_timeline *timeline)
{
	for (size_t at = 1; at < timeline->cell_runs.count; at++)
		if (run_at(timeline, at)->line != run_at(timeline, 0)->line)
			return true;
	return false;
}

/* One failure shows no break, and most are flakes that the other mainlines share. */
static void hold_cell(struct mark *marks, const struct track *track, bool ended)
{
	if (track->failures < 2)
		return;
	marks[track->start].opens = true;
	marks[track->last].closes = ended;
	for (uint32_t at = track->last; at != FG_NONE && at >= track->start;
	     at = marks[at].previous)
		marks[at].in_streak = true;
}

/* A release branch may be abandoned while it is red. That must not hold the cell for ever. */
static bool is_abandoned(const struct fg_timeline *timeline, const struct track *track)
{
	const struct fg_run *latest = run_at(timeline, timeline->cell_runs.count - 1);

	return latest->day - run_at(timeline, track->last)->day >
	       (double)timeline->history->window.recent_days;
}

static void find_streaks(const struct fg_timeline *timeline, struct mark *marks)
{
	FG_ARRAY(struct track) tracks = { 0 };
	struct fg_map keys = { 0 };

	for (uint32_t at = 0; at < timeline->cell_runs.count; at++) {
		const struct fg_cell_run *cell_run = &timeline->cell_runs.items[at];
		const uint32_t key[] = { run_at(timeline, at)->line, cell_run->cell };

		if (run_at(timeline, at)->kind != FG_RUN_MAINLINE || !fg_cell_run_counts(cell_run))
			continue;
		uint32_t number = fg_map_add(&keys, key, sizeof(key));

		if (number >= tracks.count)
			FG_PUSH(tracks, (struct track){ at, FG_NONE, 0 });
		struct track *track = &tracks.items[number];

		marks[at].previous = track->last;
		track->last = at;
		if (cell_run->outcome == FG_CELL_ALL_FAILED) {
			track->failures++;
		} else if (!run_at(timeline, at)->old_commit) {
			hold_cell(marks, track, true);
			*track = (struct track){ at, at, 0 };
		}
	}
	for (size_t i = 0; i < tracks.count; i++)
		hold_cell(marks, &tracks.items[i], is_abandoned(timeline, &tracks.items[i]));
	fg_map_release(&keys);
	free(tracks.items);
}

void fg_mainlines_separate(struct fg_timeline *timeline)
{
	if (!timeline->test->failed || !has_several_lines(timeline))
		return;
	struct mark *marks = fg_alloc(timeline->cell_runs.count, sizeof(*marks));
	int *holds = fg_alloc(timeline->cells.count, sizeof(*holds));
	size_t kept = 0;

	find_streaks(timeline, marks);
	for (size_t at = 0; at < timeline->cell_runs.count; at++) {
		struct fg_cell_run cell_run = timeline->cell_runs.items[at];
		bool failed = cell_run.outcome == FG_CELL_ALL_FAILED;

		holds[cell_run.cell] -= marks[at].closes;
		/* A pass that bounds one mainline's streak may fall within another's. */
		bool held = holds[cell_run.cell] && !(marks[at].in_streak && failed);

		holds[cell_run.cell] += marks[at].opens;
		if (held && fg_cell_run_failed(&cell_run)) {
			FG_PUSH(timeline->branch_cell_runs, cell_run);
			continue;
		}
		if (held && cell_run.outcome == FG_CELL_PASSED) {
			cell_run.outcome = FG_CELL_EXCLUDED;
			cell_run.counted.executions = 0;
		}
		timeline->cell_runs.items[kept++] = cell_run;
	}
	timeline->cell_runs.count = kept;
	free(holds);
	free(marks);
}
