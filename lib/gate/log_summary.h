/* Sums up the records of failed jobs' logs, signature by signature. */
#ifndef FG_GATE_LOG_SUMMARY_H
#define FG_GATE_LOG_SUMMARY_H

#include "gate/gate.h"

/* What judging a log depends on, besides its record. */
struct fg_logs {
	const struct fg_gate *gate;
	const cJSON *summary; /* fg-triage's, or NULL */
};

/*
 * Adds `triaged` (flakeguard-records(5)) to the latest record of each signature with a flake to
 * file or an open issue. An issue whose signature has no record gets one at the end of the list.
 */
struct fg_logs fg_logs_sum_up(const struct fg_gate *gate, fg_record_list *records);

/* Why a log is no flake to file, as the gate's reason and sentence; `reason` is NULL if it is. */
struct fg_log_objection {
	const char *reason, *text;
	const struct fg_ticket *ticket; /* the open one of a test that it names, or NULL */
};
struct fg_log_objection fg_log_objection(const struct fg_logs *logs, const cJSON *record);

#endif
