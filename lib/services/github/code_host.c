/* GitHub as a code host, for reading: branches and files. */
#include "http/url.h"
#include "services/github/repo.h"
#include "services/rest/files.h"

#include <stdlib.h>

/* GitHub cuts a folder's listing at this many entries, and does not say that it did. */
enum { FOLDER_LIMIT = 1000 };

static bool default_branch(void *self, char **name, struct fg_remote_error *error)
{
	struct fg_github_repo *repo = self;

	if (!fg_github_repo_describe(repo, error))
		return false;
	const char *branch = fg_json_text(repo->reply.json, "default_branch");

	if (!*branch)
		return fg_remote_fail(error, FG_REMOTE_UNREADABLE,
				      "the reply about %s names no default branch; check --api",
				      repo->client->project);
	*name = fg_strdup(branch);
	return true;
}

static bool branch_tip(void *self, const char *branch, char **commit, struct fg_remote_error *error)
{
	struct fg_github_repo *repo = self;
	char *name = fg_url_escape_path(branch);
	bool found = fg_github_repo_get(repo, fg_format("git/ref/heads/%s", name), error);

	*commit = found ? fg_strdup(fg_json_text(repo->reply.json, "object.sha")) : NULL;
	free(name);
	/* A repository with no commits answers 409. */
	return found || repo->reply.http.status == 404 || repo->reply.http.status == 409;
}

/*
 * Leaves a file, or a folder's array of entries, in repo->reply.json. It skips the ETag cache,
 * because an address with a commit in it would never be asked for again.
 */
static bool get_contents(struct fg_github_repo *repo, const char *path, const char *ref,
			 struct fg_remote_error *error)
{
	char *name = fg_url_escape_path(path), *at = fg_url_escape(ref);
	const char *cache = repo->client->cache;

	repo->client->cache = NULL;
	bool found = fg_github_repo_get(repo, fg_format("contents/%s?ref=%s", name, at), error);

	repo->client->cache = cache;
	free(name);
	free(at);
	return found;
}

/* GitHub sends a file in base64, and sends nothing of one that is over 1 MB. */
static bool decode_text(const cJSON *file, char **text, struct fg_remote_error *error)
{
	*text = fg_rest_decode_file(file);
	if (*text)
		return true;
	return fg_remote_fail(
		error, FG_REMOTE_UNREADABLE,
		"%s in the repository is over 1 MB or is not plain text; split it, or "
		"save it as UTF-8",
		fg_json_text(file, "path"));
}

static bool read_file(void *self, const char *path, const char *ref, char **text,
		      struct fg_remote_error *error)
{
	struct fg_github_repo *repo = self;

	*text = NULL;
	if (!get_contents(repo, path, ref, error))
		return repo->reply.http.status == 404;
	return !fg_json_is(repo->reply.json, "type", "file") ||
	       decode_text(repo->reply.json, text, error);
}

static bool read_entry(struct fg_github_repo *repo, const cJSON *entry, const char *commit,
		       fg_repo_files *files, struct fg_remote_error *error)
{
	const char *path = fg_json_text(entry, "path"), *hash = fg_json_text(entry, "sha");
	char *text = fg_rest_load_blob(repo->client, hash);

	if (!text && get_contents(repo, path, commit, error) &&
	    decode_text(repo->reply.json, &text, error))
		fg_rest_save_blob(repo->client, hash, text);
	if (text)
		FG_PUSH(*files, (struct fg_repo_file){ fg_strdup(path), text });
	return text != NULL;
}

static bool read_tree(void *self, const char *path, const char *commit,
		      bool (*skip)(const char *name), fg_repo_files *files,
		      struct fg_remote_error *error)
{
	struct fg_github_repo *repo = self;

	if (!get_contents(repo, path, commit, error))
		return repo->reply.http.status == 404;
	cJSON *entries = repo->reply.json, *entry;
	bool read = true;

	if (!cJSON_IsArray(entries)) {
		char *text = NULL;

		if (decode_text(entries, &text, error))
			FG_PUSH(*files, (struct fg_repo_file){ fg_strdup(path), text });
		return text != NULL;
	}
	if (cJSON_GetArraySize(entries) >= FOLDER_LIMIT)
		return fg_remote_fail(
			error, FG_REMOTE_UNREADABLE,
			"%s in the repository has %d files or more, which GitHub does "
			"not list; join them, or move some into subfolders",
			path, FOLDER_LIMIT);
	repo->reply.json = NULL; /* the requests below would delete it */
	cJSON_ArrayForEach (entry, entries) {
		if (!read || skip(fg_json_text(entry, "name")))
			continue;
		if (fg_json_is(entry, "type", "dir"))
			read = read_tree(repo, fg_json_text(entry, "path"), commit, skip, files,
					 error);
		else if (fg_json_is(entry, "type", "file"))
			read = read_entry(repo, entry, commit, files, error);
	}
	cJSON_Delete(entries);
	return read;
}

struct fg_code_host fg_github_code_host(struct fg_github_repo *repo)
{
	static const char *const codeowners_paths[] = { ".github/CODEOWNERS", "CODEOWNERS",
							"docs/CODEOWNERS", NULL };

	return (struct fg_code_host){ .self = repo,
				      .codeowners_paths = codeowners_paths,
				      .change_noun = "pull request",
				      .comment_limit = 65000,
				      .default_branch = default_branch,
				      .branch_tip = branch_tip,
				      .read_file = read_file,
				      .read_tree = read_tree,
				      .compare = fg_github_compare,
				      .find_pull_request = fg_github_find_pull_request,
				      .find_open_change = fg_github_find_open_change,
				      .list_comments = fg_github_list_comments };
}
