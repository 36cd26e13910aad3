#include "cause/similar/similar.h"

#include "cause/rules/rules.h"
#include "cause/similar/failure_index.h"
#include "records/untyped.h"
#include "secrets/redact.h"
#include "store/store.h"
#include "tickets/log_ticket.h"

#include <math.h>
#include <stdlib.h>

enum { MOST_SIMILAR = 3 };

#define LEAST_SCORE 0.5

struct fg_similar {
	char *store;
	bool read; /* put off until it is needed */
	struct fg_failure_index index;
	struct fg_ticket_index tickets;
};

struct match {
	double score;
	const struct fg_indexed_failure *failure;
	const struct fg_occurrence *occurrence;
};

struct fg_similar *fg_similar_open(const char *store)
{
	struct fg_similar *similar = fg_alloc(1, sizeof(*similar));

	similar->store = fg_strdup(store);
	return similar;
}

static void read_store(struct fg_similar *similar)
{
	similar->read = true;
	if (!fg_store_exists(similar->store))
		return;
	char *ledger = fg_store_path(similar->store, FG_STORE_LEDGER);
	char *tickets = fg_store_path(similar->store, FG_STORE_TICKETS);
	struct fg_quarantine no_list = { 0 };

	fg_store_check(similar->store);
	fg_failure_index_read(&similar->index, similar->store);
	fg_ticket_index_read(&similar->tickets, ledger, tickets, &no_list);
	free(ledger);
	free(tickets);
}

/* The latest time that it failed so, before the record's failure and in another run. */
static const struct fg_occurrence *earlier_occurrence(const struct fg_indexed_failure *failure,
						      const cJSON *record)
{
	fg_time end = fg_json_time(record, fg_json_get(record, "time") ? "time" : "as_of");
	const struct fg_occurrence *found = NULL;

	for (size_t i = 0; i < failure->occurrences.count; i++) {
		const struct fg_occurrence *occurrence = &failure->occurrences.items[i];

		if ((end == FG_NO_TIME || occurrence->time <= end) &&
		    !(*occurrence->run && fg_json_is(record, "run", occurrence->run)) &&
		    (!found ||
		     fg_run_is_later(occurrence->time, occurrence->run, found->time, found->run)))
			found = occurrence;
	}
	return found;
}

static bool is_better(const struct match *a, const struct match *b)
{
	return !b->failure || a->score > b->score ||
	       (a->score == b->score && a->occurrence->time > b->occurrence->time);
}

static void rank(struct match *best, struct match match)
{
	for (size_t i = 0; i < MOST_SIMILAR && match.failure; i++) {
		if (!is_better(&match, &best[i]))
			continue;
		struct match displaced = best[i];

		best[i] = match;
		match = displaced;
	}
}

static double *score(struct fg_failure_index *index, const cJSON *record)
{
	if (fg_json_is(record, "kind", "log")) {
		char *context = fg_log_context(record);
		double *scores =
			fg_tfidf_scores(&index->texts, fg_json_text(record, "message"), context);

		free(context);
		return scores;
	}
	const cJSON *failure = fg_record_main_signature(record, fg_is_failing_now(record));

	if (!failure)
		failure = fg_json_get(record, "screen");
	return fg_tfidf_scores(&index->texts, fg_json_text(failure, "message"),
			       fg_json_text(failure, "detail"));
}

/* Of a test's tickets, the first that was open when it failed or was opened since. */
static const struct fg_ticket *ticket_of(const struct fg_ticket_index *index,
					 const struct match *match)
{
	if (!*match->failure->test)
		return fg_log_ticket_find(index, match->failure->signature);
	struct fg_test_tickets test = fg_ticket_index_find(index, match->failure->test, "");
	const struct fg_ticket *endings[] = { test.closed_issue, test.closed_tracking,
					      test.refused[FG_TICKET_ISSUE],
					      test.refused[FG_TICKET_TRACKING], test.released };

	for (size_t i = 0; i < FG_LENGTH(endings); i++)
		if (endings[i] && fg_ticket_time(endings[i]) >= match->occurrence->time)
			return endings[i];
	for (size_t type = 0; type < FG_TICKET_TYPES; type++)
		if (test.open[type])
			return test.open[type];
	return test.seen_listed;
}

static const char *ending_of(const struct fg_failure_index *index,
			     const struct fg_occurrence *occurrence, const struct fg_ticket *ticket)
{
	if (ticket && ticket->closed_by_human)
		return "closed_by_human";
	if (ticket &&
	    (ticket->state == FG_TICKET_CLOSED || ticket->marker.type == FG_TICKET_RELEASE))
		return "recovered";
	if (ticket && ticket->state == FG_TICKET_MERGED)
		return "quarantined";
	if (occurrence->job == FG_NONE)
		return occurrence->passed_on_rerun ? "passed_on_rerun" : "";
	struct fg_last_pass pass = fg_failure_index_last_pass(index, occurrence);

	if (fg_equal(pass.run, occurrence->run))
		return "passed_on_rerun";
	return pass.time > occurrence->time ? "passed_later" : "";
}

static void describe(const struct fg_similar *similar, cJSON *item, const struct match *match)
{
	const struct fg_ticket *ticket = ticket_of(&similar->tickets, match);
	char *message = fg_redacted(match->failure->message);

	fg_json_set_real(item, "score", match->score);
	fg_json_set_time(item, "time", match->occurrence->time);
	fg_json_set_nonempty(item, "run", match->occurrence->run);
	fg_json_set_nonempty(item, "url", match->occurrence->url);
	fg_json_set_nonempty(item, "test", match->failure->test);
	fg_json_set_text(item, "signature", match->failure->signature);
	fg_json_set_nonempty(item, "message", message);
	if (ticket && *ticket->id.text) {
		cJSON *brief = fg_json_set_object(item, "ticket");

		if (fg_ticket_id_number(&ticket->id))
			fg_json_set_count(brief, "number", fg_ticket_id_number(&ticket->id));
		else
			fg_json_set_text(brief, "id", ticket->id.text);
		fg_json_set_nonempty(brief, "url", ticket->url);
		fg_json_set_text(brief, "state", fg_ticket_state_names[ticket->state]);
	}
	fg_json_set_nonempty(item, "ended", ending_of(&similar->index, match->occurrence, ticket));
	free(message);
}

void fg_similar_add(struct fg_similar *similar, cJSON *record)
{
	struct match best[MOST_SIMILAR] = { { 0 } };
	cJSON *cause = fg_json_get(record, "cause");

	if (!cJSON_IsObject(cause))
		return;
	if (!similar->read)
		read_store(similar);
	double *scores = score(&similar->index, record);

	for (size_t i = 0; i < similar->index.failures.count; i++) {
		const struct fg_indexed_failure *failure = &similar->index.failures.items[i];

		if (scores[i] < LEAST_SCORE ||
		    (*failure->test && fg_json_is(record, "test", failure->test)))
			continue;
		struct match match = { round(scores[i] * 100) / 100, failure,
				       earlier_occurrence(failure, record) };

		if (match.occurrence)
			rank(best, match);
	}
	free(scores);
	if (!best[0].failure)
		return;
	cJSON *list = fg_json_set_array(cause, "similar");

	for (size_t i = 0; i < MOST_SIMILAR && best[i].failure; i++)
		describe(similar, fg_json_set_object(list, NULL), &best[i]);
}

void fg_similar_close(struct fg_similar *similar)
{
	if (!similar)
		return;
	fg_failure_index_release(&similar->index);
	fg_ticket_index_release(&similar->tickets);
	free(similar->store);
	free(similar);
}
