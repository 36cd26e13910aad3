#include "records/test_record.h"

#include "io/jsonl.h"

static const char *const change_to_names[] = { "often", "always", NULL };
const char *const fg_together_by_names[] = { "family", "signature", "commit", "run", "jobs", NULL };

/* A key is REQUIRED if reading it as empty could lead to a wrong verdict or a wrong action. */
/* clang-format off */
const struct fg_schema fg_record_place_schema = FG_SCHEMA(
	struct fg_record_place,
	{ FG_KEY(struct fg_record_place, run, TEXT, REQUIRED) },
	{ FG_KEY(struct fg_record_place, time, TIME, OPTIONAL) },
	{ FG_KEY(struct fg_record_place, commit, TEXT, OPTIONAL) },
	{ FG_KEY(struct fg_record_place, cell, TEXT, OPTIONAL) },
	{ FG_KEY(struct fg_record_place, url, TEXT, OPTIONAL) });

const struct fg_schema fg_record_rate_schema = FG_SCHEMA(
	struct fg_record_rate,
	{ FG_KEY(struct fg_record_rate, rate, SHARE, REQUIRED) },
	{ FG_KEY(struct fg_record_rate, interval, REALS, ALWAYS) });

const struct fg_schema fg_record_tally_schema = FG_SCHEMA(
	struct fg_tally,
	{ FG_KEY(struct fg_tally, executions, COUNT, REQUIRED) },
	{ FG_KEY(struct fg_tally, failures, COUNT, REQUIRED) });

static const struct fg_schema period_schema = FG_SCHEMA(
	struct fg_record_counts,
	{ FG_KEY(struct fg_record_counts, executions, COUNT, REQUIRED) },
	{ FG_KEY(struct fg_record_counts, failures, COUNT, REQUIRED) },
	{ FG_KEY(struct fg_record_counts, runs, COUNT, REQUIRED) },
	{ FG_KEY(struct fg_record_counts, failing_runs, COUNT, REQUIRED) });

static const struct fg_schema counted_schema = FG_SCHEMA(
	struct fg_record_counts,
	{ FG_KEY(struct fg_record_counts, executions, COUNT, REQUIRED) },
	{ FG_KEY(struct fg_record_counts, failures, COUNT, REQUIRED) },
	{ FG_KEY(struct fg_record_counts, runs, COUNT, REQUIRED) },
	{ FG_KEY(struct fg_record_counts, failing_runs, COUNT, REQUIRED) },
	{ FG_KEY(struct fg_record_counts, rate, SHARE, ALWAYS) },
	{ FG_KEY(struct fg_record_counts, pending, COUNT, OPTIONAL) });

static const struct fg_schema scope_schema = FG_SCHEMA(
	struct fg_record_scope,
	{ FG_KEY_HAS(struct fg_record_scope, cells, TEXTS) },
	{ FG_KEY_HAS(struct fg_record_scope, cell_globs, TEXTS) });

static const struct fg_schema cell_schema = FG_SCHEMA(
	struct fg_record_cell,
	{ FG_KEY(struct fg_record_cell, cell, TEXT, REQUIRED) },
	{ FG_KEY(struct fg_record_cell, executions, COUNT, ALWAYS) },
	{ FG_KEY(struct fg_record_cell, failures, COUNT, ALWAYS) },
	{ FG_KEY(struct fg_record_cell, share, INLINE, ALWAYS), .schema = &fg_record_rate_schema },
	{ FG_KEY(struct fg_record_cell, streak, COUNT, REQUIRED) },
	{ FG_KEY(struct fg_record_cell, clean, COUNT, REQUIRED) },
	{ FG_KEY_HAS(struct fg_record_cell, clean_listed, COUNT) },
	{ FG_KEY(struct fg_record_cell, failed, FLAG, REQUIRED) },
	{ FG_KEY(struct fg_record_cell, last_failure, TIME, OPTIONAL) },
	{ FG_KEY(struct fg_record_cell, recent, OBJECT, REQUIRED),
	  .schema = &fg_record_tally_schema },
	{ FG_KEY(struct fg_record_cell, retired, FLAG, OPTIONAL) },
	{ FG_KEY(struct fg_record_cell, shards, TEXTS, OPTIONAL) });

static const struct fg_schema commit_schema = FG_SCHEMA(
	struct fg_record_commit,
	{ FG_KEY(struct fg_record_commit, commit, TEXT, ALWAYS) },
	{ FG_KEY(struct fg_record_commit, executions, COUNT, ALWAYS) },
	{ FG_KEY(struct fg_record_commit, failures, COUNT, ALWAYS) },
	{ FG_KEY(struct fg_record_commit, share, INLINE, ALWAYS),
	  .schema = &fg_record_rate_schema });

static const struct fg_schema same_code_schema = FG_SCHEMA(
	struct fg_record_same_code,
	{ FG_KEY(struct fg_record_same_code, retries, COUNT, REQUIRED) },
	{ FG_KEY(struct fg_record_same_code, commits, COUNT, ALWAYS) },
	{ FG_KEY(struct fg_record_same_code, other_branches, COUNT, REQUIRED) },
	{ FG_KEY(struct fg_record_same_code, isolated, COUNT, REQUIRED) });

static const struct fg_schema unmerged_schema = FG_SCHEMA(
	struct fg_record_unmerged,
	{ FG_KEY(struct fg_record_unmerged, changes, COUNT, ALWAYS) },
	{ FG_KEY(struct fg_record_unmerged, runs, COUNT, ALWAYS) },
	{ FG_KEY(struct fg_record_unmerged, failing_runs, COUNT, ALWAYS) },
	{ FG_KEY(struct fg_record_unmerged, unproved, COUNT, ALWAYS) });

static const struct fg_schema red_runs_schema = FG_SCHEMA(
	struct fg_record_red_runs,
	{ FG_KEY(struct fg_record_red_runs, total, COUNT, ALWAYS) },
	{ FG_KEY(struct fg_record_red_runs, recent, COUNT, ALWAYS) },
	{ FG_KEY(struct fg_record_red_runs, alone, COUNT, ALWAYS) },
	{ FG_KEY(struct fg_record_red_runs, mended, COUNT, OPTIONAL) },
	{ FG_KEY(struct fg_record_red_runs, latest, OBJECTS, ALWAYS),
	  .schema = &fg_record_place_schema });

static const struct fg_schema signature_schema = FG_SCHEMA(
	struct fg_record_signature,
	{ FG_KEY(struct fg_record_signature, signature, TEXT, REQUIRED) },
	{ FG_KEY(struct fg_record_signature, aliases, TEXTS, ALWAYS) },
	{ FG_KEY(struct fg_record_signature, failures, COUNT, REQUIRED) },
	{ FG_KEY(struct fg_record_signature, runs, COUNT, ALWAYS) },
	{ FG_KEY(struct fg_record_signature, recent_runs, COUNT, REQUIRED) },
	{ FG_KEY(struct fg_record_signature, transient, COUNT, REQUIRED) },
	{ FG_KEY(struct fg_record_signature, retried, COUNT, ALWAYS) },
	{ FG_KEY(struct fg_record_signature, first, TIME, OPTIONAL) },
	{ FG_KEY(struct fg_record_signature, last, TIME, OPTIONAL) },
	{ FG_KEY(struct fg_record_signature, message, TEXT, OPTIONAL) },
	{ FG_KEY(struct fg_record_signature, detail, TEXT, OPTIONAL) });

static const struct fg_schema readings_schema = FG_SCHEMA(
	struct fg_record_readings,
	{ FG_KEY_AS("break", struct fg_record_readings, broken, SHARE, REQUIRED) },
	{ FG_KEY(struct fg_record_readings, rise, SHARE, REQUIRED) },
	{ FG_KEY(struct fg_record_readings, flaky, SHARE, REQUIRED) },
	{ FG_KEY(struct fg_record_readings, quiet, SHARE, REQUIRED) });

static const struct fg_schema change_schema = FG_SCHEMA(
	struct fg_record_change,
	{ FG_KEY(struct fg_record_change, to, ENUM, REQUIRED), .names = change_to_names },
	{ FG_KEY(struct fg_record_change, scope, INLINE, ALWAYS), .schema = &scope_schema },
	{ FG_KEY(struct fg_record_change, after, OBJECT, REQUIRED), .schema = &period_schema },
	{ FG_KEY_HAS(struct fg_record_change, before, OBJECT), .schema = &period_schema },
	{ FG_KEY_HAS(struct fg_record_change, first_bad, OBJECT),
	  .schema = &fg_record_place_schema },
	{ FG_KEY_HAS(struct fg_record_change, last_good, OBJECT),
	  .schema = &fg_record_place_schema },
	{ FG_KEY_HAS(struct fg_record_change, latest_bad, OBJECT),
	  .schema = &fg_record_place_schema },
	{ FG_KEY_HAS(struct fg_record_change, commit_had_passed, FLAG) },
	{ FG_KEY(struct fg_record_change, unmerged, FLAG, OPTIONAL) },
	{ FG_KEY(struct fg_record_change, branch, TEXT, OPTIONAL) });

static const struct fg_schema concentration_schema = FG_SCHEMA(
	struct fg_record_concentration,
	{ FG_KEY(struct fg_record_concentration, scope, INLINE, ALWAYS), .schema = &scope_schema },
	{ FG_KEY(struct fg_record_concentration, inside, OBJECT, ALWAYS),
	  .schema = &fg_record_tally_schema },
	{ FG_KEY(struct fg_record_concentration, outside, OBJECT, ALWAYS),
	  .schema = &fg_record_tally_schema },
	{ FG_KEY(struct fg_record_concentration, p, REAL, ALWAYS) },
	{ FG_KEY(struct fg_record_concentration, chance, REAL, ALWAYS) },
	{ FG_KEY(struct fg_record_concentration, confined, FLAG, REQUIRED) });

static const struct fg_schema streak_schema = FG_SCHEMA(
	struct fg_record_streak,
	{ FG_KEY(struct fg_record_streak, runs, COUNT, REQUIRED) },
	{ FG_KEY(struct fg_record_streak, cells, TEXTS, ALWAYS) },
	{ FG_KEY(struct fg_record_streak, chance, SHARE, REQUIRED) });

static const struct fg_schema flake_schema = FG_SCHEMA(
	struct fg_record_flake,
	{ FG_KEY(struct fg_record_flake, executions, COUNT, ALWAYS) },
	{ FG_KEY(struct fg_record_flake, failures, COUNT, ALWAYS) },
	{ FG_KEY(struct fg_record_flake, rate, SHARE, REQUIRED) },
	{ FG_KEY(struct fg_record_flake, rate_now, REAL, ALWAYS) },
	{ FG_KEY(struct fg_record_flake, runs, COUNT, ALWAYS) },
	{ FG_KEY_HAS(struct fg_record_flake, days, COUNT) },
	{ FG_KEY(struct fg_record_flake, commits, COUNT, ALWAYS) });

static const struct fg_schema clean_schema = FG_SCHEMA(
	struct fg_record_clean,
	{ FG_KEY(struct fg_record_clean, runs, COUNT, REQUIRED) },
	{ FG_KEY(struct fg_record_clean, after_break, FLAG, OPTIONAL) },
	{ FG_KEY_HAS(struct fg_record_clean, chance, SHARE) });

static const struct fg_schema idle_schema = FG_SCHEMA(
	struct fg_record_idle,
	{ FG_KEY(struct fg_record_idle, runs, COUNT, REQUIRED) },
	{ FG_KEY(struct fg_record_idle, usual, COUNT, OPTIONAL) },
	{ FG_KEY_HAS(struct fg_record_idle, days, COUNT) });

static const struct fg_schema grid_schema = FG_SCHEMA(
	struct fg_record_grid,
	{ FG_KEY(struct fg_record_grid, cells, COUNTS, ALWAYS) },
	{ FG_KEY(struct fg_record_grid, rows, TEXTS, ALWAYS) },
	{ FG_KEY(struct fg_record_grid, more_cells, COUNT, OPTIONAL) });

static const struct fg_schema together_schema = FG_SCHEMA(
	struct fg_record_together,
	{ FG_KEY(struct fg_record_together, by, ENUM, ALWAYS), .names = fg_together_by_names },
	{ FG_KEY(struct fg_record_together, key, TEXT, ALWAYS) },
	{ FG_KEY(struct fg_record_together, tests, COUNT, ALWAYS) });

const struct fg_schema fg_evidence_schema = FG_SCHEMA(
	struct fg_test_record,
	{ FG_KEY(struct fg_test_record, test, TEXT, REQUIRED) },
	{ FG_KEY(struct fg_test_record, as_of, TIME, OPTIONAL) },
	{ FG_KEY(struct fg_test_record, file, TEXT, OPTIONAL) },
	{ FG_KEY(struct fg_test_record, executions, COUNT, ALWAYS) },
	{ FG_KEY(struct fg_test_record, failures, COUNT, ALWAYS) },
	{ FG_KEY(struct fg_test_record, runs, COUNT, REQUIRED) },
	{ FG_KEY(struct fg_test_record, share, INLINE, ALWAYS), .schema = &fg_record_rate_schema },
	{ FG_KEY(struct fg_test_record, failing_runs, COUNT, ALWAYS) },
	{ FG_KEY(struct fg_test_record, inferred, COUNT, OPTIONAL) },
	{ FG_KEY(struct fg_test_record, counted, OBJECT, REQUIRED), .schema = &counted_schema },
	{ FG_KEY(struct fg_test_record, strip, TEXT, ALWAYS) },
	{ FG_KEY_HAS(struct fg_test_record, first_failure, OBJECT),
	  .schema = &fg_record_place_schema },
	{ FG_KEY_HAS(struct fg_test_record, last_failure, OBJECT),
	  .schema = &fg_record_place_schema },
	{ FG_KEY_HAS(struct fg_test_record, last_run, OBJECT), .schema = &fg_record_place_schema },
	{ FG_KEY(struct fg_test_record, same_code, OBJECT, REQUIRED), .schema = &same_code_schema },
	{ FG_KEY_HAS(struct fg_test_record, unmerged, OBJECT), .schema = &unmerged_schema },
	{ FG_KEY(struct fg_test_record, red_runs, OBJECT, ALWAYS), .schema = &red_runs_schema },
	{ FG_KEY(struct fg_test_record, by_cell, OBJECTS, REQUIRED), .schema = &cell_schema },
	{ FG_KEY(struct fg_test_record, by_commit, OBJECTS, ALWAYS), .schema = &commit_schema },
	{ FG_KEY(struct fg_test_record, signatures, OBJECTS, REQUIRED),
	  .schema = &signature_schema },
	{ FG_KEY(struct fg_test_record, readings, OBJECT, REQUIRED), .schema = &readings_schema },
	{ FG_KEY_HAS(struct fg_test_record, change, OBJECT), .schema = &change_schema },
	{ FG_KEY_HAS(struct fg_test_record, concentration, OBJECT),
	  .schema = &concentration_schema },
	{ FG_KEY_HAS(struct fg_test_record, streak, OBJECT), .schema = &streak_schema },
	{ FG_KEY(struct fg_test_record, flake, OBJECT, REQUIRED), .schema = &flake_schema },
	{ FG_KEY(struct fg_test_record, clean, OBJECT, REQUIRED), .schema = &clean_schema },
	{ FG_KEY_HAS(struct fg_test_record, idle, OBJECT), .schema = &idle_schema },
	{ FG_KEY(struct fg_test_record, gone, FLAG, OPTIONAL) },
	{ FG_KEY(struct fg_test_record, successor, TEXT, OPTIONAL) },
	{ FG_KEY_HAS(struct fg_test_record, grid, OBJECT), .schema = &grid_schema },
	{ FG_KEY(struct fg_test_record, by_week, TEXT, OPTIONAL) },
	{ FG_KEY(struct fg_test_record, red_jobs, TEXT, OPTIONAL) },
	{ FG_KEY_HAS(struct fg_test_record, together, OBJECT), .schema = &together_schema },
	{ FG_KEY(struct fg_test_record, alike, TEXT, OPTIONAL) },
	{ FG_KEY(struct fg_test_record, more_tests, COUNT, OPTIONAL) });

static const struct fg_schema onset_schema = FG_SCHEMA(
	struct fg_record_onset,
	{ FG_KEY(struct fg_record_onset, commit, TEXT, OPTIONAL) },
	{ FG_KEY(struct fg_record_onset, last_good, TEXT, OPTIONAL) },
	{ FG_KEY(struct fg_record_onset, time, TIME, OPTIONAL) },
	{ FG_KEY(struct fg_record_onset, run, TEXT, OPTIONAL) },
	{ FG_KEY(struct fg_record_onset, url, TEXT, OPTIONAL) },
	{ FG_KEY(struct fg_record_onset, latest, TEXT, OPTIONAL) });

const struct fg_schema fg_classification_schema = FG_SCHEMA(
	struct fg_test_record,
	{ FG_KEY(struct fg_test_record, verdict, ENUM, REQUIRED), .names = fg_verdict_names },
	{ FG_KEY(struct fg_test_record, confidence, SHARE, REQUIRED) },
	{ FG_KEY_HAS(struct fg_test_record, onset, OBJECT), .schema = &onset_schema },
	{ FG_KEY(struct fg_test_record, scope, INLINE, ALWAYS), .schema = &scope_schema },
	{ FG_KEY(struct fg_test_record, group, TEXT, OPTIONAL) },
	{ FG_KEY(struct fg_test_record, why, TEXT, ALWAYS) });
/* clang-format on */

struct fg_record_rate fg_record_rate_of(long hits, long trials, struct fg_arena *arena)
{
	struct fg_interval interval = fg_wilson(hits, trials);
	double *ends = fg_arena_alloc(arena, 2, sizeof(*ends));

	ends[0] = interval.low;
	ends[1] = interval.high;
	return (struct fg_record_rate){ fg_rate((struct fg_tally){ trials, hits }), { ends, 2 } };
}

void fg_test_record_add_json(struct fg_buf *out, const struct fg_test_record *test)
{
	cJSON *record = fg_record_new("test");

	fg_schema_write(&fg_evidence_schema, test, record);
	fg_buf_add_json(out, record);
	cJSON_Delete(record);
}

void fg_test_record_clear(struct fg_test_record *test)
{
	fg_schema_clear(&fg_evidence_schema, test);
	fg_schema_clear(&fg_classification_schema, test);
	fg_schema_clear(&fg_decision_schema, &test->decision);
}

/*
 * fg-stats leaves a key such as `streak` out when there is nothing to say, so the schema cannot
 * require it. But the required keys show when it should be there, and the safety rules must not
 * take its loss for good news.
 */
static const char *find_lost_evidence(const struct fg_test_record *test, enum fg_record_stage stage)
{
	for (size_t i = 0; i < test->by_cell.count; i++) {
		if (test->by_cell.items[i].streak > test->streak.runs)
			return test->has_streak ? "bad 'streak.runs': a cell has a longer streak"
						: "this record has no 'streak'";
	}
	if (test->counted.failures && !test->has_last_failure)
		return "this record has no 'last_failure'";
	if (test->counted.executions && !test->has_last_run)
		return "this record has no 'last_run'";
	/* The gate's rules on age and its daily cap need this. fg-act takes undated decisions. */
	if (stage != FG_AFTER_GATE && test->last_run.time != FG_NO_TIME &&
	    test->as_of == FG_NO_TIME)
		return "this record has no 'as_of'";
	return *test->test ? NULL : "this record names no 'test'";
}

const char *fg_test_record_read(struct fg_test_record *test, const cJSON *record,
				enum fg_record_stage stage, struct fg_arena *arena)
{
	const char *stats = fg_schema_read(&fg_evidence_schema, record, test, arena);
	const char *classify = fg_schema_read(&fg_classification_schema, record, test, arena);
	const char *gate = fg_decision_read(&test->decision, record, stage == FG_AFTER_GATE, arena);

	if (!stats)
		stats = find_lost_evidence(test, stage);
	if (stats)
		return fg_arena_format(arena, "%s; it should come from fg-stats", stats);
	if (stage == FG_AFTER_STATS)
		return NULL;
	if (classify)
		return fg_arena_format(arena, "%s; it should come from fg-classify", classify);
	/* The gate reads its own earlier decision too, which a second pass may only demote. */
	return gate;
}
