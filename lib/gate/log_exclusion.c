#include "gate/log_exclusion.h"

#include "base/glob.h"
#include "records/mainline.h"
#include "tickets/log_ticket.h"

fg_time fg_gate_log_time(const struct fg_record *record)
{
	if (!record->log->has_cause)
		return FG_NO_TIME;
	return record->log->job.time != FG_NO_TIME ? record->log->job.time : record->as_of;
}

/* A log that came without a manifest has no branch, and is taken to be the mainline's. */
static bool is_on_mainline(const struct fg_triage *triage, const struct fg_log_record *log)
{
	return fg_run_kind_of(triage ? triage->branch : NULL, log->event, log->job.branch) ==
	       FG_RUN_MAINLINE;
}

bool fg_gate_log_counts(const struct fg_triage *triage, const struct fg_log_record *log)
{
	return log->has_cause && !log->fork &&
	       (is_on_mainline(triage, log) || log->job.passed_on_rerun);
}

/*
 * A ticket that we closed covers the failures up to its closing, and one that a person closed
 * covers them all. If `*open` is NULL, this sets it to any open ticket of the test.
 */
static bool is_covered(const struct fg_gate *gate, const char *test, fg_time time,
		       const struct fg_ticket **open)
{
	struct fg_test_tickets tickets = fg_ticket_index_find(&gate->index, test, "");
	const struct fg_ticket *opened[] = { tickets.open[FG_TICKET_ISSUE],
					     tickets.open[FG_TICKET_TRACKING],
					     tickets.open[FG_TICKET_QUARANTINE] };
	const struct fg_ticket *closed[] = { tickets.closed_issue, tickets.closed_tracking,
					     tickets.released };
	bool covered = fg_quarantine_first(&gate->list, test) ||
		       tickets.refused[FG_TICKET_TRACKING] || tickets.refused[FG_TICKET_ISSUE];

	for (size_t i = 0; i < FG_LENGTH(opened); i++) {
		covered |= opened[i] != NULL;
		*open = *open ? *open : opened[i];
	}
	for (size_t i = 0; i < FG_LENGTH(closed); i++)
		covered |= closed[i] && fg_ticket_time(closed[i]) >= time;
	return covered;
}

static struct fg_log_exclusion exclusion(enum fg_reason reason, const char *text)
{
	return (struct fg_log_exclusion){ reason, text, NULL };
}

/* One test that is neither ignored nor covered is reason enough for an issue. */
static struct fg_log_exclusion exclusion_by_tests(const struct fg_gate *gate,
						  const struct fg_record *record)
{
	fg_text_list tests = record->log->cause.tests;
	const struct fg_ticket *open = NULL;
	bool covered = false;

	for (size_t i = 0; i < tests.count; i++) {
		if (fg_glob_find(&gate->settings.ignore, tests.items[i]))
			continue;
		if (!is_covered(gate, tests.items[i], fg_gate_log_time(record), &open))
			return exclusion(FG_NO_REASON, "");
		covered = true;
	}
	if (covered)
		return (struct fg_log_exclusion){
			FG_REASON_TEST_TICKET,
			"Its tests have tickets of their own, or are quarantined.", open
		};
	return tests.count ? exclusion(FG_REASON_IGNORE, "The settings say to ignore its tests.")
			   : exclusion(FG_NO_REASON, "");
}

struct fg_log_exclusion fg_gate_log_exclusion(const struct fg_gate *gate,
					      const struct fg_triage *triage,
					      const struct fg_record *record)
{
	const struct fg_log_record *log = record->log;

	if (log->fork)
		return exclusion(FG_REASON_FORK, "It comes from an untrusted run.");
	if (fg_equal(log->cause.name, "code_error"))
		return exclusion(FG_REASON_CODE_ERROR, "It is an error in the code, and no flake.");
	if (!fg_log_ticket_accepts_cause(log->cause.name) || !*log->signature)
		return exclusion(FG_REASON_UNKNOWN_CAUSE,
				 "Nothing in its log shows it to be a flake.");
	if (!fg_gate_log_counts(triage, log))
		return exclusion(FG_REASON_AUTHORS_CHANGE,
				 "It failed off the mainline, and no re-run has passed.");
	if (fg_glob_find(&gate->settings.ignore, log->signature))
		return exclusion(FG_REASON_IGNORE, "The settings say to ignore its signature.");
	return exclusion_by_tests(gate, record);
}
