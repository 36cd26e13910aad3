#include "render/digest/changes.h"

#include "render/report/entry_text.h"

#include <stdlib.h>
#include <string.h>

/* A verdict may follow the last failure by some days. After NEW_FOR_DAYS it is no longer new. */
enum { WEEK = 7, NEW_FOR_DAYS = 14, LATEST_RUNS = 5 };

/* What is known of one test at the two ends of the week. */
struct standing {
	const struct fg_report_test *before, *now;
	fg_time resolved; /* its last release or closed issue */
	fg_time released;
};

struct standings {
	struct fg_map names;
	FG_ARRAY(struct standing) all;
};

static struct standing *standing_of(struct standings *standings, const char *test)
{
	/* The ledger may know a test only by its key. */
	uint32_t number = fg_map_adds(&standings->names, fg_test_key(test).text);

	if (number >= standings->all.count)
		FG_PUSH(standings->all,
			(struct standing){ .resolved = FG_NO_TIME, .released = FG_NO_TIME });
	return &standings->all.items[number];
}

static void note_verdicts(struct standings *standings, const struct fg_report *report, bool now)
{
	for (size_t i = 0; i < report->entries.count; i++)
		for (size_t k = 0; k < report->entries.items[i].members.count; k++) {
			const struct fg_report_test *member =
				report->entries.items[i].members.items[k];
			struct standing *standing =
				standing_of(standings, member->record.test.test);

			*(now ? &standing->now : &standing->before) = member;
		}
}

/* On a code host, a release is only proposed until a person merges it. */
static bool is_release(const struct fg_ledger_entry *entry)
{
	return entry->outcome == FG_OUTCOME_RELEASED ||
	       (entry->ticket.marker.type == FG_TICKET_RELEASE &&
		entry->outcome == FG_OUTCOME_MERGED);
}

static void note_ledger(struct standings *standings, const struct fg_digest_changes *changes)
{
	for (size_t i = 0; i < changes->tickets.ledger.entries.count; i++) {
		const struct fg_ledger_entry *entry = &changes->tickets.ledger.entries.items[i];
		fg_time time = entry->time;

		if (time > changes->to || !*entry->test ||
		    !(is_release(entry) || entry->outcome == FG_OUTCOME_CLOSED))
			continue;
		struct standing *standing = standing_of(standings, entry->test);

		standing->resolved = FG_MAX(standing->resolved, time);
		if (is_release(entry))
			standing->released = FG_MAX(standing->released, time);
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

static enum fg_digest_kind change_of(const struct standing *standing,
				     const struct fg_digest_changes *changes)
{
	enum fg_report_section now = fg_report_section_of_verdict(&standing->now->record);
	enum fg_report_section before =
		standing->before ? fg_report_section_of_verdict(&standing->before->record)
				 : FG_SECTION_HEALTHY;
	fg_time failed = last_failure(standing->now);
	bool failing = standing->now->section <= FG_SECTION_FLAKES;
	bool first_since_resolved = standing->resolved != FG_NO_TIME &&
				    failed > standing->resolved &&
				    last_failure(standing->before) <= standing->resolved;

	if (failed > changes->from &&
	    (first_since_resolved || (failing && before == FG_SECTION_RECOVERED)))
		return FG_DIGEST_RELAPSED;
	if (failing && now < before && failed > changes->to - NEW_FOR_DAYS * FG_DAY)
		return FG_DIGEST_NEW;
	/* One failure that never came back is not something that anyone fixed. */
	if (now == FG_SECTION_RECOVERED && before != now && changes->before.summary &&
	    standing->now->record.test.failing_runs > 1 &&
	    passed_lately(standing->now->record.test.strip))
		return FG_DIGEST_FIXED;
	return FG_DIGEST_KINDS;
}

char *fg_digest_task(const struct fg_digest_changes *changes, const struct fg_report_test *test)
{
	struct fg_test_tickets tickets =
		fg_ticket_index_find(&changes->tickets, test->record.test.test, "");
	struct fg_report_entry alone = { .members = { .items = &test, .count = 1 } };
	struct fg_entry_text text;
	char *task = NULL;

	if (test->section == FG_SECTION_FLAKES && tickets.open[FG_TICKET_QUARANTINE])
		return fg_strdup("Merge its quarantine, then find the cause.");
	if (test->section > FG_SECTION_FLAKES && tickets.open[FG_TICKET_RELEASE])
		return fg_strdup("Merge its release.");
	if (test->section > FG_SECTION_RELEASES)
		return NULL;
	fg_entry_text_make(&text, &alone);
	if (FG_EQUALS_ANY(text.step, "fix", "review", "held", "quarantine", "release"))
		task = fg_buf_take(&text.advice);
	fg_entry_text_release(&text);
	return task;
}

/* `listed` says under which headings the test's group has a line already. */
static void add_member(struct fg_digest_changes *changes, enum fg_digest_kind kind,
		       const struct standing *standing, bool *listed)
{
	const struct fg_test_record *test = &standing->now->record.test;

	if (!listed[kind])
		FG_PUSH(changes->found[kind], (struct fg_digest_item){ test->test, standing->now, 0,
								       standing->resolved });
	changes->found[kind].items[changes->found[kind].count - 1].others +=
		(size_t)test->more_tests + listed[kind];
	listed[kind] = true;
}

static void add_entry(struct fg_digest_changes *changes, struct standings *standings,
		      const struct fg_report_entry *entry)
{
	bool listed[FG_DIGEST_KINDS] = { false };

	for (size_t i = 0; i < entry->members.count; i++) {
		const struct standing *standing =
			standing_of(standings, entry->members.items[i]->record.test.test);
		enum fg_digest_kind kind = change_of(standing, changes);
		char *task =
			kind == FG_DIGEST_KINDS ? fg_digest_task(changes, standing->now) : NULL;

		if (task || kind != FG_DIGEST_KINDS)
			add_member(changes, task ? FG_DIGEST_WAITING : kind, standing, listed);
		free(task);
	}
}

static int oldest_first(const void *left, const void *right)
{
	const struct fg_digest_item *a = left, *b = right;

	return a->time != b->time ? FG_COMPARE(a->time, b->time) : strcmp(a->test, b->test);
}

static void add_releases(struct fg_digest_changes *changes, struct standings *standings)
{
	for (size_t i = 0; i < changes->tickets.ledger.entries.count; i++) {
		const char *test = changes->tickets.ledger.entries.items[i].test;
		struct standing *standing = standing_of(standings, test);

		if (standing->released > changes->from)
			FG_PUSH(changes->found[FG_DIGEST_RELEASED],
				(struct fg_digest_item){ .test = test,
							 .time = standing->released });
		standing->released = FG_NO_TIME;
	}
	FG_SORT(changes->found[FG_DIGEST_RELEASED], oldest_first);
}

static void add_overdue(struct fg_digest_changes *changes, struct standings *standings)
{
	for (uint32_t i = 0; i < fg_map_count(&changes->list.tests); i++) {
		const struct fg_quarantine_line *line =
			fg_quarantine_first(&changes->list, fg_map_key(&changes->list.tests, i));
		const struct fg_report_test *now = standing_of(standings, line->test)->now;

		if (line->since != FG_NO_TIME &&
		    (changes->to - line->since) / FG_DAY >= changes->overdue_days)
			FG_PUSH(changes->found[FG_DIGEST_OVERDUE],
				(struct fg_digest_item){ line->test, now, 0, line->since });
	}
	FG_SORT(changes->found[FG_DIGEST_OVERDUE], oldest_first);
}

void fg_digest_find_changes(struct fg_digest_changes *changes)
{
	struct standings standings = { 0 };

	changes->to = fg_json_time(changes->now.summary, "as_of");
	if (changes->to == FG_NO_TIME)
		fg_die("the records have no summary with a time; results need the column 'time'");
	changes->from = changes->before.summary ? fg_json_time(changes->before.summary, "as_of")
						: changes->to - WEEK * FG_DAY;
	if (changes->from == FG_NO_TIME || changes->from >= changes->to)
		fg_die("the first file must hold the earlier records");
	note_verdicts(&standings, &changes->before, false);
	note_verdicts(&standings, &changes->now, true);
	note_ledger(&standings, changes);
	for (size_t i = 0; i < changes->now.entries.count; i++)
		add_entry(changes, &standings, &changes->now.entries.items[i]);
	add_releases(changes, &standings);
	add_overdue(changes, &standings);
	fg_map_release(&standings.names);
	free(standings.all.items);
}

void fg_digest_changes_release(struct fg_digest_changes *changes)
{
	fg_report_release(&changes->before);
	fg_report_release(&changes->now);
	fg_ticket_index_release(&changes->tickets);
	fg_record_list_release(&changes->tallies);
	fg_quarantine_release(&changes->list);
	for (int kind = 0; kind < FG_DIGEST_KINDS; kind++)
		free(changes->found[kind].items);
}
