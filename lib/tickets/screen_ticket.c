#include "tickets/screen_ticket.h"

static bool is_about_one_test(const struct fg_ticket *ticket)
{
	return ticket && ticket->marker.tests.count <= 1;
}

struct fg_screen_ticket fg_screen_ticket_find(const struct fg_test_tickets *tickets, bool listed)
{
	static const struct fg_marker_screen no_state = {
		.last_flake = FG_NO_TIME, .told = FG_NO_TIME, .closed = FG_NO_TIME, .suite = ""
	};
	const struct fg_ticket *tracking = tickets->open[FG_TICKET_TRACKING];
	const struct fg_ticket *ticket = tracking ? tracking : tickets->open[FG_TICKET_ISSUE];

	if (!ticket && is_about_one_test(tickets->closed_tracking))
		ticket = tickets->closed_tracking;
	/* A ledger line cannot be edited, so the state of a local ticket is on the latest line. */
	const struct fg_ticket *latest =
		ticket && ticket->origin == FG_TICKET_LOCAL ? tickets->screened : ticket;
	const struct fg_marker_screen *state = latest ? &latest->marker.screen : &no_state;

	return (struct fg_screen_ticket){ ticket, state,
					  is_about_one_test(tracking) && state->opened && !listed &&
						  !tickets->open[FG_TICKET_QUARANTINE] };
}

const cJSON *fg_screen_ticket_new_signature(const struct fg_marker_screen *state,
					    const cJSON *record)
{
	const cJSON *item;

	if (state->signatures.count >= FG_SCREEN_TICKET_SIGNATURES)
		return NULL;
	cJSON_ArrayForEach (item, fg_json_get(record, "screened.signatures"))
		if (!fg_text_list_has(state->signatures, fg_json_text(item, "signature")) &&
		    !fg_marker_lists_any(state->signatures, fg_json_get(item, "aliases")))
			return item;
	return NULL;
}

static struct fg_transition transition(const struct fg_ticket *ticket, enum fg_ticket_op op,
				       const char *reason, const char *text)
{
	return (struct fg_transition){ op, reason, text, ticket };
}

static bool flaked_since(const cJSON *record, fg_time time)
{
	return fg_json_time(record, "screened.last_flake") > time;
}

static fg_time time_of(const struct fg_ticket *ticket)
{
	return ticket ? fg_ticket_time(ticket) : FG_NO_TIME;
}

static struct fg_transition with_no_open_ticket(const struct fg_screen_ticket *now,
						const struct fg_test_tickets *tickets,
						const cJSON *record)
{
	const struct fg_ticket *refused = tickets->refused[FG_TICKET_TRACKING];
	fg_time covered =
		now->state->closed != FG_NO_TIME
			? now->state->last_flake
			: FG_MAX(time_of(tickets->closed_tracking), time_of(tickets->closed_issue));

	if (refused)
		return transition(refused, FG_OP_NONE, "closed-by-human",
				  "A person closed its ticket, and that stands.");
	if (covered != FG_NO_TIME && !flaked_since(record, covered))
		return transition(now->ticket, FG_OP_NONE, "no-new-failure",
				  "It has not flaked since its ticket was closed.");
	if (now->ticket)
		return transition(
			now->ticket, FG_OP_REOPEN, "screened-relapse",
			"It has flaked again, so one green run will no longer close this.");
	return transition(NULL, FG_OP_OPEN, "screened",
			  "It failed and then passed on unchanged code.");
}

static struct fg_transition with_no_new_flake(const struct fg_screen_ticket *now,
					      const cJSON *record)
{
	const struct fg_marker_screen *state = now->state;
	bool reopened_by_human = state->closed != FG_NO_TIME;

	if (!now->screen_only || reopened_by_human ||
	    fg_json_time(record, "screened.last_pass") <= FG_MAX(state->told, state->last_flake))
		return transition(now->ticket, FG_OP_NONE, "already-reported",
				  "Its ticket already tells of this.");
	if (!state->relapsed)
		return transition(now->ticket, FG_OP_CLOSE, "screened-pass",
				  "It passed first time in a green run of the same suite. Another "
				  "flake will reopen this.");
	if (fg_json_flag(record, "screened.clean"))
		return transition(
			now->ticket, FG_OP_CLOSE, "screened-clean",
			"It has passed first time for longer than its old rate explains.");
	return transition(now->ticket, FG_OP_NONE, "release-runs",
			  "It has relapsed, so its ticket stays open until it meets the rule for "
			  "release.");
}

struct fg_transition fg_screen_ticket_next(const struct fg_test_tickets *tickets, bool listed,
					   const cJSON *record)
{
	struct fg_screen_ticket now = fg_screen_ticket_find(tickets, listed);

	if (!tickets->open[FG_TICKET_TRACKING] && !tickets->open[FG_TICKET_ISSUE])
		return with_no_open_ticket(&now, tickets, record);
	if (fg_screen_ticket_new_signature(now.state, record))
		return transition(now.ticket, FG_OP_COMMENT, "screened-news",
				  "Its ticket does not yet tell of this flake.");
	if (now.screen_only && flaked_since(record, now.state->last_flake))
		return transition(now.ticket, FG_OP_REFRESH, "screened-again",
				  "It has flaked again, in a way that its ticket tells of.");
	return with_no_new_flake(&now, record);
}

bool fg_screen_ticket_allows(const struct fg_transition *next, const cJSON *record)
{
	enum fg_action action = fg_record_action(record);

	if (next->op == FG_OP_NONE || next->op == FG_OP_CLOSE)
		return next->op == FG_OP_CLOSE && action == FG_DO_CLOSE;
	if (next->op == FG_OP_COMMENT || next->op == FG_OP_REFRESH)
		return action == FG_DO_ISSUE;
	/* The gate has counted the ticket against max-open only if it gave one of these reasons. */
	return action == FG_DO_ISSUE && (fg_json_is(record, "reason", "screened") ||
					 fg_json_is(record, "reason", "screened-relapse"));
}

void fg_screen_ticket_apply(struct fg_marker *marker, enum fg_ticket_op op, const cJSON *record,
			    struct fg_arena *arena)
{
	struct fg_marker_screen *state = &marker->screen;
	fg_time now = fg_json_time(record, "screened.as_of");

	marker->has_screen = true;
	if (op == FG_OP_CLOSE) {
		state->closed = now;
		return;
	}
	for (const cJSON *item; (item = fg_screen_ticket_new_signature(state, record));)
		FG_LIST_ADD(arena, state->signatures, fg_json_text(item, "signature"));
	state->last_flake = FG_MAX(state->last_flake, fg_json_time(record, "screened.last_flake"));
	state->relapsed |= op == FG_OP_REOPEN || state->closed != FG_NO_TIME ||
			   fg_json_flag(record, "screened.relapsed");
	state->closed = FG_NO_TIME;
	if (op != FG_OP_REFRESH)
		state->told = now;
	if (op != FG_OP_OPEN && op != FG_OP_REOPEN)
		return;
	state->opened = true;
	if (*fg_json_text(record, "screened.suite"))
		state->suite = fg_json_text(record, "screened.suite");
}
