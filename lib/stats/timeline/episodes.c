#include "stats/timeline/episodes.h"

#include <math.h>
#include <stdlib.h>

struct streak {
	long runs, lines;
	uint32_t last_line;
	double first_day, last_day;
	bool ended;
	uint32_t seen_by; /* the last signature that had a failure in it, plus one */
};

/* How one line has failed with one signature. */
struct line {
	uint32_t signature; /* plus one; the rest holds only for that signature */
	uint32_t first_run;
	long trials_before, trials, failures; /* from its first such failure to its last */
};

struct weighing {
	struct fg_timeline *timeline;
	const struct fg_priors *priors;
	fg_weighed_runs items; /* by run and then by cell */
	FG_ARRAY(struct streak) streaks;
	struct fg_map line_numbers;
	FG_ARRAY(struct line) lines;
	long counted_trials, branch_trials; /* in `cell_runs`, and in `branch_cell_runs` */
};

struct failure {
	struct fg_weighed_run *item;
	uint32_t line; /* in `lines` */
};

static void add_items(struct weighing *w, struct fg_cell_run *cell_runs, size_t count)
{
	const struct fg_history *history = w->timeline->history;

	for (struct fg_cell_run *at = cell_runs; count--; at++) {
		if (at->run < history->first_run || !fg_cell_run_counts(at))
			continue;
		const struct fg_result *rows = w->timeline->test->results.items + at->first;
		struct fg_weighed_run item = {
			.cell_run = at,
			.run = &history->runs.items[at->run],
			.signature = fg_cell_run_failed(at)
					     ? history->failure_modes.items[at->failure_mode]
						       .signature_list
					     : FG_NONE,
			.streak = FG_NONE,
			.trials = 1 + (at->outcome == FG_CELL_ALL_FAILED &&
				       rows->job != rows[at->count - 1].job),
			.same_code = at->outcome == FG_CELL_FAILED_AND_PASSED,
		};

		*(item.run->mainline ? &w->counted_trials : &w->branch_trials) += 1;
		FG_PUSH(w->items, item);
	}
}

static int compare_items(const void *left, const void *right)
{
	const struct fg_cell_run *a = ((const struct fg_weighed_run *)left)->cell_run;
	const struct fg_cell_run *b = ((const struct fg_weighed_run *)right)->cell_run;

	return a->run != b->run ? FG_COMPARE(a->run, b->run) : FG_COMPARE(a->cell, b->cell);
}

static uint32_t line_number(struct weighing *w, const struct fg_weighed_run *item)
{
	uint32_t number = fg_map_add(&w->line_numbers, &item->run->line, sizeof(item->run->line));

	if (number == w->lines.count)
		FG_PUSH(w->lines, (struct line){ 0 });
	return number;
}

static void find_streaks(struct weighing *w)
{
	FG_ARRAY(uint32_t) current = { 0 };
	struct fg_map keys = { 0 };

	for (size_t i = 0; i < w->items.count; i++) {
		struct fg_weighed_run *item = &w->items.items[i];
		const uint32_t key[] = { item->cell_run->cell, item->run->series };
		uint32_t number = fg_map_add(&keys, key, sizeof(key)), line = line_number(w, item);

		item->trials_before = w->lines.items[line].trials;
		w->lines.items[line].trials += item->trials;
		if (number >= current.count)
			FG_PUSH(current, FG_NONE);
		if (item->cell_run->outcome != FG_CELL_ALL_FAILED) {
			if (current.items[number] != FG_NONE)
				w->streaks.items[current.items[number]].ended = true;
			current.items[number] = FG_NONE;
			continue;
		}
		if (current.items[number] == FG_NONE) {
			current.items[number] = (uint32_t)w->streaks.count;
			FG_PUSH(w->streaks, (struct streak){ .last_line = FG_NONE,
							     .first_day = item->run->day });
		}
		struct streak *streak = &w->streaks.items[item->streak = current.items[number]];

		item->follows = streak->runs++ > 0;
		streak->lines += streak->last_line != line;
		streak->last_line = line;
		streak->last_day = item->run->day;
	}
	fg_map_release(&keys);
	free(current.items);
}

/* Two runs of one commit, as when a branch is tested both on a push and as a pull request. */
static void find_passes_of_same_commit(struct weighing *w)
{
	struct fg_map passed = { 0 };

	for (int failures = 0; failures <= 1; failures++)
		for (size_t i = 0; i < w->items.count; i++) {
			struct fg_weighed_run *item = &w->items.items[i];
			const char *commit = item->run->first->text[FG_COL_COMMIT];
			const uintptr_t key[] = { (uintptr_t)commit, item->cell_run->cell,
						  item->run->line };

			if (!*commit || (item->signature != FG_NONE) != failures)
				continue;
			if (failures)
				item->same_code |=
					fg_map_find(&passed, key, sizeof(key)) != FG_NONE;
			else
				fg_map_add(&passed, key, sizeof(key));
		}
	fg_map_release(&passed);
}

/* Whether a flake at that rate would hardly fail so often again, after a first failure. */
static bool sticks(const struct weighing *w, double rate, long failures, long trials)
{
	return failures > 1 &&
	       fg_log_choose(trials - 1, failures - 1) + (double)(failures - 1) * log(rate) <
		       log(w->priors->bug_chance);
}

/* A flake may be new, so its rate is taken over just its own time, or that of a sharp rise. */
static double trials_around(const struct weighing *w, const struct failure *failures, size_t count)
{
	const struct fg_weighed_run *first = w->items.items, *last = first + w->items.count - 1;
	double recent_days = (double)w->timeline->history->window.recent_days;
	double share = recent_days / fmax(last->run->day - first->run->day, fmax(recent_days, 1));

	return fmax((double)(failures[count - 1].item - failures[0].item + 1),
		    share * (double)w->items.count);
}

/* The flake's rate is taken from first failures alone, so that a bug's repeats do not raise it. */
static void find_bugs(struct weighing *w, const struct failure *failures, size_t count)
{
	long firsts = 0;

	for (size_t i = 0; i < count; i++) {
		struct fg_weighed_run *item = failures[i].item;
		struct line *line = &w->lines.items[failures[i].line];
		bool first = line->signature != item->signature + 1;

		if (first)
			*line = (struct line){ item->signature + 1, item->cell_run->run,
					       item->trials_before, 0, 0 };
		line->failures += item->trials;
		line->trials = item->trials_before + item->trials - line->trials_before;
		item->repeats = item->run->kind != FG_RUN_MAINLINE &&
				item->cell_run->run != line->first_run;
		firsts += !item->follows && (first || item->run->kind == FG_RUN_MAINLINE);
	}
	firsts = FG_MAX(firsts, 1);
	double rate = (double)firsts /
		      (trials_around(w, failures, count) - (double)count + (double)firsts);

	for (size_t i = 0; i < count; i++) {
		struct fg_weighed_run *item = failures[i].item;
		const struct line *line = &w->lines.items[failures[i].line];
		long runs = item->streak == FG_NONE ? 0 : w->streaks.items[item->streak].runs;

		item->is_bug = sticks(w, rate, runs, runs) ||
			       (item->run->kind != FG_RUN_MAINLINE &&
				sticks(w, rate, line->failures, line->trials));
		item->persists =
			item->is_bug && FG_MAX(runs, line->failures) >= w->priors->long_streak;
	}
}

/* Failures that one bug could explain: on a few changes within a few days, or in one streak. */
struct episode {
	double day;
	long lines, bugs, others;
	int counted_worth, worth; /* of its best failure in `cell_runs`, and of its best of all */
};

struct score {
	long counted, all; /* from the failures in `cell_runs`, and from all */
};

/* An episode that was plainly a bug shows that authors break the test in just this way. */
static void end_episode(struct score *score, const struct episode *episode)
{
	bool bug = episode->bugs && episode->bugs >= episode->others;

	score->counted += bug ? -1 : episode->counted_worth;
	score->all += bug ? -1 : episode->worth;
}

static bool is_within(const struct fg_priors *priors, const struct episode *episode, double day)
{
	return day - episode->day <
	       (episode->lines < priors->bug_changes ? priors->bug_days : priors->min_bug_days);
}

/* Runs that do not say whose code they tested may all be one author's, so only a pass tells. */
static int worth_of(const struct fg_weighed_run *item)
{
	const char *event = item->run->first->text[FG_COL_EVENT];

	if (item->is_bug || (fg_event_hides_head(event) && !item->same_code))
		return 0;
	return 1 + item->same_code;
}

static struct score score_episodes(struct weighing *w, const struct failure *failures, size_t count)
{
	struct episode episode = { .day = -INFINITY };
	struct score score = { 0 };

	for (size_t i = 0; i < count; i++) {
		const struct fg_weighed_run *item = failures[i].item;
		bool known = item->repeats;

		if (item->streak != FG_NONE) {
			struct streak *streak = &w->streaks.items[item->streak];

			known |= streak->seen_by == item->signature + 1;
			streak->seen_by = item->signature + 1;
		}
		if (known) {
			episode.bugs += item->is_bug && !item->repeats;
			continue;
		}
		if (!is_within(w->priors, &episode, item->run->day)) {
			end_episode(&score, &episode);
			episode = (struct episode){ .day = item->run->day };
		}
		int worth = worth_of(item);

		episode.lines++;
		episode.bugs += item->is_bug;
		episode.others += worth;
		episode.worth = FG_MAX(episode.worth, worth);
		if (item->run->mainline)
			episode.counted_worth = FG_MAX(episode.counted_worth, worth);
	}
	end_episode(&score, &episode);
	return score;
}

/*
 * A flake fails as often on the mainline as on branches, while most bugs never get that far. So
 * each failure that the mainline should have had, and did not, takes back an episode.
 */
static bool branches_prove_it(const struct weighing *w, const struct failure *failures,
			      size_t count, long score)
{
	struct fg_tally counted = { w->counted_trials, 0 }, branches = { w->branch_trials, 0 };

	for (size_t i = 0; i < count; i++)
		if (failures[i].item->run->mainline)
			counted.failures++;
		else
			branches.failures += !failures[i].item->is_bug;
	double missing = fg_rate(branches) * (double)counted.executions - (double)counted.failures;

	return (double)score - fmax(missing, 0) >= (double)w->priors->proving_episodes &&
	       fg_fisher(branches, counted) >= w->priors->bug_chance;
}

/* The failures of one signature, oldest first. */
static void weigh_signature(struct weighing *w, const struct failure *failures, size_t count)
{
	find_bugs(w, failures, count);
	struct score score = score_episodes(w, failures, count);
	bool on_branches = branches_prove_it(w, failures, count, score.all);
	bool proved = on_branches || score.counted >= w->priors->proving_episodes;

	for (size_t i = 0; i < count; i++) {
		struct fg_weighed_run *item = failures[i].item;

		item->proved = item->run->mainline ? proved && !(item->is_bug && item->repeats)
						   : on_branches && !item->is_bug;
	}
}

static int compare_failures(const void *left, const void *right)
{
	const struct fg_weighed_run *a = ((const struct failure *)left)->item;
	const struct fg_weighed_run *b = ((const struct failure *)right)->item;

	return a->signature != b->signature ? FG_COMPARE(a->signature, b->signature)
					    : FG_COMPARE(a, b);
}

static void weigh_signatures(struct weighing *w)
{
	FG_ARRAY(struct failure) failures = { 0 };

	for (size_t i = 0; i < w->items.count; i++)
		if (w->items.items[i].signature != FG_NONE)
			FG_PUSH(failures, (struct failure){ &w->items.items[i],
							    line_number(w, &w->items.items[i]) });
	FG_SORT(failures, compare_failures);
	for (size_t first = 0, end = 0; first < failures.count; first = end) {
		while (end < failures.count &&
		       failures.items[end].item->signature == failures.items[first].item->signature)
			end++;
		weigh_signature(w, &failures.items[first], end - first);
	}
	free(failures.items);
}

static void mark_long_streaks(const struct weighing *w)
{
	const struct fg_priors *priors = w->priors;

	for (size_t i = 0; i < w->items.count; i++) {
		struct fg_weighed_run *item = &w->items.items[i];

		if (item->streak == FG_NONE)
			continue;
		const struct streak *streak = &w->streaks.items[item->streak];

		item->in_open_streak = !streak->ended && streak->lines >= priors->long_streak;
		item->in_lasting_streak = streak->lines > priors->bug_changes &&
					  streak->last_day - streak->first_day > priors->bug_days;
	}
}

fg_weighed_runs fg_episodes_weigh(struct fg_timeline *timeline)
{
	struct weighing w = { .timeline = timeline, .priors = timeline->priors };

	add_items(&w, timeline->cell_runs.items, timeline->cell_runs.count);
	add_items(&w, timeline->branch_cell_runs.items, timeline->branch_cell_runs.count);
	FG_SORT(w.items, compare_items);
	find_streaks(&w);
	find_passes_of_same_commit(&w);
	weigh_signatures(&w);
	mark_long_streaks(&w);
	fg_map_release(&w.line_numbers);
	free(w.lines.items);
	free(w.streaks.items);
	return w.items;
}
