/*
 * Groups of tests that fail for one reason, and so can share a ticket. fg-stats gives each failing
 * test a key, counts the tests with each key, and tells of that in their records as `together`.
 */
#ifndef FG_STATS_EVIDENCE_GROUPS_H
#define FG_STATS_EVIDENCE_GROUPS_H

#include "records/test_record.h"
#include "stats/model/assessment.h"

/* How many tests have each key. Zero it to start. */
struct fg_groups {
	struct fg_map keys;
	FG_ARRAY(long) sizes;
};

/*
 * The test's key, such as "commit 3f210fd", which the caller frees; NULL if it belongs in no group.
 * The first word is one of fg_together_by_names.
 */
char *fg_groups_key(const char *test, const struct fg_timeline *timeline,
		    const struct fg_assessment *assessment);

void fg_groups_add(struct fg_groups *groups, const char *key);

/* Sets the record's `together`, which borrows `key`. That is NULL, or a key that was added. */
void fg_groups_fill(struct fg_test_record *record, const struct fg_groups *groups, const char *key);

void fg_groups_release(struct fg_groups *groups);

#endif
