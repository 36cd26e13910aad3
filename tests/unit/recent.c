/* The screen must get the same answers from a baseline and the later rows as from all rows. */
#include "unit.h"

#include "io/files.h"
#include "screen/inputs/expected.h"
#include "stats/history/pack.h"
#include "stats/history/recent.h"

#include <stdlib.h>
#include <unistd.h>

#define HEADER                                                                                     \
	"run\tattempt\ttime\tevent\tbranch\tcommit\tcell\ttest\ttry\tstatus\tmessage\treport\n"

enum { WORLDS = 60, RUNS = 70, TESTS = 8, START = 1700000000, DAYS = 40 };

/* Its runs are two days apart, so about half of them are too old for the baseline. */
struct world {
	uint64_t seed;
	uint32_t shards, fewer_shards_from, broken_from, broken_until, mainline_ends;
	bool tests_move, twins;
	bool drops_first_shard; /* and not the last, so that only old names show the numbering */
	const char *mainline;
};

struct job {
	uint32_t run, attempt, commit, shard, shards;
	const char *event, *branch, *system;
};

static char *write_file(const char *text)
{
	struct fg_buf contents = { 0 };

	fg_buf_adds(&contents, text);
	char *path = fg_temporary_file(&contents);

	fg_buf_release(&contents);
	return path;
}

static void remove_file(char *path)
{
	unlink(path);
	free(path);
}

static bool chance(struct world *world, uint32_t one_in)
{
	return !random_below(&world->seed, one_in);
}

static fg_time time_of(uint32_t run)
{
	return START + 2 * FG_DAY * run;
}

static void add_result(struct fg_buf *out, struct world *world, const struct job *job,
		       uint32_t test, const char *package)
{
	static const char *const messages[] = { "Timeout: too slow", "KeyError: no name", "" };
	bool broken = test == 0 && job->run >= world->broken_from && job->run < world->broken_until;

	for (int try = 1; try <= 2; try++) {
		bool failed = broken || (test < 4 && chance(world, 3 + 12 * test));

		fg_buf_addf(out, "%u\t%u\t%lld\t%s\t%s\tc%u\t%s-%u\tt%u\t%d\t%s\t%s\t%s\n",
			    job->run, job->attempt, (long long)time_of(job->run), job->event,
			    job->branch, job->commit, job->system,
			    job->shard + 1 +
				    (world->drops_first_shard && job->shards == world->shards),
			    test, try,
			    failed		? "fail"
			    : chance(world, 60) ? "skip"
						: "pass",
			    failed ? messages[broken ? 0 : random_below(&world->seed, 3)] : "",
			    package);
		if (!failed || !chance(world, 4))
			break;
	}
}

static void add_job(struct fg_buf *out, struct world *world, const struct job *job)
{
	for (uint32_t test = 0; test < TESTS; test++) {
		if ((test + (world->tests_move ? job->run : 0)) % job->shards != job->shard ||
		    (test == TESTS - 1 && job->run > world->broken_from))
			continue;
		add_result(out, world, job, test, world->twins ? "id@api" : "");
		if (world->twins && test == 1)
			add_result(out, world, job, test, "id@web");
	}
}

static void add_run(struct fg_buf *out, struct world *world, uint32_t run)
{
	static const char *const changes[] = { "fix-a", "fix-b", "fix-c", "fix-d", "fix-e" };
	struct job job = { .run = run,
			   .commit = chance(world, 8) ? random_below(&world->seed, run + 1) : run,
			   .shards = run < world->fewer_shards_from ? world->shards + 1
								    : world->shards,
			   .event = "push",
			   .branch = world->mainline };

	if (run >= world->mainline_ends || chance(world, 3)) {
		job.event = chance(world, 2) ? "pull_request" : "push";
		job.branch = changes[random_below(&world->seed, FG_LENGTH(changes))];
	} else if (chance(world, 4)) {
		job.event = "merge_group";
	}
	for (uint32_t at = 0; at < 2 * job.shards; at++) {
		job.system = at % 2 ? "linux" : "mac";
		job.shard = at / 2;
		for (job.attempt = 1; job.attempt == 1 || chance(world, 10); job.attempt++)
			add_job(out, world, &job);
	}
}

static char *write_runs(struct world *world, uint32_t first, uint32_t end)
{
	struct fg_buf rows = { 0 };

	fg_buf_adds(&rows, HEADER);
	for (uint32_t run = first; run < end; run++)
		add_run(&rows, world, run);
	char *path = write_file(rows.data);

	fg_buf_release(&rows);
	return path;
}

static void describe_test(struct fg_buf *out, const struct fg_past_runs *past, const char *test)
{
	struct fg_tally tally = fg_past_runs_tally(past, test);
	const struct fg_reported_failure *timeout =
		past->run->outcomes.items[0].failure->failures.items;

	fg_buf_addf(out, "%s: %ld of %ld, streak %ld, flaked %d %d %d\n", test, tally.failures,
		    tally.executions, fg_past_runs_streak(past, test, "linux-1"),
		    fg_past_runs_flaked(past, test, NULL, 4),
		    fg_past_runs_flaked(past, test, timeout, 4),
		    fg_past_runs_flaked(past, test, timeout, 1));
}

/* All that the screen can ask. It releases the history. */
static char *answers(struct fg_past_runs *past)
{
	static const char *const cells[] = { "linux-1", "mac-3", "windows" };
	struct fg_buf out = { 0 };

	fg_past_runs_finish(past);
	fg_buf_addf(&out, "%s %d %d\n", past->history.window.branch, past->has_mainline,
		    past->known);
	for (uint32_t i = 0; i < TESTS; i++) {
		char *test = fg_format("t%u", i), *twin = fg_test_in_package(test, "web");

		describe_test(&out, past, test);
		describe_test(&out, past, twin);
		free(twin);
		free(test);
	}
	for (size_t i = 0; i < FG_LENGTH(cells); i++) {
		struct fg_expected_count count = fg_expected_count(past, cells[i]);
		fg_expected_tests absent = fg_expected_but_not_run(past, cells[i], NULL);

		fg_buf_addf(&out, "%s: %ld, less %ld:", cells[i], count.tests, count.missing);
		for (const struct fg_expected_test *at = absent.items; absent.count--; at++)
			fg_buf_addf(&out, " %s %d%d%d", at->test, at->same_cell, at->may_have_moved,
				    at->other_shard);
		free(absent.items);
	}
	fg_history_release(&past->history);
	return fg_buf_take(&out);
}

static void read_run(struct fg_run_results *run, fg_time time)
{
	char *path = write_file("run\tbranch\tcell\ttest\tstatus\tmessage\n"
				"999\tmine\tlinux-1\tt0\tfail\tTimeout: too slow\n"
				"999\tmine\tlinux-1\tt6\tpass\t\n"
				"999\tmine\tmac-3\tt2\tpass\t\n"
				"999\tmine\twindows\tt4\tpass\t\n");

	*run = (struct fg_run_results){ 0 };
	fg_run_results_read(run, path);
	fg_run_results_finish(run);
	run->time = time;
	remove_file(path);
}

/* A sweep has its older rows in packs, and its newer ones loaded. */
static void sweep(struct fg_recent *recent, const char *older, const char *newer)
{
	struct fg_history part = { .window.as_of = FG_NO_TIME };
	struct fg_history history = { .window = { .as_of = FG_NO_TIME, .days = DAYS } };
	struct fg_buf bytes = { 0 };
	char *path = write_file("");

	fg_history_read(&part, older);
	fg_history_pack(&bytes, &part);
	fg_history_add_pack(&history, &bytes);
	fg_history_read(&history, newer);
	fg_recent_write(&history, path);
	fg_read_file(path, &bytes);
	assert_true(fg_recent_parse(recent, &bytes));
	fg_buf_release(&bytes);
	fg_history_release(&history);
	fg_history_release(&part);
	remove_file(path);
}

static struct world new_world(uint64_t seed)
{
	struct world world = { .seed = seed };

	world.shards = 1 + random_below(&world.seed, 3);
	world.fewer_shards_from = random_below(&world.seed, RUNS);
	world.broken_from = random_below(&world.seed, RUNS);
	world.broken_until = world.broken_from + random_below(&world.seed, 40);
	world.mainline_ends = chance(&world, 4) ? random_below(&world.seed, RUNS) : RUNS;
	world.tests_move = chance(&world, 2);
	world.drops_first_shard = chance(&world, 2);
	world.twins = chance(&world, 2);
	world.mainline = chance(&world, 2) ? "main" : "trunk";
	return world;
}

TEST(a_baseline_and_later_rows_give_the_same_answers_as_all_rows)
{
	for (uint64_t seed = 0; seed < WORLDS; seed++) {
		struct world world = new_world(seed);
		uint32_t packed = random_below(&world.seed, RUNS - 5);
		uint32_t swept = RUNS - random_below(&world.seed, 5);
		long days = chance(&world, 2) ? DAYS : DAYS / 4;
		const char *branch = chance(&world, 4) ? "fix-a" : NULL;
		char *files[3];
		struct fg_past_runs whole, quick;
		struct fg_run_results run;
		struct fg_recent recent;

		files[0] = write_runs(&world, 0, packed);
		files[1] = write_runs(&world, packed, swept);
		files[2] = write_runs(&world, swept, RUNS);
		read_run(&run, seed % 3 ? time_of(RUNS + seed % 7) : FG_NO_TIME);
		sweep(&recent, files[0], files[1]);
		assert_true(recent.earlier.count);
		fg_past_runs_start(&quick, &run, branch, days);
		assert_true(fg_recent_is_exact(&recent, &quick.history));
		fg_recent_add(&recent, &quick.history);
		size_t jobs = quick.history.jobs.count;

		fg_history_read(&quick.history, files[2]);
		assert_false(fg_recent_has_late_job(&recent, &quick.history, jobs));
		fg_past_runs_start(&whole, &run, branch, days);
		for (size_t i = 0; i < FG_LENGTH(files); i++) {
			fg_history_read(&whole.history, files[i]);
			remove_file(files[i]);
		}
		char *expected = answers(&whole), *got = answers(&quick);

		assert_string_equal(got, expected);
		free(expected);
		free(got);
		fg_recent_release(&recent);
		fg_run_results_release(&run);
	}
}

static bool is_exact(const struct fg_recent *recent, fg_time as_of, long days)
{
	struct fg_run_results run = { .time = as_of };
	struct fg_past_runs past;

	fg_past_runs_start(&past, &run, NULL, days);
	return fg_recent_is_exact(recent, &past.history);
}

static bool is_late(const struct fg_recent *recent, const char *rows)
{
	struct fg_history history = { .window.as_of = FG_NO_TIME };
	char *path = write_file(rows);

	fg_history_read(&history, path);
	bool late = fg_recent_has_late_job(recent, &history, 0);

	fg_history_release(&history);
	remove_file(path);
	return late;
}

TEST(it_says_when_it_will_not_do)
{
	struct world world = { .shards = 1, .mainline_ends = RUNS, .mainline = "main" };
	char *older = write_runs(&world, 0, 10), *newer = write_runs(&world, 10, RUNS);
	fg_time end = time_of(RUNS - 1);
	struct fg_recent recent;

	sweep(&recent, older, newer);
	assert_true(is_exact(&recent, end, DAYS));
	assert_false(is_exact(&recent, end - 1, 1));
	assert_false(is_exact(&recent, end, DAYS + 1));
	assert_true(is_exact(&recent, end + FG_DAY, DAYS + 1));
	assert_false(is_exact(&recent, end, 0));
	assert_false(is_late(&recent,
			     "run\ttime\tbranch\ttest\tstatus\n99\t2024-05-01\tmain\tt\tpass\n"));
	assert_true(is_late(&recent,
			    "run\ttime\tbranch\ttest\tstatus\n3\t2024-05-01\tmain\tt\tpass\n"));
	assert_true(is_late(&recent, "run\tbranch\ttest\tstatus\n99\tmain\tt\tpass\n"));
	fg_recent_release(&recent);
	assert_false(fg_recent_parse(&recent, &(struct fg_buf){ 0 }));
	fg_recent_release(&recent);
	remove_file(older);
	remove_file(newer);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_baseline_and_later_rows_give_the_same_answers_as_all_rows),
		cmocka_unit_test(it_says_when_it_will_not_do),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
