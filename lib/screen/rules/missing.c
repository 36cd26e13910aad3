#include "screen/rules/missing.h"

#include "io/files.h"
#include "screen/inputs/expected.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* Each search runs `git grep` on the base. After so many, we assume that a test was there. */
enum { MAX_SEARCHES = 30 };

struct search {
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
static bool is_deleted_by_change(struct fg_screening *screening, const char *test, const char *file)
{
	struct fg_changeset *change = &screening->change;

	if (fg_impact_of_test(&screening->impact, test, file) != FG_IMPACT_OWN_FILE)
		return false;
	char *path = fg_impact_test_file(&screening->impact, test, file);

	if (!path)
		return false;
	char *name = own_name(test);
	char *real = fg_changeset_real_path(change, path);
	struct fg_buf old = { 0 }, now = { 0 };
	bool cut = !fg_exists(real);

	if (!cut && change->base && fg_changeset_old_blob(change, path, &old)) {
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

/* Whether the base's source names the test. The mainline's job may be of another commit. */
static bool was_at_base(struct search *search, const char *test)
{
	struct fg_changeset *change = &search->screening->change;
	char *name = own_name(test);
	bool searchable = change->base && *name && search->searches < MAX_SEARCHES;

	/* A title may be put together from several strings, so only a function's name is sought. */
	for (const char *at = name; *at; at++)
		searchable &= is_word_letter(*at);
	search->searches += searchable;
	bool found = !searchable || fg_git(&change->git, "grep", "-qwF", "-e", name, change->base,
					   "--", ":(exclude,glob)**/.flakeguard/**", NULL);

	free(name);
	return found;
}

static bool is_caused_by_change(struct search *search, const struct fg_expected_test *absent,
				bool skipped)
{
	struct fg_screening *screening = search->screening;

	if (skipped)
		return absent->same_cell || fg_impact_of_test(&screening->impact, absent->test,
							      absent->file) == FG_IMPACT_OWN_FILE;
	if (absent->other_shard)
		return false;
	return is_deleted_by_change(screening, absent->test, absent->file) ||
	       (search->whole && absent->same_cell && !absent->may_have_moved &&
		was_at_base(search, absent->test));
}

static bool is_whole_suite(const struct fg_screening *screening)
{
	if (screening->settings.min_test_share <= 0 ||
	    (screening->suite_run && screening->suite_run->partial))
		return false;
	/* A suite may have stopped at a failure. */
	return !fg_screening_has_red(screening);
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

static fg_expected_tests absent_in(struct fg_screening *screening, const char *cell)
{
	struct fg_map ancestors = { 0 };

	list_ancestors(&screening->change, &ancestors);
	fg_expected_tests absent = fg_expected_but_not_run(&screening->past, cell, &ancestors);

	fg_map_release(&ancestors);
	return absent;
}

void fg_missing_find(struct fg_screening *screening)
{
	const struct fg_run_results *run = &screening->run;
	struct search search = { screening, .whole = is_whole_suite(screening) };

	if (!screening->past.has_mainline ||
	    (screening->change.known && !screening->change.paths.count))
		return;
	for (uint32_t number = 0; number < fg_map_count(&run->cells); number++) {
		/*
		 * A copy, since `run` may be a rerun, which is freed before the summary is shown.
		 */
		const char *cell =
			fg_arena_strdup(&screening->arena, fg_map_key(&run->cells, number));
		fg_expected_tests absent = absent_in(screening, cell);

		for (size_t i = 0; i < absent.count; i++) {
			bool skipped = fg_run_results_find_skip(run, absent.items[i].test, cell);

			if (!is_caused_by_change(&search, &absent.items[i], skipped))
				continue;
			struct fg_screen_missing missing = { absent.items[i].test, cell,
							     skipped ? "skipped" : "removed" };

			FG_LIST_ADD(&screening->arena, screening->summary.missing, missing);
		}
		free(absent.items);
	}
}

static const char *skipped_after(struct fg_screening *screening, size_t failed)
{
	const struct fg_run_outcome *outcome = &screening->run.outcomes.items[failed];
	fg_expected_tests absent = absent_in(screening, outcome->cell);
	const char *found = NULL;

	for (size_t i = 0; i < absent.count && !found; i++) {
		const char *test = absent.items[i].test;
		const struct fg_run_skip *skip =
			fg_run_results_find_skip(&screening->run, test, outcome->cell);

		if (skip && skip->outcomes_before > failed &&
		    fg_run_same_group(test, outcome->test) &&
		    fg_impact_of_test(&screening->impact, test, absent.items[i].file) !=
			    FG_IMPACT_OWN_FILE)
			found = test;
	}
	free(absent.items);
	return found;
}

const char *fg_missing_skipped_after_failure(struct fg_screening *screening)
{
	const struct fg_run_results *run = &screening->run;
	const char *found = NULL;

	if (!run->skips.count || !screening->past.has_mainline)
		return NULL;
	/* A run that is red needs no second reason, and may have thousands of failures. */
	if (fg_screening_has_red(screening))
		return NULL;
	for (size_t i = 0; i < run->outcomes.count && !found; i++)
		if (fg_run_outcome_stayed_failed(&run->outcomes.items[i]))
			found = skipped_after(screening, i);
	return found;
}
