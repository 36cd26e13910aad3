/* GitLab as a tracker, a code host and CI, for writing. No other code changes anything there. */
#include "services/gitlab/gitlab.h"
#include "services/gitlab/project.h"
#include "services/gitlab/text.h"

#include <stdlib.h>
#include <string.h>

static void guard(cJSON *request, const char *key, char *(*guarded)(const char *text))
{
	if (!fg_json_get(request, key))
		return;
	char *text = guarded(fg_json_text(request, key));

	fg_json_set_text(request, key, text);
	free(text);
}

/* Every write goes through here, so no text reaches GitLab unguarded. */
static bool send_write(struct fg_gitlab_project *project, const char *method, char *path,
		       cJSON *request, struct fg_remote_error *error)
{
	guard(request, "title", fg_gitlab_guard_title);
	guard(request, "description", fg_gitlab_guard_body);
	guard(request, "body", fg_gitlab_guard_body);
	if (fg_rest_write(&project->client, method, path, request, &project->reply, error))
		return true;
	if (project->reply.http.status == 400 || project->reply.http.status == 409)
		error->failure = FG_REMOTE_INVALID;
	return false;
}

static cJSON *with_text(const char *key, const char *text)
{
	cJSON *request = fg_json_object();

	fg_json_set_text(request, key, text);
	return request;
}

/* A request that gives `ticket` a new description. */
static cJSON *with_description(const struct fg_ticket *ticket, const char *body)
{
	if (ticket->id.kind == FG_TICKET_KIND_ISSUE)
		return with_text("description", body);
	char *lines = fg_gitlab_guard_body(body);
	char *description = fg_gitlab_guard_closing(lines, *ticket->id.text ? ticket->body : "");
	cJSON *request = with_text("description", description);

	free(description);
	free(lines);
	return request;
}

static char *path_of(const struct fg_ticket_id *id, const char *below)
{
	return fg_format("%s/%s%s", fg_gitlab_collection(id->kind), id->text, below);
}

static bool open_ticket(struct fg_gitlab_project *project, cJSON *request, const char *title,
			struct fg_ticket *ticket, struct fg_remote_error *error)
{
	fg_json_set_text(request, "title", title);
	if (!send_write(project, "POST", fg_strdup(fg_gitlab_collection(ticket->id.kind)), request,
			error))
		return false;
	if (!fg_json_count(project->reply.json, "iid"))
		return fg_remote_fail(error, FG_REMOTE_INVALID,
				      "the reply names no ticket; check --api");
	fg_gitlab_read_ticket(project, project->reply.json, ticket);
	return true;
}

static bool open_issue(void *self, const char *title, const char *body, const char *const *labels,
		       struct fg_ticket *ticket, struct fg_remote_error *error)
{
	struct fg_gitlab_project *project = self;
	struct fg_buf joined = { 0 };

	if (project->disabled[FG_TICKET_KIND_ISSUE])
		return fg_remote_fail(
			error, FG_REMOTE_REFUSED,
			"the project has issues turned off; turn them on under Settings > "
			"General > Visibility");
	cJSON *request = with_description(ticket, body);

	for (; *labels; labels++)
		fg_buf_addf(&joined, "%s%s", joined.length ? "," : "", *labels);
	fg_json_set_text(request, "labels", fg_buf_text(&joined));
	fg_buf_release(&joined);
	return open_ticket(project, request, title, ticket, error);
}

static bool update(void *self, struct fg_ticket *ticket, const char *body,
		   enum fg_ticket_state state, struct fg_remote_error *error)
{
	struct fg_gitlab_project *project = self;
	cJSON *request = with_description(ticket, body);

	if (state != ticket->state)
		fg_json_set_text(request, "state_event",
				 state == FG_TICKET_CLOSED ? "close" : "reopen");
	if (!send_write(project, "PUT", path_of(&ticket->id, ""), request, error))
		return false;
	fg_gitlab_read_ticket(project, project->reply.json, ticket);
	return true;
}

static bool comment_once(void *self, const struct fg_ticket_id *id, const char *text,
			 struct fg_remote_error *error)
{
	char *first_line = fg_strndup(text, strcspn(text, "\n"));
	fg_change_comments notes = { 0 };
	bool listed = fg_gitlab_list_notes(self, id->kind, id->text, first_line, &notes, error);

	free(first_line);
	return listed && (notes.count || send_write(self, "POST", path_of(id, "/notes"),
						    with_text("body", text), error));
}

static bool add_label(void *self, const struct fg_ticket_id *id, const char *label,
		      struct fg_remote_error *error)
{
	return send_write(self, "PUT", path_of(id, ""), with_text("add_labels", label), error);
}

static bool create_branch(void *self, const char *branch, const char *commit,
			  struct fg_remote_error *error)
{
	cJSON *request = with_text("branch", branch);

	fg_json_set_text(request, "ref", commit);
	return send_write(self, "POST", fg_strdup("repository/branches"), request, error);
}

/*
 * GitLab's API can neither merge branches nor move one. So a branch that has only fallen behind is
 * made again, unless a merge request targets it. Any other is left as it is.
 */
static bool update_branch(void *self, const char *branch, const char *from, const char *message,
			  struct fg_remote_error *error)
{
	struct fg_gitlab_project *project = self;
	const char *name = fg_gitlab_escape(project, branch), *tips[2];
	const char *const names[] = { name, fg_gitlab_escape(project, from) };

	(void)message;
	for (size_t i = 0; i < FG_LENGTH(names); i++) {
		if (!fg_gitlab_get(project, fg_format("repository/branches/%s", names[i]), error))
			return fg_rest_is_gone(&project->reply);
		tips[i] = fg_gitlab_escape(project, fg_json_text(project->reply.json, "commit.id"));
	}
	if (fg_equal(tips[0], tips[1]))
		return true;
	if (!fg_gitlab_get(project,
			   fg_format("repository/merge_base?refs%%5B%%5D=%s&refs%%5B%%5D=%s",
				     tips[0], tips[1]),
			   error))
		return false;
	if (!fg_json_is(project->reply.json, "id", tips[0]))
		return true;
	if (!fg_gitlab_list(
		    project,
		    fg_format("merge_requests?scope=all&state=opened&target_branch=%s", name),
		    error))
		return false;
	if (project->reply.json->child)
		return true;
	/* The last of those may have been merged since the branch was read. */
	if (!fg_gitlab_get(project, fg_format("repository/branches/%s", name), error))
		return false;
	return !fg_json_is(project->reply.json, "commit.id", tips[0]) ||
	       (send_write(project, "DELETE", fg_format("repository/branches/%s", name), NULL,
			   error) &&
		create_branch(project, branch, tips[1], error));
}

/* GitLab must be told whether a file is new. With `last_commit_id` it overwrites nobody's edit. */
static bool add_action(struct fg_gitlab_project *project, cJSON *actions,
		       const struct fg_code_host_push *push, const struct fg_repo_file *file,
		       struct fg_remote_error *error)
{
	bool exists = fg_gitlab_get_file(project, file->path, push->parent, error);

	if (!exists && project->reply.http.status != 404)
		return false;
	if (!exists && !file->text)
		return true;
	cJSON *action = fg_json_set_object(actions, NULL);

	fg_json_set_text(action, "action", !file->text ? "delete" : exists ? "update" : "create");
	fg_json_set_text(action, "file_path", file->path);
	if (file->text)
		fg_json_set_text(action, "content", file->text);
	if (exists && !push->force)
		fg_json_copy(action, "last_commit_id", project->reply.json, "last_commit_id");
	return true;
}

static bool push_commit(void *self, const struct fg_code_host_push *push,
			struct fg_remote_error *error)
{
	cJSON *request = with_text("branch", push->branch);
	cJSON *actions = fg_json_set_array(request, "actions");

	for (size_t i = 0; i < push->files->count; i++)
		if (!add_action(self, actions, push, &push->files->items[i], error)) {
			cJSON_Delete(request);
			return false;
		}
	fg_json_set_text(request, "commit_message", push->message);
	if (push->force) {
		fg_json_set_text(request, "start_sha", push->parent);
		fg_json_set_flag(request, "force", true);
	}
	return send_write(self, "POST", fg_strdup("repository/commits"), request, error);
}

static bool find_change(void *self, const char *branch, struct fg_ticket *found,
			struct fg_remote_error *error)
{
	struct fg_gitlab_project *project = self;
	const cJSON *request;

	if (!fg_gitlab_list(project,
			    fg_format("merge_requests?scope=all&state=all&source_branch=%s",
				      fg_gitlab_escape(project, branch)),
			    error))
		return false;
	/* A fork may have a branch of the same name. */
	cJSON_ArrayForEach (request, project->reply.json)
		if (fg_equal(fg_ci_id_read(request, "source_project_id").text, project->id.text)) {
			fg_gitlab_read_ticket(project, request, found);
			break;
		}
	return true;
}

static bool open_change(void *self, const struct fg_code_host_change *change,
			struct fg_ticket *ticket, struct fg_remote_error *error)
{
	struct fg_gitlab_project *project = self;
	cJSON *request = with_description(ticket, change->body);

	fg_json_set_text(request, "source_branch", change->branch);
	fg_json_set_text(request, "target_branch", change->base);
	if (open_ticket(project, request, change->title, ticket, error))
		return true;
	return error->forbidden &&
	       fg_remote_advise(
		       error,
		       fg_format("%s/-/merge_requests/new?merge_request%%5Bsource_branch%%5D=%s&"
				 "merge_request%%5Btarget_branch%%5D=%s",
				 project->web_url, fg_gitlab_escape(project, change->branch),
				 fg_gitlab_escape(project, change->base)),
		       "its branch is ready, so you can open it yourself");
}

static bool add_comment(void *self, const char *change, const char *body,
			struct fg_remote_error *error)
{
	return send_write(self, "POST", fg_format("merge_requests/%s/notes", change),
			  with_text("body", body), error);
}

static bool edit_comment(void *self, const char *change, const char *comment, const char *body,
			 struct fg_remote_error *error)
{
	struct fg_gitlab_project *project = self;

	if (send_write(project, "PUT", fg_format("merge_requests/%s/notes/%s", change, comment),
		       with_text("body", body), error))
		return true;
	if (fg_rest_is_gone(&project->reply))
		error->failure = FG_REMOTE_TRANSIENT;
	return false;
}

static bool delete_comment(void *self, const char *change, const char *comment,
			   struct fg_remote_error *error)
{
	struct fg_gitlab_project *project = self;

	return send_write(project, "DELETE",
			  fg_format("merge_requests/%s/notes/%s", change, comment), NULL, error) ||
	       fg_rest_is_gone(&project->reply);
}

/* A job that somebody else has just retried is "not retryable". So is any job of a merge train. */
static bool retry_job(struct fg_gitlab_project *project, const cJSON *job,
		      struct fg_remote_error *error)
{
	if (fg_starts_with(fg_json_text(job, "ref"), "refs/merge-requests/") &&
	    fg_ends_with(fg_json_text(job, "ref"), "/train"))
		return fg_remote_fail(error, FG_REMOTE_REFUSED,
				      "a merge train's pipeline cannot be retried; add the merge "
				      "request to the train again");
	return send_write(project, "POST",
			  fg_format("jobs/%s/retry", fg_ci_id_read(job, "id").text), NULL, error) ||
	       (error->forbidden &&
		strstr(fg_json_text(project->reply.json, "message"), "not retryable"));
}

/* Never the whole pipeline, which would also start a deployment that a person has cancelled. */
static bool rerun_failed_jobs(void *self, const char *run, struct fg_remote_error *error)
{
	struct fg_gitlab_project *project = self;

	if (!fg_gitlab_list(
		    project,
		    fg_format("pipelines/%s/jobs?scope=failed", fg_gitlab_escape(project, run)),
		    error))
		return false;
	cJSON *jobs = fg_gitlab_take_reply(project), *job;
	bool started = true;

	cJSON_ArrayForEach (job, jobs)
		if (started && !fg_json_flag(job, "allow_failure") &&
		    fg_json_get(job, "started_at"))
			started = retry_job(project, job, error);
	cJSON_Delete(jobs);
	return started;
}

/* Whoever writes has read the tickets or the merge request first, so the project is described. */
struct fg_service_writers fg_gitlab_writers(const struct fg_service *service)
{
	void *project = service->tracker.self;

	return (struct fg_service_writers){
		.ci = { .self = project, .rerun_failed_jobs = rerun_failed_jobs },
		.tracker = { .self = project,
			     .open_issue = open_issue,
			     .update = update,
			     .comment_once = comment_once,
			     .add_label = add_label },
		.host = { .self = project,
			  .create_branch = create_branch,
			  .push = push_commit,
			  .update_branch = update_branch,
			  .find_change = find_change,
			  .open_change = open_change,
			  .add_comment = add_comment,
			  .edit_comment = edit_comment,
			  .delete_comment = delete_comment },
	};
}
