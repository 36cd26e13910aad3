#include "tickets/index.h"

#include "io/files.h"

#include <stdlib.h>

/* A group's tickets are kept like a test's, under a name that is no test's key. */
#define GROUP_KEY "group %s"

static struct fg_test_tickets *tickets_at(struct fg_ticket_index *index, uint32_t number)
{
	if (number >= index->tests.count)
		FG_PUSH(index->tests, (struct fg_test_tickets){ 0 });
	return &index->tests.items[number];
}

static struct fg_test_tickets *tickets_of_test(struct fg_ticket_index *index, const char *test)
{
	return tickets_at(index, fg_map_adds(&index->test_keys, fg_test_key(test).text));
}

char *fg_ticket_log_dedup_key(const char *signature)
{
	return fg_format("log %s", signature);
}

char *fg_ticket_dedup_key(enum fg_action action, const char *test, const char *group)
{
	if (*group)
		return fg_format("%s group %s", fg_action_names[action], group);
	return fg_format("%s test %s", fg_action_names[action], fg_test_key(test).text);
}

static const char *first_test(const struct fg_ticket *ticket)
{
	return ticket->marker.tests.count ? ticket->marker.tests.items[0] : "";
}

void fg_ticket_index_learn_groups(struct fg_ticket_index *index,
				  const struct fg_record_set *records)
{
	for (size_t i = 0; i < records->list.count; i++) {
		const struct fg_test_record *test = records->list.items[i]->test;

		if (records->list.items[i]->kind == FG_RECORD_TEST && *test->group &&
		    !fg_verdict_is_break(test->verdict) &&
		    fg_map_adds_new(&index->grouped, fg_test_key(test->test).text))
			FG_PUSH(index->groups, test->group);
	}
}

/* The group that a flake's ticket is about now. The screen opens its tickets test by test. */
static const char *present_group(const struct fg_ticket_index *index,
				 const struct fg_ticket *ticket)
{
	const struct fg_marker *marker = &ticket->marker;

	for (size_t i = 0; i < marker->tests.count && !marker->screen.opened; i++) {
		uint32_t number =
			fg_map_finds(&index->grouped, fg_test_key(marker->tests.items[i]).text);

		if (number < index->groups.count)
			return index->groups.items[number];
	}
	return marker->group;
}

static struct fg_ticket_usage *usage_of(struct fg_ticket_index *index, enum fg_action action,
					const struct fg_ticket *ticket)
{
	const char *group = action == FG_ACTION_QUARANTINE ? present_group(index, ticket)
							   : ticket->marker.group;
	char *key = ticket->marker.type == FG_TICKET_LOG
			    ? fg_ticket_log_dedup_key(ticket->marker.signature)
			    : fg_ticket_dedup_key(action, first_test(ticket), group);
	uint32_t number = fg_map_adds(&index->dedup_keys, key);

	free(key);
	if (number >= index->usages.count)
		FG_PUSH(index->usages, (struct fg_ticket_usage){ 0 });
	return &index->usages.items[number];
}

static void count_opening(struct fg_ticket_usage *usage, fg_time time)
{
	FG_PUSH(usage->opened, time);
}

/* Sets `*open` to `ticket`, which may be NULL, and keeps the count of what is open right. */
static void set_open(struct fg_ticket_index *index, enum fg_action action,
		     const struct fg_ticket **open, const struct fg_ticket *ticket)
{
	if (*open)
		usage_of(index, action, *open)->open--;
	*open = ticket;
	if (!ticket)
		return;
	struct fg_ticket_usage *usage = usage_of(index, action, ticket);

	if (!usage->open++)
		count_opening(usage, fg_ticket_time(ticket));
}

static void close_issue(struct fg_ticket_index *index, struct fg_test_tickets *test,
			const struct fg_ticket *ending)
{
	set_open(index, FG_ACTION_ISSUE, &test->open[FG_TICKET_ISSUE], NULL);
	test->closed_issue = ending;
}

static void close_tracking(struct fg_ticket_index *index, struct fg_test_tickets *test,
			   const struct fg_ticket *ending)
{
	set_open(index, FG_ACTION_QUARANTINE, &test->open[FG_TICKET_TRACKING], NULL);
	test->closed_tracking = ending;
}

static void add_screened_entry(struct fg_ticket_index *index, const struct fg_ledger_entry *entry)
{
	struct fg_test_tickets *test = tickets_of_test(index, entry->test);
	const struct fg_ticket *ticket = &entry->ticket;

	test->screened = ticket;
	if (entry->outcome == FG_OUTCOME_CLOSED)
		close_tracking(index, test, ticket);
	else if (entry->outcome == FG_OUTCOME_COMMENTED)
		count_opening(usage_of(index, FG_ACTION_QUARANTINE, ticket), entry->time);
	else if (entry->outcome != FG_OUTCOME_REFRESHED)
		set_open(index, FG_ACTION_QUARANTINE, &test->open[FG_TICKET_TRACKING], ticket);
}

static void add_release(struct fg_ticket_index *index, struct fg_test_tickets *test,
			const struct fg_ticket *release)
{
	if (test->open[FG_TICKET_ISSUE])
		close_issue(index, test, release);
	if (test->open[FG_TICKET_TRACKING])
		close_tracking(index, test, release);
	set_open(index, FG_ACTION_QUARANTINE, &test->quarantined, NULL);
	test->released = release;
	test->releases++;
	test->seen_listed = NULL;
}

static void add_entry(struct fg_ticket_index *index, const struct fg_ledger_entry *entry)
{
	struct fg_test_tickets *test = tickets_of_test(index, entry->test);
	const struct fg_ticket *ticket = &entry->ticket;
	enum fg_outcome outcome = entry->outcome;

	if (outcome == FG_OUTCOME_REPORTED)
		set_open(index, FG_ACTION_ISSUE, &test->open[FG_TICKET_ISSUE], ticket);
	else if (outcome == FG_OUTCOME_CLOSED)
		close_issue(index, test, ticket);
	else if (outcome == FG_OUTCOME_RELEASED)
		add_release(index, test, ticket);
	else if (outcome == FG_OUTCOME_QUARANTINED)
		set_open(index, FG_ACTION_QUARANTINE, &test->quarantined, ticket);
	else if (outcome == FG_OUTCOME_UPDATED)
		count_opening(usage_of(index, FG_ACTION_QUARANTINE, ticket), entry->time);
	if (outcome == FG_OUTCOME_QUARANTINED || outcome == FG_OUTCOME_UPDATED ||
	    (outcome == FG_OUTCOME_UNCHANGED && entry->action == FG_ACTION_QUARANTINE)) {
		test->seen_listed = ticket;
		test->released = NULL;
	}
}

/*
 * Of the tracker's tickets, the ledger speaks only for an issue that the tracker no longer lists,
 * so that its break is not reported twice.
 */
static bool entry_counts(const struct fg_ledger_entry *entry, const struct fg_map *listed_issues,
			 bool has_tracker)
{
	const struct fg_ticket *ticket = &entry->ticket;

	if (ticket->origin == FG_TICKET_LOCAL)
		return !has_tracker ||
		       !(ticket->marker.has_screen || entry->outcome == FG_OUTCOME_REPORTED);
	return ticket->marker.type == FG_TICKET_ISSUE &&
	       fg_map_finds(listed_issues, ticket->id.text) == FG_NONE;
}

static void add_ledger(struct fg_ticket_index *index, const struct fg_quarantine *list,
		       bool has_tracker)
{
	struct fg_map listed_issues = { 0 };

	for (size_t i = 0; i < index->tickets.count; i++) {
		const struct fg_ticket_id *id = &index->tickets.items[i].id;

		if (id->kind == FG_TICKET_KIND_ISSUE && *id->text)
			fg_map_adds(&listed_issues, id->text);
	}
	for (size_t i = 0; i < index->ledger.entries.count; i++) {
		const struct fg_ledger_entry *entry = &index->ledger.entries.items[i];

		if (entry_counts(entry, &listed_issues, has_tracker))
			(entry->ticket.marker.has_screen ? add_screened_entry : add_entry)(index,
											   entry);
	}
	/* A person may have removed the line since. */
	for (size_t i = 0; i < index->tests.count; i++) {
		const struct fg_ticket **quarantined = &index->tests.items[i].quarantined;

		if (*quarantined && !fg_quarantine_first(list, first_test(*quarantined)))
			set_open(index, FG_ACTION_QUARANTINE, quarantined, NULL);
	}
	fg_map_release(&listed_issues);
}

static void keep_latest(const struct fg_ticket **kept, const struct fg_ticket *ticket)
{
	if (!*kept || fg_ticket_time(ticket) >= fg_ticket_time(*kept))
		*kept = ticket;
}

static void add_to_test(struct fg_test_tickets *test, const struct fg_ticket *ticket)
{
	enum fg_ticket_type type = ticket->marker.type;
	bool merged = ticket->state == FG_TICKET_MERGED;

	test->releases += merged && type == FG_TICKET_RELEASE;
	if (ticket->state == FG_TICKET_OPEN)
		keep_latest(&test->open[type], ticket);
	else if (merged && type == FG_TICKET_QUARANTINE)
		keep_latest(&test->seen_listed, ticket);
	else if (merged && type == FG_TICKET_RELEASE)
		keep_latest(&test->released, ticket);
	else if (ticket->superseded)
		return;
	else if (ticket->closed_by_human)
		keep_latest(&test->refused[type], ticket);
	else if (type == FG_TICKET_ISSUE)
		keep_latest(&test->closed_issue, ticket);
	else if (type == FG_TICKET_TRACKING)
		keep_latest(&test->closed_tracking, ticket);
}

static void add_ticket(struct fg_ticket_index *index, const struct fg_ticket *ticket)
{
	const struct fg_marker *marker = &ticket->marker;

	if (marker->type >= FG_TICKET_REVIEW) /* these and later types count for no test or cap */
		return;
	for (size_t i = 0; i < marker->tests.count; i++)
		add_to_test(tickets_of_test(index, marker->tests.items[i]), ticket);
	const char *group =
		marker->type == FG_TICKET_ISSUE ? marker->group : present_group(index, ticket);

	if (*group)
		add_to_test(tickets_at(index, fg_map_addf(&index->test_keys, GROUP_KEY, group)),
			    ticket);
	if (marker->type == FG_TICKET_RELEASE)
		return;
	struct fg_ticket_usage *usage = usage_of(
		index, marker->type == FG_TICKET_ISSUE ? FG_ACTION_ISSUE : FG_ACTION_QUARANTINE,
		ticket);

	usage->open += ticket->state == FG_TICKET_OPEN;
	count_opening(usage, fg_ticket_opened(ticket));
	/* A comment or a reopening notifies people as a new ticket does. */
	count_opening(usage, marker->screen.told);
	count_opening(usage, marker->log.reopened);
}

struct key_map {
	struct fg_map former;
	FG_ARRAY(struct fg_test_key) present; /* by number in `former` */
};

static void map_key(struct key_map *keys, const char *former_key, const char *test)
{
	if (*former_key && fg_map_adds_new(&keys->former, former_key))
		FG_PUSH(keys->present, fg_test_key(test));
}

/*
 * A ticket from release 0.1 may name a test by the key of its id with the secrets left in. Only the
 * list and the ledger of that time can tell which test that is.
 */
static void update_former_keys(struct fg_ticket_index *index, const struct fg_quarantine *list)
{
	struct key_map keys = { 0 };

	for (size_t i = 0; i < index->ledger.entries.count; i++)
		map_key(&keys, index->ledger.entries.items[i].former_key.text,
			index->ledger.entries.items[i].test);
	for (size_t i = 0; i < list->lines.count; i++) {
		const struct fg_quarantine_line *line = &list->lines.items[i];

		if (line->written_as)
			map_key(&keys, fg_test_key_unredacted(line->written_as).text, line->test);
	}
	for (size_t i = 0; i < index->tickets.count; i++) {
		fg_text_list *tests = &index->tickets.items[i].marker.tests;

		for (size_t k = 0; k < tests->count; k++) {
			uint32_t number = fg_map_finds(&keys.former, tests->items[k]);

			if (number < keys.present.count)
				tests->items[k] = fg_arena_strdup(&index->arena,
								  keys.present.items[number].text);
		}
	}
	fg_map_release(&keys.former);
	free(keys.present.items);
}

void fg_ticket_index_build(struct fg_ticket_index *index, const struct fg_quarantine *list,
			   bool has_tracker)
{
	fg_tickets_sort(&index->tickets);
	update_former_keys(index, list);
	add_ledger(index, list, has_tracker);
	for (size_t i = 0; i < index->tickets.count; i++)
		add_ticket(index, &index->tickets.items[i]);
}

void fg_ticket_index_read(struct fg_ticket_index *index, const char *ledger, const char *tickets,
			  const struct fg_quarantine *list)
{
	fg_ledger_read(&index->ledger, ledger);
	fg_ledger_recover(&index->ledger, ledger, list, NULL);
	fg_tickets_read(&index->tickets, tickets, &index->arena);
	fg_ticket_index_build(index, list, tickets && fg_exists(tickets));
}

void fg_ticket_index_release(struct fg_ticket_index *index)
{
	for (size_t i = 0; i < index->usages.count; i++)
		free(index->usages.items[i].opened.items);
	free(index->usages.items);
	free(index->tests.items);
	free((void *)index->groups.items);
	fg_map_release(&index->grouped);
	fg_map_release(&index->test_keys);
	fg_map_release(&index->dedup_keys);
	fg_ledger_release(&index->ledger);
	fg_tickets_release(&index->tickets);
	fg_arena_release(&index->arena);
}

struct fg_test_tickets fg_ticket_index_find(const struct fg_ticket_index *index, const char *test,
					    const char *group)
{
	uint32_t test_number = fg_map_finds(&index->test_keys, fg_test_key(test).text);
	uint32_t group_number = fg_map_findf(&index->test_keys, GROUP_KEY, group);
	struct fg_test_tickets found = { 0 };

	if (test_number != FG_NONE)
		found = index->tests.items[test_number];
	for (size_t type = 0; group_number != FG_NONE && type < FG_TICKET_TYPES; type++)
		if (index->tests.items[group_number].refused[type])
			keep_latest(&found.refused[type],
				    index->tests.items[group_number].refused[type]);
	if (group_number != FG_NONE)
		found.group_quarantine =
			index->tests.items[group_number].open[FG_TICKET_QUARANTINE];
	if (found.released && found.seen_listed) {
		if (fg_ticket_time(found.released) >= fg_ticket_time(found.seen_listed))
			found.seen_listed = NULL;
		else
			found.released = NULL;
	}
	return found;
}

bool fg_ticket_index_is_open(const struct fg_ticket_index *index, const char *dedup_key)
{
	uint32_t number = fg_map_finds(&index->dedup_keys, dedup_key);

	return number != FG_NONE && index->usages.items[number].open;
}

long fg_ticket_index_open_count(const struct fg_ticket_index *index)
{
	long count = 0;

	for (size_t i = 0; i < index->usages.count; i++)
		count += index->usages.items[i].open > 0;
	return count;
}

long fg_ticket_index_opened_on(const struct fg_ticket_index *index, fg_time day)
{
	long count = 0;

	for (size_t i = 0; day != FG_NO_TIME && i < index->usages.count; i++) {
		const struct fg_ticket_usage *usage = &index->usages.items[i];
		bool opened = false;

		for (size_t k = 0; k < usage->opened.count; k++)
			opened |= usage->opened.items[k] / FG_DAY == day / FG_DAY;
		count += opened;
	}
	return count;
}

static void discount_if_dormant(struct fg_ticket_index *index, enum fg_action action,
				const struct fg_ticket *ticket, const struct fg_test_record *record,
				fg_time now)
{
	enum { DORMANT_DAYS = 90 };

	/* People can see a ticket in the tracker, and close it themselves. */
	if (!ticket || ticket->origin == FG_TICKET_FROM_TRACKER)
		return;
	if (record ? record->gone : now > fg_ticket_time(ticket) + DORMANT_DAYS * FG_DAY)
		usage_of(index, action, ticket)->open--;
}

void fg_ticket_index_discount_dormant(struct fg_ticket_index *index,
				      const struct fg_record_set *records)
{
	const struct fg_test_record **record_of = fg_alloc(index->tests.count, sizeof(*record_of));
	fg_time now = FG_NO_TIME;

	for (size_t i = 0; i < records->list.count; i++) {
		const struct fg_record *record = records->list.items[i];

		now = FG_MAX(now, record->as_of);
		if (record->kind != FG_RECORD_TEST)
			continue;
		uint32_t test =
			fg_map_finds(&index->test_keys, fg_test_key(record->test->test).text);

		if (test != FG_NONE)
			record_of[test] = record->test;
	}
	for (size_t i = 0; i < index->tests.count; i++) {
		const struct fg_test_tickets *test = &index->tests.items[i];

		discount_if_dormant(index, FG_ACTION_ISSUE, test->open[FG_TICKET_ISSUE],
				    record_of[i], now);
		discount_if_dormant(index, FG_ACTION_QUARANTINE, test->quarantined, record_of[i],
				    now);
	}
	free(record_of);
}
