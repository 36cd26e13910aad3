/* The two functions of the code host's table that read a pull request and its comments. */
#include "http/url.h"
#include "services/github/repo.h"

#include <stdlib.h>

static bool find_by_number(struct fg_github_repo *repo, const struct fg_change_head *head,
			   struct fg_open_change *found, struct fg_remote_error *error)
{
	if (!fg_github_repo_get(repo, fg_format("pulls/%ld", strtol(head->pull_request, NULL, 10)),
				error))
		return fg_rest_is_gone(&repo->reply);
	if (fg_json_is(repo->reply.json, "state", "open")) {
		found->id = fg_ci_id_read(repo->reply.json, "number");
		found->moved_on = !fg_json_is(repo->reply.json, "head.sha", head->commit);
	}
	return true;
}

/* A run names no pull request if it is a fork's, and a number from the fork could be anybody's. */
bool fg_github_find_open_change(void *self, const struct fg_change_head *head,
				struct fg_open_change *found, struct fg_remote_error *error)
{
	struct fg_github_repo *repo = self;
	const cJSON *pull;

	*found = (struct fg_open_change){ 0 };
	if (head->pull_request && *head->pull_request)
		return find_by_number(repo, head, found, error);
	if (!*head->owner || !*head->branch)
		return true;
	char *label = fg_format("%s:%s", head->owner, head->branch), *value = fg_url_escape(label);
	char *path = fg_format("pulls?state=open&sort=created&direction=asc&head=%s", value);

	free(label);
	free(value);
	if (!fg_github_repo_list(repo, path, error))
		return false;
	cJSON_ArrayForEach (pull, repo->reply.json)
		if (fg_equal(fg_ci_id_read(pull, "head.repo.id").text, head->repository) &&
		    fg_json_is(pull, "head.ref", head->branch)) {
			found->id = fg_ci_id_read(pull, "number");
			found->moved_on = !fg_json_is(pull, "head.sha", head->commit);
			break;
		}
	return true;
}

bool fg_github_list_comments(void *self, const char *change, const char *prefix,
			     fg_change_comments *comments, struct fg_remote_error *error)
{
	struct fg_github_repo *repo = self;
	const cJSON *item;

	if (!fg_github_find_authors(repo, error) ||
	    !fg_github_repo_list(repo, fg_format("issues/%s/comments", change), error))
		return false;
	cJSON_ArrayForEach (item, repo->reply.json) {
		struct fg_change_comment comment = { .id = fg_ci_id_read(item, "id") };
		const char *body = fg_json_text(item, "body");

		/* A page that shifts may show a comment twice. The ids rise with time. */
		if (!fg_starts_with(body, prefix) ||
		    !fg_github_repo_trusts(repo, fg_json_text(item, "user.login")) ||
		    (comments->count &&
		     fg_natural_compare(comments->items[comments->count - 1].id.text,
					comment.id.text) >= 0))
			continue;
		comment.body = fg_arena_strdup(&repo->arena, body);
		FG_LIST_ADD(&repo->arena, *comments, comment);
	}
	return true;
}
