#include "screen/work.h"

#include "blame/relevance.h"
#include "git/paths.h"
#include "io/files.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#ifdef __APPLE__
#define st_mtim st_mtimespec
#endif

/*
 * fg_relevance_score() reaches this for the test's own file, one in its traceback, one that it
 * imports, its namesake, or its set-up file. A lock file or a mere neighbour stays below.
 */
#define EXERCISED 0.41

static void index_by_name(struct fg_work *work, const char *path)
{
	char *module = fg_path_module(path);
	uint32_t number = fg_map_adds(&work->names, fg_path_name(module));

	if (number == work->named.count)
		FG_PUSH(work->named, (fg_strings){ 0 });
	fg_strings_add(&work->named.items[number], path);
	free(module);
}

static const fg_strings *files_of(struct fg_work *work)
{
	const fg_strings *changed = &work->change->paths;
	struct fg_map seen = { 0 };

	if (work->listed)
		return &work->files;
	fg_changeset_list_tracked(work->change, &work->files);
	work->tracked = work->files.count;
	for (size_t i = 0; i < work->files.count; i++)
		fg_map_adds(&seen, work->files.items[i]);
	for (size_t i = 0; i < changed->count; i++)
		if (fg_map_finds(&seen, changed->items[i]) == FG_NONE) {
			fg_map_adds(&seen, changed->items[i]);
			fg_strings_add(&work->files, changed->items[i]);
		}
	fg_map_release(&seen);
	work->listed = true;
	return &work->files;
}

static void gather_clues(struct fg_relevance *clues, const struct fg_outcome *outcome)
{
	cJSON *record = fg_json_object(), *failures = fg_json_set_array(record, "signatures");

	fg_json_set_text(record, "test", outcome->test);
	fg_json_set_text(record, "file", outcome->file ? outcome->file : "");
	for (size_t i = 0; i < outcome->tries.count; i++) {
		const struct fg_try *try = &outcome->tries.items[i];

		if (try->status == FG_PASS)
			continue;
		cJSON *failure = fg_json_set_object(failures, NULL);

		fg_json_set_text(failure, "message", try->message);
		fg_json_set_text(failure, "detail", try->detail);
	}
	fg_relevance_init(clues, record);
	cJSON_Delete(record);
}

static bool is_file(const char *path)
{
	struct stat status;

	return !stat(path, &status) && S_ISREG(status.st_mode);
}

/* Imports are read line by line, and Python's "from a import (b, c)" may span several. */
static void join_imports(char *source)
{
	for (char *at = source; (at = strstr(at, " import (")); at++)
		for (; at[1] && at[1] != ')'; at++)
			if (*at == '\n')
				*at = ' ';
}

static bool read_test(struct fg_relevance *clues, const char *name, const char *path)
{
	struct fg_buf source = { 0 };

	if (!is_file(path))
		return false;
	fg_read_file(path, &source);
	fg_buf_addc(&source, '\n');
	join_imports(source.data);
	fg_relevance_add_test_file(clues, name, source.data);
	fg_buf_release(&source);
	return true;
}

/* Outside git there is no list of files, but the report or a Python id may spell the path. */
static void guess_test(struct fg_relevance *clues)
{
	bool found = read_test(clues, clues->file, clues->file);

	for (uint32_t i = 0; i < fg_map_count(&clues->modules) && !found; i++) {
		char *path = fg_format("%s.py", fg_map_key(&clues->modules, i));

		found = read_test(clues, path, path);
		if (!found && !i && !*clues->file)
			fg_relevance_add_test_file(clues, path, "");
		free(path);
	}
}

static void add_named(const struct fg_work *work, const char *module, fg_strings *paths)
{
	uint32_t number = fg_map_finds(&work->names, fg_path_name(module));

	for (size_t i = 0; number != FG_NONE && i < work->named.items[number].count; i++)
		if (!fg_strings_have(paths, work->named.items[number].items[i]))
			fg_strings_add(paths, work->named.items[number].items[i]);
}

/* Every class of a suite may be looked for, so only the files of a fitting name are compared. */
static void list_candidates(struct fg_work *work, const struct fg_relevance *clues,
			    fg_strings *paths)
{
	char *reported = fg_path_module(clues->file);

	if (!work->named.count)
		for (size_t i = 0; i < files_of(work)->count; i++)
			index_by_name(work, work->files.items[i]);
	add_named(work, reported, paths);
	for (uint32_t i = 0; i < fg_map_count(&clues->modules); i++)
		add_named(work, fg_map_key(&clues->modules, i), paths);
	free(reported);
}

static void find_test(struct fg_work *work, struct fg_relevance *clues)
{
	fg_strings candidates = { 0 };

	list_candidates(work, clues, &candidates);
	const char *name = fg_relevance_find_test_file(clues, &candidates);

	if (!name)
		name = fg_relevance_find_test_file(clues, &work->change->paths);
	if (name) {
		char *real = fg_changeset_real_path(work->change, name);

		if (!read_test(clues, name, real) && !read_test(clues, name, name))
			fg_relevance_add_test_file(clues, name, "");
		free(real);
	} else {
		guess_test(clues);
	}
	fg_strings_release(&candidates);
}

/* A Go test's id names its package and no file. A package is a folder, and shares every name. */
static bool is_in_go_package(const char *test, const char *path)
{
	const char *end = strstr(test, "::Test"), *name = fg_path_name(path);

	if (!end || !fg_ends_with(path, ".go"))
		return false;
	char *package = fg_strndup(test, (size_t)(end - test));
	char *folder = fg_strndup(path, (size_t)(name - path) - (name > path));
	bool inside = !*folder || fg_equal(fg_path_name(package), fg_path_name(folder));

	free(folder);
	free(package);
	return inside;
}

struct fg_link fg_work_link(struct fg_work *work, const struct fg_outcome *outcome)
{
	const fg_strings *changed = &work->change->paths;
	struct fg_link link = { 0 };
	struct fg_buf why = { 0 };
	struct fg_relevance clues;
	double best = 0;

	if (!changed->count)
		return link;
	gather_clues(&clues, outcome);
	find_test(work, &clues);
	link.found = clues.found || strstr(outcome->test, "::Test");
	for (size_t i = 0; i < changed->count; i++) {
		const char *path = changed->items[i];
		double score = fg_relevance_score(&clues, path, &why);

		link.own_file |= clues.found && fg_equal(path, clues.found);
		if (score < EXERCISED && is_in_go_package(outcome->test, path)) {
			score = EXERCISED;
			fg_buf_cut(&why, 0);
			fg_buf_adds(&why, "in the test's package");
		}
		if (score < EXERCISED || score <= best)
			continue;
		best = score;
		free(link.why);
		link.why = fg_format("%s (%s)", path, fg_buf_text(&why));
	}
	fg_buf_release(&why);
	fg_relevance_release(&clues);
	return link;
}

enum fg_tie fg_work_tie(struct fg_work *work, const char *test, const char *file)
{
	const char *end = strstr(test, "::");
	/* With neither a file nor a class, as in TAP, nothing says where a test is. */
	if (!file && !end)
		return FG_FILE_UNKNOWN;
	char *group = fg_format("%s\t%.*s", file ? file : "", end ? (int)(end - test) : 0, test);
	uint32_t number = fg_map_adds(&work->groups, group);

	free(group);
	if (number < work->ties.count)
		return work->ties.items[number];
	struct fg_link link =
		fg_work_link(work, &(struct fg_outcome){ .test = test, .file = (char *)file });

	FG_PUSH(work->ties, link.own_file ? FG_FILE_CHANGED
			    : link.why	  ? FG_EXERCISES_CHANGE
			    : link.found  ? FG_UNTOUCHED
					  : FG_FILE_UNKNOWN);
	free(link.why);
	return work->ties.items[number];
}

char *fg_work_file_of(struct fg_work *work, const char *test, const char *file)
{
	struct fg_relevance clues;

	gather_clues(&clues, &(struct fg_outcome){ .test = test, .file = (char *)file });
	find_test(work, &clues);
	char *found = clues.found ? fg_strdup(clues.found) : NULL;

	fg_relevance_release(&clues);
	return found;
}

static bool is_later(struct timespec a, struct timespec b)
{
	return a.tv_sec != b.tv_sec ? a.tv_sec > b.tv_sec : a.tv_nsec > b.tv_nsec;
}

void fg_work_note_results(struct fg_work *work, const char *path)
{
	struct stat status;
	int failed = fg_equal(path, "-") ? fstat(STDIN_FILENO, &status) : stat(path, &status);

	if (!failed && S_ISREG(status.st_mode) &&
	    (!work->reported.tv_sec || is_later(work->reported, status.st_mtim)))
		work->reported = status.st_mtim;
}

/* Of the untracked files only source counts: tests write the rest themselves. */
static bool is_work(const struct fg_work *work, size_t index, const char *real)
{
	return (index < work->tracked || fg_path_is_source(real)) &&
	       !fg_changeset_excludes(work->change, real) && !fg_terms_hold(work->terms, real);
}

const char *fg_work_edited_since(struct fg_work *work)
{
	const char *edited = NULL;

	for (size_t i = 0; work->reported.tv_sec && i < files_of(work)->count && !edited; i++) {
		char *real = fg_changeset_real_path(work->change, work->files.items[i]);
		struct stat status;

		if (!stat(real, &status) && S_ISREG(status.st_mode) &&
		    is_later(status.st_mtim, work->reported) && is_work(work, i, real))
			edited = work->files.items[i];
		free(real);
	}
	return edited;
}

struct fg_sha256 fg_work_fingerprint(struct fg_work *work)
{
	struct fg_git *git = &work->change->git;
	const fg_strings *files = files_of(work);
	struct fg_buf state = { 0 };

	if (work->change->in_git) {
		fg_git(git, "ls-files", "--stage", NULL);
		fg_buf_adds(&state, fg_sha256(fg_buf_text(&git->out), git->out.length, 64).hex);
		fg_git(git, "diff", "--no-ext-diff", "--no-textconv", "--full-index", NULL);
		fg_buf_adds(&state, fg_sha256(fg_buf_text(&git->out), git->out.length, 64).hex);
	}
	for (size_t i = work->tracked; i < files->count; i++) {
		char *real = fg_changeset_real_path(work->change, files->items[i]);

		if (fg_path_is_source(real) && is_file(real))
			fg_read_file(real, &state);
		free(real);
	}
	struct fg_sha256 digest = fg_sha256(fg_buf_text(&state), state.length, 64);

	fg_buf_release(&state);
	return digest;
}

void fg_work_release(struct fg_work *work)
{
	for (size_t i = 0; i < work->named.count; i++)
		fg_strings_release(&work->named.items[i]);
	free(work->named.items);
	free(work->ties.items);
	fg_map_release(&work->names);
	fg_map_release(&work->groups);
	fg_strings_release(&work->files);
}
