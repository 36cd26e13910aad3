#include "screen/inputs/impact.h"

#include "blame/relevance.h"
#include "git/paths.h"
#include "io/files.h"

#include <stdlib.h>
#include <string.h>

/*
 * fg_relevance_score() reaches this for the test's own file, one in its traceback, one that it
 * imports, one that it is named after, or its set-up file. A lock file or a mere neighbour scores
 * less.
 */
#define MIN_IMPACT_SCORE 0.41

static void index_by_name(struct fg_impact *impact, const char *path)
{
	char *module = fg_path_module(path);
	uint32_t number = fg_map_adds(&impact->names, fg_file_name(module));

	if (number == impact->named.count)
		FG_PUSH(impact->named, (fg_strings){ 0 });
	fg_strings_add(&impact->named.items[number], path);
	free(module);
}

static void start_relevance(struct fg_relevance *relevance, const struct fg_run_outcome *outcome)
{
	fg_relevance_init(relevance, outcome->test, outcome->file ? outcome->file : "");
	for (size_t i = 0; i < outcome->tries.count; i++) {
		const struct fg_run_try *try = &outcome->tries.items[i];

		if (try->status != FG_PASS)
			fg_relevance_add_failure(relevance, try->message, try->detail);
	}
}

/* Imports are read line by line, and Python's "from a import (b, c)" may span several. */
static void join_imports(char *source)
{
	for (char *at = source; (at = strstr(at, " import (")); at++)
		for (; at[1] && at[1] != ')'; at++)
			if (*at == '\n')
				*at = ' ';
}

static bool read_test(struct fg_relevance *relevance, const char *name, const char *path)
{
	struct fg_buf source = { 0 };

	if (!fg_is_file(path))
		return false;
	fg_read_file(path, &source);
	fg_buf_addc(&source, '\n');
	join_imports(source.data);
	fg_relevance_add_test_file(relevance, name, source.data);
	fg_buf_release(&source);
	return true;
}

/* Outside git there is no list of files, but the report or a Python id may spell the path. */
static void guess_test(struct fg_relevance *relevance)
{
	bool found = read_test(relevance, relevance->file, relevance->file);

	for (uint32_t i = 0; i < fg_map_count(&relevance->modules) && !found; i++) {
		char *path = fg_format("%s.py", fg_map_key(&relevance->modules, i));

		found = read_test(relevance, path, path);
		if (!found && !i && !*relevance->file)
			fg_relevance_add_test_file(relevance, path, "");
		free(path);
	}
}

static void add_named(const struct fg_impact *impact, const char *module, fg_strings *paths)
{
	uint32_t number = fg_map_finds(&impact->names, fg_file_name(module));

	for (size_t i = 0; number != FG_NONE && i < impact->named.items[number].count; i++)
		if (!fg_strings_have(paths, impact->named.items[number].items[i]))
			fg_strings_add(paths, impact->named.items[number].items[i]);
}

/* Every class of a suite may be looked for, so only the files of a fitting name are compared. */
static void list_candidates(struct fg_impact *impact, const struct fg_relevance *relevance,
			    fg_strings *paths)
{
	char *reported = fg_path_module(relevance->file);
	const fg_strings *files = fg_changeset_all_files(impact->change);

	if (!impact->named.count)
		for (size_t i = 0; i < files->count; i++)
			index_by_name(impact, files->items[i]);
	add_named(impact, reported, paths);
	for (uint32_t i = 0; i < fg_map_count(&relevance->modules); i++)
		add_named(impact, fg_map_key(&relevance->modules, i), paths);
	free(reported);
}

static void find_test(struct fg_impact *impact, struct fg_relevance *relevance)
{
	fg_strings candidates = { 0 };

	list_candidates(impact, relevance, &candidates);
	const char *name = fg_relevance_find_test_file(relevance, &candidates);

	if (!name)
		name = fg_relevance_find_test_file(relevance, &impact->change->paths);
	if (name) {
		char *real = fg_changeset_real_path(impact->change, name);

		if (!read_test(relevance, name, real) && !read_test(relevance, name, name))
			fg_relevance_add_test_file(relevance, name, "");
		free(real);
	} else {
		guess_test(relevance);
	}
	fg_strings_release(&candidates);
}

/*
 * A Go test's id names its package and no file. A package is a folder, and each file in it can use
 * all the others.
 */
static bool is_in_go_package(const char *test, const char *path)
{
	const char *end = strstr(test, "::Test"), *name = fg_file_name(path);

	if (!end || !fg_ends_with(path, ".go"))
		return false;
	char *package = fg_strndup(test, (size_t)(end - test));
	char *folder = fg_strndup(path, (size_t)(name - path) - (name > path));
	bool inside = !*folder || fg_equal(fg_file_name(package), fg_file_name(folder));

	free(folder);
	free(package);
	return inside;
}

struct fg_impact_link fg_impact_of_failure(struct fg_impact *impact,
					   const struct fg_run_outcome *outcome)
{
	const fg_strings *changed = &impact->change->paths;
	struct fg_impact_link link = { 0 };
	struct fg_buf why = { 0 };
	struct fg_relevance relevance;
	double best = 0;

	if (!changed->count)
		return link;
	start_relevance(&relevance, outcome);
	find_test(impact, &relevance);
	link.found = relevance.found || strstr(outcome->test, "::Test");
	for (size_t i = 0; i < changed->count; i++) {
		const char *path = changed->items[i];
		double score = fg_relevance_score(&relevance, path, &why);

		link.own_file |= relevance.found && fg_equal(path, relevance.found);
		if (score < MIN_IMPACT_SCORE && is_in_go_package(outcome->test, path)) {
			score = MIN_IMPACT_SCORE;
			fg_buf_set(&why, "in the test's package");
		}
		if (score < MIN_IMPACT_SCORE || score <= best)
			continue;
		best = score;
		free(link.why);
		link.why = fg_format("%s (%s)", path, fg_buf_text(&why));
	}
	fg_buf_release(&why);
	fg_relevance_release(&relevance);
	return link;
}

enum fg_impact_level fg_impact_of_test(struct fg_impact *impact, const char *test, const char *file)
{
	const char *end = strstr(test, "::");
	/* With neither a file nor a class, as in TAP, nothing says where a test is. */
	if (!file && !end)
		return FG_IMPACT_UNKNOWN;
	char *group = fg_format("%s\t%.*s", file ? file : "", end ? (int)(end - test) : 0, test);
	uint32_t number = fg_map_adds(&impact->groups, group);

	free(group);
	if (number < impact->levels.count)
		return impact->levels.items[number];
	struct fg_impact_link link = fg_impact_of_failure(
		impact, &(struct fg_run_outcome){ .test = test, .file = (char *)file });

	FG_PUSH(impact->levels, link.own_file ? FG_IMPACT_OWN_FILE
				: link.why    ? FG_IMPACT_DEPENDENCY
				: link.found  ? FG_IMPACT_NONE
					      : FG_IMPACT_UNKNOWN);
	free(link.why);
	return impact->levels.items[number];
}

char *fg_impact_test_file(struct fg_impact *impact, const char *test, const char *file)
{
	struct fg_relevance relevance;

	start_relevance(&relevance, &(struct fg_run_outcome){ .test = test, .file = (char *)file });
	find_test(impact, &relevance);
	char *found = relevance.found ? fg_strdup(relevance.found) : NULL;

	fg_relevance_release(&relevance);
	return found;
}

void fg_impact_release(struct fg_impact *impact)
{
	for (size_t i = 0; i < impact->named.count; i++)
		fg_strings_release(&impact->named.items[i]);
	free(impact->named.items);
	free(impact->levels.items);
	fg_map_release(&impact->names);
	fg_map_release(&impact->groups);
}
