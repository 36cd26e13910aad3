/* The caps on new tickets: breaks first, then the costliest flakes. A group takes one place. */
#include "gate/case.h"
#include "tickets/screen_ticket.h"

#include <stdlib.h>
#include <string.h>

/* What a cause costs, most telling first. */
static const char *const costs[] = { "red_runs.total", "red_runs.recent", "failing_runs",
				     "failures",       "screened.flakes", "triaged.runs" };

enum room { GRANTED, NONE_TODAY, NONE_OPEN };

struct claim {
	const char *cause, *name; /* the latter is its test's, or "" for a group; it settles ties */
	bool issue, opens, free;  /* an update opens nothing; joining an open ticket is free */
	bool screened;		  /* or from a log: it takes a place that the history leaves */
	double cost[FG_LENGTH(costs)];
	enum room room;
};

static int by_urgency(const void *left, const void *right)
{
	const struct claim *a = *(struct claim *const *)left, *b = *(struct claim *const *)right;

	if (a->issue != b->issue)
		return FG_COMPARE(b->issue, a->issue);
	if (a->screened != b->screened)
		return FG_COMPARE(a->screened, b->screened);
	for (size_t i = 0; i < FG_LENGTH(costs); i++)
		if (a->cost[i] != b->cost[i])
			return FG_COMPARE(b->cost[i], a->cost[i]);
	int order = strcmp(a->name, b->name);

	return order ? order : strcmp(a->cause, b->cause);
}

static void describe_log(struct claim *claim, const struct fg_case *c)
{
	claim->name = "";
	claim->opens = claim->screened = true;
	claim->free = fg_ticket_index_is_open(&c->gate->index, claim->cause);
}

static void describe_test(struct claim *claim, const struct fg_case *c)
{
	bool screened = fg_record_is_screened(c->record);
	bool update =
		screened ? c->tickets.open[FG_TICKET_TRACKING] || c->tickets.open[FG_TICKET_ISSUE]
			 : c->action == FG_DO_QUARANTINE && c->listed;
	bool adopts = fg_screen_ticket_find(&c->tickets, c->listed != NULL).screen_only;

	claim->name = *fg_json_text(c->record, "group") ? "" : c->test;
	claim->screened = screened;
	claim->issue = c->action == FG_DO_ISSUE && !screened;
	claim->opens |= !update && !adopts;
	claim->free |=
		screened && fg_screen_ticket_next(&c->tickets, c->listed != NULL, c->record).op ==
				    FG_OP_REFRESH;
	claim->free |= !update && fg_json_get(c->record, "group") &&
		       fg_ticket_index_is_open(&c->gate->index, claim->cause);
	/* Its tracking issue took the place; a run that was cut short owes the pull request. */
	claim->free |= c->action == FG_DO_QUARANTINE && !update && !adopts &&
		       c->tickets.open[FG_TICKET_TRACKING];
}

static struct claim *stake(struct fg_map *causes, struct claim *claims, const struct fg_case *c)
{
	/* An upgrade narrows many lines at once, and they share one pull request. */
	char *name = c->only_narrows ? fg_strdup(FG_REASON_NARROW)
				     : fg_ticket_dedup_key(c->action, c->record);
	uint32_t number = fg_map_adds(causes, name);
	struct claim *claim = &claims[number];

	claim->cause = fg_map_key(causes, number);
	if (fg_json_is(c->record, "kind", "log"))
		describe_log(claim, c);
	else
		describe_test(claim, c);
	for (size_t i = 0; i < FG_LENGTH(costs); i++)
		claim->cost[i] += fg_json_real(c->record, costs[i]);
	free(name);
	return claim;
}

/* A ticket bears the date of its evidence, and the screens' may be later than the history's. */
static void share_out(const struct fg_gate *gate, struct claim *claims, size_t count, fg_time day,
		      fg_time screens_day)
{
	long before[] = { fg_ticket_index_opened_on(&gate->index, day),
			  fg_ticket_index_opened_on(&gate->index, screens_day) };
	long today = 0, open = fg_ticket_index_open_count(&gate->index);
	struct claim **queue = fg_alloc(count, sizeof(*queue));

	for (size_t i = 0; i < count; i++)
		queue[i] = &claims[i];
	fg_sort(queue, count, sizeof(*queue), by_urgency);
	for (size_t i = 0; i < count; i++) {
		struct claim *claim = queue[i];

		if (claim->free || (gate->settings.batch && !claim->issue && !claim->screened))
			continue;
		if (before[claim->screened] + today >= gate->settings.max_actions) {
			claim->room = NONE_TODAY;
		} else if (!claim->issue && claim->opens && open >= gate->settings.max_open) {
			claim->room = NONE_OPEN;
		} else {
			today++;
			open += claim->opens;
		}
	}
	free(queue);
}

void fg_gate_cap(const struct fg_gate *gate, struct fg_case *cases, size_t count)
{
	struct claim *claims = fg_alloc(count, sizeof(*claims));
	struct claim **claim_of = fg_alloc(count, sizeof(*claim_of));
	struct fg_map causes = { 0 };
	fg_time day = FG_NO_TIME, screens_day = FG_NO_TIME;

	for (size_t i = 0; i < count; i++) {
		bool log = fg_json_is(cases[i].record, "kind", "log");

		screens_day = FG_MAX(screens_day, fg_json_time(cases[i].record,
							       log ? "as_of" : "screened.as_of"));
		if (!log && !fg_record_is_screened(cases[i].record))
			day = FG_MAX(day, fg_json_time(cases[i].record, "as_of"));
		if (cases[i].action == FG_DO_ISSUE || cases[i].action == FG_DO_QUARANTINE)
			claim_of[i] = stake(&causes, claims, &cases[i]);
	}
	share_out(gate, claims, fg_map_count(&causes), day, screens_day);
	for (size_t i = 0; i < count; i++) {
		enum room room = claim_of[i] ? claim_of[i]->room : GRANTED;

		if (room == NONE_TODAY)
			fg_case_decide(&cases[i], FG_DO_REVIEW, "max-actions",
				       "It waits its turn: the limit on new tickets is %ld a day.",
				       gate->settings.max_actions);
		if (room == NONE_OPEN)
			fg_case_decide(
				&cases[i], FG_DO_REVIEW, "max-open",
				"It waits its turn: the limit on open tickets and quarantines is %ld.",
				gate->settings.max_open);
	}
	fg_map_release(&causes);
	free(claim_of);
	free(claims);
}
