/*
 * The sweeps of a backtest, for fg-hindsight --replay. Each decides just what fg-stats --as-of,
 * fg-classify, fg-gate and fg-act --local would, by calling the same code. It is quicker because
 * the observations are parsed once for all dates, and the evidence never becomes JSON.
 */
#ifndef FG_BACKTEST_REPLAY_H
#define FG_BACKTEST_REPLAY_H

#include "backtest/hindsight.h"
#include "classify/classify.h"
#include "gate/gate.h"
#include "stats/settings.h"

struct fg_replay_settings {
	struct fg_history history;	/* empty but for its settings */
	struct fg_stats_settings stats; /* only `priors`, `threads` and `manifests` are set */
	struct fg_classify_settings classify;
	struct fg_gate_settings gate;
};

/*
 * Sweeps as of each date, starting from an empty list and ledger, and leaves in `folder` what
 * fg_backtest_score() reads. Dies if the folder holds anything. `paths` ends with NULL. Warnings
 * about the input are left to the caller, who has read it to choose the dates.
 */
void fg_backtest_replay(const struct fg_replay_settings *settings, const char *const *paths,
			const fg_time_list *dates, const char *folder);

#endif
