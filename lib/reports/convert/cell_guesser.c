#include "reports/convert/cell_guesser.h"

#include "reports/convert/path_runs.h"
#include "reports/convert/path_words.h"

#include <stdlib.h>
#include <string.h>

enum {
	MOST_LEVELS = 64,
	RUN_SECONDS = 2 * 60 * 60, /* within which the jobs of one run start */
};

struct guess {
	struct fg_held_report *reports;
	struct fg_report_path *paths;
	size_t count;
	bool is_cell[MOST_LEVELS]; /* by the level of a name in its path */
	bool in_run_folder;	   /* all reports lie in one folder that a number names */
};

static const char *name_at(const struct fg_report_path *path, size_t level)
{
	return level < path->names.count ? path->names.items[level] : "";
}

static bool is_numbered(const char *name)
{
	struct fg_buf words = { 0 };

	fg_add_telling_words(&words, name);
	bool numbered = words.length && strspn(words.data, "0123456789") == words.length;

	fg_buf_release(&words);
	return numbered;
}

/* The folders above all reports tell them apart in no way, whatever numbers they have. */
static void split_paths(struct guess *guess)
{
	size_t common = SIZE_MAX;

	for (size_t i = 0; i < guess->count; i++) {
		struct fg_report_path *path = &guess->paths[i];
		size_t level = 0;

		fg_path_split(fg_path_from_here(guess->reports[i].item.path), &path->names);
		while (level < common && level + 1 < path->names.count &&
		       fg_equal(name_at(path, level), name_at(guess->paths, level)))
			level++;
		common = level;
	}
	guess->in_run_folder =
		guess->count && common && is_numbered(name_at(guess->paths, common - 1));
	for (size_t i = 0; i < guess->count; i++) {
		fg_strings *names = &guess->paths[i].names;

		for (size_t level = 0; level < common; level++)
			free(names->items[level]);
		names->count -= common;
		memmove((void *)names->items, (void *)(names->items + common),
			names->count * sizeof(*names->items));
	}
}

static void keep_telling_words(struct fg_report_path *path)
{
	for (size_t level = 0; level < path->names.count; level++) {
		struct fg_buf words = { 0 };

		fg_add_telling_words(&words, path->names.items[level]);
		free(path->names.items[level]);
		path->names.items[level] = fg_buf_take(&words);
	}
}

static void mark_differences(struct guess *guess, size_t a, size_t b, bool copy)
{
	size_t levels = FG_MIN(guess->paths[a].names.count, guess->paths[b].names.count);

	for (size_t level = 0; level < FG_MIN(levels, (size_t)MOST_LEVELS); level++) {
		const char *one = name_at(&guess->paths[a], level);
		const char *other = name_at(&guess->paths[b], level);

		if (!guess->is_cell[level] && !fg_equal(one, other))
			guess->is_cell[level] =
				!copy || (fg_names_platform(one) && fg_names_platform(other));
	}
}

/* A copy at another depth takes the original's names, and so its cell, in which it is a duplicate.
 */
static void note_copy(struct guess *guess, size_t copy, size_t original)
{
	fg_strings *names = &guess->paths[copy].names;
	const fg_strings *first = &guess->paths[original].names;

	if (names->count == first->count) {
		mark_differences(guess, copy, original, true);
		return;
	}
	fg_strings_release(names);
	for (size_t i = 0; i < first->count; i++)
		fg_strings_add(names, first->items[i]);
}

/* Compares each report with the first that had its tests. A few shared titles are no match. */
static void compare_reports(struct guess *guess)
{
	struct fg_map hashes = { 0 };
	FG_ARRAY(size_t) first = { 0 };

	for (size_t i = 0; i < guess->count; i++) {
		const struct fg_held_report *report = &guess->reports[i];
		size_t earlier[FG_SKETCH_SIZE], shared = 0;

		/* Dated reports that agree to the last duration are as a rule one and its copy. */
		if (report->item.id.dated) {
			uint32_t number =
				fg_map_add(&hashes, &report->item.id.hash, sizeof(uint64_t));

			if (number < first.count) {
				note_copy(guess, i, first.items[number]);
				continue;
			}
			FG_PUSH(first, i);
		}
		for (size_t k = 0; k < report->sketch_size; k++) {
			uint32_t number = fg_map_add(&hashes, &report->sketch[k], sizeof(uint64_t));

			if (number >= first.count)
				FG_PUSH(first, i);
			else
				earlier[shared++] = first.items[number];
		}
		for (size_t k = 0; k < shared; k++) {
			size_t same = 0;

			for (size_t other = 0; other < shared; other++)
				same += earlier[other] == earlier[k];
			if (2 * same >=
			    FG_MIN(report->sketch_size, guess->reports[earlier[k]].sketch_size))
				mark_differences(guess, i, earlier[k], false);
		}
	}
	fg_map_release(&hashes);
	free(first.items);
}

struct level {
	uint32_t names, recurring; /* the latter are in several runs */
	uint32_t platforms;
};

static struct level describe_level(const struct guess *guess, size_t level)
{
	struct fg_map names = { 0 };
	FG_ARRAY(const char *) only_run = { 0 };
	struct level found = { 0 };

	for (size_t i = 0; i < guess->count; i++) {
		const char *name = name_at(&guess->paths[i], level);
		const char *run = fg_buf_text(&guess->paths[i].run);
		uint32_t number = fg_map_adds(&names, name);

		if (number >= only_run.count) {
			FG_PUSH(only_run, run);
			found.platforms += fg_names_platform(name);
		} else if (only_run.items[number] && !fg_equal(only_run.items[number], run)) {
			only_run.items[number] = NULL;
			found.recurring++;
		}
	}
	found.names = fg_map_count(&names);
	fg_map_release(&names);
	free((void *)only_run.items);
	return found;
}

static bool has_several_runs(const struct guess *guess)
{
	for (size_t i = 1; i < guess->count; i++)
		if (!fg_equal(fg_buf_text(&guess->paths[i].run), fg_buf_text(&guess->paths->run)))
			return true;
	return false;
}

/* When one run is swept at a time, its cells have no second run in which to recur. */
static bool is_one_run_of_folders(const struct guess *guess, size_t level)
{
	fg_time first = guess->reports->item.report.time;

	for (size_t i = 0; i < guess->count; i++) {
		fg_time time = guess->reports[i].item.report.time;
		bool dated = time != FG_NO_TIME && first != FG_NO_TIME;

		if (dated && FG_MAX(time, first) - FG_MIN(time, first) > RUN_SECONDS)
			return false;
		if (!guess->in_run_folder && (!dated || level + 1 >= guess->paths[i].names.count))
			return false;
	}
	return true;
}

static void move_to_run(struct guess *guess, size_t level)
{
	guess->is_cell[level] = false;
	for (size_t i = 0; i < guess->count; i++) {
		const char *name = name_at(&guess->paths[i], level);

		fg_path_add_to_run(&guess->paths[i], name, strlen(name));
	}
}

/* Runs may be named by words too: by a branch, a release or a day of the week. */
static void find_named_runs(struct guess *guess)
{
	size_t widest = MOST_LEVELS;
	uint32_t most = 0;
	bool numbered = has_several_runs(guess);

	for (size_t level = 0; level < MOST_LEVELS; level++) {
		if (!guess->is_cell[level])
			continue;
		struct level found = describe_level(guess, level);

		if (2 * found.platforms >= found.names)
			continue;
		if (numbered && 2 * found.recurring < found.names)
			move_to_run(guess, level);
		if (!numbered && found.names > most && !is_one_run_of_folders(guess, level)) {
			most = found.names;
			widest = level;
		}
	}
	if (widest < MOST_LEVELS)
		move_to_run(guess, widest);
}

static void set_cell(struct guess *guess, size_t number, struct fg_map *cells)
{
	struct fg_job_report *item = &guess->reports[number].item;
	struct fg_buf cell = { 0 };

	for (size_t level = 0; level < MOST_LEVELS; level++)
		if (guess->is_cell[level])
			fg_add_telling_words(&cell, name_at(&guess->paths[number], level));
	if (cell.length && !item->job.values[FG_COL_CELL]) {
		fg_job_set_default(&item->job, FG_COL_CELL, cell.data);
		fg_map_adds(cells, item->job.values[FG_COL_CELL]);
		item->id.cell_guessed = true;
	}
	fg_buf_release(&cell);
}

struct sort_item {
	const struct fg_report_path *path;
	size_t report;
};

static int compare_runs(const void *left, const void *right)
{
	const struct sort_item *a = left, *b = right;
	int order = fg_natural_compare(fg_buf_text(&a->path->run), fg_buf_text(&b->path->run));

	return order ? order : FG_COMPARE(a->report, b->report);
}

/* An inner part of a run's name may differ between its files, so only the outermost is sure. */
static struct fg_guessed_place *put_in_order(const struct guess *guess, bool by_run)
{
	struct fg_guessed_place *places = fg_alloc(guess->count, sizeof(*places));
	struct sort_item *items = fg_alloc(guess->count, sizeof(*items));

	for (size_t i = 0; i < guess->count; i++)
		items[i] = (struct sort_item){ &guess->paths[i], i };
	if (by_run)
		fg_sort(items, guess->count, sizeof(*items), compare_runs);
	for (size_t i = 0; i < guess->count; i++) {
		places[i].report = items[i].report;
		places[i].starts_run = by_run && i &&
				       strncmp(fg_buf_text(&items[i].path->run),
					       fg_buf_text(&items[i - 1].path->run),
					       items[i].path->outer_run) != 0;
	}
	free(items);
	return places;
}

struct fg_guessed_place *fg_guess_cells(struct fg_held_reports *held, struct fg_map *cells)
{
	size_t count = held->reports.count;
	struct guess guess = { held->reports.items, fg_alloc(count, sizeof(*guess.paths)),
			       .count = count };

	split_paths(&guess);
	fg_paths_take_runs(guess.paths, count);
	for (size_t i = 0; i < count; i++)
		keep_telling_words(&guess.paths[i]);
	compare_reports(&guess);
	find_named_runs(&guess);
	for (size_t i = 0; i < count; i++)
		set_cell(&guess, i, cells);
	struct fg_guessed_place *places = put_in_order(&guess, fg_map_count(cells) > 0);

	for (size_t i = 0; i < count; i++) {
		fg_strings_release(&guess.paths[i].names);
		fg_buf_release(&guess.paths[i].run);
	}
	free(guess.paths);
	return places;
}
