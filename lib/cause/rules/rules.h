/*
 * The rules that name a failure's cause, such as `network_timeout`, from the lines of its excerpt;
 * see flakeguard-causes(5). The built-in rules are the .ini files beside this one, and a user's
 * rules come before them. fg-cause and fg-explain use them, from one thread.
 */
#ifndef FG_CAUSE_RULES_RULES_H
#define FG_CAUSE_RULES_RULES_H

#include "base/text.h"
#include "cause/log/excerpt.h"
#include "io/json.h"

struct fg_rules;

/* The strings live as long as the rules, and none is NULL. */
struct fg_cause {
	const char *name; /* "unknown" when no rule is sure enough */
	double confidence;
	const char *explanation, *mitigation;
	const char *rule; /* "" when no rule decided */
	size_t line;	  /* index of the line that decided; the excerpt's `error` if none did */
};

/* The user's files, which may be NULL, and the built-in rules. A bad file ends the program. */
struct fg_rules *fg_rules_load(const fg_strings *files);
void fg_rules_release(struct fg_rules *rules);

/* What the history says about the code that failed. A rule may apply to only one such case. */
enum fg_rule_verdict {
	FG_RULE_ANY_VERDICT,
	FG_RULE_FLAKY,		   /* the same code passes too */
	FG_RULE_ENVIRONMENT_BREAK, /* the same code passed until some date */
};

/* Judges an excerpt, which may be empty. Only FG_RULE_ANY_VERDICT can give `code_error`. */
struct fg_cause fg_rules_judge(struct fg_rules *rules, const struct fg_excerpt *excerpt,
			       enum fg_rule_verdict verdict);

/* The same for the message of a test's failure, of which nothing else is known. */
struct fg_cause fg_cause_of_message(struct fg_rules *rules, const char *message);

/*
 * Sets the record's `cause` to {name, confidence, explanation, mitigation, rule, line, excerpt} and
 * returns that object. `rule` is absent when none decided, and `line` when the excerpt is empty.
 */
cJSON *fg_cause_set(cJSON *record, const struct fg_cause *cause, const struct fg_excerpt *excerpt);

/*
 * Judges a `test` record by its verdict and its failures' messages and details, and sets its
 * `cause`. Returns NULL, and adds nothing, when the record shows no failure.
 */
cJSON *fg_cause_set_for_test(struct fg_rules *rules, cJSON *record);

/* Whether a `test` record's verdict is a break. Only its latest failure then shows the cause. */
bool fg_is_failing_now(const cJSON *record);

#endif
