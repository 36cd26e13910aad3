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

const struct fg_screened_signature *
fg_screen_ticket_new_signature(const struct fg_marker_screen *state,
			       const struct fg_screened *screened)
{
	if (state->signatures.count >= FG_SCREEN_TICKET_SIGNATURES)
		return NULL;
	for (size_t i = 0; i < screened->signatures.count; i++) {
		const struct fg_screened_signature *each = &screened->signatures.items[i];

		if (!fg_text_list_has(state->signatures, each->signature) &&
		    !fg_text_list_has_any(state->signatures, each->aliases))
			return each;
	}
	return NULL;
}

static fg_time time_of(const struct fg_ticket *ticket)
{
	return ticket ? fg_ticket_time(ticket) : FG_NO_TIME;
}

static struct fg_transition with_no_open_ticket(const struct fg_screen_ticket *now,
						const struct fg_test_tickets *tickets,
						const struct fg_screened *screened)
{
	const struct fg_ticket *refused = tickets->refused[FG_TICKET_TRACKING];
	fg_time covered =
		now->state->closed != FG_NO_TIME
			? now->state->last_flake
			: FG_MAX(time_of(tickets->closed_tracking), time_of(tickets->closed_issue));

	if (refused)
		return fg_transition(refused, FG_TICKET_OP_NONE, FG_REASON_CLOSED_BY_HUMAN,
				     "A person closed its ticket, and that stands.");
	if (covered != FG_NO_TIME && screened->last_flake <= covered)
		return fg_transition(now->ticket, FG_TICKET_OP_NONE, FG_REASON_NO_NEW_FAILURE,
				     "It has not flaked since its ticket was closed.");
	if (now->ticket)
		return fg_transition(
			now->ticket, FG_TICKET_OP_REOPEN, FG_REASON_SCREENED_RELAPSE,
			"It has flaked again, so one green run will no longer close this.");
	return fg_transition(NULL, FG_TICKET_OP_OPEN, FG_REASON_SCREENED,
			     "It failed and then passed on unchanged code.");
}

static struct fg_transition with_no_new_flake(const struct fg_screen_ticket *now,
					      const struct fg_screened *screened)
{
	const struct fg_marker_screen *state = now->state;
	bool reopened_by_human = state->closed != FG_NO_TIME;

	if (!now->screen_only || reopened_by_human ||
	    screened->last_pass <= FG_MAX(state->told, state->last_flake))
		return fg_transition(now->ticket, FG_TICKET_OP_NONE, FG_REASON_ALREADY_REPORTED,
				     "Its ticket already tells of this.");
	if (!state->relapsed)
		return fg_transition(
			now->ticket, FG_TICKET_OP_CLOSE, FG_REASON_SCREENED_PASS,
			"It passed first time in a green run of the same suite. Another "
			"flake will reopen this.");
	if (screened->clean)
		return fg_transition(
			now->ticket, FG_TICKET_OP_CLOSE, FG_REASON_SCREENED_CLEAN,
			"It has passed first time for longer than its old rate explains.");
	return fg_transition(
		now->ticket, FG_TICKET_OP_NONE, FG_REASON_RELEASE_RUNS,
		"It has relapsed, so its ticket stays open until it meets the rule for "
		"release.");
}

struct fg_transition fg_screen_ticket_next(const struct fg_test_tickets *tickets, bool listed,
					   const struct fg_screened *screened)
{
	struct fg_screen_ticket now = fg_screen_ticket_find(tickets, listed);

	if (!tickets->open[FG_TICKET_TRACKING] && !tickets->open[FG_TICKET_ISSUE])
		return with_no_open_ticket(&now, tickets, screened);
	if (fg_screen_ticket_new_signature(now.state, screened))
		return fg_transition(now.ticket, FG_TICKET_OP_COMMENT, FG_REASON_SCREENED_NEWS,
				     "Its ticket does not yet tell of this flake.");
	if (now.screen_only && screened->last_flake > now.state->last_flake)
		return fg_transition(now.ticket, FG_TICKET_OP_REFRESH, FG_REASON_SCREENED_AGAIN,
				     "It has flaked again, in a way that its ticket tells of.");
	return with_no_new_flake(&now, screened);
}

bool fg_screen_ticket_allows(const struct fg_transition *next, const struct fg_decision *decision)
{
	enum fg_action action = decision->action;

	if (next->op == FG_TICKET_OP_NONE || next->op == FG_TICKET_OP_CLOSE)
		return next->op == FG_TICKET_OP_CLOSE && action == FG_ACTION_CLOSE;
	if (next->op == FG_TICKET_OP_COMMENT || next->op == FG_TICKET_OP_REFRESH)
		return action == FG_ACTION_ISSUE;
	/* The gate has counted the ticket against max-open only if it gave one of these reasons. */
	return action == FG_ACTION_ISSUE && (decision->reason == FG_REASON_SCREENED ||
					     decision->reason == FG_REASON_SCREENED_RELAPSE);
}

void fg_screen_ticket_apply(struct fg_marker *marker, enum fg_ticket_op op,
			    const struct fg_screened *screened, struct fg_arena *arena)
{
	struct fg_marker_screen *state = &marker->screen;
	fg_time now = screened->as_of;

	marker->has_screen = true;
	if (op == FG_TICKET_OP_CLOSE) {
		state->closed = now;
		return;
	}
	for (const struct fg_screened_signature *item;
	     (item = fg_screen_ticket_new_signature(state, screened));)
		FG_LIST_ADD(arena, state->signatures, item->signature);
	state->last_flake = FG_MAX(state->last_flake, screened->last_flake);
	state->relapsed |=
		op == FG_TICKET_OP_REOPEN || state->closed != FG_NO_TIME || screened->relapsed;
	state->closed = FG_NO_TIME;
	if (op != FG_TICKET_OP_REFRESH)
		state->told = now;
	if (op != FG_TICKET_OP_OPEN && op != FG_TICKET_OP_REOPEN)
		return;
	state->opened = true;
	if (*screened->suite)
		state->suite = screened->suite;
}
