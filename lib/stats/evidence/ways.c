/* The ways in which a test failed, by signature. */
#include "io/jsonl.h"
#include "stats/evidence/evidence.h"
#include "stats/evidence/place.h"
#include "stats/history/failure_modes.h"

#include <stdlib.h>
#include <string.h>

enum { ALIASES_LIMIT = 100 };

struct way {
	const char *signature;
	FG_ARRAY(const char *) aliases;
	const struct fg_failure_mode *example;
	size_t place; /* among the example's failures */
	long failures, runs, recent_runs, transient, retried;
	uint32_t first_run, last_run, arrival;
};

struct ways {
	const struct fg_history *history;
	struct fg_map signatures;
	FG_ARRAY(struct way) list;
};

enum sequel { STILL_FAILING, MAYBE_OUTAGE, PASSED_LATER, PASSED_ON_RETRY };

static enum sequel sequel_of(const struct fg_timeline *timeline, const struct fg_cell_run *cell_run)
{
	if (cell_run->maybe_incident)
		return MAYBE_OUTAGE;
	if (cell_run->outcome == FG_CELL_FAILED_AND_PASSED)
		return PASSED_ON_RETRY;
	return fg_cell_run_is_transient(timeline, cell_run) ? PASSED_LATER : STILL_FAILING;
}

static void add_alias(struct way *way, const char *signature)
{
	for (size_t i = 0; i < way->aliases.count; i++)
		if (fg_equal(way->aliases.items[i], signature))
			return;
	if (way->aliases.count < ALIASES_LIMIT && !fg_equal(way->signature, signature))
		FG_PUSH(way->aliases, signature);
}

static struct way *way_of(struct ways *ways, const struct fg_signatures *failure, uint32_t run)
{
	const char *signature = failure->of[FG_SIGNATURE_FULL].text;
	uint32_t number = fg_map_adds(&ways->signatures, signature);

	if (number == ways->list.count)
		FG_PUSH(ways->list, (struct way){ .signature = signature,
						  .first_run = run,
						  .last_run = run,
						  .arrival = number });
	struct way *way = &ways->list.items[number];

	add_alias(way, failure->of[FG_SIGNATURE_V1].text);
	add_alias(way, failure->of[FG_SIGNATURE_MESSAGE].text);
	return way;
}

static void count_failure(const struct ways *ways, struct way *way, uint32_t run,
			  enum sequel sequel)
{
	if (!way->runs || way->last_run != run) {
		way->runs++;
		way->recent_runs += fg_run_is_recent(ways->history, run) && sequel != MAYBE_OUTAGE;
	}
	way->first_run = FG_MIN(way->first_run, run);
	way->last_run = FG_MAX(way->last_run, run);
	way->failures++;
	way->transient += sequel >= PASSED_LATER;
	way->retried += sequel == PASSED_ON_RETRY;
}

static bool repeats_an_earlier(const struct fg_signatures *failures, size_t at)
{
	for (size_t i = 0; i < at; i++)
		if (fg_equal(failures[i].of[FG_SIGNATURE_FULL].text,
			     failures[at].of[FG_SIGNATURE_FULL].text))
			return true;
	return false;
}

static void add_failure(struct ways *ways, uint32_t mode_number, uint32_t run, enum sequel sequel)
{
	const struct fg_failure_mode *mode = &ways->history->failure_modes.items[mode_number];
	size_t count;
	const struct fg_signatures *failures =
		fg_failure_mode_signatures(ways->history, mode, &count);

	for (size_t i = 0; i < count; i++) {
		if (repeats_an_earlier(failures, i))
			continue;
		struct way *way = way_of(ways, &failures[i], run);

		if (!way->example || mode->time > way->example->time) {
			way->example = mode;
			way->place = i;
		}
		count_failure(ways, way, run, sequel);
	}
}

static int compare_ways(const void *left, const void *right)
{
	const struct way *a = left, *b = right;

	return a->failures != b->failures ? FG_COMPARE(b->failures, a->failures)
					  : FG_COMPARE(b->arrival, a->arrival);
}

static void gather(struct ways *ways, const struct fg_timeline *timeline)
{
	for (size_t at = timeline->window; at < timeline->cell_runs.count; at++) {
		const struct fg_cell_run *cell_run = &timeline->cell_runs.items[at];
		const struct fg_result *rows = &timeline->test->results.items[cell_run->first];

		for (uint32_t i = 0; i < cell_run->count && fg_cell_run_failed(cell_run); i++)
			if (fg_result_is_failure(rows[i]) && !rows[i].in_incident &&
			    !rows[i].isolated)
				add_failure(ways, rows[i].failure_mode, cell_run->run,
					    sequel_of(timeline, cell_run));
	}
	for (size_t i = 0; i < timeline->rerun_passes.count; i++) {
		const struct fg_rerun_pass *rerun_pass = &timeline->rerun_passes.items[i];

		if (!rerun_pass->counted)
			add_failure(ways, rerun_pass->failure_mode, rerun_pass->run,
				    PASSED_ON_RETRY);
	}
	FG_SORT(ways->list, compare_ways);
}

/* The example's own message and detail, where its test case failed more than once. */
static void set_example(cJSON *item, const struct way *way)
{
	struct fg_failure_texts texts;

	fg_split_failures(&texts, way->example->message, way->example->detail);
	/* An example is cut short, which may have cost it its last failures. */
	struct fg_failure_text text =
		texts.list.items[way->place < texts.list.count ? way->place : 0];

	fg_json_set_nonempty(item, "message", text.message);
	fg_json_set_nonempty(item, "detail", text.detail);
	fg_failure_texts_release(&texts);
}

static void set_aliases(cJSON *item, const struct way *way)
{
	cJSON *aliases = fg_json_set_array(item, "aliases");

	for (size_t i = 0; i < way->aliases.count; i++)
		fg_json_set_text(aliases, NULL, fg_signature_alias(way->aliases.items[i]).hex);
}

void fg_set_signatures(cJSON *record, const struct fg_timeline *timeline)
{
	const struct fg_history *history = timeline->history;
	struct ways ways = { .history = history };
	cJSON *list = fg_json_set_array(record, "signatures");

	gather(&ways, timeline);
	for (size_t i = 0; i < FG_MIN(ways.list.count, (size_t)FG_MOST_SIGNATURES); i++) {
		const struct way *way = &ways.list.items[i];
		cJSON *item = fg_json_set_object(list, NULL);

		fg_json_set_text(item, "signature", way->signature);
		set_aliases(item, way);
		fg_json_set_count(item, "failures", way->failures);
		fg_json_set_count(item, "runs", way->runs);
		fg_json_set_count(item, "recent_runs", way->recent_runs);
		fg_json_set_count(item, "transient", way->transient);
		fg_json_set_count(item, "retried", way->retried);
		fg_json_set_time(item, "first", history->runs.items[way->first_run].time);
		fg_json_set_time(item, "last", history->runs.items[way->last_run].time);
		set_example(item, way);
	}
	for (size_t i = 0; i < ways.list.count; i++)
		free(ways.list.items[i].aliases.items);
	fg_map_release(&ways.signatures);
	free(ways.list.items);
}
