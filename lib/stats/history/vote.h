/*
 * A plurality vote among failure modes, which picks the commonest error of an incident, or of one
 * test. The winner is a mode, so that its message can be shown as the example.
 */
#ifndef FG_STATS_HISTORY_VOTE_H
#define FG_STATS_HISTORY_VOTE_H

#include "stats/history/history.h"

/* Zero it to start. */
struct fg_vote {
	bool latest_wins; /* breaks a tie; otherwise the first to reach that count keeps the lead */
	struct fg_map candidates;
	FG_ARRAY(long) counts; /* by candidate */
	long most;
	const struct fg_failure_mode *leader;
};

/* Casts one vote. Modes with the same `candidate`, such as a signature's number, count as one. */
void fg_vote_for(struct fg_vote *vote, uint32_t candidate, const struct fg_failure_mode *mode);

/* Releases the vote and returns the winner, or NULL if no vote was cast. */
const struct fg_failure_mode *fg_vote_close(struct fg_vote *vote);

#endif
