#include "blame/blame.h"

#include "blame/clone.h"
#include "blame/ranking.h"
#include "blame/remote.h"

#include <stdlib.h>
#include <string.h>

enum { PULL_LOOKUPS = 3, TEXT_LIMIT = 200 };

/* Why no commit can be named, or NULL if there is a range to read. */
static const char *why_no_suspect(const cJSON *test, const char *good, const char *bad)
{
	if (fg_json_is(test, "verdict", "environment_break"))
		return "No commit is suspect: the same code had passed. Look at dependencies, "
		       "runner images and outside services.";
	if (!*bad)
		return "No commit can be named: the runs do not say which commits they tested.";
	if (!*good)
		return "No commit can be named: none is known at which it passed.";
	if (fg_equal(good, bad))
		return "No commit can be named: it passed and then failed on the same one.";
	if (!fg_git_is_hash(good) || !fg_git_is_hash(bad))
		return "No commit can be named: the runs' commits are not git hashes.";
	return NULL;
}

static void read_range(struct fg_blame *blame, const char *good, const char *bad,
		       struct fg_range *range)
{
	fg_blame_clone_range(&blame->git, good, bad, range);
	if (!range->error)
		return;
	char *local = fg_strdup(range->error);

	fg_range_release(range);
	if (blame->github)
		fg_remote_range(blame->github, good, bad, range);
	else
		range->error = fg_format("%s; --repo would ask GitHub", local);
	if (range->error)
		fg_warn("warning: no suspects: %s", range->error);
	free(local);
}

static struct fg_range *range_of(struct fg_blame *blame, const char *good, const char *bad)
{
	char *span = fg_format("%s..%s", good, bad);
	uint32_t number = fg_map_adds(&blame->spans, span);

	free(span);
	if (number == blame->ranges.count) {
		FG_PUSH(blame->ranges, (struct fg_range){ 0 });
		read_range(blame, good, bad, &blame->ranges.items[number]);
	}
	return &blame->ranges.items[number];
}

static const char *source_of(struct fg_blame *blame, bool from_api, const char *commit,
			     const char *path)
{
	char *key = fg_format("%s:%s", commit, path);
	uint32_t number = fg_map_adds(&blame->sources, key);
	struct fg_buf text = { 0 };
	bool found = true;

	free(key);
	if (number < blame->texts.count)
		return blame->texts.items[number];
	if (from_api)
		found = fg_remote_file(blame->github, commit, path, &text);
	else
		fg_blame_clone_file(&blame->git, commit, path, &text);
	FG_PUSH(blame->texts, found ? fg_strdup(fg_buf_text(&text)) : NULL);
	fg_buf_release(&text);
	return blame->texts.items[number];
}

static const char *find_test_file(struct fg_blame *blame, const struct fg_range *range,
				  const char *commit, const struct fg_relevance *clues)
{
	if (range->from_api) {
		const char *changed = fg_relevance_find_test_file(clues, &range->files);

		if (changed)
			return changed;
		return *clues->file ? clues->file
				    : fg_relevance_find_test_file(clues, &clues->mentioned);
	}
	if (!blame->listed || !fg_equal(blame->listed, commit)) {
		free(blame->listed);
		blame->listed = fg_strdup(commit);
		fg_strings_release(&blame->paths);
		fg_blame_clone_paths(&blame->git, commit, &blame->paths);
	}
	return fg_relevance_find_test_file(clues, &blame->paths);
}

static void set_short_text(cJSON *parent, const char *key, const char *text)
{
	fg_json_set_textf(parent, key, "%.*s", (int)fg_utf8_clip(text, strlen(text), TEXT_LIMIT),
			  text);
}

static void write_commit(cJSON *out, const struct fg_commit *commit, const char *run_url)
{
	const char *actions = strstr(run_url, "/actions/runs/");

	fg_json_set_text(out, "commit", commit->hash);
	set_short_text(out, "subject", commit->subject);
	set_short_text(out, "author", commit->author);
	fg_json_set_time(out, "time", commit->time);
	if (!commit->pull_request)
		return;
	cJSON *pull = fg_json_set_object(out, "pull_request");

	fg_json_set_count(pull, "number", commit->pull_request);
	if (commit->pull_url)
		fg_json_set_nonempty(pull, "url", commit->pull_url);
	else if (actions)
		fg_json_set_textf(pull, "url", "%.*s/pull/%ld", (int)(actions - run_url), run_url,
				  commit->pull_request);
}

static void write_commits(struct fg_blame *blame, cJSON *test, struct fg_range *range,
			  const fg_blame_suspects *commits)
{
	for (size_t i = 0; i < FG_MIN(commits->count, (size_t)blame->max_commits); i++) {
		struct fg_commit *commit = &range->commits.items[commits->items[i].index];
		cJSON *out = fg_json_set_object(fg_json_get(test, "blame.commits"), NULL);

		if (blame->github && i < PULL_LOOKUPS)
			fg_remote_pull_request(blame->github, commit);
		write_commit(out, commit, fg_json_text(test, "onset.url"));
		fg_json_set_real(out, "score", commits->items[i].score);
	}
}

static void write_files(const struct fg_blame *blame, cJSON *test, const struct fg_relevance *clues,
			const fg_blame_suspects *files)
{
	struct fg_buf why = { 0 };

	for (size_t i = 0; i < FG_MIN(files->count, (size_t)blame->max_files); i++) {
		cJSON *out = fg_json_set_object(fg_json_get(test, "blame.files"), NULL);

		fg_json_set_text(out, "path", files->items[i].path);
		fg_json_set_real(out, "score",
				 fg_relevance_score(clues, files->items[i].path, &why));
		fg_json_set_text(out, "why", fg_buf_text(&why));
	}
	fg_buf_release(&why);
}

static void write_suspects(struct fg_blame *blame, cJSON *test, struct fg_range *range,
			   const char *bad)
{
	cJSON *out = fg_json_get(test, "blame");
	fg_blame_suspects files = { 0 }, commits = { 0 };
	struct fg_relevance clues;

	fg_relevance_init(&clues, test);
	const char *path = find_test_file(blame, range, bad, &clues);
	const char *source = path ? source_of(blame, range->from_api, bad, path) : NULL;

	if (source)
		fg_relevance_add_test_file(&clues, path, source);
	fg_blame_rank(range, &clues, fg_json_text(test, "onset.commit"), &files, &commits);
	write_commits(blame, test, range, &commits);
	write_files(blame, test, &clues, &files);
	fg_json_set_flag(out, "truncated",
			 range->truncated || commits.count > (size_t)blame->max_commits);
	fg_json_set_text(out, "source", range->from_api ? "api" : "git");
	if (range->diverged)
		fg_json_set_text(out, "note",
				 "The last good commit is no ancestor of the failing one, so the "
				 "cause may also be a change that was dropped.");
	fg_relevance_release(&clues);
	free(files.items);
	free(commits.items);
}

bool fg_blame_record(struct fg_blame *blame, cJSON *test)
{
	const char *good = fg_json_text(test, "onset.last_good");
	const char *bad = fg_json_text(test, "onset.commit");

	if (*bad && *fg_json_text(test, "onset.latest"))
		bad = fg_json_text(test, "onset.latest");
	const char *note = why_no_suspect(test, good, bad);
	cJSON *out = fg_json_set_object(test, "blame");

	fg_json_set_array(out, "commits");
	fg_json_set_array(out, "files");
	if (note) {
		fg_json_set_text(out, "note", note);
		return true;
	}
	struct fg_range *range = range_of(blame, good, bad);

	if (range->error)
		fg_json_set_text(out, "error", range->error);
	else
		write_suspects(blame, test, range, bad);
	return !range->error;
}

void fg_blame_release(struct fg_blame *blame)
{
	for (size_t i = 0; i < blame->ranges.count; i++)
		fg_range_release(&blame->ranges.items[i]);
	free(blame->ranges.items);
	free(blame->listed);
	fg_map_release(&blame->spans);
	fg_map_release(&blame->sources);
	fg_strings_release(&blame->texts);
	fg_strings_release(&blame->paths);
	fg_git_release(&blame->git);
}
