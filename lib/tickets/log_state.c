#include "tickets/log_state.h"

bool fg_cause_is_intermittent(const char *name)
{
	static const char *const names[] = {
		"race_condition", "network_timeout",  "infrastructure_blip", "dependency_flake",
		"timeout",	  "order_dependence", "resource_exhaustion"
	};

	for (size_t i = 0; i < FG_LENGTH(names); i++)
		if (fg_equal(name, names[i]))
			return true;
	return false;
}

static bool is_about(const cJSON *item, const char *signature)
{
	return fg_json_is(item, "type", "log") && fg_json_is(item, "signature", signature);
}

const cJSON *fg_log_ticket(const struct fg_past *past, const char *signature)
{
	const cJSON *found = NULL;
	long newest = 0;

	for (size_t i = 0; i < past->tickets.count; i++) {
		const cJSON *ticket = past->tickets.items[i];
		bool open = fg_json_is(ticket, "state", "open");

		if (!is_about(ticket, signature))
			continue;
		newest = FG_MAX(newest, fg_json_count(ticket, "number"));
		if (open ||
		    (!fg_json_flag(ticket, "superseded") && !fg_json_is(found, "state", "open")))
			found = ticket;
	}
	for (size_t i = past->entries.count; !found && i--;)
		if (is_about(past->entries.items[i], signature) &&
		    fg_json_count(past->entries.items[i], "number") > newest)
			found = past->entries.items[i];
	return found;
}

static bool failed_since(const cJSON *record, fg_time time)
{
	return fg_json_count(record, "triaged.failures") &&
	       fg_json_time(record, "triaged.last") > time;
}

static struct fg_filing while_open(struct fg_filing filing, const cJSON *record)
{
	if (failed_since(record, fg_json_time(filing.state, "last")))
		return fg_filing_decided(
			filing, FG_FILING_REFRESH, "log-again",
			"It has failed again, in the way that its issue tells of.");
	/* An open issue that remembers our close was reopened by a person. */
	if (!fg_json_get(filing.state, "closed") &&
	    fg_json_time(record, "as_of") >= fg_json_time(filing.state, "last")) {
		if (fg_json_count(record, "triaged.handed_to"))
			return fg_filing_decided(
				filing, FG_FILING_CLOSE, "log-handed-over",
				"The tests that fail in this way now have tickets of their own.");
		if (fg_json_flag(record, "triaged.silent"))
			return fg_filing_decided(
				filing, FG_FILING_CLOSE, "log-silent",
				"Its job has long been passing without this failure. Another "
				"one will reopen this.");
	}
	return fg_filing_decided(filing, FG_FILING_NOTHING, "already-reported",
				 "Its issue already tells of this.");
}

struct fg_filing fg_log_filing_due(const struct fg_past *past, const cJSON *record)
{
	const cJSON *ticket = fg_log_ticket(past, fg_json_text(record, "signature"));
	struct fg_filing filing = { .ticket = ticket, .state = fg_json_get(ticket, "log") };

	if (fg_json_is(ticket, "state", "open"))
		return while_open(filing, record);
	if (fg_json_flag(ticket, "closed_by_human"))
		return fg_filing_decided(filing, FG_FILING_NOTHING, "closed-by-human",
					 "A person closed its issue, and that stands.");
	if (fg_json_get(ticket, "outcome"))
		return fg_filing_decided(filing, FG_FILING_NOTHING, "already-reported",
					 "The ledger knows of an issue for this.");
	if (!ticket && fg_json_count(record, "triaged.failures"))
		return fg_filing_decided(filing, FG_FILING_OPEN, "log-flake",
					 "Its log shows a cause that comes and goes.");
	if (failed_since(record, fg_json_time(filing.state, "closed")))
		return fg_filing_decided(filing, FG_FILING_REOPEN, "log-relapse",
					 "A job has failed in this way again.");
	return fg_filing_decided(filing, FG_FILING_NOTHING, "no-new-failure",
				 "No job has failed in this way since its issue was closed.");
}

/* The same reason, because only some have been given a place under the caps. */
bool fg_log_filing_is_allowed(const struct fg_filing *filing, const cJSON *record)
{
	return filing->deed && fg_action_writes(fg_record_action(record)) &&
	       fg_json_is(record, "reason", filing->reason);
}

cJSON *fg_log_filing_state(const struct fg_filing *filing, const cJSON *record)
{
	cJSON *state = cJSON_IsObject(filing->state)
			       ? fg_allocated(cJSON_Duplicate(filing->state, true))
			       : fg_json_object();

	if (filing->deed == FG_FILING_CLOSE) {
		fg_json_copy(state, "closed", record, "as_of");
		return state;
	}
	cJSON_DeleteItemFromObjectCaseSensitive(state, "closed");
	fg_json_copy(state, "last", record, "triaged.last");
	fg_json_copy(state, "job", record, "triaged.job");
	if (filing->deed == FG_FILING_REOPEN)
		fg_json_copy(state, "reopened", record, "as_of");
	return state;
}
