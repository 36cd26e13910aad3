/*
 * Groups of tests that fail for one reason, and so can share a ticket. fg-stats notes what each
 * failing test could have in common with others, joins those that have, and tells of that in their
 * records as `together`.
 */
#ifndef FG_STATS_EVIDENCE_GROUPS_H
#define FG_STATS_EVIDENCE_GROUPS_H

#include "records/test_record.h"
#include "stats/evidence/same_jobs.h"
#include "stats/model/assessment.h"

/* Tests of one kind are also joined if they flake in the same jobs, or are subtest and parent. */
enum fg_group_kind {
	FG_GROUP_BY_KEY_ONLY, /* a break with an onset, or a test with no failure of its own */
	FG_GROUP_FLAKE,
	FG_GROUP_CHANGE, /* a rise, or a break with no onset */
};

/* One test. Zeroed, it joins nothing. */
struct fg_group_member {
	/*
	 * Such as "commit 3f210fd", or NULL. Tests with one key are one group. The first word is
	 * one of fg_together_by_names.
	 */
	char *key;
	enum fg_group_kind kind;
	struct fg_flaked_jobs flaked;
	long size; /* of its group; set by fg_groups_form() */
};

struct fg_group_member fg_group_member_new(const char *test, const struct fg_timeline *timeline,
					   const struct fg_assessment *assessment);
void fg_group_member_release(struct fg_group_member *member);

/*
 * Joins the members, which are by test, and gives those of one group one key. `order` holds the
 * numbers of all tests, sorted by name.
 */
void fg_groups_form(struct fg_group_member *members, const struct fg_history *history,
		    const uint32_t *order, const struct fg_priors *priors);

/* Sets the record's `together`, which borrows the member's key. */
void fg_groups_fill(struct fg_test_record *record, const struct fg_group_member *member);

/* Whether a message says enough that two tests which fail with it probably share a cause. */
bool fg_message_is_distinctive(const char *message);

#endif
