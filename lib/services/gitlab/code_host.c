/* GitLab as a code host, for reading: branches, files, and the merge request of a branch. */
#include "services/gitlab/project.h"
#include "services/gitlab/text.h"
#include "services/rest/files.h"

#include <stdlib.h>
#include <string.h>

static bool default_branch(void *self, char **name, struct fg_remote_error *error)
{
	struct fg_gitlab_project *project = self;

	if (!fg_gitlab_describe(project, error))
		return false;
	if (!*project->default_branch)
		return fg_remote_fail(error, FG_REMOTE_UNREADABLE,
				      "GitLab names no default branch of %s; it is empty, or the "
				      "token's role is below Reporter",
				      project->client.project);
	*name = fg_strdup(project->default_branch);
	return true;
}

static bool branch_tip(void *self, const char *branch, char **commit, struct fg_remote_error *error)
{
	struct fg_gitlab_project *project = self;
	bool found = fg_gitlab_get(
		project, fg_format("repository/branches/%s", fg_gitlab_escape(project, branch)),
		error);

	*commit = found ? fg_strdup(fg_json_text(project->reply.json, "commit.id")) : NULL;
	return found || project->reply.http.status == 404;
}

bool fg_gitlab_get_file(struct fg_gitlab_project *project, const char *path, const char *ref,
			struct fg_remote_error *error)
{
	return fg_gitlab_get(project,
			     fg_format("repository/files/%s?ref=%s",
				       fg_gitlab_escape(project, path),
				       fg_gitlab_escape(project, ref)),
			     error);
}

static bool read_file(void *self, const char *path, const char *ref, char **text,
		      struct fg_remote_error *error)
{
	struct fg_gitlab_project *project = self;

	*text = NULL;
	if (!fg_gitlab_get_file(project, path, ref, error))
		return project->reply.http.status == 404;
	*text = fg_rest_decode_file(project->reply.json);
	return *text ||
	       fg_remote_fail(error, FG_REMOTE_UNREADABLE,
			      "%s in the repository is not plain text; save it as UTF-8", path);
}

static bool is_skipped(const char *below, bool (*skip)(const char *name))
{
	char *names = fg_strdup(below), *rest = names;
	bool skipped = false;

	for (const char *name; !skipped && (name = strsep(&rest, "/"));)
		skipped = *name && skip(name);
	free(names);
	return skipped;
}

/* A file that is listed must be there, or a part of the folder would pass for the whole. */
static bool read_entry(struct fg_gitlab_project *project, const cJSON *entry, const char *commit,
		       fg_repo_files *files, struct fg_remote_error *error)
{
	const char *path = fg_json_text(entry, "path"), *hash = fg_json_text(entry, "id");
	char *text = fg_rest_load_blob(&project->client, hash);

	if (!text && read_file(project, path, commit, &text, error) && text)
		fg_rest_save_blob(&project->client, hash, text);
	if (text)
		FG_PUSH(*files, (struct fg_repo_file){ fg_strdup(path), text });
	return text != NULL;
}

static bool read_tree(void *self, const char *path, const char *commit,
		      bool (*skip)(const char *name), fg_repo_files *files,
		      struct fg_remote_error *error)
{
	struct fg_gitlab_project *project = self;
	bool listed = fg_gitlab_list(project,
				     fg_format("repository/tree?recursive=true&path=%s&ref=%s",
					       fg_gitlab_escape(project, path),
					       fg_gitlab_escape(project, commit)),
				     error);

	if (!listed && project->reply.http.status != 404)
		return false;
	/* For what is not a folder, new servers answer 404 and old ones an empty list. */
	if (!listed || !project->reply.json->child) {
		char *text;
		bool read = read_file(project, path, commit, &text, error);

		if (text)
			FG_PUSH(*files, (struct fg_repo_file){ fg_strdup(path), text });
		return read;
	}
	cJSON *entries = fg_gitlab_take_reply(project), *entry;
	bool read = true;

	cJSON_ArrayForEach (entry, entries) {
		const char *name = fg_json_text(entry, "path");
		bool is_link = fg_json_is(entry, "mode", "120000");

		if (read && fg_json_is(entry, "type", "blob") && !is_link &&
		    fg_starts_with(name, path) && !is_skipped(name + strlen(path), skip))
			read = read_entry(project, entry, commit, files, error);
	}
	cJSON_Delete(entries);
	return read;
}

static bool find_by_number(struct fg_gitlab_project *project, const struct fg_change_head *head,
			   struct fg_open_change *found, struct fg_remote_error *error)
{
	if (!fg_gitlab_describe(project, error))
		return false;
	if (!fg_gitlab_get(project,
			   fg_format("merge_requests/%ld", strtol(head->pull_request, NULL, 10)),
			   error))
		return fg_rest_is_gone(&project->reply);
	if (fg_json_is(project->reply.json, "state", "opened")) {
		found->id = fg_ci_id_read(project->reply.json, "iid");
		found->moved_on = !fg_json_is(project->reply.json, "sha", head->commit);
	}
	return true;
}

static bool find_open_change(void *self, const struct fg_change_head *head,
			     struct fg_open_change *found, struct fg_remote_error *error)
{
	struct fg_gitlab_project *project = self;
	const cJSON *request;

	*found = (struct fg_open_change){ 0 };
	if (head->pull_request && *head->pull_request)
		return find_by_number(project, head, found, error);
	if (!*head->branch || !*head->repository)
		return true;
	if (!fg_gitlab_describe(project, error) ||
	    !fg_gitlab_list(project,
			    fg_format("merge_requests?scope=all&state=opened&order_by=created_at&"
				      "sort=asc&source_branch=%s",
				      fg_gitlab_escape(project, head->branch)),
			    error))
		return false;
	cJSON_ArrayForEach (request, project->reply.json)
		if (fg_equal(fg_ci_id_read(request, "source_project_id").text, head->repository) &&
		    fg_json_is(request, "source_branch", head->branch)) {
			found->id = fg_ci_id_read(request, "iid");
			found->moved_on = !fg_json_is(request, "sha", head->commit);
			break;
		}
	return true;
}

static bool list_comments(void *self, const char *change, const char *prefix,
			  fg_change_comments *comments, struct fg_remote_error *error)
{
	return fg_gitlab_list_notes(self, FG_TICKET_KIND_CHANGE, change, prefix, comments, error);
}

struct fg_code_host fg_gitlab_code_host(struct fg_gitlab_project *project)
{
	static const char *const codeowners_paths[] = { "CODEOWNERS", "docs/CODEOWNERS",
							".gitlab/CODEOWNERS", NULL };

	return (struct fg_code_host){ .self = project,
				      .codeowners_paths = codeowners_paths,
				      .codeowners_dialect = FG_CODEOWNERS_GITLAB,
				      .change_noun = "merge request",
				      .comment_limit = 65000,
				      .saved_comment = fg_gitlab_guard_body,
				      .default_branch = default_branch,
				      .branch_tip = branch_tip,
				      .read_file = read_file,
				      .read_tree = read_tree,
				      .compare = fg_gitlab_compare,
				      .find_pull_request = fg_gitlab_find_merge_request,
				      .find_open_change = find_open_change,
				      .list_comments = list_comments };
}
