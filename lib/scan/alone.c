#include "scan/alone.h"

#include "scan/polluters.h"
#include "scan/results.h"

enum { SEEDS = 12, OFTEN = 20, LOADED_REPEAT = 5, PATIENCE = 4, TRIES_UNDER_LOAD = 4 };

static bool always_fails(struct fg_scan_search *search, enum fg_scan_factor factor,
			 struct fg_condition under)
{
	if (fg_scan_search_streak(search, under, FG_TRIAL_FAILED, search->needed) < search->needed)
		return false;
	fg_scan_search_conclude(search, FG_SCAN_BY_FACTOR, factor, under,
				(struct fg_tally){ search->needed, search->needed });
	return true;
}

/* A test that fails under every seed only needs two processes to draw different numbers. */
static bool try_seed(struct fg_scan_search *search, long seed)
{
	if (!always_fails(search, FG_SCAN_SEED, (struct fg_condition){ .seed = seed }))
		return false;
	if (search->seeded && (fg_scan_passing_factors(search->scan, search->test) & FG_SCAN_SEED))
		return true;
	for (long i = 1; search->seeded && i <= SEEDS; i++)
		if (fg_scan_search_run(search, (struct fg_condition){ .seed = seed + i }) ==
		    FG_TRIAL_PASSED)
			return true;
	bool is_ours = search->seeded && !search->alone.failures;

	search->test->why.cause = FG_SCAN_OUR_DOING;
	if (!is_ours)
		search->test->why = (struct fg_scan_explanation){ 0 };
	return is_ours;
}

static bool try_clock(struct fg_scan_search *search, struct fg_condition under)
{
	if (!always_fails(search, FG_SCAN_CLOCK, under))
		return false;
	under.clock = fg_scan_ordinary_clock(under.clock);
	if (fg_scan_search_run(search, under) != FG_TRIAL_PASSED)
		search->test->why.cause = FG_SCAN_OUR_DOING;
	return true;
}

/* Without a repeat in one process, a test can still meet the files that it has left. */
static bool try_second_run(struct fg_scan_search *search)
{
	const fg_test_order itself = { .items = &search->test->raw_id, .count = 1 };
	struct fg_condition again = fg_scan_after(&itself);

	again.separate = true;
	return always_fails(search, FG_SCAN_REPEAT, again);
}

/* One run of many repeats rules out both a test that cannot run twice and one that fails by chance.
 */
static bool try_repeats(struct fg_scan_search *search, long repeat)
{
	const struct fg_condition twice = { .repeat = 2 },
				  often = { .repeat = FG_MAX(repeat, OFTEN) };
	struct fg_scan_search brief = *search;

	/* A slow test must not use up the budget. */
	brief.deadline = fg_process_clock() + FG_MIN(fg_scan_time_left(search->deadline),
						     PATIENCE * (search->seconds + 1));
	enum fg_trial trial = fg_scan_search_run(&brief, often);

	if (trial == FG_TRIAL_PASSED)
		return false;
	if (!(fg_scan_passing_factors(search->scan, search->test) & FG_SCAN_REPEAT) &&
	    always_fails(search, FG_SCAN_REPEAT, twice))
		return true;
	if (trial == FG_TRIAL_FAILED)
		fg_scan_search_conclude(search, FG_SCAN_BY_CHANCE, 0, often,
					(struct fg_tally){ 1, 1 });
	return trial == FG_TRIAL_FAILED;
}

/* Runs it until it fails, and concludes if it does. */
static bool fails_at_times(struct fg_scan_search *search, struct fg_condition under, long most)
{
	bool loaded = under.load || under.stall;
	struct fg_tally with = { 0 };

	for (enum fg_trial trial = FG_TRIAL_PASSED;
	     trial == FG_TRIAL_PASSED && with.executions < most; with.executions++) {
		trial = fg_scan_search_run(search, under);
		with.failures += trial == FG_TRIAL_FAILED;
	}
	if (with.failures)
		fg_scan_search_conclude(search, loaded ? FG_SCAN_BY_FACTOR : FG_SCAN_BY_CHANCE,
					loaded ? FG_SCAN_LOAD : 0, under, with);
	return with.failures;
}

/* Tries each thing that a failing run of the suite had, the cheapest first. */
static bool try_factors(struct fg_scan_search *search, size_t run, bool with_repeats)
{
	const struct fg_scan_state *scan = search->scan;
	struct fg_condition had = scan->runs.items[run].conditions.under;
	bool in_process = scan->framework->factors & FG_SCAN_REPEAT;
	struct fg_condition stalled = { .stall = had.stall,
					.repeat = in_process ? LOADED_REPEAT : 0 };

	/* Had anything else been the cause, it would hardly have failed only under load. */
	if ((fg_scan_failing_factors(scan, search->test) & FG_SCAN_LOAD) &&
	    search->test->failures.count > 1)
		return false;
	return (had.zone &&
		always_fails(search, FG_SCAN_ZONE, (struct fg_condition){ .zone = had.zone })) ||
	       (had.clock &&
		try_clock(search, (struct fg_condition){ .clock = had.clock, .zone = had.zone })) ||
	       (had.seed && try_seed(search, had.seed)) ||
	       (in_process ? with_repeats && try_repeats(search, had.repeat)
			   : had.repeat && try_second_run(search)) ||
	       (had.stall && fails_at_times(search, stalled, 2)) ||
	       fg_scan_search_order(search, run, FG_TRIAL_FAILED);
}

/* The runner's own command is preferred, since a finding can then be used with no variable set. */
static enum fg_trial run_alone(struct fg_scan_search *search)
{
	struct fg_scan_state *scan = search->scan;
	double start = fg_process_clock();
	enum fg_trial trial = fg_scan_search_run(search, (struct fg_condition){ 0 });

	if (trial == FG_TRIAL_NOT_RUN && !scan->runner_works && !scan->needs_runner_command) {
		scan->needs_runner_command = true;
		trial = fg_scan_search_run(search, (struct fg_condition){ 0 });
		scan->needs_runner_command = trial != FG_TRIAL_NOT_RUN;
	}
	search->seconds = fg_process_clock() - start;
	scan->runner_works |= trial != FG_TRIAL_NOT_RUN;
	search->alone.executions += trial != FG_TRIAL_NOT_RUN;
	search->alone.failures += trial == FG_TRIAL_FAILED;
	return trial;
}

static struct fg_scan_search start(struct fg_scan_state *scan, struct fg_scan_test *test,
				   double deadline)
{
	struct fg_tally plain = fg_scan_tally(scan, test, &(struct fg_scan_conditions){ 0 });
	bool is_erratic = plain.failures && plain.failures < plain.executions;

	return (struct fg_scan_search){ .scan = scan,
					.test = test,
					.failure = fg_scan_best_failure(scan, test),
					.deadline = deadline,
					.needed = is_erratic ? 5 : 3 };
}

/* A seed that always fails it makes a better command than "run it until it fails". */
static bool search_seeds(struct fg_scan_search *search)
{
	const struct fg_scan_state *scan = search->scan;

	for (size_t i = 0; i < FG_MIN(search->test->failures.count, 2); i++) {
		long seed =
			scan->runs.items[search->test->failures.items[i].run].conditions.under.seed;

		if (seed && try_seed(search, seed))
			return true;
	}
	for (long seed = 1; seed <= SEEDS && (seed == 1 || search->seeded); seed++)
		if (try_seed(search, seed))
			return true;
	return false;
}

/*
 * A test that failed only with the clock moved is named only once that is confirmed, so this takes
 * the fewest runs. The control has the same zone: if that fails too, the zone is yet to be tried.
 */
static bool try_clock_early(struct fg_scan_search search)
{
	const struct fg_condition *had =
		&search.scan->runs.items[search.failure->run].conditions.under;

	search.needed--;
	if (!had->clock ||
	    !try_clock(&search, (struct fg_condition){ .clock = had->clock, .zone = had->zone }))
		return false;
	if (search.test->why.cause == FG_SCAN_OUR_DOING)
		search.test->why = (struct fg_scan_explanation){ 0 };
	return search.test->why.cause != FG_SCAN_UNKNOWN;
}

void fg_scan_explain_alone(struct fg_scan_state *scan, struct fg_scan_test *test, double deadline)
{
	struct fg_scan_search search = start(scan, test, deadline);

	if (fg_scan_is_knock_on(&search)) {
		test->why.cause = FG_SCAN_OUR_DOING;
		return;
	}
	enum fg_trial first = run_alone(&search), trial = first;
	long runs = first == FG_TRIAL_FAILED ? search.needed : search.needed - 1;

	if (first == FG_TRIAL_PASSED &&
	    (try_clock_early(search) || fg_scan_try_companions(&search)))
		return;
	while (trial == first && trial != FG_TRIAL_NOT_RUN && search.alone.executions < runs)
		trial = run_alone(&search);
	if (trial == FG_TRIAL_NOT_RUN)
		return;
	if (!search.alone.failures) {
		size_t last = test->failures.items[test->failures.count - 1].run;

		if (!try_factors(&search, search.failure->run, true) && last != search.failure->run)
			try_factors(&search, last, false);
		return;
	}
	if (trial == first && fg_scan_search_order(&search, test->passes.items[0], FG_TRIAL_PASSED))
		return;
	while (trial == first && search.alone.executions < 2 * runs)
		trial = run_alone(&search);
	if (search.alone.failures == search.alone.executions)
		return;
	search.needed = 5;
	if (!search_seeds(&search))
		fg_scan_search_conclude(&search, FG_SCAN_BY_CHANCE, 0, (struct fg_condition){ 0 },
					search.alone);
}

/* Load is the cause only if as many repeats pass without it. */
void fg_scan_provoke_alone(struct fg_scan_state *scan, struct fg_scan_test *test, double deadline)
{
	struct fg_scan_search search = start(scan, test, deadline);
	const struct fg_condition *had = &scan->runs.items[search.failure->run].conditions.under;
	bool loaded = fg_scan_failing_factors(scan, test) & FG_SCAN_LOAD;
	bool repeats = scan->framework->factors & FG_SCAN_REPEAT;
	struct fg_condition often = { .repeat = !repeats ? 0 : loaded ? LOADED_REPEAT : OFTEN };

	if (run_alone(&search) == FG_TRIAL_NOT_RUN || search.alone.failures)
		return;
	/* Repeats would hide the failure that is sought behind one of a test that cannot run twice.
	 */
	if (repeats &&
	    fg_scan_search_run(&search, (struct fg_condition){ .repeat = 2 }) == FG_TRIAL_NOT_RUN)
		often.repeat = 0;
	if ((!loaded && search_seeds(&search)) || fails_at_times(&search, often,
								 loaded	   ? 1
								 : repeats ? 3
									   : 8))
		return;
	often.load = had->load;
	often.stall = had->load ? 0 : FG_SCAN_STALL;
	fails_at_times(&search, often, TRIES_UNDER_LOAD);
}
