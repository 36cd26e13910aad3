/*
 * Calls a red job in which no test failed, by the cause and signature that fg-cause found in its
 * log. logs.c ties the `log` records to the jobs of a history, and log_call.c makes the call.
 *
 * The memory of memory.h plays no part. Logs and manifests are small, so a call reads the earlier
 * jobs themselves, and is the same with a baseline as without.
 */
#ifndef FG_JUDGE_LOGS_H
#define FG_JUDGE_LOGS_H

#include "judge/judge.h"
#include "records/log_record.h"

struct fg_judge_log {
	const char *signature, *message; /* "" if the log shows no error */
	struct fg_log_cause cause;
	bool listed;	       /* a manifest has its job, and so would have that job's passes too */
	uint32_t job;	       /* in the history */
	uint32_t earlier_like; /* the mainline's previous log with this signature, or FG_NONE */
};

/* Zero it to start. Until it is linked, no job has a log. */
struct fg_judge_logs {
	FG_ARRAY(struct fg_judge_log) list;
	uint32_t *of_job;	    /* in `list`, or FG_NONE */
	uint32_t *previous_in_cell; /* by job: the reverse of `next_in_cell` */
	struct fg_arena arena;
};

/*
 * Reads the log records of a file, after the history's manifests. A job that the history lacks is
 * added. Of two records of one job the later stays. Dies if one is malformed, or if it names no run
 * and `needs_run` is set.
 */
void fg_judge_logs_read(struct fg_judge_logs *logs, struct fg_history *history, const char *path,
			bool needs_run);

/* Call it once the history is arranged. */
void fg_judge_logs_link(struct fg_judge_logs *logs, const struct fg_history *history);
void fg_judge_logs_release(struct fg_judge_logs *logs);

/* The job's log, or NULL. */
static inline const struct fg_judge_log *fg_judge_log_of(const struct fg_judge_logs *logs,
							 uint32_t job)
{
	return logs->of_job && logs->of_job[job] != FG_NONE ? &logs->list.items[logs->of_job[job]]
							    : NULL;
}

/*
 * The record of a red job in which no test failed, whether or not it has a log. It is counted in
 * the summary, unless a later attempt failed outside any test too.
 */
struct fg_failure_record fg_call_log(const struct fg_judge_logs *logs,
				     const struct fg_history *history, uint32_t job,
				     struct fg_run_summary *summary, struct fg_arena *arena);

#endif
