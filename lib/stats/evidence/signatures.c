/* Counts a test's failures by signature, for the `signatures` of its record. */
#include "stats/evidence/evidence.h"
#include "stats/history/failure_modes.h"

#include <stdlib.h>

enum { ALIASES_LIMIT = 100 };

/* The failures with one signature. */
struct entry {
	const char *signature;
	FG_ARRAY(const char *) aliases;
	const struct fg_failure_mode *example; /* the latest */
	size_t example_index; /* one test case can report several failures, and this picks one */
	long failures, runs, recent_runs, transient, retried;
	uint32_t first_run, last_run;
	uint32_t arrival; /* how many signatures were seen before this one */
};

struct counter {
	const struct fg_history *history;
	struct fg_map signatures;
	FG_ARRAY(struct entry) list;
};

/* What came after a failure. The last two make it transient. */
enum aftermath { STILL_FAILING, MAYBE_INCIDENT, PASSED_LATER, PASSED_ON_RETRY };

static enum aftermath aftermath_of(const struct fg_timeline *timeline,
				   const struct fg_cell_run *cell_run)
{
	if (cell_run->maybe_incident)
		return MAYBE_INCIDENT;
	if (cell_run->outcome == FG_CELL_FAILED_AND_PASSED)
		return PASSED_ON_RETRY;
	return fg_cell_run_is_transient(timeline, cell_run) ? PASSED_LATER : STILL_FAILING;
}

static void add_alias(struct entry *entry, const char *signature)
{
	for (size_t i = 0; i < entry->aliases.count; i++)
		if (fg_equal(entry->aliases.items[i], signature))
			return;
	if (entry->aliases.count < ALIASES_LIMIT && !fg_equal(entry->signature, signature))
		FG_PUSH(entry->aliases, signature);
}

static struct entry *entry_for(struct counter *counter, const struct fg_signatures *failure,
			       uint32_t run)
{
	const char *signature = failure->of[FG_SIGNATURE_FULL].text;
	uint32_t number = fg_map_adds(&counter->signatures, signature);

	if (number == counter->list.count)
		FG_PUSH(counter->list, (struct entry){ .signature = signature,
						       .first_run = run,
						       .last_run = run,
						       .arrival = number });
	struct entry *entry = &counter->list.items[number];

	add_alias(entry, failure->of[FG_SIGNATURE_V1].text);
	add_alias(entry, failure->of[FG_SIGNATURE_MESSAGE].text);
	return entry;
}

static void count_failure(const struct counter *counter, struct entry *entry, uint32_t run,
			  enum aftermath aftermath)
{
	if (!entry->runs || entry->last_run != run) {
		entry->runs++;
		entry->recent_runs +=
			fg_run_is_recent(counter->history, run) && aftermath != MAYBE_INCIDENT;
	}
	entry->first_run = FG_MIN(entry->first_run, run);
	entry->last_run = FG_MAX(entry->last_run, run);
	entry->failures++;
	entry->transient += aftermath >= PASSED_LATER;
	entry->retried += aftermath == PASSED_ON_RETRY;
}

static bool is_repeated(const struct fg_signatures *failures, size_t at)
{
	for (size_t i = 0; i < at; i++)
		if (fg_equal(failures[i].of[FG_SIGNATURE_FULL].text,
			     failures[at].of[FG_SIGNATURE_FULL].text))
			return true;
	return false;
}

static void add_failure(struct counter *counter, uint32_t mode_number, uint32_t run,
			enum aftermath aftermath)
{
	const struct fg_failure_mode *mode = &counter->history->failure_modes.items[mode_number];
	size_t count;
	const struct fg_signatures *failures =
		fg_failure_mode_signatures(counter->history, mode, &count);

	for (size_t i = 0; i < count; i++) {
		if (is_repeated(failures, i))
			continue;
		struct entry *entry = entry_for(counter, &failures[i], run);

		if (!entry->example || mode->time > entry->example->time) {
			entry->example = mode;
			entry->example_index = i;
		}
		count_failure(counter, entry, run, aftermath);
	}
}

static int commonest_first(const void *left, const void *right)
{
	const struct entry *a = left, *b = right;

	return a->failures != b->failures ? FG_COMPARE(b->failures, a->failures)
					  : FG_COMPARE(b->arrival, a->arrival);
}

static void count_all(struct counter *counter, const struct fg_timeline *timeline)
{
	for (size_t at = timeline->window; at < timeline->cell_runs.count; at++) {
		const struct fg_cell_run *cell_run = &timeline->cell_runs.items[at];
		const struct fg_result *rows = &timeline->test->results.items[cell_run->first];

		for (uint32_t i = 0; i < cell_run->count && fg_cell_run_failed(cell_run); i++)
			if (fg_result_is_failure(rows[i]) && !rows[i].in_incident &&
			    !rows[i].isolated)
				add_failure(counter, rows[i].failure_mode, cell_run->run,
					    aftermath_of(timeline, cell_run));
	}
	for (size_t i = 0; i < timeline->rerun_passes.count; i++) {
		const struct fg_rerun_pass *rerun_pass = &timeline->rerun_passes.items[i];

		if (!rerun_pass->counted)
			add_failure(counter, rerun_pass->failure_mode, rerun_pass->run,
				    PASSED_ON_RETRY);
	}
	for (size_t i = 0; i < timeline->branch_evidence.count; i++) {
		const struct fg_cell_run *cell_run = &timeline->branch_evidence.items[i];

		if (fg_cell_run_failed(cell_run))
			add_failure(counter, cell_run->failure_mode, cell_run->run, PASSED_LATER);
	}
	FG_SORT(counter->list, commonest_first);
}

/* The example's own message and detail, where its test case failed more than once. */
static void set_example(struct fg_record_signature *item, const struct entry *entry,
			struct fg_arena *arena)
{
	struct fg_failure_texts texts;

	fg_split_failures(&texts, entry->example->message, entry->example->detail);
	/* An example is cut short, which may have cost it its last failures. */
	struct fg_failure_text text =
		texts.list
			.items[entry->example_index < texts.list.count ? entry->example_index : 0];

	item->message = fg_arena_strdup(arena, text.message);
	item->detail = fg_arena_strdup(arena, text.detail);
	fg_failure_texts_release(&texts);
}

static struct fg_record_signature describe(const struct entry *entry,
					   const struct fg_history *history, struct fg_arena *arena)
{
	struct fg_record_signature item = {
		.signature = fg_arena_strdup(arena, entry->signature),
		.failures = entry->failures,
		.runs = entry->runs,
		.recent_runs = entry->recent_runs,
		.transient = entry->transient,
		.retried = entry->retried,
		.first = history->runs.items[entry->first_run].time,
		.last = history->runs.items[entry->last_run].time,
	};

	for (size_t i = 0; i < entry->aliases.count; i++)
		FG_LIST_ADD(
			arena, item.aliases,
			fg_arena_strdup(arena, fg_signature_alias(entry->aliases.items[i]).hex));
	set_example(&item, entry, arena);
	return item;
}

void fg_evidence_signatures(struct fg_test_record *record, const struct fg_timeline *timeline,
			    struct fg_arena *arena)
{
	struct counter counter = { .history = timeline->history };

	count_all(&counter, timeline);
	for (size_t i = 0; i < counter.list.count; i++) {
		if (i < FG_MOST_SIGNATURES)
			FG_LIST_ADD(arena, record->signatures,
				    describe(&counter.list.items[i], timeline->history, arena));
		free(counter.list.items[i].aliases.items);
	}
	fg_map_release(&counter.signatures);
	free(counter.list.items);
}
