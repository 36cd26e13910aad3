/*
 * The caps on new tickets, --max-actions and --max-open. Breaks get their places first, and then
 * the flakes that cost most. Records that would share a ticket make one request between them.
 */
#include "gate/steps.h"
#include "tickets/screen_ticket.h"

#include <stdlib.h>
#include <string.h>

/* The measures of what a failure costs, from the most important to the least. */
enum { RED_RUNS, RECENT_RED_RUNS, FAILING_RUNS, FAILURES, SCREENED_FLAKES, LOGGED_RUNS, COSTS };

/* A request for one place under the caps. */
struct request {
	const char *key;  /* from fg_ticket_dedup_key() */
	const char *name; /* of its test, or "" for a group or a log; it settles ties */
	bool is_issue;	  /* an issue from a test's history, which max-open never blocks */
	bool no_history;  /* from a screen or a log, so it takes what the histories leave */
	bool opens;	  /* it adds to the open tickets, unlike an update */
	bool is_free;	  /* it needs no place, as when it joins a ticket that is open */
	double cost[COSTS];
	enum fg_reason refusal;
};

static int most_urgent_first(const void *left, const void *right)
{
	const struct request *a = *(struct request *const *)left;
	const struct request *b = *(struct request *const *)right;

	if (a->is_issue != b->is_issue)
		return FG_COMPARE(b->is_issue, a->is_issue);
	if (a->no_history != b->no_history)
		return FG_COMPARE(a->no_history, b->no_history);
	for (size_t i = 0; i < COSTS; i++)
		if (a->cost[i] != b->cost[i])
			return FG_COMPARE(b->cost[i], a->cost[i]);
	int order = strcmp(a->name, b->name);

	return order ? order : strcmp(a->key, b->key);
}

static void add_log(struct request *request, const struct fg_candidate *c)
{
	request->name = "";
	request->opens = request->no_history = true;
	request->is_free = fg_ticket_index_is_open(&c->gate->index, request->key);
	request->cost[LOGGED_RUNS] += (double)c->record->log->triaged.runs;
}

static void add_screened_test(struct request *request, const struct fg_candidate *c)
{
	struct fg_transition next =
		fg_screen_ticket_next(&c->tickets, c->listed != NULL, c->record->screened);

	request->name = c->test->test;
	request->no_history = true;
	request->is_issue = false;
	request->opens |= !c->tickets.open[FG_TICKET_TRACKING] && !c->tickets.open[FG_TICKET_ISSUE];
	request->is_free |= next.op == FG_TICKET_OP_REFRESH;
	request->cost[SCREENED_FLAKES] += (double)c->record->screened->flakes;
}

static void add_test(struct request *request, const struct fg_candidate *c)
{
	const struct fg_test_record *test = c->test;
	bool updates_line = c->action == FG_ACTION_QUARANTINE && c->listed;
	bool adopts_ticket = fg_screen_ticket_find(&c->tickets, c->listed != NULL).screen_only;
	bool opens = !updates_line && !adopts_ticket;

	request->name = *test->group ? "" : test->test;
	request->no_history = false;
	request->is_issue = c->action == FG_ACTION_ISSUE;
	request->opens |= opens;
	request->is_free |= !updates_line && *test->group &&
			    fg_ticket_index_is_open(&c->gate->index, request->key);
	/* A sweep opened its tracking issue, which took the place, and stopped before the rest. */
	request->is_free |=
		c->action == FG_ACTION_QUARANTINE && opens && c->tickets.open[FG_TICKET_TRACKING];
	request->cost[RED_RUNS] += (double)fg_test_record_cost(test);
	request->cost[RECENT_RED_RUNS] += (double)test->red_runs.recent;
	request->cost[FAILING_RUNS] += (double)test->failing_runs;
	request->cost[FAILURES] += (double)test->failures;
}

static char *key_of(const struct fg_candidate *c)
{
	/* All the lines that are only narrowed share one pull request. */
	if (c->only_narrows)
		return fg_strdup(fg_reason_names[FG_REASON_EXACT_SIGNATURES]);
	if (c->record->log)
		return fg_ticket_log_dedup_key(c->record->log->signature);
	return fg_ticket_dedup_key(c->action, c->test->test, c->test->group);
}

/* Adds the candidate to the request for its key, and returns that. */
static struct request *add_candidate(struct request *requests, struct fg_map *keys,
				     const struct fg_candidate *c)
{
	char *key = key_of(c);
	uint32_t number = fg_map_adds(keys, key);
	struct request *request = &requests[number];

	free(key);
	request->key = fg_map_key(keys, number);
	if (c->record->kind == FG_RECORD_LOG)
		add_log(request, c);
	else if (c->record->kind == FG_RECORD_SCREEN_TEST)
		add_screened_test(request, c);
	else
		add_test(request, c);
	return request;
}

/*
 * A ticket bears the date of its evidence, and screens and logs may be newer than the history. So
 * each of the two has its own idea of today, and its own count of the tickets opened today.
 */
struct opened_today {
	long by_history, by_others;
};

static struct opened_today count_opened_today(const struct fg_gate *gate,
					      const struct fg_candidate *candidates, size_t count)
{
	fg_time history = FG_NO_TIME, others = FG_NO_TIME;

	for (size_t i = 0; i < count; i++) {
		const struct fg_record *record = candidates[i].record;

		if (record->kind == FG_RECORD_TEST)
			history = FG_MAX(history, record->as_of);
		else if (record->kind == FG_RECORD_LOG)
			others = FG_MAX(others, record->as_of);
		else if (record->screened)
			others = FG_MAX(others, record->screened->as_of);
	}
	return (struct opened_today){ fg_ticket_index_opened_on(&gate->index, history),
				      fg_ticket_index_opened_on(&gate->index, others) };
}

static void grant_places(const struct fg_gate *gate, struct request *requests, size_t count,
			 struct opened_today before)
{
	const struct fg_gate_settings *settings = &gate->settings;
	long granted = 0, open = fg_ticket_index_open_count(&gate->index);
	struct request **queue = fg_alloc(count, sizeof(*queue));

	for (size_t i = 0; i < count; i++)
		queue[i] = &requests[i];
	fg_sort(queue, count, sizeof(*queue), most_urgent_first);
	for (size_t i = 0; i < count; i++) {
		struct request *request = queue[i];
		long today = granted + (request->no_history ? before.by_others : before.by_history);
		bool is_quarantine = !request->is_issue && !request->no_history;

		if (request->is_free || (settings->batch && is_quarantine))
			continue;
		if (today >= settings->max_actions) {
			request->refusal = FG_REASON_MAX_ACTIONS;
		} else if (!request->is_issue && request->opens && open >= settings->max_open) {
			request->refusal = FG_REASON_MAX_OPEN;
		} else {
			granted++;
			open += request->opens;
		}
	}
	free(queue);
}

void fg_gate_cap(const struct fg_gate *gate, struct fg_candidate *candidates, size_t count)
{
	struct request *requests = fg_alloc(count, sizeof(*requests));
	struct request **request_of = fg_alloc(count, sizeof(*request_of));
	struct fg_map keys = { 0 };

	for (size_t i = 0; i < count; i++)
		if (candidates[i].action == FG_ACTION_ISSUE ||
		    candidates[i].action == FG_ACTION_QUARANTINE)
			request_of[i] = add_candidate(requests, &keys, &candidates[i]);
	grant_places(gate, requests, fg_map_count(&keys),
		     count_opened_today(gate, candidates, count));
	for (size_t i = 0; i < count; i++) {
		enum fg_reason refusal = request_of[i] ? request_of[i]->refusal : FG_NO_REASON;

		if (refusal == FG_REASON_MAX_ACTIONS)
			fg_candidate_decide(
				&candidates[i], FG_ACTION_REVIEW, refusal,
				"It waits its turn: the limit on new tickets is %ld a day.",
				gate->settings.max_actions);
		if (refusal == FG_REASON_MAX_OPEN)
			fg_candidate_decide(
				&candidates[i], FG_ACTION_REVIEW, refusal,
				"It waits its turn: the limit on open tickets and quarantines is %ld.",
				gate->settings.max_open);
	}
	fg_map_release(&keys);
	free(request_of);
	free(requests);
}
