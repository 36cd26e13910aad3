/* GitLab as a code host: what changed between two commits, and which merge request brought one. */
#include "base/map.h"
#include "git/git.h"
#include "services/gitlab/project.h"

#include <stdlib.h>

enum {
	LISTED_FILES = 1000, /* GitLab lists no more files than this, unless its owner allows it */
	OPENED_COMMITS = 10, /* the longest range whose commits' files are read, a request each */
};

/* Returns whether the list is surely whole. */
static bool add_files(const cJSON *diffs, fg_strings *files)
{
	const cJSON *diff;

	cJSON_ArrayForEach (diff, diffs) {
		fg_strings_add(files, fg_json_text(diff, "new_path"));
		if (fg_json_flag(diff, "renamed_file"))
			fg_strings_add(files, fg_json_text(diff, "old_path"));
	}
	return cJSON_GetArraySize(diffs) < LISTED_FILES;
}

/* A comparison also lists the commits of merged branches, and does not say if the two diverged. */
static void add_first_parents(const cJSON *comparison, const char *good,
			      struct fg_commit_range *range)
{
	FG_ARRAY(const cJSON *) commits = { 0 };
	struct fg_map hashes = { 0 };
	const cJSON *commit, *parent;

	range->diverged = !fg_json_flag(comparison, "compare_same_ref");
	cJSON_ArrayForEach (commit, fg_json_get(comparison, "commits")) {
		if (fg_git_is_hash(fg_json_text(commit, "id")) &&
		    fg_map_adds_new(&hashes, fg_json_text(commit, "id")))
			FG_PUSH(commits, commit);
		cJSON_ArrayForEach (parent, fg_json_get(commit, "parent_ids"))
			range->diverged &= !fg_starts_with(fg_json_string(parent), good);
	}
	uint32_t next = fg_map_finds(&hashes, fg_json_text(comparison, "commit.id"));

	while (next < commits.count && range->commits.count < commits.count) {
		commit = commits.items[next];
		fg_commit_range_add(range, fg_json_text(commit, "id"),
				    fg_json_text(commit, "message"),
				    fg_json_text(commit, "author_name"),
				    fg_json_time(commit, "committed_date"));
		parent = cJSON_GetArrayItem(fg_json_get(commit, "parent_ids"), 0);
		next = fg_map_finds(&hashes, fg_json_string(parent));
	}
	fg_commit_range_reverse(range);
	fg_map_release(&hashes);
	free(commits.items);
}

bool fg_gitlab_compare(void *self, const char *good, const char *bad, struct fg_commit_range *range,
		       struct fg_remote_error *error)
{
	struct fg_gitlab_project *project = self;

	if (!fg_gitlab_get(project, fg_format("repository/compare?from=%s&to=%s", good, bad),
			   error))
		return fg_remote_fail(error, error->failure,
				      "GitLab cannot compare %.12s with %.12s: %s", good, bad,
				      error->message);
	add_first_parents(project->reply.json, good, range);
	range->truncated = !add_files(fg_json_get(project->reply.json, "diffs"), &range->files) ||
			   fg_json_flag(project->reply.json, "compare_timeout");
	size_t count = range->commits.count;

	for (size_t i = 0; count > 1 && count <= OPENED_COMMITS && i < count; i++) {
		struct fg_commit *commit = &range->commits.items[i];

		if (!fg_gitlab_list(project, fg_format("repository/commits/%s/diff", commit->hash),
				    error))
			break;
		commit->files_known = add_files(project->reply.json, &commit->files);
	}
	return true;
}

bool fg_gitlab_find_merge_request(void *self, struct fg_commit *commit,
				  struct fg_remote_error *error)
{
	struct fg_gitlab_project *project = self;
	const cJSON *request;

	if (!fg_gitlab_list(project,
			    fg_format("repository/commits/%s/merge_requests", commit->hash), error))
		return false;
	cJSON_ArrayForEach (request, project->reply.json)
		if (fg_json_is(request, "state", "merged")) {
			commit->pull_request = fg_json_count(request, "iid");
			commit->pull_request_url = fg_strdup(fg_json_text(request, "web_url"));
			break;
		}
	return true;
}
