#include "act/ledger_sync.h"

#include "tickets/ledger.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

static bool *lost_flag(struct fg_journal *journal, long number)
{
	uint32_t at = fg_map_add(&journal->numbers, &number, sizeof(number));

	if (at >= journal->lost.count)
		FG_PUSH(journal->lost, false);
	return &journal->lost.items[at];
}

static char **state_of(struct fg_journal *journal, long number, const char *test)
{
	char *name = fg_format("%ld %s", number, fg_test_key(test).text);
	uint32_t at = fg_map_adds(&journal->lines, name);

	free(name);
	if (at >= journal->states.count)
		fg_strings_add(&journal->states, "");
	return &journal->states.items[at];
}

static void remember(struct fg_journal *journal, const cJSON *entry, const char *outcome)
{
	long number = fg_json_count(entry, "number");
	char **state = state_of(journal, number, fg_json_text(entry, "test"));

	*lost_flag(journal, number) = fg_equal(outcome, "lost");
	if (fg_equal(outcome, "refreshed") || fg_equal(outcome, "commented"))
		return;
	free(*state);
	*state = fg_strdup(outcome);
}

void fg_journal_open(struct fg_journal *journal, const fg_record_list *entries)
{
	for (size_t i = 0; i < entries->count; i++) {
		const cJSON *entry = entries->items[i];
		const char *repo = fg_json_text(entry, "repo");

		if (fg_json_count(entry, "number") && (!*repo || !strcasecmp(repo, journal->repo)))
			remember(journal, entry, fg_json_text(entry, "outcome"));
	}
}

void fg_journal_release(struct fg_journal *journal)
{
	fg_map_release(&journal->lines);
	fg_map_release(&journal->numbers);
	fg_strings_release(&journal->states);
	free(journal->lost.items);
}

bool fg_journal_knows(const struct fg_journal *journal, const cJSON *ticket)
{
	long number = fg_json_count(ticket, "number");

	return fg_map_find(&journal->numbers, &number, sizeof(number)) != FG_NONE;
}

static void flush(struct fg_journal *journal, struct fg_buf *lines)
{
	if (lines->length && journal->fd >= 0)
		fg_ledger_append(journal->fd, journal->path, lines);
	fg_buf_release(lines);
}

static void note_loss(struct fg_journal *journal, long number)
{
	cJSON *entry = fg_json_object();
	struct fg_buf line = { 0 };

	fg_warn("#%ld was deleted or transferred, or has lost its marker; it is left alone",
		number);
	fg_json_set_count(entry, "number", number);
	fg_json_set_text(entry, "repo", journal->repo);
	fg_ledger_format(&line, entry, journal->now, FG_DO_NOTHING, "lost");
	remember(journal, entry, "lost");
	flush(journal, &line);
	cJSON_Delete(entry);
}

/* A 404 is also what a token that may not see the issues gets. */
static bool check_missing(struct fg_journal *journal, struct fg_github *github, long number,
			  bool none_listed, struct fg_github_reply *reply)
{
	char *path = fg_format("issues/%ld", number), *here = fg_format("%s/", journal->web_url);
	bool found = fg_github_get(github, path, reply);
	const char *url = fg_json_text(reply->json, "html_url");
	cJSON *ticket = found ? fg_ticket_record(reply->json) : NULL;
	bool moved = fg_json_count(reply->json, "number") != number || !fg_starts_with(url, here);
	bool wrong =
		(ticket && (none_listed || !moved)) || (none_listed && reply->http.status == 404);

	free(path);
	free(here);
	cJSON_Delete(ticket);
	if (!found && !fg_github_is_gone(reply))
		return false;
	if (wrong)
		fg_die("GitHub's listing of our tickets %s, but the ledger %s knows of #%ld%s%s, so "
		       "nothing was written; try again later, or check the token and the setting "
		       "author",
		       none_listed ? "is empty" : "is incomplete", journal->path, number,
		       found ? " by " : "", fg_json_text(reply->json, "user.login"));
	note_loss(journal, number);
	return true;
}

bool fg_journal_check(struct fg_journal *journal, struct fg_github *github,
		      const fg_record_list *listed, struct fg_github_reply *reply)
{
	struct fg_map present = { 0 };
	bool read = true;
	long number;

	for (size_t i = 0; i < listed->count; i++) {
		number = fg_json_count(listed->items[i], "number");
		fg_map_add(&present, &number, sizeof(number));
	}
	for (uint32_t i = 0; read && i < journal->lost.count; i++) {
		memcpy(&number, fg_map_key(&journal->numbers, i), sizeof(number));
		if (!journal->lost.items[i] &&
		    fg_map_find(&present, &number, sizeof(number)) == FG_NONE)
			read = check_missing(journal, github, number, !listed->count, reply);
	}
	fg_map_release(&present);
	return read;
}

static const struct sort {
	const char *type, *opening, *closing;
	enum fg_action action;
} sorts[] = {
	{ "issue", "reported", "closed", FG_DO_ISSUE },
	{ "tracking", "tracked", "closed", FG_DO_QUARANTINE },
	{ "quarantine", "proposed", "withdrawn", FG_DO_QUARANTINE },
	{ "release", "proposed", "withdrawn", FG_DO_RELEASE },
	{ "log", "tracked", "closed", FG_DO_ISSUE },
	{ "review", "queued", "closed", FG_DO_REVIEW },
	{ "digest", "posted", "closed", FG_DO_NOTHING },
};

static const char *ending_of(const cJSON *ticket, const struct sort *sort)
{
	if (fg_json_is(ticket, "state", "open"))
		return NULL;
	if (fg_json_is(ticket, "state", "merged"))
		return "merged";
	return fg_json_flag(ticket, "closed_by_human") ? "closed_by_human" : sort->closing;
}

static void add_line(struct fg_journal *journal, struct fg_buf *lines, const cJSON *entry,
		     fg_time time, const struct sort *sort, const char *outcome)
{
	fg_ledger_format(lines, entry, time == FG_NO_TIME ? journal->now : time, sort->action,
			 outcome);
	remember(journal, entry, outcome);
}

static void note_test(struct fg_journal *journal, struct fg_buf *lines, const cJSON *entry,
		      const cJSON *ticket, const struct sort *sort)
{
	const char *state =
		*state_of(journal, fg_json_count(entry, "number"), fg_json_text(entry, "test"));
	const char *ending = ending_of(ticket, sort);
	bool unknown = !*state, ended = ending && !fg_equal(state, ending);
	bool reopened = !ending && *state && !fg_equal(state, sort->opening) &&
			!fg_equal(state, "reopened");

	if (unknown)
		add_line(journal, lines, entry, fg_json_time(ticket, "as_of"), sort, sort->opening);
	if (ended)
		add_line(journal, lines, entry, fg_past_time(ticket), sort, ending);
	if (reopened)
		add_line(journal, lines, entry, FG_NO_TIME, sort, "reopened");
}

void fg_journal_note(struct fg_journal *journal, const struct fg_plan *plan, const cJSON *ticket,
		     const char *edit)
{
	static const char *const copied[] = { "number", "url",	 "type",	 "reason",
					      "group",	"onset", "last_failure", "signature" };
	const struct sort *sort = sorts;
	const cJSON *tests = fg_json_get(ticket, "tests"), *test;
	struct fg_buf lines = { 0 };

	while (!fg_json_is(ticket, "type", sort->type))
		if (++sort == sorts + FG_LENGTH(sorts))
			return;
	cJSON *entry = fg_json_object();

	for (size_t i = 0; i < FG_LENGTH(copied); i++)
		fg_json_copy(entry, copied[i], ticket, copied[i]);
	fg_json_set_text(entry, "repo", journal->repo);
	if (!cJSON_GetArraySize(tests))
		note_test(journal, &lines, entry, ticket, sort);
	cJSON_ArrayForEach (test, tests) {
		const struct fg_fate *fate = fg_plan_fate(plan, fg_json_string(test));

		fg_json_set_text(entry, "test",
				 fate ? fg_json_text(fate->record, "test") : fg_json_string(test));
		note_test(journal, &lines, entry, ticket, sort);
	}
	if (cJSON_GetArraySize(tests) > 1)
		cJSON_DeleteItemFromObjectCaseSensitive(entry, "test");
	if (edit)
		add_line(journal, &lines, entry, plan->as_of, sort, edit);
	flush(journal, &lines);
	cJSON_Delete(entry);
}

void fg_journal_note_record(struct fg_journal *journal, const cJSON *record, enum fg_action action,
			    const char *outcome)
{
	fg_time time = fg_json_time(record, "as_of");
	struct fg_buf line = { 0 };

	fg_ledger_format(&line, record, time == FG_NO_TIME ? journal->now : time, action, outcome);
	flush(journal, &line);
}
