#include "render/report/changes.h"

#include <stdlib.h>
#include <string.h>

/* A verdict may follow its last failure by some days, but one that ripens later is no news. */
enum { WEEK = 7, NEWS_DAYS = 14, LATEST_RUNS = 5 };

struct subject {
	const struct fg_ranked *before, *now;
	fg_time cleared; /* its last release or closed issue */
	fg_time released;
};

struct subjects {
	struct fg_map names;
	FG_ARRAY(struct subject) all;
};

static struct subject *subject_of(struct subjects *subjects, const char *test)
{
	/* The ledger may know a test only by its key. */
	uint32_t number = fg_map_adds(&subjects->names, fg_test_key(test).text);

	if (number >= subjects->all.count)
		FG_PUSH(subjects->all,
			(struct subject){ .cleared = FG_NO_TIME, .released = FG_NO_TIME });
	return &subjects->all.items[number];
}

static void note_verdicts(struct subjects *subjects, const struct fg_report *report, bool now)
{
	for (size_t i = 0; i < report->entries.count; i++)
		for (size_t k = 0; k < report->entries.items[i].members.count; k++) {
			const struct fg_ranked *member = &report->entries.items[i].members.items[k];
			struct subject *subject =
				subject_of(subjects, fg_json_text(member->test, "test"));

			*(now ? &subject->now : &subject->before) = member;
		}
}

/* On GitHub a release is only proposed until a person merges it. */
static bool is_release(const struct fg_ledger_entry *entry)
{
	return entry->outcome == FG_OUTCOME_RELEASED ||
	       (entry->ticket.marker.type == FG_TICKET_RELEASE &&
		entry->outcome == FG_OUTCOME_MERGED);
}

static void note_ledger(struct subjects *subjects, const struct fg_changes *changes)
{
	for (size_t i = 0; i < changes->ledger.entries.count; i++) {
		const struct fg_ledger_entry *entry = &changes->ledger.entries.items[i];
		fg_time time = entry->time;

		if (time > changes->to || !*entry->test ||
		    !(is_release(entry) || entry->outcome == FG_OUTCOME_CLOSED))
			continue;
		struct subject *subject = subject_of(subjects, entry->test);

		subject->cleared = FG_MAX(subject->cleared, time);
		if (is_release(entry))
			subject->released = FG_MAX(subject->released, time);
	}
}

static fg_time last_failure(const struct fg_ranked *ranked)
{
	return ranked ? fg_json_time(ranked->test, "last_failure.time") : FG_NO_TIME;
}

static bool still_runs(const cJSON *test)
{
	const char *strip = fg_json_text(test, "strip");

	return strchr(strip + strlen(strip) - FG_MIN(strlen(strip), LATEST_RUNS), '.') != NULL;
}

static enum fg_change_kind news_of(const struct subject *subject, const struct fg_changes *changes)
{
	enum fg_section now = fg_section_of_verdict(subject->now->test);
	enum fg_section before =
		subject->before ? fg_section_of_verdict(subject->before->test) : FG_SECTION_HEALTHY;
	fg_time failed = last_failure(subject->now);
	bool troubled = subject->now->section <= FG_SECTION_FLAKES;
	bool first_since_cleared = subject->cleared != FG_NO_TIME && failed > subject->cleared &&
				   last_failure(subject->before) <= subject->cleared;

	if (failed > changes->from &&
	    (first_since_cleared || (troubled && before == FG_SECTION_RECOVERED)))
		return FG_CHANGE_RELAPSED;
	if (troubled && now < before && failed > changes->to - NEWS_DAYS * FG_DAY)
		return FG_CHANGE_NEW;
	/* One failure that never came back was not a fault that anyone mended. */
	if (now == FG_SECTION_RECOVERED && before != now && changes->before.summary &&
	    fg_json_count(subject->now->test, "failing_runs") > 1 && still_runs(subject->now->test))
		return FG_CHANGE_FIXED;
	return FG_CHANGE_KINDS;
}

static void add_entry(struct fg_changes *changes, struct subjects *subjects,
		      const struct fg_entry *entry)
{
	bool told[FG_CHANGE_KINDS] = { false };

	for (size_t i = 0; i < entry->members.count; i++) {
		const cJSON *record = entry->members.items[i].test;
		const char *test = fg_json_text(record, "test");
		const struct subject *subject = subject_of(subjects, test);
		enum fg_change_kind kind = news_of(subject, changes);

		if (kind == FG_CHANGE_KINDS)
			continue;
		if (told[kind])
			changes->news[kind].items[changes->news[kind].count - 1].others++;
		else
			FG_PUSH(changes->news[kind],
				(struct fg_news){ test, record, 0, subject->cleared });
		changes->news[kind].items[changes->news[kind].count - 1].others +=
			(size_t)fg_record_more_tests(record);
		told[kind] = true;
	}
}

static int oldest_first(const void *left, const void *right)
{
	const struct fg_news *a = left, *b = right;

	return a->time != b->time ? FG_COMPARE(a->time, b->time) : strcmp(a->test, b->test);
}

static void add_releases(struct fg_changes *changes, struct subjects *subjects)
{
	for (size_t i = 0; i < changes->ledger.entries.count; i++) {
		const char *test = changes->ledger.entries.items[i].test;
		struct subject *subject = subject_of(subjects, test);

		if (subject->released > changes->from)
			FG_PUSH(changes->news[FG_CHANGE_RELEASED],
				(struct fg_news){ .test = test, .time = subject->released });
		subject->released = FG_NO_TIME;
	}
	FG_SORT(changes->news[FG_CHANGE_RELEASED], oldest_first);
}

static void add_overdue(struct fg_changes *changes, struct subjects *subjects)
{
	for (uint32_t i = 0; i < fg_map_count(&changes->list.tests); i++) {
		const struct fg_quarantine_line *line =
			fg_quarantine_first(&changes->list, fg_map_key(&changes->list.tests, i));
		const struct fg_ranked *now = subject_of(subjects, line->test)->now;

		if (line->since != FG_NO_TIME &&
		    (changes->to - line->since) / FG_DAY >= changes->overdue_days)
			FG_PUSH(changes->news[FG_CHANGE_OVERDUE],
				(struct fg_news){ line->test, now ? now->test : NULL, 0,
						  line->since });
	}
	FG_SORT(changes->news[FG_CHANGE_OVERDUE], oldest_first);
}

void fg_changes_find(struct fg_changes *changes)
{
	struct subjects subjects = { 0 };

	changes->to = fg_json_time(changes->now.summary, "as_of");
	if (changes->to == FG_NO_TIME)
		fg_die("the records have no summary with a time; results need the column 'time'");
	changes->from = changes->before.summary ? fg_json_time(changes->before.summary, "as_of")
						: changes->to - WEEK * FG_DAY;
	if (changes->from == FG_NO_TIME || changes->from >= changes->to)
		fg_die("the first file must hold the earlier records");
	note_verdicts(&subjects, &changes->before, false);
	note_verdicts(&subjects, &changes->now, true);
	note_ledger(&subjects, changes);
	for (size_t i = 0; i < changes->now.entries.count; i++)
		add_entry(changes, &subjects, &changes->now.entries.items[i]);
	add_releases(changes, &subjects);
	add_overdue(changes, &subjects);
	fg_map_release(&subjects.names);
	free(subjects.all.items);
}

void fg_changes_release(struct fg_changes *changes)
{
	fg_report_release(&changes->before);
	fg_report_release(&changes->now);
	fg_ledger_release(&changes->ledger);
	fg_record_list_release(&changes->tallies);
	fg_quarantine_release(&changes->list);
	for (int kind = 0; kind < FG_CHANGE_KINDS; kind++)
		free(changes->news[kind].items);
}
