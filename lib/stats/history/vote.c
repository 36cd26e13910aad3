#include "stats/history/vote.h"

#include <stdlib.h>

void fg_vote_for(struct fg_vote *vote, uint32_t candidate, const struct fg_failure_mode *mode)
{
	uint32_t number = fg_map_add(&vote->candidates, &candidate, sizeof(candidate));

	if (number >= vote->counts.count)
		FG_PUSH(vote->counts, 0);
	long count = ++vote->counts.items[number];

	if (count > vote->most || (count == vote->most && vote->latest_wins)) {
		vote->most = count;
		vote->leader = mode;
	}
}

const struct fg_failure_mode *fg_vote_close(struct fg_vote *vote)
{
	fg_map_release(&vote->candidates);
	free(vote->counts.items);
	return vote->leader;
}
