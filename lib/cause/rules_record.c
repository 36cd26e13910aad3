/* Causes on records. */
#include "cause/rule.h"
#include "io/jsonl.h"
#include "secrets/redact.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { LINE_LIMIT = 500 };

/* One way in which a test fails. */
struct way {
	struct fg_excerpt excerpt;
	struct fg_cause cause;
	const char *signature;
	long failures;
};

typedef FG_ARRAY(struct way) way_list;

static void set_line(cJSON *parent, const char *key, const struct fg_excerpt_line *line)
{
	cJSON *object = fg_json_set_object(parent, key);

	fg_json_set_count(object, "line", line->line);
	fg_json_set_text(object, "text", line->text);
}

cJSON *fg_cause_set(cJSON *record, const struct fg_cause *cause, const struct fg_excerpt *excerpt)
{
	cJSON *object = fg_json_set_object(record, "cause");

	fg_json_set_text(object, "name", cause->name);
	fg_json_set_real(object, "confidence", cause->confidence);
	fg_json_set_text(object, "explanation", cause->explanation);
	fg_json_set_text(object, "mitigation", cause->mitigation);
	fg_json_set_nonempty(object, "rule", cause->rule);
	if (excerpt->count)
		set_line(object, "line", &excerpt->lines[cause->line]);
	cJSON *lines = fg_json_set_array(object, "excerpt");

	for (size_t i = 0; i < excerpt->count; i++)
		set_line(lines, NULL, &excerpt->lines[i]);
	return object;
}

static char *clean_text(const cJSON *failure)
{
	const char *message = fg_json_text(failure, "message");
	const char *detail = fg_json_text(failure, "detail");
	char *whole = fg_starts_with(detail, message) ? fg_strdup(detail)
						      : fg_format("%s\n%s", message, detail);
	struct fg_buf cleared = { 0 }, valid = { 0 };

	fg_buf_add_redacted(&cleared, whole);
	fg_buf_add_utf8(&valid, fg_buf_text(&cleared), cleared.length);
	fg_buf_release(&cleared);
	free(whole);
	return fg_buf_take(&valid);
}

/* The message and then the detail, as far as they fit. The first line is the error. */
static struct fg_excerpt excerpt_of(const cJSON *failure)
{
	FG_ARRAY(struct fg_excerpt_line) lines = { 0 };
	char *text = clean_text(failure);
	size_t size = 0;
	long number = 1;

	for (const char *at = text; *at; number++) {
		size_t length = fg_utf8_clip(at, strcspn(at, "\r\n"), LINE_LIMIT);

		if (size + length + 1 > FG_EXCERPT_SIZE)
			break;
		if (length > strspn(at, " \t")) {
			FG_PUSH(lines, (struct fg_excerpt_line){ number, fg_strndup(at, length) });
			size += length + 1;
		}
		at += strcspn(at, "\n");
		at += *at == '\n';
	}
	free(text);
	return (struct fg_excerpt){ .lines = lines.items, .count = lines.count };
}

bool fg_is_failing_now(const cJSON *record)
{
	return fg_json_is(record, "verdict", "regression") ||
	       fg_json_is(record, "verdict", "environment_break") ||
	       fg_json_is(record, "verdict", "broken");
}

/* A test that was flaky and is now broken has proved nothing about its present failure. */
static enum fg_proof proof_of(const cJSON *record, const cJSON *failure)
{
	if (fg_json_is(record, "verdict", "environment_break"))
		return FG_PROOF_ENVIRONMENT;
	if (fg_is_failing_now(record))
		return FG_PROOF_NONE;
	if (fg_json_is(record, "verdict", "flaky") || fg_json_is(record, "verdict", "chronic") ||
	    fg_json_is(record, "screen.result", "flake") || fg_json_count(failure, "transient"))
		return FG_PROOF_FLAKY;
	return FG_PROOF_NONE;
}

static void add_way(way_list *ways, struct fg_rules *rules, const cJSON *record,
		    const cJSON *failure)
{
	struct way way = { .excerpt = excerpt_of(failure),
			   .signature = fg_json_text(failure, "signature"),
			   .failures = FG_MAX(fg_json_count(failure, "failures"), 1) };

	way.cause = fg_rules_judge_given(rules, &way.excerpt, proof_of(record, failure));
	FG_PUSH(*ways, way);
}

/* The cause of a break is in its latest failure, however often the test flaked before. */
static void find_ways(way_list *ways, struct fg_rules *rules, const cJSON *record)
{
	const cJSON *latest = fg_record_signature(record, true), *failure;

	cJSON_ArrayForEach (failure, fg_json_get(record, "signatures"))
		if (failure == latest || !fg_is_failing_now(record))
			add_way(ways, rules, record, failure);
	if (!ways->count && fg_json_get(record, "screen.message"))
		add_way(ways, rules, record, fg_json_get(record, "screen"));
}

static double share_of(const way_list *ways, const char *name)
{
	double named = 0, all = 0;

	for (size_t i = 0; i < ways->count; i++) {
		all += (double)ways->items[i].failures;
		if (fg_equal(ways->items[i].cause.name, name))
			named += (double)ways->items[i].failures;
	}
	return named / all;
}

/* The commonest way among those with the commonest cause, which must cover half the failures. */
static struct way *choose(const way_list *ways)
{
	struct way *best = ways->items;
	double best_share = 0;

	for (size_t i = 0; i < ways->count; i++) {
		double share = share_of(ways, ways->items[i].cause.name);

		if (share > best_share) {
			best = &ways->items[i];
			best_share = share;
		}
	}
	double doubted = round(100 * best->cause.confidence * (1 + best_share) / 2) / 100;

	if (best->cause.confidence > 0 && (best_share < 0.5 || doubted < FG_LEAST_CONFIDENCE)) {
		best->cause = fg_cause_general("unknown");
		best->cause.explanation = "It fails in several ways, and no one cause stands out.";
		best->cause.mitigation = "Take its signatures one at a time, the commonest first.";
	} else {
		best->cause.confidence = doubted;
	}
	return best;
}

static cJSON *names_by_signature(const way_list *ways)
{
	cJSON *names = fg_json_object();

	for (size_t i = 0; i < ways->count; i++)
		if (*ways->items[i].signature)
			fg_json_set_text(names, ways->items[i].signature,
					 ways->items[i].cause.name);
	return names;
}

cJSON *fg_cause_set_for_test(struct fg_rules *rules, cJSON *record)
{
	way_list ways = { 0 };
	cJSON *cause = NULL;

	find_ways(&ways, rules, record);
	if (ways.count) {
		cJSON *names = names_by_signature(&ways); /* before choose() doubts one */
		const struct way *way = choose(&ways);

		cause = fg_cause_set(record, &way->cause, &way->excerpt);
		fg_json_set(cause, "by_signature", names);
	}
	for (size_t i = 0; i < ways.count; i++)
		fg_excerpt_release(&ways.items[i].excerpt);
	free(ways.items);
	return cause;
}
