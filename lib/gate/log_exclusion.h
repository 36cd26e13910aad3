/*
 * Which failed jobs' logs can get an issue. A log is excluded if it is untrusted, shows no flake,
 * may be the fault of a change under review, or names only tests that are already looked after.
 * In each function, `triage` is fg-triage's summary, or NULL if the input has none.
 */
#ifndef FG_GATE_LOG_EXCLUSION_H
#define FG_GATE_LOG_EXCLUSION_H

#include "gate/gate.h"
#include "records/record.h"

struct fg_log_exclusion {
	enum fg_reason reason;		/* FG_NO_REASON if the log can get an issue */
	const char *text;		/* a sentence for people */
	const struct fg_ticket *ticket; /* the open ticket of a test that it names, or NULL */
};

struct fg_log_exclusion fg_gate_log_exclusion(const struct fg_gate *gate,
					      const struct fg_triage *triage,
					      const struct fg_record *record);

/* Whether it is a failure that counts: not a fork's, and on the mainline or passed on a rerun. */
bool fg_gate_log_counts(const struct fg_triage *triage, const struct fg_log_record *log);

/* When the job failed; FG_NO_TIME for a record that the gate added. */
fg_time fg_gate_log_time(const struct fg_record *record);

#endif
