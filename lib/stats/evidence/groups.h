/* Finds tests that fail for one reason, so that they can share a ticket. */
#ifndef FG_STATS_EVIDENCE_GROUPS_H
#define FG_STATS_EVIDENCE_GROUPS_H

#include "stats/model/assessment.h"

/* Zero it to start. */
struct fg_groups {
	struct fg_map keys;
	FG_ARRAY(long) sizes;
};

/* What the test would share with others, or NULL. Its first word says what kind of thing that is.
 */
char *fg_group_key(const char *test, const struct fg_timeline *timeline,
		   const struct fg_assessment *assessment);

void fg_groups_add(struct fg_groups *groups, const char *key);
long fg_group_size(const struct fg_groups *groups, const char *added_key);
void fg_groups_release(struct fg_groups *groups);

#endif
