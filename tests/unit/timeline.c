#include "unit.h"

#include "base/buf.h"
#include "stats/history/failure_modes.h"
#include "stats/history/pack.h"
#include "stats/timeline/partial.h"

#include <stdlib.h>
#include <string.h>

enum { RUNS = 60, RUNS_IN_PACK = 5, CELLS = 2 };

struct world {
	uint64_t seed;
	uint32_t failures_end, cell_ends; /* runs */
	bool sampled;			  /* most green jobs leave no report */
};

static struct fg_job job_of(struct fg_history *history, uint32_t run, uint32_t cell)
{
	struct fg_job job = { .time = 1700000000 + run * FG_DAY, .attempt = 1 };
	char *id = fg_format("%u", run);

	for (size_t column = 0; column < FG_JOB_COLUMNS; column++)
		job.text[column] = fg_history_intern(history, "");
	job.text[FG_COL_RUN] = fg_history_intern(history, id);
	job.text[FG_COL_CELL] = fg_history_intern(history, cell ? "windows" : "linux");
	job.text[FG_COL_BRANCH] = fg_history_intern(history, run % 7 == 3 ? "topic" : "main");
	free(id);
	return job;
}

static void add_result(struct fg_history *part, struct fg_job job, enum fg_status status)
{
	uint32_t test = fg_history_add_test(part, "t", 1);
	struct fg_failure_mode mode = { .branch = job.text[FG_COL_BRANCH],
					.message = "",
					.detail = "" };
	fg_signed_failures failures = { 0 };

	fg_sign_failures(&failures, "boom", "");
	job.rows = 1;
	job.has_non_failure = true;
	job.has_failure = status == FG_FAIL;
	part->tests.items[test].failed |= job.has_failure;
	FG_PUSH(part->tests.items[test].results,
		(struct fg_result){ .job = fg_history_add_job(part, job),
				    .status = status,
				    .failure_mode =
					    job.has_failure
						    ? fg_failure_mode_merge(part, &mode, &failures)
						    : 0 });
	free(failures.items);
}

static void add_run(struct fg_history *history, struct fg_history *part, struct world *world,
		    uint32_t run)
{
	for (uint32_t cell = 0; cell < (run < world->cell_ends ? CELLS : 1); cell++) {
		struct fg_job unreported = job_of(history, run, cell);
		uint32_t draw = random_below(&world->seed, 10);

		unreported.conclusion = FG_JOB_GREEN;
		if (run < world->failures_end && run % 20 < 6 && draw < 4)
			add_result(part, job_of(part, run, cell), FG_FAIL);
		else if (world->sampled && draw < 8 && run)
			fg_history_add_job(history, unreported);
		else
			add_result(part, job_of(part, run, cell), draw % 2 ? FG_PASS : FG_SKIP);
	}
}

static void make_history(struct fg_history *history, struct world world)
{
	*history = (struct fg_history){ .window = { .as_of = FG_NO_TIME, .days = 8 },
					.infer_passes = true };
	for (uint32_t first = 0; first < RUNS; first += RUNS_IN_PACK) {
		struct fg_history part = { .newest_row = 1700000000 };
		struct fg_buf pack = { 0 };

		for (uint32_t run = first; run < first + RUNS_IN_PACK; run++)
			add_run(history, &part, &world, run);
		fg_history_pack(&pack, &part);
		assert_true(fg_pack_is_current(history, &pack));
		fg_history_add_pack(history, &pack);
		fg_history_release(&part);
	}
	fg_history_arrange(history);
}

/* All that a partial timeline promises. The caller frees it. */
static char *describe(const struct fg_timeline *timeline, bool with_window)
{
	const struct fg_cell_run *cell_runs = timeline->cell_runs.items;
	struct fg_buf text = { 0 };

	for (size_t at = 0; at < timeline->cell_runs.count; at++) {
		const struct fg_cell_run *cell_run = &cell_runs[at];
		const struct fg_cell_history *cell = &timeline->cells.items[cell_run->cell];

		if (fg_cell_run_failed(cell_run) || (with_window && at >= timeline->window))
			fg_buf_addf(&text, "\n%u %s %d", cell_run->run, cell->name,
				    cell_run->outcome);
		if (!fg_cell_run_failed(cell_run))
			continue;
		if (cell_run->previous != FG_NONE &&
		    cell_runs[cell_run->previous].outcome == FG_CELL_ALL_FAILED)
			fg_buf_adds(&text, " again");
		if (cell_run->next != FG_NONE)
			fg_buf_addf(&text, " until %u", cell_runs[cell_run->next].run);
		else if (cell->retired)
			fg_buf_adds(&text, " retired");
	}
	return fg_buf_take(&text);
}

TEST(a_partial_timeline_agrees_with_the_whole_on_all_that_it_promises)
{
	uint64_t seed = 1;
	int partial = 0;

	for (uint64_t i = 0; i < 400; i++) {
		struct world world = { .seed = i, .sampled = i % 3 == 0 };
		struct fg_history history;

		world.failures_end = random_below(&seed, RUNS);
		world.cell_ends = random_below(&seed, 2 * RUNS);
		make_history(&history, world);
		struct fg_timeline timeline = fg_timeline_new(&history, &fg_default_priors);

		fg_timeline_build_partial(&timeline, 0, i % 2);
		partial += timeline.partial;
		char *shortcut = describe(&timeline, i % 2);

		fg_timeline_build(&timeline, 0, true);
		char *whole = describe(&timeline, i % 2);

		assert_string_equal(shortcut, whole);
		free(shortcut);
		free(whole);
		fg_timeline_release(&timeline);
		fg_history_release(&history);
	}
	assert_in_range(partial, 200, 399);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_partial_timeline_agrees_with_the_whole_on_all_that_it_promises),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
