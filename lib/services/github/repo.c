#include "services/github/repo.h"

#include <stdlib.h>

bool fg_github_repo_get(struct fg_github_repo *repo, char *path, struct fg_remote_error *error)
{
	return fg_rest_read(repo->client, path, &repo->reply, error);
}

bool fg_github_repo_list(struct fg_github_repo *repo, char *path, struct fg_remote_error *error)
{
	return fg_rest_read_array(repo->client, path, &repo->reply, error);
}

bool fg_github_repo_describe(struct fg_github_repo *repo, struct fg_remote_error *error)
{
	if (!fg_github_repo_get(repo, fg_strdup(""), error))
		return false;
	free(repo->web_url);
	free(repo->owner);
	repo->web_url = fg_strdup(fg_json_text(repo->reply.json, "html_url"));
	repo->owner = fg_strdup(fg_json_text(repo->reply.json, "owner.login"));
	return true;
}

void fg_github_repo_release(struct fg_github_repo *repo)
{
	fg_strings_release(&repo->authors);
	fg_arena_release(&repo->arena);
	free(repo->web_url);
	free(repo->owner);
	fg_rest_reply_release(&repo->reply);
}

bool fg_github_list_uncached(struct fg_github_repo *repo, char *path, const char *key, long cap)
{
	const char *cache = repo->client->cache;

	repo->client->cache = NULL;
	bool listed = fg_rest_list(repo->client, path, key, cap, &repo->reply);

	repo->client->cache = cache;
	free(path);
	return listed;
}
