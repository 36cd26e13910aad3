#include "backtest/replay.h"

#include "act/act.h"
#include "io/files.h"
#include "io/jsonl.h"
#include "stats/history/failure_modes.h"
#include "stats/history/pack.h"
#include "stats/stats.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* One file's rows from after one date up to the next. */
struct period_pack {
	fg_time end;
	struct fg_buf bytes;
};

struct replay {
	const struct fg_replay_settings *settings;
	FG_ARRAY(struct period_pack) packs;
	const char *folder;
	char *quarantine, *ledger;    /* the paths of what each sweep leaves to the next */
	struct fg_record_set records; /* of the current sweep */
};

/* What is done here once, no later sweep has to do. */
static void pack_period(struct fg_buf *out, struct fg_history *period)
{
	fg_failure_modes_redact(period);
	fg_history_order_runs(period);
	for (uint32_t test = 0; test < period->tests.count; test++)
		fg_timeline_sort_results(period, test);
	fg_history_pack(out, period);
}

static void pack_file(struct replay *replay, const char *path, const fg_time_list *dates)
{
	struct fg_history *periods = fg_alloc(dates->count, sizeof(*periods));

	for (size_t i = 0; i < dates->count; i++)
		periods[i].window.as_of = dates->items[i];
	fg_history_read_periods(periods, dates->count, path);
	for (size_t i = 0; i < dates->count; i++) {
		struct period_pack pack = { .end = dates->items[i] };

		if (periods[i].jobs.count) {
			pack_period(&pack.bytes, &periods[i]);
			FG_PUSH(replay->packs, pack);
		}
		fg_history_release(&periods[i]);
	}
	free(periods);
}

/* Results that are added in the order of time need hardly any sorting. */
static int compare_packs(const void *left, const void *right)
{
	return FG_COMPARE(((const struct period_pack *)left)->end,
			  ((const struct period_pack *)right)->end);
}

static struct fg_history history_as_of(const struct replay *replay, fg_time date)
{
	struct fg_history history = replay->settings->history;

	history.window.as_of = date;
	history.redacted = true;
	for (size_t i = 0; i < replay->packs.count && replay->packs.items[i].end <= date; i++) {
		const struct fg_buf *bytes = &replay->packs.items[i].bytes;
		struct fg_buf copy = { 0 };

		fg_buf_add(&copy, bytes->data, bytes->length);
		fg_history_add_pack(&history, &copy);
	}
	/* The results of a test that has failed are mostly needed, and in one piece they stay
	 * sorted. */
	for (size_t i = 0; i < history.tests.count; i++)
		if (history.tests.items[i].failed)
			fg_pack_load_runs(&history.tests.items[i], 0, FG_NONE);
	return history;
}

/* The record's JSON gets only the keys that the ledger and the scoring read. */
static void add_record(void *context, const struct fg_test_record *evidence)
{
	struct replay *replay = context;
	struct fg_arena *arena = &replay->records.arena;
	struct fg_test_record *test = fg_arena_alloc(arena, 1, sizeof(*test));
	struct fg_record *record = fg_arena_alloc(arena, 1, sizeof(*record));
	cJSON *json = fg_record_new("test");
	struct fg_test_record needed = *evidence;

	/* Only reports show these long lists. */
	needed.by_commit.count = needed.red_runs.latest.count = 0;
	fg_test_record_clear(test);
	fg_schema_copy(&fg_evidence_schema, &needed, test, arena);
	fg_classify(test, &replay->settings->classify, arena);
	fg_json_set_text(json, "test", test->test);
	fg_schema_write(&fg_classification_schema, test, json);
	if (test->has_last_failure)
		fg_schema_write(&fg_record_place_schema, &test->last_failure,
				fg_json_set_object(json, "last_failure"));
	*record = (struct fg_record){ .json = json,
				      .kind = FG_RECORD_TEST,
				      .as_of = test->as_of,
				      .decision = &test->decision,
				      .test = test };
	FG_PUSH(replay->records.list, record);
}

/* It reads the list and the ledger into the gate, which needs them too. */
static void classify_tests(struct replay *replay, struct fg_gate *gate, fg_time date)
{
	struct fg_history history = history_as_of(replay, date);
	struct fg_stats_settings settings = replay->settings->stats;

	settings.quarantined = &gate->list.tests;
	fg_stats_read_quarantine(&settings, &gate->list, replay->quarantine);
	fg_ledger_read(&gate->index.ledger, replay->ledger);
	fg_stats_note_ledger(&settings, &gate->index.ledger);
	fg_stats_visit(&history, &settings, add_record, replay);
	free(settings.listed_since.items);
	fg_map_release(&settings.acted_on);
	fg_history_release(&history);
}

/* A replay that is cut short is thrown away, so this does not wait for the disk. */
static void save(const struct replay *replay, fg_time date, const char *name, struct fg_buf *text)
{
	char *path = fg_format("%s/%s/%s", replay->folder, fg_time_text(date).text, name);

	fg_make_parent(path);
	FILE *file = fopen(path, "we");

	if (!file || fwrite(fg_buf_text(text), 1, text->length, file) < text->length ||
	    fclose(file))
		fg_die_errno("cannot write %s", path);
	fg_buf_release(text);
	free(path);
}

static void sweep(struct replay *replay, fg_time date)
{
	struct fg_record_set *records = &replay->records;
	struct fg_gate gate = { .settings = replay->settings->gate };
	struct fg_act_settings act = { .apply = true,
				       .ledger = replay->ledger,
				       .quarantine = replay->quarantine,
				       .now = date };
	struct fg_buf outcomes = { 0 }, list = { 0 };

	classify_tests(replay, &gate, date);
	fg_ticket_index_learn_groups(&gate.index, records);
	fg_ticket_index_build(&gate.index, &gate.list, false);
	fg_ticket_index_discount_dormant(&gate.index, records);
	fg_gate_decide(&gate, records);
	fg_act_locally(&act, records);
	for (size_t i = 0; i < records->list.count; i++) {
		const struct fg_record *record = records->list.items[i];

		if (record->decision->action != FG_ACTION_NONE || record->decision->quarantined)
			fg_jsonl_add(&outcomes, record->json);
	}
	save(replay, date, "act.jsonl", &outcomes);
	fg_read_file(replay->quarantine, &list);
	save(replay, date, "quarantine", &list);
	fg_record_set_release(records);
	fg_ticket_index_release(&gate.index);
	fg_quarantine_release(&gate.list);
}

/* The two files are hidden, so that the folder lists only sweeps. */
static void start_folder(struct replay *replay)
{
	fg_strings names = { 0 };

	replay->quarantine = fg_format("%s/.quarantine", replay->folder);
	replay->ledger = fg_format("%s/.ledger.jsonl", replay->folder);
	fg_make_folder(replay->folder);
	fg_list_folder(replay->folder, &names);
	if (names.count || fg_exists(replay->quarantine) || fg_exists(replay->ledger))
		fg_die("%s is not empty; give a new folder for the sweeps", replay->folder);
	fg_replace_file(replay->quarantine, "", 0);
}

void fg_backtest_replay(const struct fg_replay_settings *settings, const char *const *paths,
			const fg_time_list *dates, const char *folder)
{
	struct replay replay = { .settings = settings, .folder = folder };
	bool watched = isatty(STDERR_FILENO);

	start_folder(&replay);
	fg_quiet = true;
	for (; *paths; paths++)
		pack_file(&replay, *paths, dates);
	FG_SORT(replay.packs, compare_packs);
	for (size_t i = 0; i < dates->count; i++) {
		if (watched)
			fprintf(stderr, "\rsweep %zu of %zu\r", i + 1, dates->count);
		sweep(&replay, dates->items[i]);
	}
	if (watched)
		fprintf(stderr, "%40s\r", "");
	fg_quiet = false;
	for (size_t i = 0; i < replay.packs.count; i++)
		fg_buf_release(&replay.packs.items[i].bytes);
	free(replay.packs.items);
	free(replay.quarantine);
	free(replay.ledger);
}
