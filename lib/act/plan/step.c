/* Steps, and the markers in which a ticket remembers what it has said. */
#include "act/plan/parts.h"
#include "base/sha256.h"
#include "secrets/redact.h"
#include "signature/signature.h"
#include "tickets/marker.h"

#include <stdlib.h>
#include <string.h>

enum { NAMES_ROOM = 6000, MOST_FACTS = 200, MOST_NEWS = 10, SHORT_VALUE = 100 };

struct fg_step **fg_bucket(struct fg_buckets *buckets, char *name)
{
	uint32_t number = fg_map_adds(&buckets->names, name);

	free(name);
	if (number >= buckets->steps.count)
		FG_PUSH(buckets->steps, NULL);
	return &buckets->steps.items[number];
}

void fg_buckets_release(struct fg_buckets *buckets)
{
	fg_map_release(&buckets->names);
	free(buckets->steps.items);
}

static bool is_harmless(const char *text)
{
	struct fg_buf cleared = { 0 };

	fg_buf_add_redacted(&cleared, text);
	bool same = fg_equal(fg_buf_text(&cleared), text) && fg_utf8_valid(text, strlen(text));

	fg_buf_release(&cleared);
	return same;
}

static void copy_short(cJSON *to, const char *key, const cJSON *from, const char *path)
{
	if (strlen(fg_json_text(from, path)) <= SHORT_VALUE)
		fg_json_set_nonempty(to, key, fg_json_text(from, path));
}

struct fg_step *fg_step_open(struct fg_plan *plan, const char *type, const cJSON *record)
{
	struct fg_step *step = fg_alloc(1, sizeof(*step));

	step->ticket = fg_record_new("ticket");
	step->marker = fg_json_object();
	fg_json_set_text(step->ticket, "type", type);
	fg_json_set_text(step->marker, "type", type);
	fg_json_set_time(step->marker, "as_of", plan->as_of);
	copy_short(step->marker, "group", record, "group");
	copy_short(step->marker, "reason", record, "reason");
	if (fg_json_get(record, "onset")) {
		cJSON *onset = fg_json_set_object(step->marker, "onset");

		copy_short(onset, "commit", record, "onset.commit");
		copy_short(onset, "run", record, "onset.run");
		copy_short(onset, "time", record, "onset.time");
	}
	fg_json_set_array(step->marker, "tests");
	FG_PUSH(plan->steps, step);
	return step;
}

struct fg_step *fg_step_on(const struct fg_plan *plan, cJSON *ticket, enum fg_deed deed)
{
	struct fg_step *step = fg_alloc(1, sizeof(*step));
	const cJSON *test;

	step->deed = deed;
	step->ticket = ticket;
	step->marker = fg_marker_read(fg_json_text(ticket, "body"));
	/* The ticket has them under their present names. */
	if (step->marker && cJSON_IsArray(fg_json_get(ticket, "tests")))
		fg_json_copy(step->marker, "tests", ticket, "tests");
	cJSON_ArrayForEach (test, fg_json_get(ticket, "tests")) {
		const struct fg_fate *fate = fg_plan_fate(plan, fg_json_string(test));

		if (fate)
			FG_PUSH(step->subjects, fate->record);
	}
	return step;
}

void fg_step_keep(struct fg_plan *plan, struct fg_step *step)
{
	fg_json_set_count(step->marker, "revision", fg_json_count(step->marker, "revision") + 1);
	fg_json_set_time(step->marker, "updated", plan->as_of);
	cJSON_DeleteItemFromObjectCaseSensitive(step->marker, "ended");
	if (step->deed == FG_DEED_CLOSE) {
		cJSON *ended = fg_json_set_object(step->marker, "ended");

		fg_json_set_time(ended, "as_of", plan->as_of);
		fg_json_set_nonempty(ended, "by", plan->user ? plan->user : "");
	}
	FG_PUSH(plan->steps, step);
}

void fg_step_free(struct fg_step *step)
{
	if (step->deed == FG_DEED_OPEN)
		cJSON_Delete(step->ticket);
	cJSON_Delete(step->marker);
	free(step->subjects.items);
	free(step->joined.items);
	free(step->dropped.items);
	free(step->related.items);
	fg_strings_release(&step->news);
	free(step);
}

bool fg_step_is_current(const struct fg_plan *plan, const struct fg_step *step)
{
	return plan->as_of == FG_NO_TIME ||
	       plan->as_of >= FG_MAX(fg_json_time(step->marker, "as_of"),
				     fg_json_time(step->marker, "updated"));
}

bool fg_step_was_reopened(const struct fg_step *step)
{
	return fg_json_get(step->marker, "ended") && fg_json_is(step->ticket, "state", "open");
}

/* In a marker an escape takes six bytes. A name that they would more than double is not kept. */
static bool is_compact(const char *test)
{
	size_t escapes = 0;

	for (const char *at = test; *at; at++)
		escapes += (unsigned char)*at < ' ' || strchr("<>@#`\"\\\x7f", *at) ||
			   (*at == '-' && at[1] == '-');
	return escapes * 5 <= strlen(test);
}

bool fg_step_join(struct fg_step *step, const cJSON *record)
{
	cJSON *tests = fg_json_get(step->marker, "tests");
	const char *test = fg_json_text(record, "test");
	size_t used = strlen(test);
	const cJSON *other;

	if (!cJSON_IsArray(tests) || cJSON_GetArraySize(tests) >= FG_TICKET_TESTS)
		return false;
	cJSON_ArrayForEach (other, tests)
		used += strlen(fg_json_string(other));
	struct fg_test_key key = fg_test_key(test);
	bool plain = used <= NAMES_ROOM && is_compact(test) && is_harmless(test);

	fg_json_set_text(tests, NULL, plain ? test : key.text);
	FG_PUSH(step->subjects, record);
	return true;
}

void fg_step_cite(struct fg_step *step, const cJSON *ticket)
{
	for (size_t i = 0; i < step->related.count; i++)
		if (step->related.items[i] == ticket)
			return;
	if (ticket)
		FG_PUSH(step->related, ticket);
}

/* Each fact is news once at most, so a verdict that wavers makes no string of comments. */
static bool tell(struct fg_step *step, const cJSON *record, const char *fact, const char *lead,
		 const char *words)
{
	cJSON *told = fg_json_get(step->marker, "told");
	struct fg_sha256 digest = fg_sha256(fact, strlen(fact), 8);

	if (!cJSON_IsArray(told))
		told = fg_json_set_array(step->marker, "told");
	if (fg_json_has_string(told, digest.hex) || cJSON_GetArraySize(told) >= MOST_FACTS)
		return false;
	fg_json_set_text(told, NULL, digest.hex);
	if (step->deed != FG_DEED_OPEN && step->news.count < MOST_NEWS)
		FG_PUSH(step->news,
			fg_format("%s %s%s", fg_json_text(record, "test"), lead, words));
	return true;
}

static bool learn_facts(struct fg_step *step, const cJSON *record)
{
	const cJSON *item, *cells = fg_json_get(record, "cells");
	bool learnt = false;

	if (fg_record_wants(record, FG_DO_ISSUE))
		learnt |= tell(step, record, fg_json_text(record, "verdict"), "has a new verdict. ",
			       fg_json_text(record, "why"));
	if (fg_record_wants(record, FG_DO_ISSUE) && fg_json_is(step->marker, "type", "issue")) {
		if (!cells)
			learnt |=
				tell(step, record, "*", "no longer fails in only some cells.", "");
		cJSON_ArrayForEach (item, cells)
			learnt |= tell(step, record, fg_json_string(item), "now also fails in ",
				       fg_json_string(item));
	}
	cJSON_ArrayForEach (item, fg_json_get(record, "signatures"))
		if ((step->deed == FG_DEED_OPEN || fg_json_count(item, "recent_runs") >= 2) &&
		    !fg_has_any_alias(fg_json_get(step->marker, "told"),
				      fg_json_get(item, "aliases")))
			learnt |=
				tell(step, record, fg_json_text(item, "signature"),
				     "keeps failing in a new way: ", fg_json_text(item, "message"));
	return learnt;
}

static bool learn_failure(struct fg_step *step, const cJSON *record)
{
	fg_time time = fg_json_time(record, "last_failure.time");
	bool later =
		time != FG_NO_TIME
			? time > fg_json_time(step->marker, "last_failure.time")
			: fg_natural_compare(fg_json_text(record, "last_failure.run"),
					     fg_json_text(step->marker, "last_failure.run")) > 0;

	if (later) {
		cJSON *failure = fg_json_set_object(step->marker, "last_failure");

		fg_json_copy(failure, "run", record, "last_failure.run");
		fg_json_set_time(failure, "time", time);
	}
	return later;
}

bool fg_step_learn(struct fg_step *step)
{
	bool learnt = false;

	for (size_t i = 0; i < step->subjects.count; i++) {
		learnt |= learn_failure(step, step->subjects.items[i]);
		if (!fg_ticket_is_pull(step->ticket))
			learnt |= learn_facts(step, step->subjects.items[i]);
	}
	return learnt;
}
