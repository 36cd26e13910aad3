#include "tickets/screen_state.h"

#include "signature/signature.h"
static bool is_about_one_test(const cJSON *ticket)
{
	return ticket && cJSON_GetArraySize(fg_json_get(ticket, "tests")) <= 1;
}

struct fg_filing fg_filing_find(const struct fg_test_past *past, bool listed)
{
	const cJSON *tracking = past->open[FG_TICKET_TRACKING];
	struct fg_filing filing = { .ticket = tracking ? tracking : past->open[FG_TICKET_ISSUE] };

	if (!filing.ticket && is_about_one_test(past->ended))
		filing.ticket = past->ended;
	if (filing.ticket)
		filing.state = fg_json_get(fg_json_get(filing.ticket, "number") ? filing.ticket
										: past->screened,
					   "screen");
	filing.own = is_about_one_test(tracking) && fg_json_flag(filing.state, "opened") &&
		     !listed && !past->open[FG_TICKET_QUARANTINE];
	return filing;
}

struct fg_filing fg_filing_decided(struct fg_filing filing, enum fg_filing_deed deed,
				   const char *reason, const char *text)
{
	filing.deed = deed;
	filing.reason = reason;
	filing.text = text;
	return filing;
}

static const cJSON *untold_way(const cJSON *state, const cJSON *record)
{
	const cJSON *told = fg_json_get(state, "signatures"), *way;

	cJSON_ArrayForEach (way, fg_json_get(record, "screened.signatures"))
		if (cJSON_GetArraySize(told) < FG_MOST_WAYS &&
		    !fg_json_has_string(told, fg_json_text(way, "signature")) &&
		    !fg_has_any_alias(told, fg_json_get(way, "aliases")))
			return way;
	return NULL;
}

static bool flaked_since(const cJSON *record, fg_time time)
{
	return fg_json_time(record, "screened.last_flake") > time;
}

static struct fg_filing without_open_ticket(struct fg_filing filing,
					    const struct fg_test_past *past, const cJSON *record)
{
	const cJSON *refused = past->refused[FG_TICKET_TRACKING];
	fg_time known = fg_json_get(filing.state, "closed")
				? fg_json_time(filing.state, "last_flake")
				: FG_MAX(fg_past_time(past->ended), fg_past_time(past->closed));

	if (refused) {
		filing.ticket = refused;
		return fg_filing_decided(filing, FG_FILING_NOTHING, "closed-by-human",
					 "A person closed its ticket, and that stands.");
	}
	if (known != FG_NO_TIME && !flaked_since(record, known))
		return fg_filing_decided(filing, FG_FILING_NOTHING, "no-new-failure",
					 "It has not flaked since its ticket was closed.");
	if (filing.ticket)
		return fg_filing_decided(
			filing, FG_FILING_REOPEN, "screened-relapse",
			"It has flaked again, so one green run will no longer close this.");
	return fg_filing_decided(filing, FG_FILING_OPEN, "screened",
				 "It failed and then passed on unchanged code.");
}

static struct fg_filing with_nothing_new(struct fg_filing filing, const cJSON *record)
{
	fg_time passed = fg_json_time(record, "screened.last_pass");

	/* An open ticket that remembers our close was reopened by a person. */
	if (!filing.own || fg_json_get(filing.state, "closed") ||
	    passed <= FG_MAX(fg_json_time(filing.state, "told"),
			     fg_json_time(filing.state, "last_flake")))
		return fg_filing_decided(filing, FG_FILING_NOTHING, "already-reported",
					 "Its ticket already tells of this.");
	if (!fg_json_flag(filing.state, "relapsed"))
		return fg_filing_decided(
			filing, FG_FILING_CLOSE, "screened-pass",
			"It passed first time in a green run of the same suite. Another "
			"flake will reopen this.");
	if (fg_json_flag(record, "screened.clean"))
		return fg_filing_decided(
			filing, FG_FILING_CLOSE, "screened-clean",
			"It has passed first time for longer than its old rate explains.");
	return fg_filing_decided(
		filing, FG_FILING_NOTHING, "release-runs",
		"It has relapsed, so its ticket stays open until it meets the rule for "
		"release.");
}

struct fg_filing fg_filing_due(const struct fg_test_past *past, bool listed, const cJSON *record)
{
	struct fg_filing filing = fg_filing_find(past, listed);

	filing.news = untold_way(filing.state, record);
	if (!past->open[FG_TICKET_TRACKING] && !past->open[FG_TICKET_ISSUE])
		return without_open_ticket(filing, past, record);
	if (filing.news)
		return fg_filing_decided(filing, FG_FILING_COMMENT, "screened-news",
					 "Its ticket does not yet tell of this flake.");
	if (filing.own && flaked_since(record, fg_json_time(filing.state, "last_flake")))
		return fg_filing_decided(filing, FG_FILING_REFRESH, "screened-again",
					 "It has flaked again, in a way that its ticket tells of.");
	return with_nothing_new(filing, record);
}

bool fg_filing_is_allowed(const struct fg_filing *filing, const cJSON *record)
{
	enum fg_action action = fg_record_action(record);

	if (filing->deed == FG_FILING_NOTHING || filing->deed == FG_FILING_CLOSE)
		return filing->deed == FG_FILING_CLOSE && action == FG_DO_CLOSE;
	/* Only these two reasons have been given a place among the open tickets. */
	return action == FG_DO_ISSUE &&
	       (filing->deed >= FG_FILING_COMMENT || fg_json_is(record, "reason", "screened") ||
		fg_json_is(record, "reason", "screened-relapse"));
}

static void note_flakes(cJSON *state, const cJSON *record)
{
	cJSON *told = fg_json_get(state, "signatures");
	const cJSON *way;

	if (!cJSON_IsArray(told))
		told = fg_json_set_array(state, "signatures");
	while ((way = untold_way(state, record)))
		fg_json_set_text(told, NULL, fg_json_text(way, "signature"));
	fg_json_set_time(state, "last_flake",
			 FG_MAX(fg_json_time(state, "last_flake"),
				fg_json_time(record, "screened.last_flake")));
	if (fg_json_get(state, "closed") || fg_json_flag(record, "screened.relapsed"))
		fg_json_set_flag(state, "relapsed", true);
	cJSON_DeleteItemFromObjectCaseSensitive(state, "closed");
}

cJSON *fg_filing_state(const struct fg_filing *filing, const cJSON *record)
{
	cJSON *state = cJSON_IsObject(filing->state)
			       ? fg_allocated(cJSON_Duplicate(filing->state, true))
			       : fg_json_object();
	fg_time now = fg_json_time(record, "screened.as_of");

	if (filing->deed == FG_FILING_CLOSE) {
		fg_json_set_time(state, "closed", now);
		return state;
	}
	note_flakes(state, record);
	if (filing->deed != FG_FILING_REFRESH)
		fg_json_set_time(state, "told", now);
	if (filing->deed == FG_FILING_REOPEN)
		fg_json_set_flag(state, "relapsed", true);
	if (filing->deed == FG_FILING_OPEN || filing->deed == FG_FILING_REOPEN) {
		fg_json_set_flag(state, "opened", true);
		fg_json_copy(state, "suite", record, "screened.suite");
	}
	return state;
}

const char *fg_filing_outcome(const struct fg_filing *filing)
{
	static const char *const outcomes[] = { "unchanged", "tracked",	  "reopened",
						"commented", "refreshed", "closed" };

	return outcomes[filing->deed];
}
