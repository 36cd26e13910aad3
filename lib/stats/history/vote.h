/* Finds the commonest of some faults. */
#ifndef FG_STATS_HISTORY_VOTE_H
#define FG_STATS_HISTORY_VOTE_H

#include "stats/history/history.h"

/* Zero it to start. */
struct fg_vote {
	bool latest_wins; /* a tie; otherwise the first to reach that count keeps the lead */
	struct fg_map candidates;
	FG_ARRAY(long) counts;
	long most;
	const struct fg_failure_mode *leader;
};

/* Faults with the same `candidate` number count as one. */
void fg_vote_for(struct fg_vote *vote, uint32_t candidate, const struct fg_failure_mode *mode);

/* Frees the vote and returns the winner, or NULL if there was no vote. */
const struct fg_failure_mode *fg_vote_close(struct fg_vote *vote);

#endif
