#include "render/digest/changes.h"

#include <stdlib.h>
#include <string.h>

/* A verdict may follow the last failure by some days. After NEW_FOR_DAYS it is no longer new. */
enum { WEEK = 7, NEW_FOR_DAYS = 14, LATEST_RUNS = 5 };

/* What is known of one test at the two ends of the week. */
struct state {
	const struct fg_report_test *before, *now;
	fg_time cleared; /* its last release or closed issue */
	fg_time released;
};

struct states {
	struct fg_map names;
	FG_ARRAY(struct state) all;
};

static struct state *state_of(struct states *states, const char *test)
{
	/* The ledger may know a test only by its key. */
	uint32_t number = fg_map_adds(&states->names, fg_test_key(test).text);

	if (number >= states->all.count)
		FG_PUSH(states->all,
			(struct state){ .cleared = FG_NO_TIME, .released = FG_NO_TIME });
	return &states->all.items[number];
}

static void note_verdicts(struct states *states, const struct fg_report *report, bool now)
{
	for (size_t i = 0; i < report->entries.count; i++)
		for (size_t k = 0; k < report->entries.items[i].members.count; k++) {
			const struct fg_report_test *member =
				report->entries.items[i].members.items[k];
			struct state *state = state_of(states, member->record.test.test);

			*(now ? &state->now : &state->before) = member;
		}
}

/* On a code host, a release is only proposed until a person merges it. */
static bool is_release(const struct fg_ledger_entry *entry)
{
	return entry->outcome == FG_OUTCOME_RELEASED ||
	       (entry->ticket.marker.type == FG_TICKET_RELEASE &&
		entry->outcome == FG_OUTCOME_MERGED);
}

static void note_ledger(struct states *states, const struct fg_digest_changes *changes)
{
	for (size_t i = 0; i < changes->ledger.entries.count; i++) {
		const struct fg_ledger_entry *entry = &changes->ledger.entries.items[i];
		fg_time time = entry->time;

		if (time > changes->to || !*entry->test ||
		    !(is_release(entry) || entry->outcome == FG_OUTCOME_CLOSED))
			continue;
		struct state *state = state_of(states, entry->test);

		state->cleared = FG_MAX(state->cleared, time);
		if (is_release(entry))
			state->released = FG_MAX(state->released, time);
	}
}

static fg_time last_failure(const struct fg_report_test *test)
{
	return test ? test->record.test.last_failure.time : FG_NO_TIME;
}

static bool passed_lately(const char *strip)
{

	return strchr(strip + strlen(strip) - FG_MIN(strlen(strip), LATEST_RUNS), '.') != NULL;
}

static enum fg_digest_kind change_of(const struct state *state,
				     const struct fg_digest_changes *changes)
{
	enum fg_report_section now = fg_report_section_of_verdict(&state->now->record);
	enum fg_report_section before =
		state->before ? fg_report_section_of_verdict(&state->before->record)
			      : FG_SECTION_HEALTHY;
	fg_time failed = last_failure(state->now);
	bool failing = state->now->section <= FG_SECTION_FLAKES;
	bool first_since_cleared = state->cleared != FG_NO_TIME && failed > state->cleared &&
				   last_failure(state->before) <= state->cleared;

	if (failed > changes->from &&
	    (first_since_cleared || (failing && before == FG_SECTION_RECOVERED)))
		return FG_DIGEST_RELAPSED;
	if (failing && now < before && failed > changes->to - NEW_FOR_DAYS * FG_DAY)
		return FG_DIGEST_NEW;
	/* One failure that never came back is not something that anyone fixed. */
	if (now == FG_SECTION_RECOVERED && before != now && changes->before.summary &&
	    state->now->record.test.failing_runs > 1 &&
	    passed_lately(state->now->record.test.strip))
		return FG_DIGEST_FIXED;
	return FG_DIGEST_KINDS;
}

static void add_entry(struct fg_digest_changes *changes, struct states *states,
		      const struct fg_report_entry *entry)
{
	bool listed[FG_DIGEST_KINDS] = { false };

	for (size_t i = 0; i < entry->members.count; i++) {
		const struct fg_annotated_record *record = &entry->members.items[i]->record;
		const char *test = record->test.test;
		const struct state *state = state_of(states, test);
		enum fg_digest_kind kind = change_of(state, changes);

		if (kind == FG_DIGEST_KINDS)
			continue;
		if (listed[kind])
			changes->found[kind].items[changes->found[kind].count - 1].others++;
		else
			FG_PUSH(changes->found[kind],
				(struct fg_digest_item){ test, record, 0, state->cleared });
		changes->found[kind].items[changes->found[kind].count - 1].others +=
			(size_t)record->test.more_tests;
		listed[kind] = true;
	}
}

static int oldest_first(const void *left, const void *right)
{
	const struct fg_digest_item *a = left, *b = right;

	return a->time != b->time ? FG_COMPARE(a->time, b->time) : strcmp(a->test, b->test);
}

static void add_releases(struct fg_digest_changes *changes, struct states *states)
{
	for (size_t i = 0; i < changes->ledger.entries.count; i++) {
		const char *test = changes->ledger.entries.items[i].test;
		struct state *state = state_of(states, test);

		if (state->released > changes->from)
			FG_PUSH(changes->found[FG_DIGEST_RELEASED],
				(struct fg_digest_item){ .test = test, .time = state->released });
		state->released = FG_NO_TIME;
	}
	FG_SORT(changes->found[FG_DIGEST_RELEASED], oldest_first);
}

static void add_overdue(struct fg_digest_changes *changes, struct states *states)
{
	for (uint32_t i = 0; i < fg_map_count(&changes->list.tests); i++) {
		const struct fg_quarantine_line *line =
			fg_quarantine_first(&changes->list, fg_map_key(&changes->list.tests, i));
		const struct fg_report_test *now = state_of(states, line->test)->now;

		if (line->since != FG_NO_TIME &&
		    (changes->to - line->since) / FG_DAY >= changes->overdue_days)
			FG_PUSH(changes->found[FG_DIGEST_OVERDUE],
				(struct fg_digest_item){ line->test, now ? &now->record : NULL, 0,
							 line->since });
	}
	FG_SORT(changes->found[FG_DIGEST_OVERDUE], oldest_first);
}

void fg_digest_find_changes(struct fg_digest_changes *changes)
{
	struct states states = { 0 };

	changes->to = fg_json_time(changes->now.summary, "as_of");
	if (changes->to == FG_NO_TIME)
		fg_die("the records have no summary with a time; results need the column 'time'");
	changes->from = changes->before.summary ? fg_json_time(changes->before.summary, "as_of")
						: changes->to - WEEK * FG_DAY;
	if (changes->from == FG_NO_TIME || changes->from >= changes->to)
		fg_die("the first file must hold the earlier records");
	note_verdicts(&states, &changes->before, false);
	note_verdicts(&states, &changes->now, true);
	note_ledger(&states, changes);
	for (size_t i = 0; i < changes->now.entries.count; i++)
		add_entry(changes, &states, &changes->now.entries.items[i]);
	add_releases(changes, &states);
	add_overdue(changes, &states);
	fg_map_release(&states.names);
	free(states.all.items);
}

void fg_digest_changes_release(struct fg_digest_changes *changes)
{
	fg_report_release(&changes->before);
	fg_report_release(&changes->now);
	fg_ledger_release(&changes->ledger);
	fg_record_list_release(&changes->tallies);
	fg_quarantine_release(&changes->list);
	for (int kind = 0; kind < FG_DIGEST_KINDS; kind++)
		free(changes->found[kind].items);
}
