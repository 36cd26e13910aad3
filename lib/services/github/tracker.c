/* GitHub as a tracker, for reading. Its API lists pull requests among the issues. */
#include "base/map.h"
#include "http/url.h"
#include "services/github/repo.h"

#include <stdlib.h>
#include <strings.h>

#define WORKFLOW_BOT "github-actions[bot]"

static bool has_label(const cJSON *issue, const char *name)
{
	const cJSON *label;

	cJSON_ArrayForEach (label, fg_json_get(issue, "labels"))
		if (!strcasecmp(fg_json_text(label, "name"), name) ||
		    !strcasecmp(fg_json_string(label), name))
			return true;
	return false;
}

bool fg_github_repo_trusts(const struct fg_github_repo *repo, const char *login)
{
	return fg_strings_have_any_case(&repo->authors, login);
}

long fg_github_read_ticket(struct fg_github_repo *repo, const cJSON *issue,
			   struct fg_ticket *ticket)
{
	const char *closer = fg_json_text(issue, "closed_by.login");

	*ticket = fg_ticket_new(ticket->marker.type);
	ticket->id = fg_ticket_id(ticket->id.kind, fg_json_count(issue, "number"), "");
	ticket->url = fg_arena_strdup(&repo->arena, fg_json_text(issue, "html_url"));
	ticket->body = fg_arena_strdup(&repo->arena, fg_json_text(issue, "body"));
	ticket->author = fg_arena_strdup(&repo->arena, fg_json_text(issue, "user.login"));
	ticket->ours = fg_github_repo_trusts(repo, ticket->author);
	ticket->labelled = has_label(issue, FG_TICKET_LABEL);
	ticket->superseded = has_label(issue, FG_TICKET_LABEL_SUPERSEDED);
	ticket->created = fg_json_time(issue, "created_at");
	if (fg_json_get(issue, "pull_request.merged_at") || fg_json_get(issue, "merged_at"))
		ticket->state = FG_TICKET_MERGED;
	else if (fg_json_is(issue, "state", "closed"))
		ticket->state = FG_TICKET_CLOSED;
	if (ticket->state != FG_TICKET_OPEN)
		ticket->closed = fg_json_time(issue, "closed_at");
	return fg_ticket_read_body(ticket, fg_ends_with(closer, "[bot]") ? "" : closer,
				   &repo->arena);
}

static void add_author(struct fg_github_repo *repo, const char *login)
{
	if (*login && !fg_github_repo_trusts(repo, login))
		fg_strings_add(&repo->authors, login);
}

static bool find_authors(struct fg_github_repo *repo, struct fg_remote_error *error)
{
	add_author(repo, WORKFLOW_BOT);
	if (!repo->client->has_token)
		return true;
	/* The token of a workflow or an app belongs to no user, so GitHub refuses this request. */
	if (!fg_github_repo_get(repo, fg_strdup("/user"), error))
		return !fg_remote_is_transient(error) && repo->reply.http.status != 401;
	repo->user = fg_arena_strdup(&repo->arena, fg_json_text(repo->reply.json, "login"));
	add_author(repo, repo->user);
	return true;
}

bool fg_github_find_authors(struct fg_github_repo *repo, struct fg_remote_error *error)
{
	repo->knows_authors = repo->knows_authors || find_authors(repo, error);
	return repo->knows_authors;
}

/* Some servers' listings do not say whether a closed pull request was merged. */
static bool may_be_merged(const cJSON *issue)
{
	const cJSON *pull = fg_json_get(issue, "pull_request");

	return pull && fg_json_is(issue, "state", "closed") &&
	       !cJSON_HasObjectItem(pull, "merged_at");
}

static bool add_ticket(struct fg_github_repo *repo, cJSON *issue, fg_tickets *tickets,
		       struct fg_remote_error *error)
{
	struct fg_ticket ticket = fg_ticket_new(FG_TICKET_UNKNOWN);
	long version = fg_github_read_ticket(repo, issue, &ticket);

	if (version != FG_MARKER_VERSION)
		return fg_tracker_check_version(version, error);
	if (may_be_merged(issue)) {
		if (!fg_github_repo_get(repo, fg_format("pulls/%s", ticket.id.text), error))
			return false;
		fg_json_copy(issue, "merged_at", repo->reply.json, "merged_at");
		fg_github_read_ticket(repo, issue, &ticket);
	}
	FG_PUSH(*tickets, ticket);
	return true;
}

/*
 * Listing by author is the only sure way. GitHub may drop a label and people may remove one, and
 * its search lags behind. `seen` keeps out an issue that a shifting page shows twice.
 */
static bool list_by_author(struct fg_github_repo *repo, const char *login, struct fg_map *seen,
			   fg_tickets *tickets, struct fg_remote_error *error)
{
	char *creator = fg_url_escape(login);
	char *path = fg_format("issues?state=all&creator=%s&sort=created&direction=asc", creator);
	bool read = fg_github_repo_list(repo, path, error);

	free(creator);
	/* 422 is for an account that this server does not have, and 410 for issues turned off. */
	if (!read)
		return repo->reply.http.status == 422 || repo->reply.http.status == 410;
	cJSON *issues = repo->reply.json, *issue;

	repo->reply.json = NULL; /* the requests below would delete it */
	cJSON_ArrayForEach (issue, issues) {
		long number = fg_json_count(issue, "number");

		if (read && fg_github_repo_trusts(repo, fg_json_text(issue, "user.login")) &&
		    fg_map_add_new(seen, &number, sizeof(number)))
			read = add_ticket(repo, issue, tickets, error);
	}
	cJSON_Delete(issues);
	return read;
}

static bool list(void *self, fg_tickets *tickets, struct fg_remote_error *error)
{
	struct fg_github_repo *repo = self;
	struct fg_map seen = { 0 };
	bool read = find_authors(repo, error);

	for (size_t i = 0; read && i < repo->authors.count; i++)
		read = list_by_author(repo, repo->authors.items[i], &seen, tickets, error);
	fg_map_release(&seen);
	return read;
}

static bool look_up(void *self, const struct fg_ticket_id *id, struct fg_tracker_lookup *result,
		    struct fg_remote_error *error)
{
	struct fg_github_repo *repo = self;
	struct fg_ticket ticket = fg_ticket_new(FG_TICKET_UNKNOWN);

	*result = (struct fg_tracker_lookup){ FG_TRACKER_GONE, "" };
	if (!repo->web_url && !fg_github_repo_describe(repo, error))
		return false;
	if (!fg_github_repo_get(repo, fg_format("issues/%ld", fg_ticket_id_number(id)), error)) {
		if (repo->reply.http.status == 404)
			result->presence = FG_TRACKER_UNSURE;
		return fg_rest_is_gone(&repo->reply);
	}
	long version = fg_github_read_ticket(repo, repo->reply.json, &ticket);

	if (version != FG_MARKER_VERSION)
		return fg_tracker_check_version(version, error);
	/* GitHub redirects to an issue that was transferred to another repository. */
	char *here = fg_format("%s/", repo->web_url);
	bool moved = !fg_ticket_id_equal(&ticket.id, id) || !fg_starts_with(ticket.url, here);

	*result = (struct fg_tracker_lookup){ moved ? FG_TRACKER_UNSURE : FG_TRACKER_PRESENT,
					      ticket.author };
	free(here);
	return true;
}

static const char *user(void *self)
{
	const struct fg_github_repo *repo = self;

	return repo->user ? repo->user : "";
}

struct fg_tracker fg_github_tracker(struct fg_github_repo *repo)
{
	return (struct fg_tracker){ .self = repo,
				    .name = "GitHub",
				    .project = repo->client->project,
				    .id_prefix = { "#", "#" },
				    .change_noun = "pull request",
				    .body_limit = 65000,
				    .list = list,
				    .look_up = look_up,
				    .user = user };
}
