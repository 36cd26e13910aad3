/* Each line is matched by the first rule that fits it, and the line with most weight decides. */
#include "cause/rules/rule.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { LINE_LIMIT = 2000, NEAR_LINES = 25 };

#define FAR_DOUBT 3	      /* how many times as doubtful a line is, far from the error */
#define ERROR_LINE_BONUS 0.04 /* less than a step between the built-in rules' confidences */
#define CODE_ERROR_BONUS 0.02 /* a break taken for a flake is the worse mistake */
#define RIVAL_CONFIDENCE 0.7
#define RIVAL_PENALTY 0.2

struct vote {
	const struct fg_rule *rule;
	size_t line;
	double confidence, weight;
};

static bool matches(const struct fg_rule *rule, struct fg_rule_pattern *pattern, const char *text)
{
	size_t length = fg_utf8_clip(text, strnlen(text, LINE_LIMIT + 4), LINE_LIMIT);
	struct fg_regex_match match;
	bool found = fg_regex_search(&pattern->regex, text, length, 0, &match);

	if (match.gave_up && !pattern->warned) {
		fg_warn("%s:%ld: the pattern gave up on a line, which counts as no match; look for "
			"nested repeats such as (a+)+",
			rule->file, pattern->line);
		pattern->warned = true;
	}
	return found;
}

static bool any_matches(const struct fg_rule *rule, const fg_rule_patterns *patterns,
			const char *text)
{
	for (size_t i = 0; i < patterns->count; i++)
		if (matches(rule, &patterns->items[i], text))
			return true;
	return false;
}

static bool are_near(const struct fg_excerpt *excerpt, size_t one, size_t other)
{
	return labs(excerpt->lines[one].line - excerpt->lines[other].line) <= NEAR_LINES;
}

static bool has_nearby_match(const struct fg_rule *rule, const struct fg_excerpt *excerpt,
			     size_t at)
{
	for (size_t i = 0; i < excerpt->count && rule->with.count; i++)
		if (are_near(excerpt, i, at) &&
		    any_matches(rule, &rule->with, excerpt->lines[i].text))
			return true;
	return !rule->with.count;
}

/* The first rule that takes line `at`, or NULL. */
static struct fg_rule *rule_for_line(struct fg_rules *rules, const struct fg_excerpt *excerpt,
				     size_t at, enum fg_rule_verdict verdict)
{
	const char *text = excerpt->lines[at].text;

	for (size_t i = 0; i < rules->list.count && *text; i++) {
		struct fg_rule *rule = &rules->list.items[i];

		if (rule->disabled || rule->replaced || (rule->needs && rule->needs != verdict))
			continue;
		if (any_matches(rule, &rule->match, text) &&
		    !any_matches(rule, &rule->unless, text) && has_nearby_match(rule, excerpt, at))
			return rule;
	}
	return NULL;
}

static bool blames_code(const struct fg_rule *rule)
{
	return fg_equal(rule->name, "code_error");
}

/* Logs are full of errors that did no harm, but an error in the code is one wherever it stands. */
static struct vote weigh(const struct fg_rule *rule, const struct fg_excerpt *excerpt, size_t at)
{
	struct vote vote = { .rule = rule, .line = at, .confidence = rule->confidence };

	if (!blames_code(rule) && !are_near(excerpt, at, excerpt->error))
		vote.confidence = 1 - FAR_DOUBT * (1 - rule->confidence);
	vote.weight = vote.confidence + (at == excerpt->error ? ERROR_LINE_BONUS : 0) +
		      (blames_code(rule) ? CODE_ERROR_BONUS : 0);
	return vote;
}

/* It reads backwards, so that a notice of a retry is met before the error that it cancels. */
static void count_votes(struct fg_rules *rules, const struct fg_excerpt *excerpt,
			enum fg_rule_verdict verdict, struct vote *code, struct vote *other)
{
	long notice = 0, reach = 0;

	for (size_t at = excerpt->count; at-- > 0;) {
		const struct fg_rule *rule = rule_for_line(rules, excerpt, at, verdict);

		if (rule && rule->lines_before) {
			notice = excerpt->lines[at].line;
			reach = rule->lines_before;
		}
		if (!rule || fg_equal(rule->name, "ignore"))
			continue;
		if (reach && notice - excerpt->lines[at].line <= reach && !blames_code(rule))
			continue;
		struct vote vote = weigh(rule, excerpt, at),
			    *best = blames_code(rule) ? code : other;

		if (vote.confidence >= FG_RULE_MIN_CONFIDENCE && vote.weight >= best->weight)
			*best = vote;
	}
}

static struct fg_cause unexplained(size_t line)
{
	struct fg_cause cause = fg_cause_general("unknown");

	cause.line = line;
	return cause;
}

/* The log shows only a failed check, but the history shows that the same code has passed. */
static struct fg_cause not_a_code_error(size_t line, enum fg_rule_verdict verdict)
{
	struct fg_cause cause = unexplained(line);

	if (verdict == FG_RULE_FLAKY) {
		cause.explanation = "A check fails on code that also passes it, and its message "
				    "does not say what varies.";
		cause.mitigation =
			"Repeat it alone: if it still fails, look at timing, the clock and "
			"random values; if not, at what runs before it.";
	} else {
		cause.explanation = "A check fails on code that used to pass it, and its message "
				    "does not say what changed.";
		cause.mitigation =
			"Compare the installed versions, the runner's image and the date "
			"with those of the last passing run.";
	}
	return cause;
}

static struct fg_cause decided(const struct vote *vote, double confidence)
{
	struct fg_cause cause = fg_cause_general(vote->rule->name);

	cause.rule = vote->rule->id;
	cause.line = vote->line;
	cause.confidence = fg_equal(cause.name, "unknown") ? 0 : confidence;
	if (vote->rule->explanation)
		cause.explanation = vote->rule->explanation;
	if (vote->rule->mitigation)
		cause.mitigation = vote->rule->mitigation;
	return cause;
}

struct fg_cause fg_rules_judge(struct fg_rules *rules, const struct fg_excerpt *excerpt,
			       enum fg_rule_verdict verdict)
{
	struct vote code = { 0 }, other = { 0 };

	count_votes(rules, excerpt, verdict, &code, &other);
	if (verdict && code.rule && !other.rule)
		return not_a_code_error(code.line, verdict);
	if (verdict)
		code = (struct vote){ 0 };
	const struct vote *winner = code.weight >= other.weight ? &code : &other;
	const struct vote *rival = winner == &code ? &other : &code;

	if (!winner->rule)
		return unexplained(excerpt->error);
	double penalty = rival->confidence >= RIVAL_CONFIDENCE ? RIVAL_PENALTY : 0;

	return decided(winner, round(100 * (winner->confidence - penalty)) / 100);
}

static char *example_problem(struct fg_rules *rules, const struct fg_rule *rule,
			     const struct fg_excerpt *excerpt, bool counter)
{
	const char *decider = fg_rules_judge(rules, excerpt, rule->needs).rule;
	bool taken = false;

	for (size_t at = 0; at < excerpt->count; at++)
		taken |= rule_for_line(rules, excerpt, at, rule->needs) == rule;
	if (counter)
		return taken ? fg_format("rule '%s' takes its counterexample", rule->id) : NULL;
	if (*decider && !fg_equal(decider, rule->id))
		return fg_format("rule '%s' loses its example to rule '%s'", rule->id, decider);
	if (!taken || (!*decider && !fg_equal(rule->name, "ignore")))
		return fg_format("rule '%s' does not take its example", rule->id);
	return NULL;
}

char *fg_rules_try_example(struct fg_rules *rules, const struct fg_rule *rule,
			   const struct fg_rule_example *example)
{
	struct fg_excerpt excerpt = { .count = example->lines.count };

	excerpt.lines = fg_alloc(excerpt.count, sizeof(*excerpt.lines));
	for (size_t i = 0; i < excerpt.count; i++)
		excerpt.lines[i] = (struct fg_excerpt_line){ (long)i + 1, example->lines.items[i] };
	char *problem = example_problem(rules, rule, &excerpt, example->counter);

	free(excerpt.lines);
	return problem;
}
