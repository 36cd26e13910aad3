/* GitLab as a tracker, for reading: issues, merge requests and their notes. */
#include "base/map.h"
#include "services/gitlab/project.h"

#include <string.h>

const char *fg_gitlab_collection(enum fg_ticket_kind kind)
{
	return kind == FG_TICKET_KIND_ISSUE ? "issues" : "merge_requests";
}

/* The account that GitLab makes for a project's or a group's access token. */
static bool is_token_account(const char *username)
{
	return FG_STARTS_WITH_ANY(username, "project_", "group_") && strstr(username, "_bot");
}

/*
 * Each new token has a new account, and GitLab later gives an expired one's tickets to "ghost".
 * A stranger can come by such a name too, but only a member can set our label.
 */
static bool is_of_earlier_token(const struct fg_ticket *ticket)
{
	const char *author = ticket->author;
	const char *suffix = fg_starts_with(author, "ghost") ? author + strlen("ghost") : NULL;

	return ticket->labelled &&
	       (is_token_account(author) || (suffix && !suffix[strspn(suffix, "0123456789")]));
}

long fg_gitlab_read_ticket(struct fg_gitlab_project *project, const cJSON *item,
			   struct fg_ticket *ticket)
{
	const char *closer = fg_json_text(item, "closed_by.username");
	const cJSON *labels = fg_json_get(item, "labels");
	enum fg_ticket_kind kind = ticket->id.kind;
	struct fg_arena *arena = &project->arena;

	*ticket = fg_ticket_new(ticket->marker.type);
	ticket->url = fg_arena_strdup(arena, fg_json_text(item, "web_url"));
	ticket->body = fg_arena_strdup(arena, fg_json_text(item, "description"));
	ticket->author = fg_arena_strdup(arena, fg_json_text(item, "author.username"));
	ticket->labelled = fg_json_has_string(labels, FG_TICKET_LABEL);
	ticket->ours = fg_gitlab_is_ours(project, item) || is_of_earlier_token(ticket);
	ticket->superseded = fg_json_has_string(labels, FG_TICKET_LABEL_SUPERSEDED);
	ticket->created = fg_json_time(item, "created_at");
	/* The state "locked" lasts only while a merge is under way. */
	if (fg_json_is(item, "state", "merged")) {
		ticket->state = FG_TICKET_MERGED;
		ticket->closed = fg_json_time(item, "merged_at");
	} else if (fg_json_is(item, "state", "closed")) {
		ticket->state = FG_TICKET_CLOSED;
		ticket->closed = fg_json_time(item, "closed_at");
	}
	if (ticket->state != FG_TICKET_OPEN && ticket->closed == FG_NO_TIME)
		ticket->closed = fg_json_time(item, "updated_at");
	long version = fg_ticket_read_body(ticket, is_token_account(closer) ? "" : closer, arena);
	bool misplaced = ticket->id.kind != kind && ticket->marker.type != FG_TICKET_UNKNOWN;

	ticket->id = fg_ticket_id(kind, fg_json_count(item, "iid"), "");
	/* An issue with the copied text of a merge request must not stand for the one of its
	 * number. */
	return misplaced ? 0 : version;
}

static struct fg_ticket blank_ticket(enum fg_ticket_kind kind)
{
	struct fg_ticket ticket = fg_ticket_new(FG_TICKET_UNKNOWN);

	ticket.id.kind = kind;
	return ticket;
}

/* Adds our tickets that `filter` finds, unless they are in `seen`. */
static bool list_matching(struct fg_gitlab_project *project, enum fg_ticket_kind kind,
			  const char *filter, const char *author, struct fg_map *seen,
			  fg_tickets *tickets, struct fg_remote_error *error)
{
	const cJSON *item;
	bool read = true;

	if (!fg_gitlab_list(project,
			    fg_format("%s?scope=all&state=all&%s%s&order_by=created_at&sort=asc",
				      fg_gitlab_collection(kind), filter,
				      fg_gitlab_escape(project, author)),
			    error))
		return false;
	cJSON_ArrayForEach (item, project->reply.json) {
		struct fg_ticket ticket = blank_ticket(kind);
		long version = fg_gitlab_read_ticket(project, item, &ticket);

		if (!read || !ticket.ours || !fg_map_adds_new(seen, ticket.id.text))
			continue;
		if (version == FG_MARKER_VERSION)
			FG_PUSH(*tickets, ticket);
		read = fg_tracker_check_version(version, error);
	}
	return read;
}

/* By the author, since people may remove a label; then by the label, for an earlier token's. */
static bool list_kind(struct fg_gitlab_project *project, enum fg_ticket_kind kind,
		      fg_tickets *tickets, struct fg_remote_error *error)
{
	const fg_strings *authors = &project->authors;
	struct fg_map seen = { 0 };
	bool read = true;

	for (size_t i = 0; read && i < authors->count; i++)
		read = list_matching(project, kind, "author_username=", authors->items[i], &seen,
				     tickets, error);
	if (read && authors->count)
		read = list_matching(project, kind,
				     "labels=" FG_TICKET_LABEL "&not%5Bauthor_username%5D=",
				     authors->items[authors->count - 1], &seen, tickets, error);
	fg_map_release(&seen);
	return read;
}

static bool list(void *self, fg_tickets *tickets, struct fg_remote_error *error)
{
	struct fg_gitlab_project *project = self;
	bool read = fg_gitlab_describe(project, error) && fg_gitlab_find_authors(project, error);

	for (enum fg_ticket_kind kind = 0; read && kind < FG_TICKET_KINDS; kind++)
		read = project->disabled[kind] || list_kind(project, kind, tickets, error);
	return read;
}

/* GitLab answers alike for a ticket that was deleted and for one that the token may not see. */
static bool look_up(void *self, const struct fg_ticket_id *id, struct fg_tracker_lookup *result,
		    struct fg_remote_error *error)
{
	struct fg_gitlab_project *project = self;
	struct fg_ticket ticket = blank_ticket(id->kind);

	*result = (struct fg_tracker_lookup){ FG_TRACKER_UNSURE, "" };
	if (!fg_gitlab_get(
		    project,
		    fg_format("%s/%ld", fg_gitlab_collection(id->kind), fg_ticket_id_number(id)),
		    error))
		return fg_rest_is_gone(&project->reply);
	long version = fg_gitlab_read_ticket(project, project->reply.json, &ticket);

	*result = version == FG_MARKER_VERSION
			  ? (struct fg_tracker_lookup){ FG_TRACKER_PRESENT, ticket.author }
			  : (struct fg_tracker_lookup){ FG_TRACKER_GONE, "" };
	return fg_tracker_check_version(version, error);
}

static const char *user(void *self)
{
	const struct fg_gitlab_project *project = self;

	return project->user && !is_token_account(project->user) ? project->user : "";
}

bool fg_gitlab_list_notes(struct fg_gitlab_project *project, enum fg_ticket_kind kind,
			  const char *iid, const char *prefix, fg_change_comments *notes,
			  struct fg_remote_error *error)
{
	struct fg_map seen = { 0 };
	const cJSON *item;

	if (!fg_gitlab_find_authors(project, error) ||
	    !fg_gitlab_list(project,
			    fg_format("%s/%s/notes?order_by=created_at&sort=asc",
				      fg_gitlab_collection(kind), iid),
			    error))
		return false;
	cJSON_ArrayForEach (item, project->reply.json) {
		struct fg_change_comment note = { fg_ci_id_read(item, "id"),
						  fg_json_text(item, "body") };

		if (fg_json_flag(item, "system") || !fg_starts_with(note.body, prefix) ||
		    !fg_gitlab_is_ours(project, item) || !fg_map_adds_new(&seen, note.id.text))
			continue;
		note.body = fg_arena_strdup(&project->arena, note.body);
		FG_LIST_ADD(&project->arena, *notes, note);
	}
	fg_map_release(&seen);
	return true;
}

struct fg_tracker fg_gitlab_tracker(struct fg_gitlab_project *project)
{
	return (struct fg_tracker){ .self = project,
				    .name = "GitLab",
				    .project = project->client.project,
				    .id_prefix = { "#", "!" },
				    .change_noun = "merge request",
				    .body_limit = 500000,
				    .list = list,
				    .look_up = look_up,
				    .user = user };
}
