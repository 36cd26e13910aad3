/*
 * Rewrites test ids by the user's `id-rule` settings, so that an id with a varying part, such as an
 * address or a temporary path, is the same in every run; see flakeguard-ids(7).
 */
#ifndef FG_REPORTS_RENAME_H
#define FG_REPORTS_RENAME_H

#include "base/map.h"
#include "config/options.h"
#include "reports/results.h"

#define FG_ID_RULE_OPTION(texts)                                                                   \
	FG_SETTING(LIST, "id-rule", texts, "RULE",                                                 \
		   "rewrite ids that change: 'PATTERN => REPLACEMENT'")

struct fg_id_rule;

/* Zero it to start. It is for one thread at a time. */
struct fg_renamer {
	FG_ARRAY(struct fg_id_rule *) rules;
	bool redacts_secrets;	  /* from each id, after the rules are applied */
	struct fg_map known;	  /* a cache of the ids seen */
	FG_ARRAY(char *) renamed; /* by number in `known`; NULL for an id that stays */
};

/* Dies on a bad rule. The texts must outlive the renamer. */
void fg_renamer_compile(struct fg_renamer *renamer, const fg_strings *texts);
void fg_renamer_release(struct fg_renamer *renamer);

/*
 * Applies the rules, if there are any, to a report whose tries are already numbered: tests that a
 * rule merges must not be taken for tries of one. A changed id is kept in `reported_as`.
 */
void fg_rename(struct fg_renamer *renamer, struct fg_results *report);

#endif
