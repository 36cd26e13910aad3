#include "screen/missing.h"

#include "io/files.h"
#include "screen/suite_run.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* Each costs a search of the base. Beyond so many, a test is taken to have been there. */
enum { MOST_SEARCHES = 30 };

struct inquiry {
	struct fg_screening *screening;
	bool whole; /* the run was meant to hold every test that the mainline's job ran */
	long searches;
};

/* What the source calls the test: the end of its id, without parameters. The caller frees it. */
static char *own_name(const char *test)
{
	char *name = fg_strndup(test, strcspn(test, "[")), *start = name;

	for (char *gap; (gap = strstr(start, "::"));)
		start = gap + 2;
	memmove(name, start, strlen(start) + 1);
	if (fg_ends_with(name, "()"))
		name[strlen(name) - 2] = '\0';
	return name;
}

static bool is_word_letter(char letter)
{
	return isalnum((unsigned char)letter) || letter == '_';
}

static bool has_word(const char *text, const char *word)
{
	for (const char *at = text; *word && (at = strstr(at, word)); at++)
		if ((at == text || !is_word_letter(at[-1])) && !is_word_letter(at[strlen(word)]))
			return true;
	return false;
}

/* Whether the change takes the test's name out of its file, or deletes that. */
static bool is_cut_out(struct fg_screening *screening, const char *test, const char *file)
{
	struct fg_changeset *change = &screening->change;

	if (fg_work_tie(&screening->work, test, file) != FG_FILE_CHANGED)
		return false;
	char *path = fg_work_file_of(&screening->work, test, file);

	if (!path)
		return false;
	char *name = own_name(test);
	char *real = fg_changeset_real_path(change, path);
	struct fg_buf old = { 0 }, now = { 0 };
	bool cut = !fg_exists(real);

	if (!cut && change->base && fg_changeset_old_text(change, path, &old)) {
		fg_read_file(real, &now);
		cut = has_word(fg_buf_text(&old), name) && !has_word(fg_buf_text(&now), name);
	}
	fg_buf_release(&old);
	fg_buf_release(&now);
	free(real);
	free(name);
	free(path);
	return cut;
}

/* The mainline's job may be newer than the base or older, and hold tests that the base has not. */
static bool was_at_base(struct inquiry *inquiry, const char *test)
{
	struct fg_changeset *change = &inquiry->screening->change;
	char *name = own_name(test);
	bool searchable = change->base && *name && inquiry->searches < MOST_SEARCHES;

	/* A title may be put together from several strings, so only a function's name is sought. */
	for (const char *at = name; *at; at++)
		searchable &= is_word_letter(*at);
	inquiry->searches += searchable;
	bool found = !searchable || fg_git(&change->git, "grep", "-qwF", "-e", name, change->base,
					   "--", ":(exclude,glob)**/.flakeguard/**", NULL);

	free(name);
	return found;
}

static bool is_changes_doing(struct inquiry *inquiry, const struct fg_lost_test *lost, bool skipped)
{
	struct fg_screening *screening = inquiry->screening;

	if (skipped)
		return lost->same_cell ||
		       fg_work_tie(&screening->work, lost->test, lost->file) == FG_FILE_CHANGED;
	return is_cut_out(screening, lost->test, lost->file) ||
	       (inquiry->whole && lost->same_cell && was_at_base(inquiry, lost->test));
}

static bool is_whole(const struct fg_screening *screening)
{
	if (screening->settings.min_test_share <= 0 ||
	    (screening->suite_run && screening->suite_run->partial))
		return false;
	/* A suite may have stopped at a failure. */
	for (size_t i = 1; i < screening->records.count; i++)
		if (fg_json_flag(screening->records.items[i], "screen.red"))
			return false;
	return true;
}

/* The commits that the change builds on, as far back as a useful run may lie. */
static void list_ancestors(struct fg_changeset *change, struct fg_map *commits)
{
	if (!change->base ||
	    !fg_git(&change->git, "rev-list", "--max-count=1000", change->base, "--", NULL))
		return;
	for (char *rest = change->git.out.data, *line; (line = strsep(&rest, "\n"));)
		if (*line)
			fg_map_adds(commits, line);
}

static fg_lost_tests lost_in(struct fg_screening *screening, const char *cell)
{
	struct fg_map ancestors = { 0 };

	list_ancestors(&screening->change, &ancestors);
	fg_lost_tests lost = fg_earlier_lost(&screening->earlier, cell, &ancestors);

	fg_map_release(&ancestors);
	return lost;
}

static int compare_lost(const void *left, const void *right)
{
	return fg_natural_compare(((const struct fg_lost_test *)left)->test,
				  ((const struct fg_lost_test *)right)->test);
}

void fg_missing_find(struct fg_screening *screening, cJSON *missing)
{
	const struct fg_screened_run *run = &screening->run;
	struct inquiry inquiry = { screening, .whole = is_whole(screening) };

	if (!screening->earlier.known ||
	    (screening->change.known && !screening->change.paths.count))
		return;
	for (uint32_t number = 0; number < fg_map_count(&run->cells); number++) {
		const char *cell = fg_map_key(&run->cells, number);
		fg_lost_tests lost = lost_in(screening, cell);

		FG_SORT(lost, compare_lost);
		for (size_t i = 0; i < lost.count; i++) {
			bool skipped = fg_screened_run_skip(run, lost.items[i].test, cell);

			if (!is_changes_doing(&inquiry, &lost.items[i], skipped))
				continue;
			cJSON *entry = fg_json_set_object(missing, NULL);

			fg_json_set_text(entry, "test", lost.items[i].test);
			fg_json_set_nonempty(entry, "cell", cell);
			fg_json_set_text(entry, "how", skipped ? "skipped" : "removed");
		}
		free(lost.items);
	}
}

static const char *skipped_behind(struct fg_screening *screening, size_t failed)
{
	const struct fg_outcome *outcome = &screening->run.outcomes.items[failed];
	fg_lost_tests lost = lost_in(screening, outcome->cell);
	const char *found = NULL;

	for (size_t i = 0; i < lost.count && !found; i++) {
		const char *test = lost.items[i].test;
		const struct fg_skip *skip =
			fg_screened_run_skip(&screening->run, test, outcome->cell);

		if (skip && skip->outcomes_before > failed && fg_same_group(test, outcome->test) &&
		    fg_work_tie(&screening->work, test, lost.items[i].file) != FG_FILE_CHANGED)
			found = test;
	}
	free(lost.items);
	return found;
}

const char *fg_skipped_behind_failure(struct fg_screening *screening)
{
	const struct fg_screened_run *run = &screening->run;
	const char *found = NULL;

	if (!run->skips.count || !screening->earlier.known)
		return NULL;
	/* A run that is red needs no second reason, and may have thousands of failures. */
	for (size_t i = 1; i < screening->records.count; i++)
		if (fg_json_flag(screening->records.items[i], "screen.red"))
			return NULL;
	for (size_t i = 0; i < run->outcomes.count && !found; i++)
		if (run->outcomes.items[i].failure && !run->outcomes.items[i].recovered)
			found = skipped_behind(screening, i);
	return found;
}
