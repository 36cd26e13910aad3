#include "tickets/state.h"

#include "io/files.h"
#include "tickets/ledger.h"

#include <stdlib.h>
#include <string.h>

const char *const fg_ticket_type_names[FG_TICKET_TYPES] = { "issue", "tracking", "quarantine",
							    "release", "log" };

static struct fg_test_past *test_past(struct fg_past *past, const char *test)
{
	uint32_t number = fg_map_adds(&past->test_names, fg_test_key(test).text);

	if (number >= past->tests.count)
		FG_PUSH(past->tests, (struct fg_test_past){ 0 });
	return &past->tests.items[number];
}

static struct fg_test_past *group_past(struct fg_past *past, const char *group)
{
	uint32_t number = fg_map_adds(&past->group_names, group);

	if (number >= past->groups.count)
		FG_PUSH(past->groups, (struct fg_test_past){ 0 });
	return &past->groups.items[number];
}

char *fg_cause_name(enum fg_action action, const cJSON *item)
{
	const char *group = fg_json_text(item, "group"), *test = fg_json_text(item, "test");

	if (fg_json_is(item, "kind", "log") || fg_json_is(item, "type", "log"))
		return fg_format("log %s", fg_json_text(item, "signature"));
	if (!*test)
		test = fg_json_string(cJSON_GetArrayItem(fg_json_get(item, "tests"), 0));
	struct fg_test_key key = fg_test_key(test);

	return fg_format("%s %s %s", fg_action_names[action], *group ? "group" : "test",
			 *group ? group : key.text);
}

static struct fg_ticket_cause *cause_of(struct fg_past *past, enum fg_action action,
					const cJSON *item)
{
	char *name = fg_cause_name(action, item);
	uint32_t number = fg_map_adds(&past->cause_names, name);

	free(name);
	if (number >= past->causes.count)
		FG_PUSH(past->causes, (struct fg_ticket_cause){ 0 });
	return &past->causes.items[number];
}

/* Puts `entry`, which may be NULL, in the place of the one that kept a cause open. */
static void hold(struct fg_past *past, enum fg_action action, const cJSON **held,
		 const cJSON *entry)
{
	if (*held)
		cause_of(past, action, *held)->open--;
	*held = entry;
	if (!entry)
		return;
	struct fg_ticket_cause *cause = cause_of(past, action, entry);

	if (!cause->open++)
		FG_PUSH(cause->opened, fg_past_time(entry));
}

static void add_screened_entry(struct fg_past *past, struct fg_test_past *test, const cJSON *entry)
{
	const cJSON **held = &test->open[FG_TICKET_TRACKING];

	test->screened = entry;
	if (fg_json_is(entry, "outcome", "closed")) {
		hold(past, FG_DO_QUARANTINE, held, NULL);
		test->ended = entry;
	} else if (fg_json_is(entry, "outcome", "commented")) {
		struct fg_ticket_cause *cause = cause_of(past, FG_DO_QUARANTINE, entry);

		FG_PUSH(cause->opened, fg_past_time(entry));
	} else if (!fg_json_is(entry, "outcome", "refreshed")) {
		hold(past, FG_DO_QUARANTINE, held, entry);
	}
}

static void add_entry(struct fg_past *past, const cJSON *entry)
{
	struct fg_test_past *test = test_past(past, fg_json_text(entry, "test"));
	const char *outcome = fg_json_text(entry, "outcome");
	bool released = fg_equal(outcome, "released");

	if (fg_json_get(entry, "screen")) {
		add_screened_entry(past, test, entry);
		return;
	}
	if (fg_json_get(entry, "type") && !fg_json_is(entry, "type", "issue"))
		return; /* of the other tickets, only GitHub knows */
	if (fg_equal(outcome, "reported"))
		hold(past, FG_DO_ISSUE, &test->open[FG_TICKET_ISSUE], entry);
	if (fg_equal(outcome, "closed") || (released && test->open[FG_TICKET_ISSUE])) {
		hold(past, FG_DO_ISSUE, &test->open[FG_TICKET_ISSUE], NULL);
		test->closed = entry;
	}
	if (released && test->open[FG_TICKET_TRACKING]) {
		hold(past, FG_DO_QUARANTINE, &test->open[FG_TICKET_TRACKING], NULL);
		test->ended = entry;
	}
	if (released) {
		hold(past, FG_DO_QUARANTINE, &test->quarantined, NULL);
		test->released = entry;
		test->releases++;
		test->seen_listed = NULL;
	}
	if (fg_equal(outcome, "quarantined"))
		hold(past, FG_DO_QUARANTINE, &test->quarantined, entry);
	if (fg_equal(outcome, "updated")) {
		struct fg_ticket_cause *cause = cause_of(past, FG_DO_QUARANTINE, entry);

		FG_PUSH(cause->opened, fg_past_time(entry));
	}
	if (fg_equal(outcome, "quarantined") || fg_equal(outcome, "updated") ||
	    (fg_equal(outcome, "unchanged") && fg_record_action(entry) == FG_DO_QUARANTINE)) {
		test->seen_listed = entry;
		test->released = NULL;
	}
}

static void keep_latest(const cJSON **kept, const cJSON *item)
{
	if (!*kept || fg_past_time(item) >= fg_past_time(*kept))
		*kept = item;
}

static void note_ticket(struct fg_test_past *test, enum fg_ticket_type type, const cJSON *ticket)
{
	bool merged = fg_json_is(ticket, "state", "merged");

	test->releases += merged && type == FG_TICKET_RELEASE;
	if (fg_json_is(ticket, "state", "open"))
		keep_latest(&test->open[type], ticket);
	else if (merged && type == FG_TICKET_QUARANTINE)
		keep_latest(&test->seen_listed, ticket);
	else if (merged && type == FG_TICKET_RELEASE)
		keep_latest(&test->released, ticket);
	else if (fg_json_flag(ticket, "superseded"))
		return;
	else if (fg_json_flag(ticket, "closed_by_human"))
		keep_latest(&test->refused[type], ticket);
	else if (type == FG_TICKET_ISSUE)
		keep_latest(&test->closed, ticket);
	else if (type == FG_TICKET_TRACKING)
		keep_latest(&test->ended, ticket);
}

/* By the evidence's clock, like the records that it is compared with. */
static fg_time opening_time(const cJSON *ticket)
{
	return fg_json_time(ticket, fg_json_get(ticket, "as_of") ? "as_of" : "created");
}

static void add_ticket(struct fg_past *past, const cJSON *ticket)
{
	enum fg_ticket_type type = 0;
	const cJSON *test;

	while (type < FG_TICKET_TYPES && !fg_json_is(ticket, "type", fg_ticket_type_names[type]))
		type++;
	if (type == FG_TICKET_TYPES) /* the review queue settles nothing */
		return;
	cJSON_ArrayForEach (test, fg_json_get(ticket, "tests"))
		note_ticket(test_past(past, fg_json_string(test)), type, ticket);
	if (*fg_json_text(ticket, "group"))
		note_ticket(group_past(past, fg_json_text(ticket, "group")), type, ticket);
	if (type == FG_TICKET_RELEASE)
		return;
	struct fg_ticket_cause *cause =
		cause_of(past, type == FG_TICKET_ISSUE ? FG_DO_ISSUE : FG_DO_QUARANTINE, ticket);

	cause->open += fg_json_is(ticket, "state", "open");
	FG_PUSH(cause->opened, opening_time(ticket));
	if (fg_json_get(ticket, "screen.told"))
		FG_PUSH(cause->opened, fg_json_time(ticket, "screen.told"));
	if (fg_json_get(ticket, "log.reopened"))
		FG_PUSH(cause->opened, fg_json_time(ticket, "log.reopened"));
}

static void read_tickets(struct fg_past *past, const char *path)
{
	const char *paths[] = { path, NULL };
	struct fg_jsonl in;
	cJSON *ticket;

	if (!path || !fg_exists(path))
		return;
	fg_jsonl_open(&in, paths);
	while ((ticket = fg_jsonl_next(&in))) {
		FG_PUSH(past->tickets, ticket);
		if (!fg_json_is(ticket, "kind", "ticket") || !*fg_json_text(ticket, "type") ||
		    !(fg_json_is(ticket, "state", "open") ||
		      fg_json_is(ticket, "state", "closed") ||
		      fg_json_is(ticket, "state", "merged")))
			fg_lines_die(&in.lines,
				     "not a ticket: expected kind \"ticket\", a type, and "
				     "a state of open, closed or merged; see fg-gate(1)");
	}
}

static bool was_fetched(const struct fg_map *numbers, const cJSON *entry)
{
	long number = fg_json_count(entry, "number");

	return number && fg_map_find(numbers, &number, sizeof(number)) != FG_NONE;
}

void fg_past_read(struct fg_past *past, const char *ledger, const char *tickets,
		  const struct fg_quarantine *list)
{
	fg_ledger_read(ledger, &past->entries);
	past->recovered = fg_ledger_recover(ledger, list, &past->entries);
	read_tickets(past, tickets);
	fg_past_index(past, list, tickets && fg_exists(tickets));
}

static bool is_local_report(const cJSON *entry)
{
	return (fg_json_is(entry, "outcome", "reported") || fg_json_get(entry, "screen")) &&
	       !fg_json_get(entry, "number");
}

void fg_past_index(struct fg_past *past, const struct fg_quarantine *list, bool on_github)
{
	struct fg_map numbers = { 0 };

	fg_rename_ticket_tests(&past->tickets, &past->entries, list);
	for (size_t i = 0; i < past->tickets.count; i++) {
		long number = fg_json_count(past->tickets.items[i], "number");

		fg_map_add(&numbers, &number, sizeof(number));
	}
	/* The ticket itself is the truth about an entry that names one. */
	for (size_t i = 0; i < past->entries.count; i++)
		if (!was_fetched(&numbers, past->entries.items[i]) &&
		    !(on_github && is_local_report(past->entries.items[i])))
			add_entry(past, past->entries.items[i]);
	for (uint32_t i = 0; i < past->tests.count; i++)
		if (!fg_quarantine_first(list,
					 fg_json_text(past->tests.items[i].quarantined, "test")))
			hold(past, FG_DO_QUARANTINE, &past->tests.items[i].quarantined, NULL);
	for (size_t i = 0; i < past->tickets.count; i++)
		add_ticket(past, past->tickets.items[i]);
	fg_map_release(&numbers);
}

void fg_past_release(struct fg_past *past)
{
	for (size_t i = 0; i < past->causes.count; i++)
		free(past->causes.items[i].opened.items);
	free(past->causes.items);
	free(past->tests.items);
	free(past->groups.items);
	fg_map_release(&past->test_names);
	fg_map_release(&past->group_names);
	fg_map_release(&past->cause_names);
	fg_record_list_release(&past->entries);
	fg_record_list_release(&past->tickets);
}

static void discount(struct fg_past *past, enum fg_action action, const cJSON *entry,
		     const cJSON *record, fg_time now)
{
	enum { WINDOW_DAYS = 90 };

	if (!fg_json_get(entry, "outcome")) /* a real ticket is in somebody's sight */
		return;
	if (record ? fg_json_flag(record, "gone")
		   : now > fg_past_time(entry) + WINDOW_DAYS * FG_DAY)
		cause_of(past, action, entry)->open--;
}

void fg_past_discount_dormant(struct fg_past *past, const fg_record_list *records)
{
	const cJSON **record_of = fg_alloc(past->tests.count, sizeof(*record_of));
	fg_time now = FG_NO_TIME;

	for (size_t i = 0; i < records->count; i++) {
		uint32_t test =
			fg_map_finds(&past->test_names,
				     fg_test_key(fg_json_text(records->items[i], "test")).text);

		now = FG_MAX(now, fg_json_time(records->items[i], "as_of"));
		if (test != FG_NONE && !fg_record_is_screened(records->items[i]))
			record_of[test] = records->items[i];
	}
	for (size_t i = 0; i < past->tests.count; i++) {
		const struct fg_test_past *test = &past->tests.items[i];

		discount(past, FG_DO_ISSUE, test->open[FG_TICKET_ISSUE], record_of[i], now);
		discount(past, FG_DO_QUARANTINE, test->quarantined, record_of[i], now);
	}
	free(record_of);
}

struct fg_test_past fg_past_of(const struct fg_past *past, const cJSON *record)
{
	uint32_t test =
		fg_map_finds(&past->test_names, fg_test_key(fg_json_text(record, "test")).text);
	uint32_t group = fg_map_finds(&past->group_names, fg_json_text(record, "group"));
	struct fg_test_past found = { 0 };

	if (test != FG_NONE)
		found = past->tests.items[test];
	for (size_t type = 0; group != FG_NONE && type < FG_TICKET_TYPES; type++)
		if (past->groups.items[group].refused[type])
			keep_latest(&found.refused[type], past->groups.items[group].refused[type]);
	if (found.released && found.seen_listed) {
		if (fg_past_time(found.released) >= fg_past_time(found.seen_listed))
			found.seen_listed = NULL;
		else
			found.released = NULL;
	}
	return found;
}

struct fg_test_past fg_past_of_test(const struct fg_past *past, const char *test)
{
	cJSON *record = fg_json_object();

	fg_json_set_text(record, "test", test);
	struct fg_test_past found = fg_past_of(past, record);

	cJSON_Delete(record);
	return found;
}

bool fg_past_is_open(const struct fg_past *past, const char *cause)
{
	uint32_t number = fg_map_finds(&past->cause_names, cause);

	return number != FG_NONE && past->causes.items[number].open;
}

long fg_past_open_count(const struct fg_past *past)
{
	long count = 0;

	for (size_t i = 0; i < past->causes.count; i++)
		count += past->causes.items[i].open > 0;
	return count;
}

long fg_past_opened_on(const struct fg_past *past, fg_time day)
{
	long count = 0;

	for (size_t i = 0; day != FG_NO_TIME && i < past->causes.count; i++) {
		const struct fg_ticket_cause *cause = &past->causes.items[i];
		bool opened = false;

		for (size_t k = 0; k < cause->opened.count; k++)
			opened |= cause->opened.items[k] / FG_DAY == day / FG_DAY;
		count += opened;
	}
	return count;
}

fg_time fg_past_time(const cJSON *item)
{
	fg_time closed =
		fg_json_time(item, fg_json_get(item, "closed_as_of") ? "closed_as_of" : "closed");
	fg_time ticket = FG_MAX(closed, opening_time(item));

	return FG_MAX(fg_json_time(item, "time"), ticket);
}

/* A history without times is ordered by its runs' ids. */
static bool run_follows(const char *run, const cJSON *item)
{
	return fg_natural_compare(run, fg_json_text(item, "last_failure.run")) > 0;
}

bool fg_failed_since(const cJSON *record, const cJSON *item)
{
	fg_time failed = fg_json_time(record, "last_failure.time");

	if (failed == FG_NO_TIME)
		return run_follows(fg_json_text(record, "last_failure.run"), item);
	return failed > FG_MAX(fg_past_time(item), fg_json_time(item, "last_failure.time"));
}

/*
 * The estimate of one onset moves as evidence comes in. Only an onset after the ticket was written
 * is surely another break.
 */
static bool began_since(const cJSON *record, const cJSON *item)
{
	fg_time began = fg_json_time(record, "onset.time");
	fg_time written = FG_MAX(fg_json_time(item, "time"), opening_time(item));

	if (began == FG_NO_TIME)
		return fg_json_get(item, "last_failure") &&
		       run_follows(fg_json_text(record, "onset.run"), item);
	return began > FG_MAX(written, fg_json_time(item, "onset.time"));
}

bool fg_is_about_a_break(const cJSON *issue)
{
	return !fg_json_is(issue, "reason", "new-failure");
}

bool fg_issue_covers(const cJSON *issue, const cJSON *record, bool a_break)
{
	return issue && (!a_break || (fg_is_about_a_break(issue) && !began_since(record, issue)));
}

/* A refusal lasts until the test has been released since, or a different trouble has begun. */
static const cJSON *refusal_of_quarantine(const struct fg_test_past *past, const cJSON *record,
					  enum fg_ticket_type type)
{
	const cJSON *ticket = past->refused[type];

	if (!ticket || began_since(record, ticket) ||
	    (past->released && fg_past_time(past->released) >= fg_past_time(ticket)))
		return NULL;
	return ticket;
}

const cJSON *fg_past_refusal(const struct fg_test_past *past, const cJSON *record,
			     enum fg_action action, bool a_break)
{
	const cJSON *issue = past->refused[FG_TICKET_ISSUE],
		    *release = past->refused[FG_TICKET_RELEASE];

	if (action == FG_DO_ISSUE)
		return fg_issue_covers(issue, record, a_break) ? issue : NULL;
	if (action == FG_DO_RELEASE)
		return release && !fg_failed_since(record, release) ? release : NULL;
	const cJSON *ticket = refusal_of_quarantine(past, record, FG_TICKET_QUARANTINE);

	return ticket ? ticket : refusal_of_quarantine(past, record, FG_TICKET_TRACKING);
}

bool fg_past_lacks_failure(const struct fg_past *past, const struct fg_quarantine *list,
			   const cJSON *record)
{
	const cJSON *seen = fg_past_of(past, record).seen_listed;

	return fg_quarantine_first(list, fg_json_text(record, "test")) &&
	       fg_json_get(record, "last_failure") && (!seen || fg_failed_since(record, seen));
}
