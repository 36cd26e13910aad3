/* GitHub as a tracker, a code host and CI, for writing. No other code changes anything there. */
#include "http/retry.h"
#include "http/url.h"
#include "services/github/github.h"
#include "services/github/repo.h"

#include <stdlib.h>
#include <string.h>

/* GitHub asks for a second between writes. */
static bool send_write(struct fg_github_repo *repo, const char *method, char *path, cJSON *body,
		       struct fg_remote_error *error)
{
	if (repo->has_written)
		fg_http_sleep(1);
	repo->has_written = true;
	return fg_rest_write(repo->client, method, path, body, &repo->reply, error);
}

static bool open_ticket(struct fg_github_repo *repo, const char *path, cJSON *request,
			const char *title, const char *body, struct fg_ticket *ticket,
			struct fg_remote_error *error)
{
	fg_json_set_text(request, "title", title);
	fg_json_set_text(request, "body", body);
	if (!send_write(repo, "POST", fg_strdup(path), request, error))
		return false;
	if (!fg_json_count(repo->reply.json, "number"))
		return fg_remote_fail(error, FG_REMOTE_INVALID,
				      "the reply names no ticket; check --api");
	fg_github_read_ticket(repo, repo->reply.json, ticket);
	return true;
}

static cJSON *with_labels(const char *const *labels)
{
	cJSON *request = fg_json_object(), *array = fg_json_set_array(request, "labels");

	for (; *labels; labels++)
		fg_json_set_text(array, NULL, *labels);
	return request;
}

static bool open_issue(void *self, const char *title, const char *body, const char *const *labels,
		       struct fg_ticket *ticket, struct fg_remote_error *error)
{
	if (!open_ticket(self, "issues", with_labels(labels), title, body, ticket, error))
		return false;
	if (!ticket->labelled)
		fg_warn("GitHub dropped the label of #%s, as it does without push access; FlakeGuard "
			"does not need it",
			ticket->id.text);
	return true;
}

static bool update(void *self, struct fg_ticket *ticket, const char *body,
		   enum fg_ticket_state state, struct fg_remote_error *error)
{
	struct fg_github_repo *repo = self;
	bool is_issue = ticket->id.kind == FG_TICKET_KIND_ISSUE, closes = state == FG_TICKET_CLOSED;
	cJSON *request = fg_json_object();

	fg_json_set_text(request, "body", body);
	if (state != ticket->state) {
		fg_json_set_text(request, "state", closes ? "closed" : "open");
		if (is_issue)
			fg_json_set_text(request, "state_reason",
					 closes ? "completed" : "reopened");
	}
	if (!send_write(repo, "PATCH",
			fg_format("%s/%s", is_issue ? "issues" : "pulls", ticket->id.text), request,
			error))
		return false;
	fg_github_read_ticket(repo, repo->reply.json, ticket);
	return true;
}

static cJSON *with_body(const char *body)
{
	cJSON *request = fg_json_object();

	fg_json_set_text(request, "body", body);
	return request;
}

static bool add_comment(void *self, const char *issue, const char *body,
			struct fg_remote_error *error)
{
	return send_write(self, "POST", fg_format("issues/%s/comments", issue), with_body(body),
			  error);
}

static bool comment_once(void *self, const struct fg_ticket_id *id, const char *text,
			 struct fg_remote_error *error)
{
	struct fg_github_repo *repo = self;
	const cJSON *comment;

	if (!fg_github_repo_list(repo, fg_format("issues/%s/comments", id->text), error))
		return false;
	cJSON_ArrayForEach (comment, repo->reply.json)
		if (fg_github_repo_trusts(repo, fg_json_text(comment, "user.login")) &&
		    !strncmp(fg_json_text(comment, "body"), text, strcspn(text, "\n")))
			return true;
	return add_comment(repo, id->text, text, error);
}

static bool add_label(void *self, const struct fg_ticket_id *id, const char *label,
		      struct fg_remote_error *error)
{
	return send_write(self, "POST", fg_format("issues/%s/labels", id->text),
			  with_labels((const char *[]){ label, NULL }), error);
}

static struct fg_tracker_writer tracker_writer(struct fg_github_repo *repo)
{
	return (struct fg_tracker_writer){ .self = repo,
					   .open_issue = open_issue,
					   .update = update,
					   .comment_once = comment_once,
					   .add_label = add_label };
}

/* These two leave the hash of what they made in repo->reply.json, as `sha`. */

static bool make_tree(struct fg_github_repo *repo, const struct fg_code_host_push *push,
		      struct fg_remote_error *error)
{
	char *parent = fg_url_escape(push->parent);
	bool read = fg_github_repo_get(repo, fg_format("git/commits/%s", parent), error);

	free(parent);
	if (!read)
		return false;
	const char *base_tree = fg_json_text(repo->reply.json, "tree.sha");

	/* Without a base tree, the commit would delete every other file. */
	if (!*base_tree)
		return fg_remote_fail(error, FG_REMOTE_INVALID,
				      "GitHub names no tree for the branch's commit");
	cJSON *request = fg_json_object(), *entries = fg_json_set_array(request, "tree");

	fg_json_set_text(request, "base_tree", base_tree);
	for (size_t i = 0; i < push->files->count; i++) {
		const struct fg_repo_file *file = &push->files->items[i];
		cJSON *entry = fg_json_set_object(entries, NULL);

		fg_json_set_text(entry, "path", file->path);
		fg_json_set_text(entry, "mode", "100644");
		fg_json_set_text(entry, "type", "blob");
		if (file->text)
			fg_json_set_text(entry, "content", file->text);
		else
			fg_json_set(entry, "sha", cJSON_CreateNull());
	}
	return send_write(repo, "POST", fg_strdup("git/trees"), request, error);
}

static bool make_commit(struct fg_github_repo *repo, const struct fg_code_host_push *push,
			struct fg_remote_error *error)
{
	if (!make_tree(repo, push, error))
		return false;
	cJSON *request = fg_json_object();

	fg_json_set_text(request, "message", push->message);
	fg_json_set_text(request, "tree", fg_json_text(repo->reply.json, "sha"));
	fg_json_set_text(fg_json_set_array(request, "parents"), NULL, push->parent);
	return send_write(repo, "POST", fg_strdup("git/commits"), request, error);
}

static bool create_branch(void *self, const char *branch, const char *commit,
			  struct fg_remote_error *error)
{
	cJSON *request = fg_json_object();

	fg_json_set_textf(request, "ref", "refs/heads/%s", branch);
	fg_json_set_text(request, "sha", commit);
	return send_write(self, "POST", fg_strdup("git/refs"), request, error);
}

static bool point_branch(struct fg_github_repo *repo, const struct fg_code_host_push *push,
			 const char *commit, struct fg_remote_error *error)
{
	char *tip = NULL;

	if (push->force && !fg_github_code_host(repo).branch_tip(repo, push->branch, &tip, error))
		return false;
	if (push->force && !tip)
		return create_branch(repo, push->branch, commit, error);
	char *name = fg_url_escape_path(push->branch), *path = fg_format("git/refs/heads/%s", name);
	cJSON *request = fg_json_object();

	fg_json_set_text(request, "sha", commit);
	fg_json_set_flag(request, "force", push->force);
	free(name);
	free(tip);
	return send_write(repo, "PATCH", path, request, error);
}

static bool push_commit(void *self, const struct fg_code_host_push *push,
			struct fg_remote_error *error)
{
	struct fg_github_repo *repo = self;

	return make_commit(repo, push, error) &&
	       point_branch(repo, push,
			    fg_arena_strdup(&repo->arena, fg_json_text(repo->reply.json, "sha")),
			    error);
}

static bool update_branch(void *self, const char *branch, const char *from, const char *message,
			  struct fg_remote_error *error)
{
	struct fg_github_repo *repo = self;
	char *base = fg_url_escape_path(from), *head = fg_url_escape_path(branch);
	bool read = fg_github_repo_get(repo, fg_format("compare/%s...%s?per_page=1", base, head),
				       error);

	free(base);
	free(head);
	/* A branch that does not exist yet will be made from the default branch. */
	if (!read || !fg_json_count(repo->reply.json, "behind_by"))
		return read || fg_rest_is_gone(&repo->reply);
	const char *tip =
		fg_arena_strdup(&repo->arena, fg_json_text(repo->reply.json, "base_commit.sha"));

	if (!fg_json_count(repo->reply.json, "ahead_by"))
		return point_branch(repo, &(struct fg_code_host_push){ .branch = branch }, tip,
				    error);
	cJSON *request = fg_json_object();

	fg_json_set_text(request, "base", branch);
	fg_json_set_text(request, "head", tip);
	fg_json_set_text(request, "commit_message", message);
	return send_write(repo, "POST", fg_strdup("merges"), request, error);
}

static bool find_change(void *self, const char *branch, struct fg_ticket *found,
			struct fg_remote_error *error)
{
	struct fg_github_repo *repo = self;

	if (!repo->owner && !fg_github_repo_describe(repo, error))
		return false;
	char *head = fg_format("%s:%s", repo->owner, branch), *value = fg_url_escape(head);
	bool read = fg_github_repo_list(repo, fg_format("pulls?state=all&head=%s", value), error);

	if (read && repo->reply.json->child)
		fg_github_read_ticket(repo, repo->reply.json->child, found);
	free(head);
	free(value);
	return read;
}

static bool open_change(void *self, const struct fg_code_host_change *change,
			struct fg_ticket *ticket, struct fg_remote_error *error)
{
	struct fg_github_repo *repo = self;
	cJSON *request = fg_json_object();

	fg_json_set_text(request, "head", change->branch);
	fg_json_set_text(request, "base", change->base);
	if (open_ticket(repo, "pulls", request, change->title, change->body, ticket, error))
		return true;
	if (fg_remote_is_transient(error) || !repo->web_url)
		return false;
	bool is_setting = strstr(fg_json_text(repo->reply.json, "message"), "not permitted");
	char *base = fg_url_escape_path(change->base), *head = fg_url_escape_path(change->branch);

	fg_remote_advise(error, fg_format("%s/compare/%s...%s?expand=1", repo->web_url, base, head),
			 "%sopen it yourself from its branch",
			 is_setting ? "turn on 'Allow GitHub Actions to create and approve pull "
				      "requests' under Settings, Actions, General, or "
				    : "");
	free(base);
	free(head);
	return false;
}

static bool edit_comment(void *self, const char *change, const char *comment, const char *body,
			 struct fg_remote_error *error)
{
	struct fg_github_repo *repo = self;

	(void)change;
	if (send_write(repo, "PATCH", fg_format("issues/comments/%s", comment), with_body(body),
		       error))
		return true;
	if (fg_rest_is_gone(&repo->reply))
		error->failure = FG_REMOTE_TRANSIENT;
	return false;
}

static bool delete_comment(void *self, const char *change, const char *comment,
			   struct fg_remote_error *error)
{
	struct fg_github_repo *repo = self;

	(void)change;
	return send_write(repo, "DELETE", fg_format("issues/comments/%s", comment), NULL, error) ||
	       fg_rest_is_gone(&repo->reply);
}

static struct fg_code_host_writer code_host_writer(struct fg_github_repo *repo)
{
	return (struct fg_code_host_writer){ .self = repo,
					     .create_branch = create_branch,
					     .push = push_commit,
					     .update_branch = update_branch,
					     .find_change = find_change,
					     .open_change = open_change,
					     .add_comment = add_comment,
					     .edit_comment = edit_comment,
					     .delete_comment = delete_comment };
}

/* Never ".../rerun", which repeats every job and deletes the reports of the earlier attempt. */
static bool rerun_failed_jobs(void *self, const char *run, struct fg_remote_error *error)
{
	struct fg_github_repo *repo = self;
	char *id = fg_url_escape(run), *path = fg_format("actions/runs/%s/rerun-failed-jobs", id);

	free(id);
	return send_write(repo, "POST", path, fg_json_object(), error) ||
	       (error->forbidden &&
		strstr(fg_json_text(repo->reply.json, "message"), "already running"));
}

static struct fg_ci_writer ci_writer(struct fg_github_repo *repo)
{
	return (struct fg_ci_writer){ .self = repo, .rerun_failed_jobs = rerun_failed_jobs };
}

struct fg_service_writers fg_github_writers(const struct fg_service *service)
{
	struct fg_github_repo *repo = service->tracker.self;

	return (struct fg_service_writers){ .ci = ci_writer(repo),
					    .tracker = tracker_writer(repo),
					    .host = code_host_writer(repo) };
}
