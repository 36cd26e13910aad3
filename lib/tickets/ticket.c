#include "tickets/ticket.h"

#include "base/text.h"
#include "io/files.h"
#include "io/jsonl.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const char *const fg_ticket_state_names[] = { "open", "closed", "merged", NULL };

/* A line of the file of tickets. It has those keys of the marker that the gate needs. */
struct line {
	const char *kind, *id;
	long number;
	struct fg_ticket ticket;
};

#define TICKET_KEY(name, type, when) FG_KEY_AS(#name, struct line, ticket.name, type, when)
#define MARKER_KEY(name, type, when) FG_KEY_AS(#name, struct line, ticket.marker.name, type, when)
#define MARKER_OBJECT(name, inner)                                                                 \
	MARKER_KEY(name, OBJECT, HAS),                                                             \
		.schema = &(inner), .has_offset = offsetof(struct line, ticket.marker.has_##name)

/* clang-format off */
static const struct fg_schema schema = FG_SCHEMA(
	struct line,
	{ FG_KEY(struct line, kind, TEXT, REQUIRED) },
	{ FG_KEY(struct line, number, COUNT, OPTIONAL) },
	{ FG_KEY(struct line, id, TEXT, OPTIONAL) },
	{ TICKET_KEY(url, TEXT, OPTIONAL) },
	{ TICKET_KEY(state, ENUM, REQUIRED), .names = fg_ticket_state_names },
	{ TICKET_KEY(closed_by_human, FLAG, ALWAYS) },
	{ TICKET_KEY(superseded, FLAG, ALWAYS) },
	{ FG_KEY_AS("type", struct line, ticket.marker.type_name, TEXT, REQUIRED) },
	{ MARKER_KEY(tests, TEXTS, ALWAYS) },
	{ MARKER_KEY(group, TEXT, OPTIONAL) },
	{ MARKER_OBJECT(onset, fg_marker_run_schema) },
	{ MARKER_KEY(reason, TEXT, OPTIONAL) },
	{ MARKER_KEY(as_of, TIME, OPTIONAL) },
	{ MARKER_KEY(base, TEXT, OPTIONAL) },
	{ MARKER_KEY(branch, TEXT, OPTIONAL) },
	{ MARKER_OBJECT(screen, fg_marker_screen_schema) },
	{ MARKER_KEY(signature, TEXT, OPTIONAL) },
	{ MARKER_OBJECT(log, fg_marker_log_schema) },
	{ TICKET_KEY(created, TIME, OPTIONAL) },
	{ TICKET_KEY(closed, TIME, OPTIONAL) },
	{ TICKET_KEY(closed_as_of, TIME, OPTIONAL) },
	{ MARKER_OBJECT(last_failure, fg_marker_run_schema) });
/* clang-format on */

enum fg_ticket_kind fg_ticket_kind_of(enum fg_ticket_type type)
{
	return type == FG_TICKET_QUARANTINE || type == FG_TICKET_RELEASE ? FG_TICKET_KIND_CHANGE
									 : FG_TICKET_KIND_ISSUE;
}

struct fg_ticket_id fg_ticket_id(enum fg_ticket_kind kind, long number, const char *text)
{
	struct fg_ticket_id id = { .kind = kind };

	if (number)
		snprintf(id.text, sizeof(id.text), "%ld", number);
	else
		snprintf(id.text, sizeof(id.text), "%s", text);
	return id;
}

/* Only text that would come back unchanged from a JSON number, which holds 15 digits. */
long fg_ticket_id_number(const struct fg_ticket_id *id)
{
	size_t digits = strspn(id->text, "0123456789");

	return digits <= 15 && !id->text[digits] && *id->text != '0' ? strtol(id->text, NULL, 10)
								     : 0;
}

bool fg_ticket_id_equal(const struct fg_ticket_id *a, const struct fg_ticket_id *b)
{
	return a->kind == b->kind && fg_equal(a->text, b->text);
}

struct fg_ticket fg_ticket_new(enum fg_ticket_type type)
{
	return (struct fg_ticket){ .id.kind = fg_ticket_kind_of(type),
				   .marker = fg_marker_new(type),
				   .url = "",
				   .created = FG_NO_TIME,
				   .closed = FG_NO_TIME,
				   .closed_as_of = FG_NO_TIME,
				   .body = "",
				   .author = "" };
}

long fg_ticket_read_body(struct fg_ticket *ticket, const char *closer, struct fg_arena *arena)
{
	const struct fg_marker *marker = &ticket->marker;
	long version = fg_marker_read(&ticket->marker, ticket->body, arena);

	ticket->id.kind = fg_ticket_kind_of(marker->type);
	if (ticket->state != FG_TICKET_CLOSED)
		return version;
	/*
	 * The closer alone cannot tell: trackers often leave it out, and with a personal token it
	 * is the same account whoever closed the ticket. So our own close also sets `ended`.
	 */
	bool we_closed = marker->has_ended && (!*closer || fg_equal(closer, marker->ended.by));

	ticket->closed_by_human = !we_closed;
	ticket->closed_as_of = we_closed ? marker->ended.as_of : FG_NO_TIME;
	return version;
}

int fg_ticket_compare(const struct fg_ticket *a, const struct fg_ticket *b)
{
	if (a->created != b->created)
		return FG_COMPARE(a->created, b->created);
	/* Within one second, any fixed order will do. */
	int order = fg_natural_compare(a->id.text, b->id.text);

	return order ? order : FG_COMPARE(a->id.kind, b->id.kind);
}

fg_time fg_ticket_opened(const struct fg_ticket *ticket)
{
	return ticket->marker.as_of != FG_NO_TIME ? ticket->marker.as_of : ticket->created;
}

fg_time fg_ticket_time(const struct fg_ticket *ticket)
{
	fg_time closed = ticket->closed_as_of != FG_NO_TIME ? ticket->closed_as_of : ticket->closed;

	return FG_MAX(closed, fg_ticket_opened(ticket));
}

void fg_tickets_read(fg_tickets *tickets, const char *path, struct fg_arena *arena)
{
	const char *paths[] = { path, NULL };
	struct fg_jsonl in;

	if (!path || !fg_exists(path))
		return;
	fg_jsonl_open(&in, paths);
	for (cJSON *json; (json = fg_jsonl_next(&in));) {
		struct line line = { .ticket = fg_ticket_new(FG_TICKET_UNKNOWN) };
		struct fg_marker *marker = &line.ticket.marker;
		const char *problem = fg_schema_read(&schema, json, &line, arena);

		cJSON_Delete(json);
		if (problem || !fg_equal(line.kind, "ticket") || !*marker->type_name)
			fg_lines_die(&in.lines, "not a ticket: %s; see fg-gate(1)",
				     problem ? problem : "expected kind \"ticket\" and a type");
		marker->type = fg_ticket_type_named(marker->type_name);
		line.ticket.id =
			fg_ticket_id(fg_ticket_kind_of(marker->type), line.number, line.id);
		FG_PUSH(*tickets, line.ticket);
	}
	fg_tickets_sort(tickets);
}

void fg_tickets_save(fg_tickets *tickets, const char *path)
{
	struct fg_buf lines = { 0 };

	fg_tickets_sort(tickets);
	for (size_t i = 0; i < tickets->count; i++) {
		const struct fg_ticket *ticket = &tickets->items[i];
		long number = fg_ticket_id_number(&ticket->id);
		struct line line = { "ticket", number ? "" : ticket->id.text, number, *ticket };
		cJSON *json = fg_json_object();

		fg_schema_write(&schema, &line, json);
		fg_jsonl_add(&lines, json);
		cJSON_Delete(json);
	}
	fg_replace_file(path, fg_buf_text(&lines), lines.length);
	fg_buf_release(&lines);
}

static int oldest_first(const void *a, const void *b)
{
	return fg_ticket_compare(a, b);
}

void fg_tickets_sort(fg_tickets *tickets)
{
	FG_SORT(*tickets, oldest_first);
}

struct fg_ticket *fg_tickets_find(const fg_tickets *tickets, const struct fg_ticket_id *id)
{
	for (size_t i = 0; *id->text && i < tickets->count; i++)
		if (fg_ticket_id_equal(&tickets->items[i].id, id))
			return &tickets->items[i];
	return NULL;
}

void fg_tickets_release(fg_tickets *tickets)
{
	free(tickets->items);
	*tickets = (fg_tickets){ 0 };
}
