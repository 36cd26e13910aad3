/* GitHub as a code host: what changed between two commits, and which pull request merged one. */
#include "git/git.h"
#include "services/github/repo.h"

enum {
	LISTED_FILES = 300,  /* GitHub lists no more files than this */
	OPENED_COMMITS = 10, /* the longest range whose commits' files are read, a request each */
};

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

static void add_commit(const cJSON *commit, struct fg_commit_range *range)
{
	if (fg_git_is_hash(fg_json_text(commit, "sha")))
		fg_commit_range_add(range, fg_json_text(commit, "sha"),
				    fg_json_text(commit, "commit.message"),
				    fg_json_text(commit, "commit.author.name"),
				    fg_json_time(commit, "commit.committer.date"));
}

/* A comparison also lists the commits of merged branches, oldest first. Only the merge is kept. */
static void add_first_parents(const cJSON *commits, struct fg_commit_range *range)
{
	const char *wanted = "";

	for (int i = cJSON_GetArraySize(commits) - 1; i >= 0; i--) {
		const cJSON *commit = cJSON_GetArrayItem(commits, i);

		if (*wanted && !fg_json_is(commit, "sha", wanted))
			continue;
		add_commit(commit, range);
		wanted = fg_json_text(cJSON_GetArrayItem(fg_json_get(commit, "parents"), 0), "sha");
	}
	fg_commit_range_reverse(range);
}

static void read_each_commit(struct fg_github_repo *repo, struct fg_commit_range *range)
{
	struct fg_remote_error ignored = { 0 };

	for (size_t i = 0; i < range->commits.count; i++) {
		struct fg_commit *commit = &range->commits.items[i];

		if (!fg_github_repo_get(repo, fg_format("commits/%s", commit->hash), &ignored))
			break;
		commit->files_known = add_files(repo->reply.json, &commit->files);
	}
	fg_remote_error_release(&ignored);
}

bool fg_github_compare(void *self, const char *good, const char *bad, struct fg_commit_range *range,
		       struct fg_remote_error *error)
{
	struct fg_github_repo *repo = self;

	if (!fg_github_repo_get(repo, fg_format("compare/%s...%s", good, bad), error))
		return fg_remote_fail(error, error->failure,
				      "GitHub cannot compare %.12s with %.12s: %s", good, bad,
				      error->message);
	const cJSON *comparison = repo->reply.json, *commits = fg_json_get(comparison, "commits");

	add_first_parents(commits, range);
	range->diverged = fg_json_count(comparison, "behind_by") > 0;
	range->truncated = !add_files(comparison, &range->files) ||
			   fg_json_count(comparison, "total_commits") > cJSON_GetArraySize(commits);
	if (range->commits.count > 1 && range->commits.count <= OPENED_COMMITS)
		read_each_commit(repo, range);
	return true;
}

bool fg_github_find_pull_request(void *self, struct fg_commit *commit,
				 struct fg_remote_error *error)
{
	struct fg_github_repo *repo = self;
	const cJSON *pull;

	if (!fg_github_repo_get(repo, fg_format("commits/%s/pulls", commit->hash), error))
		return false;
	cJSON_ArrayForEach (pull, repo->reply.json)
		if (fg_json_get(pull, "merged_at")) {
			commit->pull_request = fg_json_count(pull, "number");
			commit->pull_request_url = fg_strdup(fg_json_text(pull, "html_url"));
			break;
		}
	return true;
}
