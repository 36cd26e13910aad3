/* Sets the key `cause` on the records of logs and of tests. */
#include "cause/log/clean.h"
#include "cause/rules/rule.h"
#include "records/untyped.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { LINE_LIMIT = 500 };

/* A failure mode: the failures of a test that have one signature. */
struct mode {
	struct fg_excerpt excerpt;
	struct fg_cause cause;
	const char *signature;
	long failures;
};

typedef FG_ARRAY(struct mode) mode_list;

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
	char *safe = fg_log_safe_text(whole, SIZE_MAX);

	free(whole);
	return safe;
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

struct fg_cause fg_cause_of_message(struct fg_rules *rules, const char *message)
{
	cJSON *failure = cJSON_CreateObject();

	fg_json_set_text(failure, "message", message);
	struct fg_excerpt excerpt = excerpt_of(failure);
	struct fg_cause cause = fg_rules_judge(rules, &excerpt, FG_RULE_ANY_VERDICT);

	fg_excerpt_release(&excerpt);
	cJSON_Delete(failure);
	return cause;
}

bool fg_is_failing_now(const cJSON *record)
{
	return FG_EQUALS_ANY(fg_json_text(record, "verdict"), "regression", "environment_break",
			     "broken");
}

/* A test that was flaky and is now broken has proved nothing about its present failure. */
static enum fg_rule_verdict verdict_of(const cJSON *record, const cJSON *failure)
{
	if (fg_json_is(record, "verdict", "environment_break"))
		return FG_RULE_ENVIRONMENT_BREAK;
	if (fg_is_failing_now(record))
		return FG_RULE_ANY_VERDICT;
	if (FG_EQUALS_ANY(fg_json_text(record, "verdict"), "flaky", "chronic") ||
	    fg_json_is(record, "screen.result", "flake") || fg_json_count(failure, "transient"))
		return FG_RULE_FLAKY;
	return FG_RULE_ANY_VERDICT;
}

static void add_mode(mode_list *modes, struct fg_rules *rules, const cJSON *record,
		     const cJSON *failure)
{
	struct mode mode = { .excerpt = excerpt_of(failure),
			     .signature = fg_json_text(failure, "signature"),
			     .failures = FG_MAX(fg_json_count(failure, "failures"), 1) };

	mode.cause = fg_rules_judge(rules, &mode.excerpt, verdict_of(record, failure));
	FG_PUSH(*modes, mode);
}

/* The cause of a break is in its latest failure, however often the test flaked before. */
static void find_modes(mode_list *modes, struct fg_rules *rules, const cJSON *record)
{
	const cJSON *latest = fg_record_main_signature(record, true), *failure;

	cJSON_ArrayForEach (failure, fg_json_get(record, "signatures"))
		if (failure == latest || !fg_is_failing_now(record))
			add_mode(modes, rules, record, failure);
	if (!modes->count && fg_json_get(record, "screen.message"))
		add_mode(modes, rules, record, fg_json_get(record, "screen"));
}

static double share_of(const mode_list *modes, const char *name)
{
	double named = 0, all = 0;

	for (size_t i = 0; i < modes->count; i++) {
		all += (double)modes->items[i].failures;
		if (fg_equal(modes->items[i].cause.name, name))
			named += (double)modes->items[i].failures;
	}
	return named / all;
}

/* The commonest mode among those with the commonest cause, which must cover half the failures. */
static struct mode *choose(const mode_list *modes)
{
	struct mode *best = modes->items;
	double best_share = 0;

	for (size_t i = 0; i < modes->count; i++) {
		double share = share_of(modes, modes->items[i].cause.name);

		if (share > best_share) {
			best = &modes->items[i];
			best_share = share;
		}
	}
	double discounted = round(100 * best->cause.confidence * (1 + best_share) / 2) / 100;

	if (best->cause.confidence > 0 &&
	    (best_share < 0.5 || discounted < FG_RULE_MIN_CONFIDENCE)) {
		best->cause = fg_cause_general("unknown");
		best->cause.explanation = "It fails in several ways, and no one cause stands out.";
		best->cause.mitigation = "Take its signatures one at a time, the commonest first.";
	} else {
		best->cause.confidence = discounted;
	}
	return best;
}

static cJSON *names_by_signature(const mode_list *modes)
{
	cJSON *names = fg_json_object();

	for (size_t i = 0; i < modes->count; i++)
		if (*modes->items[i].signature)
			fg_json_set_text(names, modes->items[i].signature,
					 modes->items[i].cause.name);
	return names;
}

cJSON *fg_cause_set_for_test(struct fg_rules *rules, cJSON *record)
{
	mode_list modes = { 0 };
	cJSON *cause = NULL;

	find_modes(&modes, rules, record);
	if (modes.count) {
		cJSON *names = names_by_signature(&modes); /* before choose() changes one */
		const struct mode *mode = choose(&modes);

		cause = fg_cause_set(record, &mode->cause, &mode->excerpt);
		fg_json_set(cause, "by_signature", names);
	}
	for (size_t i = 0; i < modes.count; i++)
		fg_excerpt_release(&modes.items[i].excerpt);
	free(modes.items);
	return cause;
}
