/*
 * The judge behind fg-judge: it calls each failure of a run new, a flake, already broken or an
 * outage, from that run and the runs before it. fg-screen and the backtest use it too.
 *
 * It goes through the history once, in the order of time. The files of this folder:
 *
 *	run.h		one run's results
 *	memory.h	what earlier runs have taught
 *	view.h		a run in the memory's terms, and the model's step over it
 *	learn.h		adds a run to the memory
 *	odds.h		the chance that a break begins with a failure
 *	call.h		the call, and its reason in words
 *	logs.h		the call on a red job in which no test failed
 *	baseline.h	the memory as a file
 *
 * A call gives odds and never proof, so nothing may turn green on a call alone.
 */
#ifndef FG_JUDGE_JUDGE_H
#define FG_JUDGE_JUDGE_H

#include "records/failure_record.h"
#include "stats/history/history.h"

/* Any pointer may be NULL, and each list of paths ends with NULL. */
struct fg_judge_input {
	const char *store;
	const char *const *files, *const *manifests;
	const char *const *logs; /* log records; if it is NULL, not even the store's are read */
	const char *run;	 /* NULL for every run */
	const char *branch, *run_url; /* the settings of those names */
	bool no_inferred_passes;      /* the setting infer-passes is off */
};

/* A record lasts until its function returns. */
struct fg_judge_output {
	void *context;
	void (*failure)(void *context, const struct fg_failure_record *record);
	void (*summary)(void *context, const struct fg_run_summary *summary);
	bool with_evidence; /* fill in each failure's `evidence` */
};

/* Both judge runs in order, and return how many: 0 if there is no such run. */
long fg_judge(const struct fg_judge_input *input, const struct fg_judge_output *output);
long fg_judge_history(struct fg_history *arranged, const char *run,
		      const struct fg_judge_output *output);

/* Writes the file `judge` in `folder`, from the window of an arranged history, and frees its
 * results. */
void fg_judge_write_baseline(struct fg_history *arranged, const char *folder);

#endif
