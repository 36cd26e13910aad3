#include "gate/gate.h"

#include "gate/release.h"
#include "gate/steps.h"

#include <stdlib.h>

const struct fg_gate_settings fg_gate_defaults = {
	.stale_days = 7,
	.unclear_days = 14,
	.min_runs = 15,
	.min_confidence = 0.75,
	.min_failures = 2,
	.max_streak = 4,
	.streak_chance = 0.01,
	.max_actions = 3,
	.max_open = 25,
	.release_runs = 20,
	.release_chance = 0.01,
	.assumed_rate = 0.02,
	.close_runs = 5,
	.silent_days = 30,
};

typedef FG_ARRAY(struct fg_candidate) candidate_list;

/* The gate runs again after a language model has had its say, and may then only demote. */
static void never_promote(struct fg_candidate *c)
{
	enum fg_action earlier = c->record->decision->action;

	if (!c->record->decision->has_action)
		return;
	if (c->action == earlier || (!fg_action_writes(earlier) && c->action > earlier)) {
		c->action = earlier;
		c->reason = FG_NO_REASON;
	} else if (fg_action_writes(c->action)) {
		fg_candidate_decide(c, FG_ACTION_REVIEW, FG_REASON_CHANGED,
				    "An earlier pass of the gate decided otherwise.");
	}
}

/* Whether it has stopped failing, and only needs more runs. One that still flakes holds up none. */
static bool nears_release(const struct fg_candidate *c)
{
	return c->reason == FG_REASON_RELEASE_RUNS || c->reason == FG_REASON_RELEASE_CHANCE ||
	       (c->reason == FG_REASON_ALREADY_QUARANTINED &&
		fg_clean_streak_of_listed(c).runs >= c->settings->release_runs);
}

/* The members' rates differ a little, so each would otherwise get a release of its own. */
static void release_groups_together(candidate_list *list)
{
	struct fg_map waiting = { 0 };

	for (size_t i = 0; i < list->count; i++)
		if (*list->items[i].test->group && nears_release(&list->items[i]))
			fg_map_adds(&waiting, list->items[i].test->group);
	for (size_t i = 0; i < list->count; i++) {
		struct fg_candidate *c = &list->items[i];

		if (c->action == FG_ACTION_RELEASE &&
		    fg_map_finds(&waiting, c->test->group) != FG_NONE)
			fg_candidate_decide(
				c, FG_ACTION_NONE, FG_REASON_SHARED_TICKET,
				"It will be released with its group, in which another test needs more runs.");
	}
	fg_map_release(&waiting);
}

/* A ticket for several tests stays open while any of them is not ready to close it. */
static void keep_shared_tickets_open(candidate_list *list)
{
	struct fg_map needed = { 0 }; /* the addresses of tickets */

	for (size_t i = 0; i < list->count; i++) {
		const struct fg_candidate *c = &list->items[i];
		uintptr_t issue = (uintptr_t)c->tickets.open[FG_TICKET_ISSUE];

		if (issue && c->action != FG_ACTION_CLOSE && c->action != FG_ACTION_RELEASE)
			fg_map_add(&needed, &issue, sizeof(issue));
	}
	for (size_t i = 0; i < list->count; i++) {
		struct fg_candidate *c = &list->items[i];
		uintptr_t issue = (uintptr_t)c->tickets.open[FG_TICKET_ISSUE];

		if (c->action == FG_ACTION_CLOSE &&
		    fg_map_find(&needed, &issue, sizeof(issue)) != FG_NONE)
			fg_candidate_decide(
				c, FG_ACTION_NONE, FG_REASON_SHARED_TICKET,
				"It passes, but another test on its ticket has not recovered.");
	}
	fg_map_release(&needed);
}

static void add_tests(candidate_list *list, const struct fg_gate *gate,
		      const struct fg_record_set *records)
{
	for (size_t i = 0; i < records->list.count; i++) {
		if (records->list.items[i]->kind != FG_RECORD_TEST)
			continue;
		struct fg_candidate c = fg_candidate_new(gate, records->list.items[i]);

		fg_gate_propose(&c);
		fg_gate_check(&c);
		never_promote(&c);
		FG_PUSH(*list, c);
	}
	release_groups_together(list);
	keep_shared_tickets_open(list);
}

/* The setting, or else the branch that fg-stats chose; NULL if there is neither. */
static const char *mainline_of(const struct fg_gate *gate, const struct fg_record_set *records)
{
	const char *mainline = gate->settings.branch;

	for (size_t i = 0; i < records->list.count && !mainline; i++)
		mainline = records->list.items[i]->mainline;
	return mainline;
}

static void add_screened_tests(candidate_list *list, const struct fg_gate *gate,
			       struct fg_record_set *records)
{
	const char *mainline = mainline_of(gate, records);
	struct fg_map acted_on = { 0 };

	for (size_t i = 0; i < list->count; i++)
		if (fg_action_writes(list->items[i].action))
			fg_map_adds(&acted_on, list->items[i].test->test);
	fg_gate_summarize_screens(gate, mainline, records);
	for (size_t i = 0; i < records->list.count; i++) {
		if (records->list.items[i]->kind != FG_RECORD_SCREEN_TEST)
			continue;
		struct fg_candidate c = fg_candidate_new(gate, records->list.items[i]);

		fg_gate_screen(&c, mainline, fg_map_finds(&acted_on, c.test->test) != FG_NONE);
		never_promote(&c);
		FG_PUSH(*list, c);
	}
	fg_map_release(&acted_on);
}

static void add_logs(candidate_list *list, const struct fg_gate *gate,
		     struct fg_record_set *records)
{
	const struct fg_triage *triage = fg_gate_summarize_logs(gate, records);

	for (size_t i = 0; i < records->list.count; i++) {
		if (records->list.items[i]->kind != FG_RECORD_LOG)
			continue;
		struct fg_candidate c = fg_candidate_new(gate, records->list.items[i]);

		fg_gate_log(&c, triage);
		never_promote(&c);
		FG_PUSH(*list, c);
	}
}

static void apply_last_rules(struct fg_candidate *c)
{
	/* If a line cannot be narrowed now, the old one still works and nobody need look at it. */
	if (c->only_narrows && c->action == FG_ACTION_REVIEW)
		fg_candidate_decide(c, FG_ACTION_NONE, FG_REASON_ALREADY_QUARANTINED,
				    "It is already quarantined.");
	/* This comes after the caps, so that a model's hold cannot make room for another action. */
	if (fg_action_writes(c->action) && c->record->model_hold)
		fg_candidate_decide(c, FG_ACTION_REVIEW, FG_REASON_MODEL_HOLD,
				    "The model asked for a person to look first.");
}

static void write_decision(const struct fg_candidate *c, struct fg_arena *arena)
{
	struct fg_decision *decision = c->record->decision;

	if (c->reason != FG_NO_REASON) {
		decision->has_action = true;
		decision->action = c->action;
		decision->reason = c->reason;
		decision->reason_text = fg_arena_strdup(arena, fg_buf_text(&c->reason_text));
		if (c->wanted != FG_ACTION_NONE)
			decision->wanted = c->wanted;
	}
	if (c->listed)
		decision->quarantined = true;
	if (c->listed && c->record->kind == FG_RECORD_TEST) {
		struct fg_clean_streak clean = fg_clean_streak_of_listed(c);

		decision->has_quarantine = true;
		decision->quarantine = (struct fg_release_progress){ c->listed->since, clean.runs,
								     clean.needed_runs };
	}
	fg_schema_write(&fg_decision_schema, decision, c->record->json);
}

void fg_gate_decide(const struct fg_gate *gate, struct fg_record_set *records)
{
	candidate_list list = { 0 };

	add_tests(&list, gate, records);
	add_screened_tests(&list, gate, records);
	add_logs(&list, gate, records);
	fg_gate_cap(gate, list.items, list.count);
	for (size_t i = 0; i < list.count; i++) {
		apply_last_rules(&list.items[i]);
		write_decision(&list.items[i], &records->arena);
		fg_candidate_release(&list.items[i]);
	}
	free(list.items);
}

void fg_gate_release(struct fg_gate *gate)
{
	fg_strings_release(&gate->settings.ignore);
	fg_strings_release(&gate->settings.never_quarantine);
	fg_quarantine_release(&gate->list);
	fg_ticket_index_release(&gate->index);
}
