#include "act/plan/step.h"

#include "base/sha256.h"
#include "records/finding.h"
#include "secrets/redact.h"

#include <stdlib.h>
#include <string.h>

/* These limits on a marker leave room in a ticket's body for its longest text. */
enum { MOST_TESTS = 1000, MOST_NAME_BYTES = 6000, MOST_FACTS = 200, MOST_VALUE_BYTES = 100 };

static const char *if_short(const char *text)
{
	return strlen(text) <= MOST_VALUE_BYTES ? text : "";
}

struct fg_plan_step *fg_plan_step_open(struct fg_plan *plan, enum fg_ticket_type type,
				       const struct fg_plan_item *first)
{
	struct fg_plan_step *step = fg_arena_alloc(&plan->arena, 1, sizeof(*step));
	const struct fg_test_record *test = first ? first->record->test : NULL;

	step->op = FG_TICKET_OP_OPEN;
	step->ticket = fg_arena_alloc(&plan->arena, 1, sizeof(*step->ticket));
	*step->ticket = fg_ticket_new(type);
	step->marker = fg_marker_new(type);
	step->marker.as_of = plan->as_of;
	if (first)
		step->marker.reason = fg_reason_names[first->record->decision->reason];
	if (test) {
		step->marker.group = if_short(test->group);
		step->marker.has_onset = test->has_onset;
		step->marker.onset =
			(struct fg_marker_run){ if_short(test->onset.commit),
						if_short(test->onset.run), test->onset.time };
	}
	FG_LIST_ADD(&plan->arena, plan->steps, step);
	return step;
}

struct fg_plan_step *fg_plan_step_on(struct fg_plan *plan, struct fg_ticket *ticket,
				     enum fg_ticket_op op)
{
	struct fg_plan_step *step = fg_arena_alloc(&plan->arena, 1, sizeof(*step));

	step->op = op;
	step->ticket = ticket;
	step->marker = fg_marker_copy(&ticket->marker, &plan->arena);
	for (size_t i = 0; i < ticket->marker.tests.count; i++) {
		struct fg_plan_item *item = fg_plan_find(plan, ticket->marker.tests.items[i]);

		if (item)
			FG_LIST_ADD(&plan->arena, step->items, item);
	}
	return step;
}

void fg_plan_step_keep(struct fg_plan *plan, struct fg_plan_step *step)
{
	struct fg_marker *marker = &step->marker;

	marker->revision++;
	if (plan->as_of != FG_NO_TIME)
		marker->updated = plan->as_of;
	marker->has_ended = step->op == FG_TICKET_OP_CLOSE;
	marker->ended = (struct fg_marker_ended){ plan->as_of, plan->user };
	FG_LIST_ADD(&plan->arena, plan->steps, step);
}

bool fg_plan_may_change(const struct fg_plan *plan, const struct fg_ticket *ticket)
{
	return plan->as_of == FG_NO_TIME ||
	       plan->as_of >= FG_MAX(ticket->marker.as_of, ticket->marker.updated);
}

bool fg_plan_was_reopened(const struct fg_ticket *ticket)
{
	return ticket->marker.has_ended && ticket->state == FG_TICKET_OPEN;
}

/* An escape takes six bytes in a marker, so this is whether they would at most double the id. */
static bool has_few_escapes(const char *test)
{
	size_t escapes = 0;

	for (const char *at = test; *at; at++)
		escapes += (unsigned char)*at < ' ' || strchr("<>@#`\"\\\x7f", *at) ||
			   (*at == '-' && at[1] == '-');
	return escapes * 5 <= strlen(test);
}

static bool is_safe_to_post(const char *text)
{
	struct fg_buf redacted = { 0 };

	fg_buf_add_redacted(&redacted, text);
	bool safe = fg_equal(fg_buf_text(&redacted), text) && fg_utf8_valid(text, strlen(text));

	fg_buf_release(&redacted);
	return safe;
}

bool fg_plan_step_add(struct fg_plan *plan, struct fg_plan_step *step, struct fg_plan_item *item)
{
	fg_text_list *tests = &step->marker.tests;
	size_t bytes = strlen(item->test);

	if (tests->count >= MOST_TESTS)
		return false;
	for (size_t i = 0; i < tests->count; i++)
		bytes += strlen(tests->items[i]);
	if (bytes <= MOST_NAME_BYTES && has_few_escapes(item->test) && is_safe_to_post(item->test))
		FG_LIST_ADD(&plan->arena, *tests, item->test);
	else
		FG_LIST_ADD(&plan->arena, *tests,
			    fg_arena_strdup(&plan->arena, fg_test_key(item->test).text));
	FG_LIST_ADD(&plan->arena, step->items, item);
	return true;
}

void fg_plan_step_cite(struct fg_plan *plan, struct fg_plan_step *step,
		       const struct fg_ticket *ticket)
{
	for (size_t i = 0; i < step->cited.count; i++)
		if (step->cited.items[i] == ticket)
			return;
	if (ticket)
		FG_LIST_ADD(&plan->arena, step->cited, ticket);
}

/* A ticket reports each fact once, so a verdict that wavers brings no string of comments. */
static bool add_fact(struct fg_plan *plan, struct fg_plan_step *step,
		     const struct fg_plan_item *item, const char *fact, const char *lead,
		     const char *detail)
{
	fg_text_list *told = &step->marker.told;
	struct fg_sha256 hash = fg_sha256(fact, strlen(fact), 8);

	if (fg_text_list_has(*told, hash.hex) || told->count >= MOST_FACTS)
		return false;
	FG_LIST_ADD(&plan->arena, *told, fg_arena_strdup(&plan->arena, hash.hex));
	if (step->op != FG_TICKET_OP_OPEN && step->comment.count < FG_PLAN_COMMENT_SENTENCES)
		FG_LIST_ADD(&plan->arena, step->comment,
			    fg_arena_format(&plan->arena, "%s %s%s", item->test, lead, detail));
	return true;
}

static bool add_facts(struct fg_plan *plan, struct fg_plan_step *step,
		      const struct fg_plan_item *item)
{
	const struct fg_test_record *test = item->record->test;
	const fg_text_list *cells = &test->scope.cells;
	bool wants_issue = fg_plan_item_wants(item, FG_ACTION_ISSUE), added = false;

	if (wants_issue)
		added |= add_fact(plan, step, item, fg_verdict_names[test->verdict],
				  "has a new verdict. ", test->why);
	if (wants_issue && step->marker.type == FG_TICKET_ISSUE) {
		if (!test->scope.has_cells)
			added |= add_fact(plan, step, item, "*",
					  "no longer fails in only some cells.", "");
		for (size_t i = 0; i < cells->count; i++)
			added |= add_fact(plan, step, item, cells->items[i], "now also fails in ",
					  cells->items[i]);
	}
	for (size_t i = 0; i < test->signatures.count; i++) {
		const struct fg_record_signature *each = &test->signatures.items[i];

		if ((step->op == FG_TICKET_OP_OPEN || each->recent_runs >= 2) &&
		    !fg_text_list_has_any(step->marker.told, each->aliases))
			added |= add_fact(plan, step, item, each->signature,
					  "keeps failing in a new way: ", each->message);
	}
	return added;
}

static bool update_last_failure(struct fg_marker *marker, const struct fg_test_record *test)
{
	struct fg_marker_run *last = &marker->last_failure;
	struct fg_marker_run failure = { "", test->last_failure.run, test->last_failure.time };
	bool later = failure.time != FG_NO_TIME ? failure.time > last->time
						: fg_natural_compare(failure.run, last->run) > 0;

	if (later)
		*last = failure;
	marker->has_last_failure |= later;
	return later;
}

/* Its time and counts are left out, so that finding the same again rewrites nothing. */
const char *fg_plan_item_finding_hash(struct fg_plan *plan, const struct fg_plan_item *item)
{
	struct fg_finding finding;
	struct fg_buf text = { 0 };

	if (!fg_finding_of_record(item->record->json, &finding, &plan->arena))
		return NULL;
	fg_finding_add_command(&text, &finding, finding.axis, "");
	struct fg_sha256 hash = fg_sha256(text.data, text.length, 8);

	fg_buf_release(&text);
	return fg_arena_strdup(&plan->arena, hash.hex);
}

/* An issue shows the finding of the first of its tests that has one. */
static bool update_finding(struct fg_plan *plan, struct fg_plan_step *step)
{
	const char *hash = NULL;

	for (size_t i = 0; i < step->items.count && !hash; i++)
		hash = fg_plan_item_finding_hash(plan, step->items.items[i]);
	if (!hash || fg_equal(hash, step->marker.digest))
		return false;
	step->marker.digest = hash;
	return true;
}

bool fg_plan_step_update_marker(struct fg_plan *plan, struct fg_plan_step *step)
{
	bool changed = step->ticket->id.kind == FG_TICKET_KIND_ISSUE && update_finding(plan, step);

	for (size_t i = 0; i < step->items.count; i++) {
		const struct fg_plan_item *item = step->items.items[i];

		changed |= update_last_failure(&step->marker, item->record->test);
		if (step->ticket->id.kind == FG_TICKET_KIND_ISSUE)
			changed |= add_facts(plan, step, item);
	}
	return changed;
}

struct fg_plan_step **fg_plan_step_map_at(struct fg_plan_step_map *map, char *name)
{
	uint32_t number = fg_map_adds(&map->names, name);

	free(name);
	if (number >= map->steps.count)
		FG_PUSH(map->steps, NULL);
	return &map->steps.items[number];
}

void fg_plan_step_map_release(struct fg_plan_step_map *map)
{
	fg_map_release(&map->names);
	free(map->steps.items);
}
