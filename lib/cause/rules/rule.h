/* A parsed rule, for the files in this folder. Everyone else uses rules.h. */
#ifndef FG_CAUSE_RULES_RULE_H
#define FG_CAUSE_RULES_RULE_H

#include "base/regex.h"
#include "cause/rules/rules.h"

/* Below this, a cause is a guess. */
#define FG_RULE_MIN_CONFIDENCE 0.5

struct fg_rule_pattern {
	struct fg_regex regex;
	long line;
	bool warned;
};

typedef FG_ARRAY(struct fg_rule_pattern) fg_rule_patterns;

/* Lines that a rule must match or, for a counterexample, must not. They are checked on loading. */
struct fg_rule_example {
	fg_strings lines;
	long line;
	bool counter;
};

struct fg_rule {
	char *id, *file;
	long line;
	const char *name; /* of the cause, or "ignore" */
	char *explanation, *mitigation;
	double confidence;
	long lines_before;
	enum fg_rule_verdict needs;
	bool disabled, replaced;
	fg_rule_patterns match, unless, with;
	FG_ARRAY(struct fg_rule_example) examples;
};

struct fg_rules {
	FG_ARRAY(struct fg_rule) list; /* in the order in which they are tried */
};

/* NULL, or what is wrong with the example. */
char *fg_rules_try_example(struct fg_rules *rules, const struct fg_rule *rule,
			   const struct fg_rule_example *example);

/* The names of the causes, for a message. The caller frees it. */
char *fg_cause_names(void);

/* A cause with its general explanation and mitigation, and no rule. "unknown" for any other name.
 */
struct fg_cause fg_cause_general(const char *name);

#endif
