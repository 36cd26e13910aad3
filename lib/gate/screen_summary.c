/*
 * Sums up the records of fg-screen test by test, so that the gate makes one decision for a test
 * however many runs it flaked in. The result is the key `screened` of flakeguard-records(5).
 */
#include "gate/steps.h"

#include "io/jsonl.h"
#include "math/odds.h"
#include "records/mainline.h"
#include "signature/signature.h"
#include "tickets/screen_ticket.h"

#include <stdlib.h>

typedef FG_ARRAY(struct fg_record *) record_list;

struct screened_test {
	const char *name;
	record_list flakes;	  /* those of its records that can get a ticket */
	record_list passes;	  /* the summaries of the green runs in which it passed */
	struct fg_record *passed; /* the record that an earlier pass of the gate added for it */
};

struct summary {
	const struct fg_gate *gate;
	const char *mainline;
	struct fg_record_set *records;
	struct fg_map names;
	FG_ARRAY(struct screened_test) tests; /* in the order of `names` */
	struct fg_map failed;		      /* keys from run_key() */
	fg_time now;
};

/*
 * Most of the screen's flags say that the change under test touches the failure. The two below say
 * only that the screen could not tell, so they matter only if the failure made a branch's run red.
 */
static bool may_be_caused_by_the_change(const struct fg_screen_test *screen, const char *mainline)
{
	for (size_t i = 0; i < screen->flags.count; i++)
		if (!FG_EQUALS_ANY(screen->flags.items[i], "no_history", "no_changes"))
			return true;
	return screen->red &&
	       (!*screen->job.branch ||
		fg_run_kind_of(mainline, screen->job.event, screen->job.branch) != FG_RUN_MAINLINE);
}

enum fg_reason fg_gate_screen_exclusion(const struct fg_screen_test *screen, const char *mainline,
					const char **text)
{
	if (screen->job.fork) {
		*text = "It comes from a fork.";
		return FG_REASON_FORK;
	}
	if (screen->result != FG_SCREEN_FLAKE) {
		*text = "The screen did not find it to be a new flake.";
		return FG_REASON_NOT_A_FLAKE;
	}
	if (may_be_caused_by_the_change(screen, mainline)) {
		*text = "The change under test may have caused it, which is for its author to look into.";
		return FG_REASON_AUTHORS_CHANGE;
	}
	return FG_NO_REASON;
}

/* NULL for a record that is not from fg-screen. */
static const struct fg_screen_job *job_of(const struct fg_record *record)
{
	if (record->screen_summary)
		return &record->screen_summary->job;
	return record->screen ? &record->screen->job : NULL;
}

/* A run outside CI has no id, so its time stands for one. */
static const char *run_of(const struct fg_record *record, struct fg_arena *arena)
{
	const char *run = job_of(record)->run;

	return *run ? run : fg_arena_strdup(arena, fg_time_text(record->as_of).text);
}

/*
 * A pass proves nothing if the test failed elsewhere in the same run, or if another job of the same
 * suite was not green. This names the first of those, or the second if `test` is NULL.
 */
static const char *run_key(const struct summary *sum, const struct fg_record *record,
			   const char *test)
{
	const struct fg_screen_job *job = job_of(record);
	struct fg_arena *arena = &sum->records->arena;
	const char *run = run_of(record, arena);

	return test ? fg_arena_format(arena, "test %s\n%s", run, test)
		    : fg_arena_format(arena, "suite %s\n%ld\n%s", run, job->attempt, job->suite);
}

static bool has_failed(const struct summary *sum, const struct fg_record *record, const char *test)
{
	return fg_map_finds(&sum->failed, run_key(sum, record, test)) != FG_NONE;
}

static struct screened_test *test_named(struct summary *sum, const char *name)
{
	uint32_t number = fg_map_adds(&sum->names, name);

	if (number == sum->tests.count)
		FG_PUSH(sum->tests, (struct screened_test){ .name = name });
	return &sum->tests.items[number];
}

static struct fg_screen_ticket ticket_of(const struct summary *sum, const char *test)
{
	struct fg_test_tickets tickets = fg_ticket_index_find(&sum->gate->index, test, "");

	return fg_screen_ticket_find(&tickets, fg_quarantine_first(&sum->gate->list, test) != NULL);
}

static void collect_test(struct summary *sum, struct fg_record *record)
{
	const char *name = record->test->test, *text;

	if (record->screen->result == FG_SCREEN_PASSED) {
		test_named(sum, name)->passed = record;
		return;
	}
	fg_map_adds(&sum->failed, run_key(sum, record, name));
	if (fg_gate_screen_exclusion(record->screen, sum->mainline, &text))
		return;
	struct screened_test *test = test_named(sum, name);

	FG_PUSH(test->flakes, record);
}

/* Only the tests that have flaked, or have a ticket from the screen, are of interest. */
static void collect_passes(struct summary *sum, struct fg_record *record)
{
	fg_text_list passed = record->screen_summary->passed;

	for (size_t i = 0; i < passed.count; i++) {
		const char *name = passed.items[i];
		bool followed = fg_map_finds(&sum->names, name) != FG_NONE ||
				ticket_of(sum, name).screen_only;

		if (!followed || has_failed(sum, record, name))
			continue;
		struct screened_test *test = test_named(sum, name);

		FG_PUSH(test->passes, record);
	}
}

static int oldest_first(const void *left, const void *right)
{
	const struct fg_record *a = *(struct fg_record *const *)left;
	const struct fg_record *b = *(struct fg_record *const *)right;

	return a->as_of != b->as_of ? FG_COMPARE(a->as_of, b->as_of)
				    : fg_natural_compare(job_of(a)->run, job_of(b)->run);
}

static void count_flakes(struct fg_screened *screened, const struct screened_test *test,
			 struct fg_arena *arena)
{
	struct fg_map runs = { 0 }, seen = { 0 };

	for (size_t i = test->flakes.count; i--;) {
		const struct fg_screen_test *flake = test->flakes.items[i]->screen;
		struct fg_sha256 hash = fg_signature_alias(flake->signature);
		bool is_new = fg_map_adds_new(&seen, hash.hex);

		fg_map_adds(&runs, run_of(test->flakes.items[i], arena));
		/* An older run may know the same failure by an older signature. */
		for (size_t k = 0; k < flake->aliases.count; k++)
			fg_map_adds(&seen, flake->aliases.items[k]);
		if (!is_new || screened->signatures.count == FG_SCREEN_TICKET_SIGNATURES)
			continue;
		struct fg_screened_signature item = { .signature = fg_arena_strdup(arena, hash.hex),
						      .has_aliases = flake->has_aliases,
						      .aliases = flake->aliases,
						      .message = flake->message };

		FG_LIST_ADD(arena, screened->signatures, item);
	}
	screened->flakes = fg_map_count(&runs);
	fg_map_release(&runs);
	fg_map_release(&seen);
}

/*
 * Applies the rule for release to the green runs of the ticket's suite. The old rate comes from the
 * runs between the first flake and the last. The first flake only starts the count.
 */
static void count_passes(struct fg_screened *screened, const struct screened_test *test,
			 fg_time last_flake, const struct fg_gate_settings *settings,
			 struct fg_arena *arena)
{
	fg_time first_flake = test->flakes.count ? test->flakes.items[0]->as_of : last_flake;
	struct fg_map between = { 0 }, since = { 0 };

	for (size_t i = 0; i < test->passes.count; i++) {
		const struct fg_record *pass = test->passes.items[i];

		if (pass->as_of <= first_flake || !fg_equal(job_of(pass)->suite, screened->suite))
			continue;
		fg_map_adds(pass->as_of > last_flake ? &since : &between, run_of(pass, arena));
		screened->last_pass = pass->as_of;
	}
	long again = screened->flakes - 1;
	double rate = again > 0
			      ? fg_rate((struct fg_tally){ again + fg_map_count(&between), again })
			      : settings->assumed_rate;

	screened->relapsed = again > 0 && fg_map_count(&between);
	screened->clean_runs = fg_map_count(&since);
	screened->clean =
		screened->clean_runs >= settings->release_runs &&
		fg_odds_chance_at_rate(screened->clean_runs, rate) < settings->release_chance;
	fg_map_release(&between);
	fg_map_release(&since);
}

static struct fg_record *add_record_of_pass(struct fg_record_set *records,
					    const struct screened_test *test)
{
	const struct fg_record *latest = test->passes.items[test->passes.count - 1];
	struct fg_screen_test pass = { .result = FG_SCREEN_PASSED, .job = *job_of(latest) };
	cJSON *json = fg_record_new("test");

	fg_json_set_text(json, "test", test->name);
	fg_json_set_time(json, "as_of", latest->as_of);
	fg_schema_write(&fg_screen_pass_schema, &pass, fg_json_set_object(json, "screen"));
	fg_record_set_add(records, json, FG_AFTER_CLASSIFY);
	return records->list.items[records->list.count - 1];
}

static void summarize(const struct summary *sum, struct screened_test *test)
{
	struct fg_screen_ticket ticket = ticket_of(sum, test->name);
	struct fg_arena *arena = &sum->records->arena;
	struct fg_screened *screened = fg_arena_alloc(arena, 1, sizeof(*screened));
	struct fg_record *record = test->passed;

	FG_SORT(test->flakes, oldest_first);
	FG_SORT(test->passes, oldest_first);
	fg_schema_clear(&fg_screened_schema, screened);
	screened->as_of = sum->now;
	if (test->flakes.count) {
		record = test->flakes.items[test->flakes.count - 1];
		screened->last_flake = record->as_of;
		screened->suite = record->screen->job.suite;
	} else if (!record) {
		record = add_record_of_pass(sum->records, test);
	}
	if (ticket.screen_only)
		screened->suite = fg_arena_strdup(arena, ticket.state->suite);
	count_flakes(screened, test, arena);
	count_passes(screened, test, FG_MAX(screened->last_flake, ticket.state->last_flake),
		     &sum->gate->settings, arena);
	fg_record_put_screened(record, screened);
}

static bool is_from_a_fork(const struct fg_record *record)
{
	return job_of(record) && job_of(record)->fork;
}

void fg_gate_summarize_screens(const struct fg_gate *gate, const char *mainline,
			       struct fg_record_set *records)
{
	struct summary sum = {
		.gate = gate, .mainline = mainline, .records = records, .now = FG_NO_TIME
	};

	for (size_t i = 0; i < records->list.count; i++) {
		struct fg_record *record = records->list.items[i];

		fg_record_put_screened(record, NULL);
		if (is_from_a_fork(record))
			continue;
		sum.now = FG_MAX(sum.now, record->as_of);
		if (record->screen)
			collect_test(&sum, record);
		else if (record->screen_summary &&
			 record->screen_summary->verdict != FG_SCREEN_GREEN)
			fg_map_adds(&sum.failed, run_key(&sum, record, NULL));
	}
	for (size_t i = 0; i < records->list.count; i++) {
		struct fg_record *record = records->list.items[i];

		if (record->screen_summary && !is_from_a_fork(record) &&
		    !has_failed(&sum, record, NULL))
			collect_passes(&sum, record);
	}
	for (size_t i = 0; i < sum.tests.count; i++) {
		summarize(&sum, &sum.tests.items[i]);
		free(sum.tests.items[i].flakes.items);
		free(sum.tests.items[i].passes.items);
	}
	free(sum.tests.items);
	fg_map_release(&sum.names);
	fg_map_release(&sum.failed);
}
