#include "services/github/repo.h"

#include "http/retry.h"

#include <limits.h>
#include <stdlib.h>

bool fg_github_fail(const struct fg_github_reply *reply, struct fg_remote_error *error)
{
	enum fg_remote_failure failure = FG_REMOTE_REFUSED;

	if (reply->unsent)
		failure = FG_REMOTE_UNSENT;
	else if (fg_http_is_transient(&reply->http))
		failure = FG_REMOTE_TRANSIENT;
	else if (reply->http.status == 422)
		failure = FG_REMOTE_INVALID;
	fg_remote_fail(error, failure, "%s", reply->problem);
	error->forbidden = failure == FG_REMOTE_REFUSED && reply->http.status == 403;
	return false;
}

bool fg_github_repo_get(struct fg_github_repo *repo, char *path, struct fg_remote_error *error)
{
	bool read = fg_github_get(repo->client, path, &repo->reply);

	free(path);
	return read || fg_github_fail(&repo->reply, error);
}

bool fg_github_repo_list(struct fg_github_repo *repo, char *path, struct fg_remote_error *error)
{
	bool read = fg_github_list(repo->client, path, NULL, LONG_MAX, &repo->reply);

	free(path);
	return read || fg_github_fail(&repo->reply, error);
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
	fg_github_reply_release(&repo->reply);
}

bool fg_github_list_uncached(struct fg_github_repo *repo, char *path, const char *key, long cap)
{
	const char *cache = repo->client->cache;

	repo->client->cache = NULL;
	bool listed = fg_github_list(repo->client, path, key, cap, &repo->reply);

	repo->client->cache = cache;
	free(path);
	return listed;
}
