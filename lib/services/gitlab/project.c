#include "services/gitlab/project.h"

#include "http/url.h"

#include <stdlib.h>

bool fg_gitlab_get(struct fg_gitlab_project *project, char *path, struct fg_remote_error *error)
{
	return fg_rest_read(&project->client, path, &project->reply, error);
}

bool fg_gitlab_list(struct fg_gitlab_project *project, char *path, struct fg_remote_error *error)
{
	return fg_rest_read_array(&project->client, path, &project->reply, error);
}

cJSON *fg_gitlab_take_reply(struct fg_gitlab_project *project)
{
	cJSON *json = project->reply.json;

	project->reply.json = NULL;
	return json;
}

const char *fg_gitlab_escape(struct fg_gitlab_project *project, const char *text)
{
	char *escaped = fg_url_escape(text);
	const char *kept = fg_arena_strdup(&project->arena, escaped);

	free(escaped);
	return kept;
}

static const char *keep(struct fg_gitlab_project *project, const char *key)
{
	return fg_arena_strdup(&project->arena, fg_json_text(project->reply.json, key));
}

bool fg_gitlab_describe(struct fg_gitlab_project *project, struct fg_remote_error *error)
{
	struct fg_rest *client = &project->client;

	if (*project->id.text)
		return true;
	if (!fg_gitlab_get(project, fg_strdup(""), error))
		return project->reply.http.status == 404 &&
		       fg_remote_fail(error, FG_REMOTE_REFUSED,
				      "GitLab has no project %s that %s, or %s is wrong (%s)",
				      client->project,
				      client->has_token ? "the token can see" : "is public",
				      client->settings->api_flag, project->reply.problem);
	const cJSON *json = project->reply.json;

	project->id = fg_ci_id_read(json, "id");
	if (!*project->id.text)
		return fg_remote_fail(error, FG_REMOTE_UNREADABLE,
				      "the reply for %s describes no project; check %s",
				      client->project, client->settings->api_flag);
	project->path = keep(project, "path_with_namespace");
	project->web_url = keep(project, "web_url");
	project->default_branch = keep(project, "default_branch");
	project->disabled[FG_TICKET_KIND_ISSUE] =
		fg_json_is(json, "issues_access_level", "disabled");
	project->disabled[FG_TICKET_KIND_CHANGE] =
		fg_json_is(json, "merge_requests_access_level", "disabled");
	free(client->project_url);
	client->project_url = fg_format("%s/projects/%s", client->root, project->id.text);
	return true;
}

bool fg_gitlab_find_authors(struct fg_gitlab_project *project, struct fg_remote_error *error)
{
	if (project->user || !project->client.has_token)
		return true;
	if (!fg_gitlab_get(project, fg_strdup("/user"), error))
		return false;
	project->user = keep(project, "username");
	if (*project->user && !fg_strings_have_any_case(&project->authors, project->user))
		fg_strings_add(&project->authors, project->user);
	return true;
}

bool fg_gitlab_is_ours(const struct fg_gitlab_project *project, const cJSON *item)
{
	return fg_strings_have_any_case(&project->authors, fg_json_text(item, "author.username"));
}

void fg_gitlab_project_release(struct fg_gitlab_project *project)
{
	fg_rest_close(&project->client);
	fg_strings_release(&project->authors);
	fg_rest_reply_release(&project->reply);
	fg_arena_release(&project->arena);
}
