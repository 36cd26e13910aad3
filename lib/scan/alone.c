#include "scan/alone.h"

#include "audit/isolation/shrink.h"
#include "run/single_run.h"
#include "scan/results.h"
#include "screen/inputs/run_results.h"

#include <stdlib.h>

enum { SEEDS = 12, OFTEN = 20, TRIES_UNDER_LOAD = 4, MAX_NAMED = 8 };

/* Low enough that the shrinker needs one run for each order. Its answer is then confirmed. */
static const double ASSUMED_CHANCE = 0.002;

struct search {
	struct fg_scan_state *scan;
	struct fg_scan_test *test;
	const struct fg_scan_failure *failure;
	double deadline;
	long needed;	       /* so many failures in a row show a cause */
	enum fg_trial wanted;  /* the outcome that the shrinker is to keep */
	struct fg_tally alone; /* its runs with nothing varied */
	bool seeded;	       /* a seed has taken effect */
};

static bool is_known_failure(const struct search *search, const struct fg_single_run *run)
{
	for (size_t i = 0; i < search->test->failures.count; i++)
		if (fg_failures_match(search->test->failures.items[i].text,
				      fg_single_run_failure(run)))
			return true;
	return false;
}

/* Any failure but one that the suite showed is FG_TRIAL_NOT_RUN, and so is a run out of time. */
static enum fg_trial run_once(struct search *search, struct fg_condition under)
{
	struct fg_scan_state *scan = search->scan;
	struct fg_launcher launcher = scan->launcher;
	struct fg_single_run run = { 0 };
	const char *environment[3] = { 0 }, **next = environment;

	if (fg_scan_time_left(search->deadline) <= 0)
		return FG_TRIAL_NOT_RUN;
	fg_scan_reset(scan);
	char *temporary = fg_format("TMPDIR=%s", scan->in_place ? "" : scan->copy.temporary);
	char *command = fg_format("FLAKEGUARD_RUNNER_COMMAND=%s", scan->runner_command);

	if (!scan->in_place)
		*next++ = temporary;
	if (scan->needs_runner_command)
		*next = command;
	launcher.environment = environment;
	launcher.under = under;
	fg_launcher_set_deadline(&launcher, search->deadline);
	fg_single_run_execute(&run, &launcher, search->test->raw_id, search->test->file);
	enum fg_trial trial = run.trial;

	if (trial == FG_TRIAL_FAILED &&
	    (run.process.ending == FG_PROCESS_TIMED_OUT || !is_known_failure(search, &run) ||
	     ((under.load || under.stall) && fg_scan_is_timeout(fg_single_run_summary(&run)))))
		trial = FG_TRIAL_NOT_RUN;
	search->seeded |= run.seeded && *run.seeded;
	fg_single_run_release(&run);
	free(temporary);
	free(command);
	return trial;
}

/* How many runs in a row, up to `most`, have this outcome. */
static long streak(struct search *search, struct fg_condition under, enum fg_trial outcome,
		   long most)
{
	long count = 0;

	while (count < most && run_once(search, under) == outcome)
		count++;
	return count;
}

static void conclude(struct search *search, enum fg_scan_cause cause, enum fg_scan_factor factor,
		     struct fg_condition under, struct fg_tally with)
{
	under.after = (fg_strings){ 0 };
	search->test->why = (struct fg_scan_explanation){ .cause = cause,
							  .factor = factor,
							  .with = with,
							  .without = search->alone,
							  .by_runner = true,
							  .conditions.under = under };
}

static bool always_fails(struct search *search, enum fg_scan_factor factor,
			 struct fg_condition under)
{
	if (streak(search, under, FG_TRIAL_FAILED, search->needed) < search->needed)
		return false;
	conclude(search, FG_SCAN_BY_FACTOR, factor, under,
		 (struct fg_tally){ search->needed, search->needed });
	return true;
}

/* The list is only lent, so the condition is not to be released. */
static struct fg_condition after(const fg_test_order *order)
{
	return (struct fg_condition){ .after = { .items = (char **)order->items,
						 .count = order->count } };
}

static enum fg_shrink_result run_after(void *context, const fg_test_order *order)
{
	struct search *search = context;
	enum fg_trial trial = run_once(search, after(order));

	if (trial == search->wanted)
		return FG_SHRINK_REPRODUCED;
	return fg_scan_time_left(search->deadline) <= 0 ? FG_SHRINK_STOP : FG_SHRINK_NOT_REPRODUCED;
}

/* Concludes that these tests bring the wanted outcome, if they do so each time. */
static bool confirm_order(struct search *search, const fg_test_order *order, long runs)
{
	struct fg_scan_state *scan = search->scan;
	bool pollutes = search->wanted == FG_TRIAL_FAILED;

	if (order->count > MAX_NAMED || streak(search, after(order), search->wanted, runs) < runs)
		return false;
	if (pollutes) {
		conclude(search, FG_SCAN_BY_FACTOR, FG_SCAN_ORDER, after(order),
			 (struct fg_tally){ runs, runs });
	} else {
		conclude(search, FG_SCAN_NEEDS_OTHERS, FG_SCAN_ORDER, after(order), search->alone);
		search->test->why.without = (struct fg_tally){ runs, 0 };
	}
	for (size_t i = 0; i < order->count; i++)
		FG_LIST_ADD(&scan->arena, search->test->why.others, order->items[i]);
	return true;
}

/* One polluter has many victims, so those that are known to matter are tried before any search. */
static bool try_known_orders(struct search *search, const struct fg_map *earlier)
{
	const struct fg_scan_state *scan = search->scan;
	struct fg_map tried = { 0 };
	bool found = false;

	for (size_t i = scan->tests.count; !found && fg_map_count(&tried) < 3 && i--;) {
		const struct fg_scan_explanation *why = &scan->tests.items[i].why;
		const fg_test_order order = { .items = why->others.items,
					      .count = why->others.count };

		if (order.count &&
		    (why->cause == FG_SCAN_NEEDS_OTHERS) == (search->wanted == FG_TRIAL_PASSED) &&
		    fg_map_finds(earlier, order.items[0]) != FG_NONE &&
		    fg_map_adds_new(&tried, order.items[0]))
			found = confirm_order(search, &order, search->needed - 1);
	}
	fg_map_release(&tried);
	return found;
}

/*
 * Looks for the tests that gave this one its outcome in a run of the suite.
 */
static bool search_order(struct search *search, size_t number, enum fg_trial wanted)
{
	const struct fg_scan_state *scan = search->scan;
	const struct fg_scan_run *run = &scan->runs.items[number];
	struct fg_shrinker shrinker = { .run = run_after,
					.context = search,
					.chance = ASSUMED_CHANCE };
	struct fg_map earlier = { 0 };
	fg_test_order order = { 0 };
	/* Vitest reports a shuffled file in its written order, so any of its tests may have been
	 * first. */
	bool hidden = run->conditions.order && fg_equal(scan->launcher.runner, "vitest");

	search->wanted = wanted;
	for (size_t i = 0; i < run->tests.count; i++) {
		const struct fg_scan_test *other = &scan->tests.items[run->tests.items[i]];

		if (other == search->test && !hidden)
			break;
		if (hidden &&
		    (other == search->test || !fg_run_same_group(other->id, search->test->id)))
			continue;
		FG_PUSH(order, other->raw_id);
		fg_map_adds(&earlier, other->raw_id);
	}
	bool found = try_known_orders(search, &earlier);

	if (!found && order.count && fg_shrink_reproduces(&shrinker, &order)) {
		fg_shrink_order(&shrinker, &order);
		found = confirm_order(search, &order, search->needed);
	}
	fg_map_release(&earlier);
	free((void *)order.items);
	return found;
}

/* A test that fails under every seed only needs two processes to draw different numbers. */
static bool try_seed(struct search *search, long seed)
{
	if (!always_fails(search, FG_SCAN_SEED, (struct fg_condition){ .seed = seed }))
		return false;
	if (search->seeded && (fg_scan_passing_factors(search->scan, search->test) & FG_SCAN_SEED))
		return true;
	for (long i = 1; search->seeded && i <= SEEDS; i++)
		if (run_once(search, (struct fg_condition){ .seed = seed + i }) == FG_TRIAL_PASSED)
			return true;
	bool is_ours = search->seeded && !search->alone.failures;

	search->test->why.cause = FG_SCAN_OUR_DOING;
	if (!is_ours)
		search->test->why = (struct fg_scan_explanation){ 0 };
	return is_ours;
}

static bool try_clock(struct search *search, struct fg_condition under)
{
	if (!always_fails(search, FG_SCAN_CLOCK, under))
		return false;
	under.clock = fg_scan_ordinary_clock(under.clock);
	if (run_once(search, under) != FG_TRIAL_PASSED)
		search->test->why.cause = FG_SCAN_OUR_DOING;
	return true;
}

/* Without a repeat in one process, a test can still meet the files that it has left. */
static bool try_repeat(struct search *search, long repeat)
{
	const fg_test_order itself = { .items = &search->test->raw_id, .count = 1 };
	struct fg_condition again = after(&itself), often = { .repeat = repeat };

	again.separate = true;
	if (!(search->scan->framework->factors & FG_SCAN_REPEAT))
		return always_fails(search, FG_SCAN_REPEAT, again);
	if (!(fg_scan_passing_factors(search->scan, search->test) & FG_SCAN_REPEAT) &&
	    always_fails(search, FG_SCAN_REPEAT, (struct fg_condition){ .repeat = 2 }))
		return true;
	if (repeat <= 2 || run_once(search, (struct fg_condition){ .repeat = 2 }) != FG_TRIAL_PASSED ||
	    run_once(search, often) != FG_TRIAL_FAILED)
		return false;
	/* It can run twice, so many repeats are only many chances. */
	conclude(search, FG_SCAN_BY_CHANCE, 0, often, (struct fg_tally){ 1, 1 });
	return true;
}

/* Tries each thing that a failing run of the suite had, the likeliest and the cheapest first. */
static bool try_factors(struct search *search, size_t run)
{
	const struct fg_scan_state *scan = search->scan;
	struct fg_condition had = scan->runs.items[run].conditions.under;
	unsigned common = fg_scan_failing_factors(scan, search->test);
	bool is_plain = !fg_scan_factors(&scan->runs.items[run].conditions);
	bool repeat_first = (common & FG_SCAN_REPEAT) ||
			    (is_plain && (scan->framework->factors & FG_SCAN_REPEAT));

	/* Had anything else been the cause, it would hardly have failed only under load. */
	if ((common & FG_SCAN_LOAD) && search->test->failures.count > 1)
		return false;
	return (had.zone &&
		always_fails(search, FG_SCAN_ZONE, (struct fg_condition){ .zone = had.zone })) ||
	       (had.clock &&
		try_clock(search, (struct fg_condition){ .clock = had.clock, .zone = had.zone })) ||
	       (had.seed && try_seed(search, had.seed)) ||
	       (repeat_first && try_repeat(search, is_plain ? OFTEN : had.repeat)) ||
	       search_order(search, run, FG_TRIAL_FAILED) ||
	       (had.repeat && !repeat_first && try_repeat(search, had.repeat));
}

/* Whether `first` failed in each run in which `test` did. */
static bool fails_only_with(const struct fg_scan_test *test, const struct fg_scan_test *first)
{
	size_t shared = 0;

	for (size_t i = 0; i < first->failures.count && shared < test->failures.count; i++)
		shared += first->failures.items[i].run == test->failures.items[shared].run;
	return shared == test->failures.count;
}

/*
 * A test that fails may skip its clean-up, and so fail steady tests that come later. Those pass
 * under its condition, and after it, but not with both.
 */
static bool is_knock_on(struct search *search)
{
	const struct fg_scan_state *scan = search->scan;
	const struct fg_scan_run *run = &scan->runs.items[search->failure->run];

	for (size_t i = 0; i < run->tests.count; i++) {
		struct fg_scan_test *first = &scan->tests.items[run->tests.items[i]];
		const fg_test_order order = { .items = &first->raw_id, .count = 1 };
		struct fg_condition under = first->why.conditions.under, both = under;

		if (first == search->test)
			break;
		if (!first->why.by_runner ||
		    !(first->why.factor & (FG_SCAN_ZONE | FG_SCAN_CLOCK | FG_SCAN_SEED)) ||
		    !fails_only_with(search->test, first))
			continue;
		if (run_once(search, under) != FG_TRIAL_PASSED)
			return false;
		both.after = after(&order).after;
		if (run_once(search, both) == FG_TRIAL_FAILED)
			return run_once(search, after(&order)) == FG_TRIAL_PASSED;
	}
	return false;
}

/* Tests that failed in just the same runs are likely to share a polluter. */
static bool try_companions(struct search *search)
{
	const struct fg_scan_state *scan = search->scan;

	for (size_t i = 0; i < scan->tests.count; i++) {
		const struct fg_scan_test *other = &scan->tests.items[i];
		const fg_test_order order = { .items = other->why.others.items,
					      .count = other->why.others.count };

		if (other->why.cause != FG_SCAN_BY_FACTOR || !order.count ||
		    !fails_only_with(search->test, other))
			continue;
		search->wanted = FG_TRIAL_FAILED;
		return confirm_order(search, &order, search->needed - 1);
	}
	return false;
}

/* The runner's own command is preferred, since a finding can then be used with no variable set. */
static enum fg_trial run_alone(struct search *search)
{
	struct fg_scan_state *scan = search->scan;
	enum fg_trial trial = run_once(search, (struct fg_condition){ 0 });

	if (trial == FG_TRIAL_NOT_RUN && !scan->runner_works && !scan->needs_runner_command) {
		scan->needs_runner_command = true;
		trial = run_once(search, (struct fg_condition){ 0 });
		scan->needs_runner_command = trial != FG_TRIAL_NOT_RUN;
	}
	scan->runner_works |= trial != FG_TRIAL_NOT_RUN;
	search->alone.executions += trial != FG_TRIAL_NOT_RUN;
	search->alone.failures += trial == FG_TRIAL_FAILED;
	return trial;
}

static struct search start(struct fg_scan_state *scan, struct fg_scan_test *test, double deadline)
{
	struct fg_tally plain = fg_scan_tally(scan, test, &(struct fg_scan_conditions){ 0 });
	bool is_erratic = plain.failures && plain.failures < plain.executions;

	return (struct search){ .scan = scan,
				.test = test,
				.failure = fg_scan_best_failure(scan, test),
				.deadline = deadline,
				.needed = is_erratic ? 5 : 3 };
}

/* A seed that always fails it makes a better command than "run it until it fails". */
static bool search_seeds(struct search *search)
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

void fg_scan_explain_alone(struct fg_scan_state *scan, struct fg_scan_test *test, double deadline)
{
	struct search search = start(scan, test, deadline);

	if (is_knock_on(&search)) {
		test->why.cause = FG_SCAN_OUR_DOING;
		return;
	}
	enum fg_trial first = run_alone(&search), trial = first;
	long runs = first == FG_TRIAL_FAILED ? search.needed : search.needed - 1;

	if (first == FG_TRIAL_PASSED && try_companions(&search))
		return;
	while (trial == first && trial != FG_TRIAL_NOT_RUN && search.alone.executions < runs)
		trial = run_alone(&search);
	if (trial == FG_TRIAL_NOT_RUN)
		return;
	if (!search.alone.failures) {
		size_t last = test->failures.items[test->failures.count - 1].run;

		if (!try_factors(&search, search.failure->run) && last != search.failure->run)
			try_factors(&search, last);
		return;
	}
	if (trial == first && search_order(&search, test->passes.items[0], FG_TRIAL_PASSED))
		return;
	while (trial == first && search.alone.executions < 2 * runs)
		trial = run_alone(&search);
	if (search.alone.failures == search.alone.executions)
		return;
	search.needed = 5;
	if (!search_seeds(&search))
		conclude(&search, FG_SCAN_BY_CHANCE, 0, (struct fg_condition){ 0 }, search.alone);
}

/* Runs it until it fails, and concludes if it does. */
static bool fails_at_times(struct search *search, struct fg_condition under, long most)
{
	bool loaded = under.load || under.stall;
	struct fg_tally with = { 0 };

	for (enum fg_trial trial = FG_TRIAL_PASSED;
	     trial == FG_TRIAL_PASSED && with.executions < most; with.executions++) {
		trial = run_once(search, under);
		with.failures += trial == FG_TRIAL_FAILED;
	}
	if (with.failures)
		conclude(search, loaded ? FG_SCAN_BY_FACTOR : FG_SCAN_BY_CHANCE,
			 loaded ? FG_SCAN_LOAD : 0, under, with);
	return with.failures;
}

/* Load is the cause only if as many repeats pass without it. */
void fg_scan_provoke_alone(struct fg_scan_state *scan, struct fg_scan_test *test, double deadline)
{
	struct search search = start(scan, test, deadline);
	const struct fg_condition *had = &scan->runs.items[search.failure->run].conditions.under;
	bool loaded = fg_scan_failing_factors(scan, test) & FG_SCAN_LOAD;
	bool repeats = scan->framework->factors & FG_SCAN_REPEAT;
	struct fg_condition often = { .repeat = !repeats ? 0 : loaded ? 5 : OFTEN };

	if (run_alone(&search) == FG_TRIAL_NOT_RUN || search.alone.failures)
		return;
	/* Repeats would hide the failure that is sought behind one of a test that cannot run twice.
	 */
	if (repeats && run_once(&search, (struct fg_condition){ .repeat = 2 }) == FG_TRIAL_NOT_RUN)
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
