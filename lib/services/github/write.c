#include "services/github/write.h"

#include "http/url.h"
#include "services/github/contents.h"
#include "tickets/log_state.h"
#include "tickets/marker.h"

#include <stdlib.h>
#include <string.h>

/* Takes `path` and `body`. GitHub asks for a second between writes. */
static bool send_write(struct fg_writer *writer, const char *method, char *path, cJSON *body)
{
	if (writer->writes++)
		fg_http_sleep(1);
	bool sent = fg_github_send(writer->github, method, path, body, &writer->reply);

	free(path);
	cJSON_Delete(body);
	if (sent && !writer->reply.json) { /* a proxy's page, say: as good as no reply */
		fg_github_reply_release(&writer->reply);
		writer->reply.problem = fg_strdup("the reply is not JSON");
		return false;
	}
	return sent;
}

/* Takes `problem`, which no retry would mend. */
static bool refuse(struct fg_writer *writer, char *problem)
{
	fg_github_reply_release(&writer->reply);
	writer->reply.http.status = 422;
	writer->reply.problem = problem;
	return false;
}

/* In place, because later steps cite it. */
static void become(cJSON *ticket, const cJSON *item)
{
	cJSON *fresh = fg_ticket_record(item), *member;

	if (!fresh) {
		fg_json_copy(ticket, "number", item, "number");
		fg_json_copy(ticket, "url", item, "html_url");
		return;
	}
	while (ticket->child)
		cJSON_Delete(cJSON_DetachItemViaPointer(ticket, ticket->child));
	cJSON_ArrayForEach (member, fresh)
		fg_json_copy(ticket, member->string, fresh, member->string);
	cJSON_Delete(fresh);
}

static bool create(struct fg_writer *writer, const char *path, cJSON *body, struct fg_step *step,
		   const struct fg_draft *draft)
{
	fg_json_set_text(body, "title", fg_buf_text(&draft->title));
	fg_json_set_text(body, "body", fg_buf_text(&draft->body));
	if (!send_write(writer, "POST", fg_strdup(path), body))
		return false;
	if (!fg_json_count(writer->reply.json, "number"))
		return refuse(writer, fg_strdup("the reply names no ticket; check --api"));
	become(step->ticket, writer->reply.json);
	if (!fg_tickets_trust(writer->tickets, writer->reply.json) && !writer->stranger)
		writer->stranger = fg_strdup(fg_json_text(writer->reply.json, "user.login"));
	return true;
}

static cJSON *with_label(void)
{
	cJSON *body = fg_json_object();

	fg_json_set_text(fg_json_set_array(body, "labels"), NULL, FG_LABEL);
	return body;
}

/* Only a name of our own list becomes a label, whatever the record holds. */
static cJSON *with_labels_of(const struct fg_step *step)
{
	cJSON *body = with_label(), *labels = fg_json_get(body, "labels");
	const char *cause =
		step->subjects.count ? fg_json_text(step->subjects.items[0], "cause.name") : "";

	if (!fg_json_is(step->ticket, "type", "log") &&
	    !fg_json_is(step->ticket, "type", "tracking"))
		return body;
	fg_json_set_text(labels, NULL, FG_LABEL_FLAKY);
	if (fg_cause_is_intermittent(cause))
		fg_json_set_text(labels, NULL, cause);
	return body;
}

static bool open_issue(struct fg_writer *writer, struct fg_step *step, const struct fg_draft *draft)
{
	if (!create(writer, "issues", with_labels_of(step), step, draft))
		return false;
	if (!fg_json_flag(step->ticket, "labelled"))
		fg_warn("GitHub dropped the label of #%ld, as it does without push access; FlakeGuard "
			"does not need it",
			fg_json_count(step->ticket, "number"));
	return true;
}

bool fg_write_label(struct fg_writer *writer, const cJSON *ticket)
{
	long number = fg_json_count(ticket, "number");

	if (send_write(writer, "POST", fg_format("issues/%ld/labels", number), with_label()))
		return true;
	if (fg_github_is_transient(&writer->reply))
		return false;
	fg_warn("cannot label #%ld: %s", number, writer->reply.problem);
	return true;
}

/* The `key` of a commit, which the caller frees; NULL on failure. */
static char *read_commit(struct fg_writer *writer, const char *commit, const char *key)
{
	char *name = fg_url_escape(commit), *path = fg_format("git/commits/%s", name);
	bool read = fg_github_get(writer->github, path, &writer->reply);

	free(name);
	free(path);
	return read ? fg_strdup(fg_json_text(writer->reply.json, key)) : NULL;
}

static char *make_tree(struct fg_writer *writer, const char *parent, const struct fg_draft *draft)
{
	char *old = read_commit(writer, parent, "tree.sha");

	/* Without a base tree, the commit would delete every other file. */
	if (old && !*old)
		refuse(writer, fg_strdup("GitHub names no tree for the branch's commit"));
	if (!old || !*old) {
		free(old);
		return NULL;
	}
	cJSON *body = fg_json_object(), *entries = fg_json_set_array(body, "tree");

	fg_json_set_text(body, "base_tree", old);
	free(old);
	for (size_t i = 0; i < draft->files.count; i++) {
		cJSON *entry = fg_json_set_object(entries, NULL);

		fg_json_set_text(entry, "path", draft->files.items[i].path);
		fg_json_set_text(entry, "mode", "100644");
		fg_json_set_text(entry, "type", "blob");
		if (draft->files.items[i].text)
			fg_json_set_text(entry, "content", draft->files.items[i].text);
		else
			fg_json_set(entry, "sha", cJSON_CreateNull());
	}
	if (!send_write(writer, "POST", fg_strdup("git/trees"), body))
		return NULL;
	return fg_strdup(fg_json_text(writer->reply.json, "sha"));
}

/* The message holds no test's name: there, nothing keeps "@name" or "fixes #1" from acting. */
static char *make_commit(struct fg_writer *writer, const char *parent, const char *message,
			 const struct fg_draft *draft)
{
	char *tree = make_tree(writer, parent, draft);

	if (!tree)
		return NULL;
	cJSON *body = fg_json_object();

	fg_json_set_text(body, "message", message);
	fg_json_set_text(body, "tree", tree);
	fg_json_set_text(fg_json_set_array(body, "parents"), NULL, parent);
	free(tree);
	if (!send_write(writer, "POST", fg_strdup("git/commits"), body))
		return NULL;
	return fg_strdup(fg_json_text(writer->reply.json, "sha"));
}

static bool create_branch(struct fg_writer *writer, const char *branch, const char *commit)
{
	cJSON *body = fg_json_object();

	fg_json_set_textf(body, "ref", "refs/heads/%s", branch);
	fg_json_set_text(body, "sha", commit);
	return send_write(writer, "POST", fg_strdup("git/refs"), body);
}

/* A branch's name comes from a marker, which people can edit. */
static bool move_branch(struct fg_writer *writer, const char *branch, const char *commit,
			bool force)
{
	if (fg_equal(branch, writer->base) || strstr(branch, "..") ||
	    !(fg_starts_with(branch, "flakeguard/quarantine-") ||
	      fg_starts_with(branch, "flakeguard/release-")))
		return refuse(writer, fg_format("its marker names the branch %s, which is not ours",
						branch));
	char *name = fg_url_escape_path(branch), *path = fg_format("git/refs/heads/%s", name);
	cJSON *body = fg_json_object();

	fg_json_set_text(body, "sha", commit);
	fg_json_set_flag(body, "force", force);
	free(name);
	return send_write(writer, "PATCH", path, body);
}

/* A branch with no pull request is left over from a run that was cut short. */
static bool push_proposal(struct fg_writer *writer, const struct fg_step *step,
			  const struct fg_draft *draft)
{
	const char *branch = fg_json_text(step->marker, "branch");
	struct fg_branch_list *base = writer->base_list;
	char *old = NULL;

	if (!base->commit)
		return refuse(writer, fg_strdup("the repository has no commits"));
	if (base->base_missing && !create_branch(writer, writer->base, base->commit))
		return false;
	base->base_missing = false;
	char *commit = make_commit(writer, base->commit,
				   fg_json_is(step->ticket, "type", "release")
					   ? "Release recovered tests from quarantine"
					   : "Quarantine flaky tests",
				   draft);
	bool pushed = commit && fg_github_tip(writer->github, branch, &old, &writer->reply) &&
		      (old ? move_branch(writer, branch, commit, true)
			   : create_branch(writer, branch, commit));

	free(commit);
	free(old);
	return pushed;
}

static bool list_pulls(struct fg_writer *writer, const char *branch)
{
	char *head = fg_format("%s:%s", writer->owner, branch);
	char *value = fg_url_escape(head), *path = fg_format("pulls?state=all&head=%s", value);
	bool read = fg_github_list(writer->github, path, NULL, &writer->reply);

	free(head);
	free(value);
	free(path);
	return read;
}

static bool open_pull(struct fg_writer *writer, struct fg_step *step, const struct fg_draft *draft)
{
	const char *branch = fg_json_text(step->marker, "branch");

	if (!list_pulls(writer, branch))
		return false;
	const cJSON *found = cJSON_GetArrayItem(writer->reply.json, 0);

	/* The listing of tickets lags, or a person opened it from the link below. */
	if (found && !fg_json_get(found, "merged_at")) {
		fg_json_copy(step->ticket, "number", found, "number");
		fg_json_copy(step->ticket, "url", found, "html_url");
		step->instead =
			fg_json_is(found, "state", "open") ? "unchanged" : "closed_by_human";
		return true;
	}
	if (!push_proposal(writer, step, draft))
		return false;
	cJSON *body = fg_json_object();

	fg_json_set_text(body, "head", branch);
	fg_json_set_text(body, "base", writer->base);
	if (create(writer, "pulls", body, step, draft))
		return fg_write_label(writer, step->ticket);
	if (writer->reply.http.status == 403 && !writer->reply.unsent)
		fg_warn("allow pull requests under Settings > Actions > General, or open this one at "
			"%s/compare/%s...%s?expand=1",
			writer->web_url, writer->base, branch);
	return false;
}

/* On top of whatever people have pushed there. */
static bool push_amendment(struct fg_writer *writer, const struct fg_step *step,
			   const struct fg_draft *draft, const struct fg_branch_list *own_list)
{
	if (!draft->files.count)
		return true;
	char *commit =
		make_commit(writer, own_list->commit, "Take back changes that went stale", draft);
	bool pushed =
		commit && move_branch(writer, fg_json_text(step->marker, "branch"), commit, false);

	free(commit);
	return pushed;
}

static bool comment_once(struct fg_writer *writer, long number, const char *text)
{
	char *path = fg_format("issues/%ld/comments", number);
	bool read = fg_github_list(writer->github, path, NULL, &writer->reply), posted = false;
	const cJSON *comment, *comments = read ? writer->reply.json : NULL;

	cJSON_ArrayForEach (comment, comments)
		posted |= fg_tickets_trust(writer->tickets, comment) &&
			  !strncmp(fg_json_text(comment, "body"), text, strcspn(text, "\n"));
	if (!read || posted) {
		free(path);
		return read;
	}
	cJSON *body = fg_json_object();

	fg_json_set_text(body, "body", text);
	return send_write(writer, "POST", path, body);
}

static bool edit(struct fg_writer *writer, struct fg_step *step, const struct fg_draft *draft)
{
	bool pull = fg_ticket_is_pull(step->ticket), closes = step->deed == FG_DEED_CLOSE;
	long number = fg_json_count(step->ticket, "number");

	if (draft->comment.length && !comment_once(writer, number, draft->comment.data))
		return false;
	cJSON *body = fg_json_object();

	fg_json_set_text(body, "body", fg_buf_text(&draft->body));
	if (closes || step->deed == FG_DEED_REOPEN) {
		fg_json_set_text(body, "state", closes ? "closed" : "open");
		if (!pull)
			fg_json_set_text(body, "state_reason", closes ? "completed" : "reopened");
	}
	if (!send_write(writer, "PATCH", fg_format("%s/%ld", pull ? "pulls" : "issues", number),
			body))
		return false;
	become(step->ticket, writer->reply.json);
	return true;
}

bool fg_write_step(struct fg_writer *writer, struct fg_step *step, const struct fg_draft *draft,
		   const struct fg_branch_list *own_list)
{
	if (step->deed == FG_DEED_OPEN)
		return (fg_ticket_is_pull(step->ticket) ? open_pull : open_issue)(writer, step,
										  draft);
	if (step->deed == FG_DEED_AMEND && !push_amendment(writer, step, draft, own_list))
		return false;
	return edit(writer, step, draft);
}

void fg_writer_release(struct fg_writer *writer)
{
	fg_github_reply_release(&writer->reply);
	free(writer->stranger);
}
