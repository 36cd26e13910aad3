#include "gate/screen_summary.h"

#include "base/sha256.h"
#include "tickets/screen_ticket.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef FG_ARRAY(cJSON *) record_refs;

struct subject {
	const char *test;
	record_refs flakes, passes; /* its records, and summaries; both oldest first */
	cJSON *passed;		    /* the record that an earlier pass of the gate made for it */
};

struct sum {
	const struct fg_gate *gate;
	struct fg_map names,
		spoilt; /* the latter: runs that were not green, or where a test failed */
	FG_ARRAY(struct subject) subjects;
	fg_time now;
};

static bool may_be_its_authors(const cJSON *record)
{
	const char *branch = fg_json_text(record, "screen.branch");
	const cJSON *flag;

	cJSON_ArrayForEach (flag, fg_json_get(record, "screen.flags"))
		if (!fg_equal(fg_json_string(flag), "no_history") &&
		    !fg_equal(fg_json_string(flag), "no_changes"))
			return true;
	return fg_json_flag(record, "screen.red") && !fg_equal(branch, "main") &&
	       !fg_equal(branch, "master");
}

const char *fg_screen_objection(const cJSON *record, const char **text)
{
	*text = "It comes from a fork.";
	if (fg_json_flag(record, "screen.fork"))
		return "fork";
	*text = "The screen did not find it to be a new flake.";
	if (!fg_json_is(record, "screen.result", "flake"))
		return "not-a-flake";
	*text = "The change under test may have caused it, which is for its author to look into.";
	return may_be_its_authors(record) ? "authors-change" : NULL;
}

static fg_time time_of(const cJSON *record)
{
	return fg_json_time(record, "as_of");
}

static const char *run_of(const cJSON *record)
{
	return fg_json_text(record, *fg_json_text(record, "screen.run") ? "screen.run" : "as_of");
}

/* Names the run for `test`; or, if that is NULL, this attempt at the summary's suite. */
static char *run_key(const cJSON *record, const char *test)
{
	return test ? fg_format("test %s\n%s", run_of(record), test)
		    : fg_format("suite %s\n%ld\n%s", run_of(record),
				fg_json_count(record, "screen.attempt"),
				fg_json_text(record, "screen.suite"));
}

static void spoil(struct sum *sum, const cJSON *record, const char *test)
{
	char *key = run_key(record, test);

	fg_map_adds(&sum->spoilt, key);
	free(key);
}

static bool is_spoilt(const struct sum *sum, const cJSON *record, const char *test)
{
	char *key = run_key(record, test);
	bool found = fg_map_finds(&sum->spoilt, key) != FG_NONE;

	free(key);
	return found;
}

static struct subject *subject_of(struct sum *sum, const char *test)
{
	uint32_t number = fg_map_adds(&sum->names, test);

	if (number == sum->subjects.count)
		FG_PUSH(sum->subjects, (struct subject){ .test = test });
	return &sum->subjects.items[number];
}

static struct fg_screen_ticket ticket_of(const struct sum *sum, const char *test)
{
	struct fg_test_tickets past = fg_ticket_index_find(&sum->gate->index, test, "");

	return fg_screen_ticket_find(&past, fg_quarantine_first(&sum->gate->list, test) != NULL);
}

static void note_failure(struct sum *sum, cJSON *record)
{
	const char *test = fg_json_text(record, "test"), *why;

	if (fg_json_is(record, "kind", "summary")) {
		if (!fg_json_is(record, "screen.verdict", "green"))
			spoil(sum, record, NULL);
	} else if (fg_json_is(record, "screen.result", "passed")) {
		subject_of(sum, test)->passed = record;
	} else {
		spoil(sum, record, test);
		if (fg_screen_objection(record, &why))
			return;
		struct subject *subject = subject_of(sum, test);

		FG_PUSH(subject->flakes, record);
	}
}

static void note_passes(struct sum *sum, cJSON *summary)
{
	const cJSON *item;

	cJSON_ArrayForEach (item, fg_json_get(summary, "screen.passed")) {
		const char *test = fg_json_string(item);

		if ((fg_map_finds(&sum->names, test) == FG_NONE &&
		     !ticket_of(sum, test).screen_only) ||
		    is_spoilt(sum, summary, test))
			continue;
		struct subject *subject = subject_of(sum, test);

		FG_PUSH(subject->passes, summary);
	}
}

static int oldest_first(const void *left, const void *right)
{
	const cJSON *a = *(cJSON *const *)left, *b = *(cJSON *const *)right;

	return time_of(a) != time_of(b) ? FG_COMPARE(time_of(a), time_of(b))
					: fg_natural_compare(run_of(a), run_of(b));
}

static void add_flakes(cJSON *screened, const struct subject *subject)
{
	cJSON *ways = fg_json_set_array(screened, "signatures");
	struct fg_map runs = { 0 }, signatures = { 0 };

	for (size_t i = subject->flakes.count; i--;) {
		const cJSON *flake = subject->flakes.items[i], *alias;
		struct fg_sha256 signature =
			fg_signature_alias(fg_json_text(flake, "screen.signature"));
		bool is_new = fg_map_adds_new(&signatures, signature.hex);

		fg_map_adds(&runs, run_of(flake));
		/* An older run may know the same failure by an older signature. */
		cJSON_ArrayForEach (alias, fg_json_get(flake, "screen.aliases"))
			fg_map_adds(&signatures, fg_json_string(alias));
		if (!is_new || cJSON_GetArraySize(ways) == FG_SCREEN_TICKET_SIGNATURES)
			continue;
		cJSON *way = fg_json_set_object(ways, NULL);

		fg_json_set_text(way, "signature", signature.hex);
		fg_json_copy(way, "aliases", flake, "screen.aliases");
		fg_json_copy(way, "message", flake, "screen.message");
	}
	fg_json_set_count(screened, "flakes", fg_map_count(&runs));
	fg_map_release(&runs);
	fg_map_release(&signatures);
}

/* The rule for release, as for a quarantine, over the screened runs of the ticket's suite. */
static void add_passes(cJSON *screened, const struct sum *sum, const struct subject *subject,
		       fg_time last_flake)
{
	const struct fg_gate_settings *settings = &sum->gate->settings;
	fg_time first_flake =
		subject->flakes.count ? time_of(subject->flakes.items[0]) : last_flake;
	double gaps = fg_json_real(screened, "flakes") - 1;
	struct fg_map before = { 0 }, since = { 0 };

	for (size_t i = 0; i < subject->passes.count; i++) {
		const cJSON *pass = subject->passes.items[i];

		if (time_of(pass) <= first_flake ||
		    !fg_equal(fg_json_text(pass, "screen.suite"), fg_json_text(screened, "suite")))
			continue;
		fg_map_adds(time_of(pass) > last_flake ? &since : &before, run_of(pass));
		fg_json_set_time(screened, "last_pass", time_of(pass));
	}
	long runs = fg_map_count(&since);
	double rate = gaps > 0 ? gaps / (gaps + fg_map_count(&before)) : settings->assumed_rate;

	fg_json_set_flag(screened, "relapsed", gaps > 0 && fg_map_count(&before));
	fg_json_set_count(screened, "clean_runs", runs);
	fg_json_set_flag(screened, "clean",
			 runs >= settings->release_runs &&
				 pow(1 - rate, (double)runs) < settings->release_chance);
	fg_map_release(&before);
	fg_map_release(&since);
}

static cJSON *record_of_pass(const struct subject *subject, fg_record_list *records)
{
	static const char *const copied[] = { "suite", "run", "commit", "branch", "cell", "url" };
	const cJSON *summary = subject->passes.items[subject->passes.count - 1];
	cJSON *record = fg_record_new("test");

	fg_json_set_text(record, "test", subject->test);
	fg_json_copy(record, "as_of", summary, "as_of");
	cJSON *screen = fg_json_set_object(record, "screen");

	fg_json_set_text(screen, "result", "passed");
	for (size_t i = 0; i < FG_LENGTH(copied); i++)
		fg_json_copy(screen, copied[i], fg_json_get(summary, "screen"), copied[i]);
	FG_PUSH(*records, record);
	return record;
}

static void sum_up(const struct sum *sum, struct subject *subject, fg_record_list *records)
{
	struct fg_screen_ticket ticket = ticket_of(sum, subject->test);

	FG_SORT(subject->flakes, oldest_first);
	FG_SORT(subject->passes, oldest_first);
	cJSON *flake =
		subject->flakes.count ? subject->flakes.items[subject->flakes.count - 1] : NULL;
	cJSON *record = flake		  ? flake
			: subject->passed ? subject->passed
					  : record_of_pass(subject, records);
	cJSON *screened = fg_json_set_object(record, "screened");

	fg_json_set_time(screened, "as_of", sum->now);
	fg_json_set_nonempty(screened, "suite",
			     ticket.screen_only ? ticket.state->suite
						: fg_json_text(flake, "screen.suite"));
	fg_json_set_time(screened, "last_flake", time_of(flake));
	add_flakes(screened, subject);
	add_passes(screened, sum, subject, FG_MAX(time_of(flake), ticket.state->last_flake));
}

static bool counts(const cJSON *record)
{
	return fg_record_is_screened(record) && !fg_json_flag(record, "screen.fork");
}

void fg_screens_sum_up(const struct fg_gate *gate, fg_record_list *records)
{
	struct sum sum = { .gate = gate, .now = FG_NO_TIME };

	for (size_t i = 0; i < records->count; i++) {
		cJSON *record = records->items[i];

		cJSON_DeleteItemFromObjectCaseSensitive(record, "screened");
		if (!fg_json_flag(record, "screen.fork"))
			sum.now = FG_MAX(sum.now, time_of(record));
		if (counts(record))
			note_failure(&sum, record);
	}
	for (size_t i = 0; i < records->count; i++)
		if (counts(records->items[i]) && !is_spoilt(&sum, records->items[i], NULL))
			note_passes(&sum, records->items[i]);
	for (size_t i = 0; i < sum.subjects.count; i++) {
		sum_up(&sum, &sum.subjects.items[i], records);
		free(sum.subjects.items[i].flakes.items);
		free(sum.subjects.items[i].passes.items);
	}
	free(sum.subjects.items);
	fg_map_release(&sum.names);
	fg_map_release(&sum.spoilt);
}
