#include "blame/remote.h"

#include "git/git.h"
#include "services/github/repo.h"

#include <stdlib.h>
#include <string.h>

/* GitHub lists no more files than this, and each commit that is opened costs a request. */
enum { LISTED_FILES = 300, OPENED_COMMITS = 10 };

/* Takes `path`. */
static bool get(struct fg_github *github, char *path, struct fg_github_reply *reply)
{
	bool got = fg_github_get(github, path, reply);

	free(path);
	return got;
}

/* Returns whether the list is surely whole. */
static bool add_files(const cJSON *change, fg_strings *files)
{
	const cJSON *listed = fg_json_get(change, "files"), *file;

	cJSON_ArrayForEach (file, listed) {
		fg_strings_add(files, fg_json_text(file, "filename"));
		if (*fg_json_text(file, "previous_filename"))
			fg_strings_add(files, fg_json_text(file, "previous_filename"));
	}
	return cJSON_GetArraySize(listed) < LISTED_FILES;
}

static void add_commit(const cJSON *commit, struct fg_range *range)
{
	if (fg_git_is_hash(fg_json_text(commit, "sha")))
		fg_range_add(range, fg_json_text(commit, "sha"),
			     fg_json_text(commit, "commit.message"),
			     fg_json_text(commit, "commit.author.name"),
			     fg_json_time(commit, "commit.committer.date"));
}

/* A comparison also lists the commits of merged branches, oldest first. Their merge stands in. */
static void add_first_parents(const cJSON *commits, struct fg_range *range)
{
	const char *wanted = "";

	for (int i = cJSON_GetArraySize(commits) - 1; i >= 0; i--) {
		const cJSON *commit = cJSON_GetArrayItem(commits, i);

		if (*wanted && !fg_json_is(commit, "sha", wanted))
			continue;
		add_commit(commit, range);
		wanted = fg_json_text(cJSON_GetArrayItem(fg_json_get(commit, "parents"), 0), "sha");
	}
	fg_range_reverse(range);
}

static void open_commits(struct fg_github *github, struct fg_range *range)
{
	struct fg_github_reply reply = { 0 };

	for (size_t i = 0; i < range->commits.count; i++) {
		struct fg_commit *commit = &range->commits.items[i];

		if (!get(github, fg_format("commits/%s", commit->hash), &reply))
			break;
		commit->files_known = add_files(reply.json, &commit->files);
	}
	fg_github_reply_release(&reply);
}

void fg_remote_range(struct fg_github *github, const char *good, const char *bad,
		     struct fg_range *range)
{
	struct fg_github_reply reply = { 0 };

	range->from_api = true;
	if (get(github, fg_format("compare/%s...%s", good, bad), &reply)) {
		const cJSON *commits = fg_json_get(reply.json, "commits");

		add_first_parents(commits, range);
		range->diverged = fg_json_count(reply.json, "behind_by") > 0;
		range->truncated =
			!add_files(reply.json, &range->files) ||
			fg_json_count(reply.json, "total_commits") > cJSON_GetArraySize(commits);
		if (range->commits.count > 1 && range->commits.count <= OPENED_COMMITS)
			open_commits(github, range);
	} else {
		range->error = fg_format("GitHub cannot compare %.12s with %.12s: %s", good, bad,
					 reply.problem);
	}
	fg_github_reply_release(&reply);
}

bool fg_remote_file(struct fg_github *github, const char *commit, const char *path,
		    struct fg_buf *text)
{
	/* The path comes from a report, and must not lead to another part of the API. */
	if (!*path || *path == '/' || strstr(path, ".."))
		return false;
	struct fg_github_repo repo = { .client = github };
	struct fg_remote_error error = { 0 };
	char *file = NULL;
	bool found =
		fg_github_code_host(&repo).read_file(&repo, path, commit, &file, &error) && file;

	if (found)
		fg_buf_adds(text, file);
	free(file);
	fg_remote_error_release(&error);
	fg_github_repo_release(&repo);
	return found;
}

void fg_remote_pull_request(struct fg_github *github, struct fg_commit *commit)
{
	struct fg_github_reply reply = { 0 };
	const cJSON *pull;

	if (commit->pull_request || commit->pull_asked)
		return;
	commit->pull_asked = true;
	if (get(github, fg_format("commits/%s/pulls", commit->hash), &reply)) {
		cJSON_ArrayForEach (pull, reply.json) {
			if (commit->pull_url || !fg_json_get(pull, "merged_at"))
				continue;
			commit->pull_request = fg_json_count(pull, "number");
			commit->pull_url = fg_strdup(fg_json_text(pull, "html_url"));
		}
	}
	fg_github_reply_release(&reply);
}
