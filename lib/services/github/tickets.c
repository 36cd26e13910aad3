#include "services/github/tickets.h"

#include "base/map.h"
#include "http/url.h"
#include "io/files.h"
#include "tickets/marker.h"

#include <stdlib.h>
#include <strings.h>

#define WORKFLOW_BOT "github-actions[bot]"

static bool has_label(const cJSON *item, const char *name)
{
	const cJSON *label;

	cJSON_ArrayForEach (label, fg_json_get(item, "labels"))
		if (!strcasecmp(fg_json_text(label, "name"), name) ||
		    !strcasecmp(fg_json_string(label), name))
			return true;
	return false;
}

/*
 * We close a ticket and note that in its marker in one request. GitHub's `closed_by` is often left
 * out, and with a personal token it names the same account whoever closed it.
 */
static bool we_closed(const cJSON *item, const cJSON *marker)
{
	const char *closer = fg_json_text(item, "closed_by.login");

	return fg_json_get(marker, "ended") && (!*closer || fg_ends_with(closer, "[bot]") ||
						fg_json_is(marker, "ended.by", closer));
}

cJSON *fg_ticket_record(const cJSON *item)
{
	static const char *const copied[] = { "type",	"tests",     "group", "onset",
					      "reason", "as_of",     "base",  "branch",
					      "screen", "signature", "log" };
	cJSON *marker = fg_marker_read(fg_json_text(item, "body"));

	if (!marker)
		return NULL;
	cJSON *ticket = fg_record_new("ticket");
	bool merged = fg_json_get(item, "pull_request.merged_at") || fg_json_get(item, "merged_at");
	bool closed = !merged && fg_json_is(item, "state", "closed");

	fg_json_copy(ticket, "number", item, "number");
	fg_json_copy(ticket, "url", item, "html_url");
	fg_json_set_text(ticket, "state", merged ? "merged" : closed ? "closed" : "open");
	fg_json_set_flag(ticket, "closed_by_human", closed && !we_closed(item, marker));
	fg_json_set_flag(ticket, "superseded", has_label(item, FG_LABEL_SUPERSEDED));
	for (size_t i = 0; i < FG_LENGTH(copied); i++)
		fg_json_copy(ticket, copied[i], marker, copied[i]);
	fg_json_set_time(ticket, "created", fg_json_time(item, "created_at"));
	if (closed || merged)
		fg_json_set_time(ticket, "closed", fg_json_time(item, "closed_at"));
	if (closed && we_closed(item, marker))
		fg_json_copy(ticket, "closed_as_of", marker, "ended.as_of");
	fg_json_copy(ticket, "last_failure", marker, "last_failure");
	fg_json_copy(ticket, "body", item, "body");
	fg_json_set_flag(ticket, "labelled", has_label(item, FG_LABEL));
	cJSON_Delete(marker);
	return ticket;
}

static bool is_author(const struct fg_tickets *tickets, const char *login)
{
	for (size_t i = 0; i < tickets->authors.count; i++)
		if (!strcasecmp(tickets->authors.items[i], login))
			return true;
	return false;
}

bool fg_tickets_trust(const struct fg_tickets *tickets, const cJSON *item)
{
	return is_author(tickets, fg_json_text(item, "user.login"));
}

static void add_author(struct fg_tickets *tickets, const char *login)
{
	if (*login && !is_author(tickets, login))
		fg_strings_add(&tickets->authors, login);
}

/* The token of a workflow or an app is no user, and is refused. */
static bool learn_authors(struct fg_tickets *tickets, struct fg_github *github,
			  struct fg_github_reply *reply)
{
	add_author(tickets, WORKFLOW_BOT);
	if (!github->has_token)
		return true;
	if (!fg_github_get(github, "/user", reply))
		return !fg_github_is_transient(reply) && reply->http.status != 401;
	free(tickets->user);
	tickets->user = fg_strdup(fg_json_text(reply->json, "login"));
	add_author(tickets, tickets->user);
	return true;
}

/* Where a listing does not say whether a closed pull request was merged, ask. */
static bool learn_merge(struct fg_github *github, cJSON *item, struct fg_github_reply *reply)
{
	cJSON *pull = fg_json_get(item, "pull_request");

	if (!pull || !fg_json_is(item, "state", "closed") || cJSON_HasObjectItem(pull, "merged_at"))
		return true;
	char *path = fg_format("pulls/%ld", fg_json_count(item, "number"));
	bool read = fg_github_get(github, path, reply);

	if (read)
		fg_json_copy(pull, "merged_at", reply->json, "merged_at");
	free(path);
	return read;
}

/* Not by label, which GitHub may drop and people may remove; not by search, which lags. */
static bool read_author(struct fg_tickets *tickets, struct fg_github *github, const char *login,
			struct fg_map *numbers, struct fg_github_reply *reply)
{
	char *creator = fg_url_escape(login);
	char *path = fg_format("issues?state=all&creator=%s&sort=created&direction=asc", creator);
	bool read = fg_github_list(github, path, NULL, reply);
	cJSON *items = read ? reply->json : NULL, *item;

	if (read)
		reply->json = NULL;
	cJSON_ArrayForEach (item, items) {
		long number = fg_json_count(item, "number");
		uint32_t known = fg_map_count(numbers);

		if (!fg_tickets_trust(tickets, item) ||
		    fg_map_add(numbers, &number, sizeof(number)) < known)
			continue;
		cJSON *marker = fg_marker_read(fg_json_text(item, "body"));

		read = read && (!marker || learn_merge(github, item, reply));
		if (marker && read)
			FG_PUSH(tickets->all, fg_ticket_record(item));
		cJSON_Delete(marker);
	}
	cJSON_Delete(items);
	free(creator);
	free(path);
	/* 422 is for an account that this server does not have, 410 for issues turned off. */
	return read || reply->http.status == 422 || reply->http.status == 410;
}

static int by_number(const void *a, const void *b)
{
	return FG_COMPARE(fg_json_count(*(cJSON *const *)a, "number"),
			  fg_json_count(*(cJSON *const *)b, "number"));
}

bool fg_tickets_read(struct fg_tickets *tickets, struct fg_github *github,
		     struct fg_github_reply *reply)
{
	struct fg_map numbers = { 0 };
	bool read = learn_authors(tickets, github, reply);

	fg_record_list_release(&tickets->all);
	tickets->all = (fg_record_list){ 0 };
	for (size_t i = 0; read && i < tickets->authors.count; i++)
		read = read_author(tickets, github, tickets->authors.items[i], &numbers, reply);
	FG_SORT(tickets->all, by_number);
	fg_map_release(&numbers);
	return read;
}

void fg_tickets_save(const struct fg_tickets *tickets, const char *path)
{
	struct fg_buf lines = { 0 };

	for (size_t i = 0; i < tickets->all.count; i++) {
		cJSON *ticket = fg_allocated(cJSON_Duplicate(tickets->all.items[i], true));

		cJSON_DeleteItemFromObjectCaseSensitive(ticket, "body");
		cJSON_DeleteItemFromObjectCaseSensitive(ticket, "labelled");
		fg_buf_add_json(&lines, ticket);
		fg_buf_addc(&lines, '\n');
		cJSON_Delete(ticket);
	}
	fg_replace_file(path, fg_buf_text(&lines), lines.length);
	fg_buf_release(&lines);
}

void fg_tickets_release(struct fg_tickets *tickets)
{
	free(tickets->user);
	fg_strings_release(&tickets->authors);
	fg_record_list_release(&tickets->all);
}
