#include "blame/blame.h"

#include "blame/clone.h"
#include "blame/ranking.h"

#include <stdlib.h>
#include <string.h>

enum { PULL_LOOKUPS = 3, TEXT_LIMIT = 200 };

struct fg_blame_range {
	struct fg_commit_range changes;
	bool from_host; /* the clone could not tell */
	char *error;	/* NULL if it could be read */
};

/* Why no commit can be named, or NULL if there is a range to read. */
static const char *why_no_suspect(enum fg_verdict verdict, const char *good, const char *bad)
{
	if (verdict == FG_VERDICT_ENVIRONMENT_BREAK)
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

static struct fg_blame_range read_range(struct fg_blame *blame, const char *good, const char *bad)
{
	const struct fg_code_host *host = blame->host;
	struct fg_blame_range range = { 0 };
	struct fg_remote_error error = { 0 };
	char *problem = fg_blame_clone_range(&blame->git, good, bad, &range.changes);

	if (!problem)
		return range;
	fg_commit_range_release(&range.changes);
	range.from_host = true;
	if (!host)
		range.error = fg_format("%s; --repo would ask the code host", problem);
	else if (!host->compare(host->self, good, bad, &range.changes, &error))
		range.error = fg_strdup(error.message);
	if (range.error)
		fg_warn("warning: no suspects: %s", range.error);
	fg_remote_error_release(&error);
	free(problem);
	return range;
}

static struct fg_blame_range *cached_range(struct fg_blame *blame, const char *good,
					   const char *bad)
{
	uint32_t number = fg_map_addf(&blame->range_keys, "%s..%s", good, bad);

	if (number == blame->ranges.count)
		FG_PUSH(blame->ranges, read_range(blame, good, bad));
	return &blame->ranges.items[number];
}

/*
 * NULL if it cannot be read. Suspects can be ranked without it, so that is no error. A file that is
 * too large or is not text does exist, and reads as "".
 */
static char *read_from_host(const struct fg_code_host *host, const char *commit, const char *path)
{
	struct fg_remote_error error = { 0 };
	char *text = NULL;

	/* The path comes from a report, and must not lead to another part of the host's API. */
	if (!*path || *path == '/' || strstr(path, ".."))
		return NULL;
	if (!host->read_file(host->self, path, commit, &text, &error) &&
	    error.failure == FG_REMOTE_UNREADABLE)
		text = fg_strdup("");
	fg_remote_error_release(&error);
	return text;
}

static const char *cached_file(struct fg_blame *blame, bool from_host, const char *commit,
			       const char *path)
{
	uint32_t number = fg_map_addf(&blame->file_keys, "%s:%s", commit, path);

	if (number == blame->file_texts.count)
		FG_PUSH(blame->file_texts,
			from_host ? read_from_host(blame->host, commit, path)
				  : fg_blame_clone_file(&blame->git, commit, path));
	return blame->file_texts.items[number];
}

static const char *find_test_file(struct fg_blame *blame, const struct fg_blame_range *range,
				  const char *commit, const struct fg_relevance *relevance)
{
	/* We do not list a host's whole tree, so only the paths at hand can be tried. */
	if (range->from_host) {
		const char *changed = fg_relevance_find_test_file(relevance, &range->changes.files);

		if (changed)
			return changed;
		return *relevance->file
			       ? relevance->file
			       : fg_relevance_find_test_file(relevance, &relevance->mentioned);
	}
	if (!blame->tree_commit || !fg_equal(blame->tree_commit, commit)) {
		free(blame->tree_commit);
		blame->tree_commit = fg_strdup(commit);
		fg_strings_release(&blame->tree_paths);
		fg_blame_clone_paths(&blame->git, commit, &blame->tree_paths);
	}
	return fg_relevance_find_test_file(relevance, &blame->tree_paths);
}

static void describe_test(struct fg_blame *blame, const struct fg_blame_range *range,
			  const char *commit, const struct fg_test_record *test,
			  struct fg_relevance *relevance)
{
	fg_relevance_init(relevance, test->test, test->file);
	for (size_t i = 0; i < test->signatures.count; i++) {
		const struct fg_record_signature *failure = &test->signatures.items[i];

		/* How it used to flake says nothing about this break. */
		if (failure->last == FG_NO_TIME || failure->last >= test->onset.time)
			fg_relevance_add_failure(relevance, failure->message, failure->detail);
	}
	const char *path = find_test_file(blame, range, commit, relevance);
	const char *source = path ? cached_file(blame, range->from_host, commit, path) : NULL;

	if (source)
		fg_relevance_add_test_file(relevance, path, source);
}

static void look_up_pull_request(const struct fg_code_host *host, struct fg_commit *commit)
{
	struct fg_remote_error ignored = { 0 };

	if (!commit->pull_request && !commit->pull_request_looked_up)
		host->find_pull_request(host->self, commit, &ignored);
	commit->pull_request_looked_up = true;
	fg_remote_error_release(&ignored);
}

static void set_short_text(cJSON *parent, const char *key, const char *text)
{
	fg_json_set_textf(parent, key, "%.*s", (int)fg_utf8_clip(text, strlen(text), TEXT_LIMIT),
			  text);
}

/* If the code host gave no URL for the pull request, one is derived from the run's URL. */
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
	if (commit->pull_request_url)
		fg_json_set_nonempty(pull, "url", commit->pull_request_url);
	else if (actions)
		fg_json_set_textf(pull, "url", "%.*s/pull/%ld", (int)(actions - run_url), run_url,
				  commit->pull_request);
}

static void write_commits(const struct fg_blame *blame, cJSON *list, struct fg_commit_range *range,
			  const fg_blame_suspects *commits, const char *run_url)
{
	for (size_t i = 0; i < FG_MIN(commits->count, (size_t)blame->max_commits); i++) {
		struct fg_commit *commit = &range->commits.items[commits->items[i].index];
		cJSON *out = fg_json_set_object(list, NULL);

		if (blame->host && i < PULL_LOOKUPS)
			look_up_pull_request(blame->host, commit);
		write_commit(out, commit, run_url);
		fg_json_set_real(out, "score", commits->items[i].score);
	}
}

static void write_files(const struct fg_blame *blame, cJSON *list,
			const struct fg_relevance *relevance, const fg_blame_suspects *files)
{
	struct fg_buf why = { 0 };

	for (size_t i = 0; i < FG_MIN(files->count, (size_t)blame->max_files); i++) {
		const char *path = files->items[i].path;
		cJSON *out = fg_json_set_object(list, NULL);

		fg_json_set_text(out, "path", path);
		fg_json_set_real(out, "score", fg_relevance_score(relevance, path, &why));
		fg_json_set_text(out, "why", fg_buf_text(&why));
	}
	fg_buf_release(&why);
}

static void write_suspects(struct fg_blame *blame, cJSON *out, const struct fg_test_record *test,
			   struct fg_blame_range *range, const char *bad)
{
	struct fg_commit_range *changes = &range->changes;
	fg_blame_suspects files = { 0 }, commits = { 0 };
	struct fg_relevance relevance;

	describe_test(blame, range, bad, test, &relevance);
	fg_blame_rank(changes, &relevance, test->onset.commit, &files, &commits);
	write_commits(blame, fg_json_get(out, "commits"), changes, &commits, test->onset.url);
	write_files(blame, fg_json_get(out, "files"), &relevance, &files);
	fg_json_set_flag(out, "truncated",
			 changes->truncated || commits.count > (size_t)blame->max_commits);
	fg_json_set_text(out, "source", range->from_host ? "api" : "git");
	if (changes->diverged)
		fg_json_set_text(out, "note",
				 "The last good commit is no ancestor of the failing one, so the "
				 "cause may also be a change that was dropped.");
	fg_relevance_release(&relevance);
	free(files.items);
	free(commits.items);
}

bool fg_blame_record(struct fg_blame *blame, const struct fg_test_record *test, cJSON *record)
{
	const struct fg_record_onset *onset = &test->onset;
	/* The onset is uncertain, so the range ends at the latest commit that it may have been. */
	const char *bad = *onset->commit && *onset->latest ? onset->latest : onset->commit;
	const char *note = why_no_suspect(test->verdict, onset->last_good, bad);
	cJSON *out = fg_json_set_object(record, "blame");

	fg_json_set_array(out, "commits");
	fg_json_set_array(out, "files");
	if (note) {
		fg_json_set_text(out, "note", note);
		return true;
	}
	struct fg_blame_range *range = cached_range(blame, onset->last_good, bad);

	if (range->error)
		fg_json_set_text(out, "error", range->error);
	else
		write_suspects(blame, out, test, range, bad);
	return !range->error;
}

void fg_blame_release(struct fg_blame *blame)
{
	for (size_t i = 0; i < blame->ranges.count; i++) {
		fg_commit_range_release(&blame->ranges.items[i].changes);
		free(blame->ranges.items[i].error);
	}
	free(blame->ranges.items);
	free(blame->tree_commit);
	fg_map_release(&blame->range_keys);
	fg_map_release(&blame->file_keys);
	fg_strings_release(&blame->file_texts);
	fg_strings_release(&blame->tree_paths);
	fg_git_release(&blame->git);
}
