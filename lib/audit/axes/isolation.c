/*
 * The isolation axis: does the outcome depend on what ran before? It first runs the test twice in
 * one process. Then it looks for an order of other tests that changes the outcome, shrinks that to
 * the fewest tests, and compares it with the test alone. If the test mostly passes alone, those
 * tests are polluters. If it mostly fails alone, they set up something that it needs.
 */
#include "audit/axes/axes.h"
#include "audit/isolation/ordered_run.h"
#include "audit/isolation/orders.h"
#include "audit/isolation/twice.h"

#include <stdlib.h>

enum {
	SECONDS_FOR_SHUFFLE = 1, /* on average; a slow suite gets fewer of them */
	RUNS_ALONE = 2,		 /* in the copy, on top of the audit's own */
	MAX_SHRINK_RUNS = 400,
	MAX_NAMED = 3,	/* tests or files, in a sentence */
	MAX_FILES = 20, /* in the record */
};

struct search {
	struct fg_audit *audit;
	struct fg_axis_finding *finding;
	struct fg_order_runner runner;
	struct fg_map suite;
	struct fg_orders plan;

	struct fg_ordered_run by_itself, ordered;
	struct fg_audit_condition alone, after;
	enum fg_trial sought; /* after others: the outcome that is rare alone */
	struct fg_shrinker shrinker;
	long orders, last_run;
	bool cut_short; /* before the orders that are always tried were done */
	enum fg_trial twice;
};

static enum fg_shrink_result run_order(void *context, const fg_test_order *order)
{
	struct search *search = context;
	fg_test_order kept = search->ordered.order;

	if (fg_audit_out_of_time(search->audit) || search->audit->total_runs >= search->last_run)
		return FG_SHRINK_STOP;
	search->ordered.order = *order;
	enum fg_trial trial = fg_audit_run(search->audit, &search->after);

	search->ordered.order = kept;
	/* An outcome that is rare alone is a lead, which may use the time of the axes that wait. */
	if (trial == search->sought && search->shrinker.chance < 0.1)
		search->audit->deadline = search->audit->whole_deadline;
	return trial == FG_TRIAL_NOT_RUN ? FG_SHRINK_NOT_RUN
	       : trial == search->sought ? FG_SHRINK_REPRODUCED
					 : FG_SHRINK_NOT_REPRODUCED;
}

/* A file that the test leaves behind may be what fails its next run. */
static bool pollutes_itself(struct search *search)
{
	struct fg_ordered_run *ordered = &search->ordered;

	if (!fg_map_count(&search->by_itself.changed))
		return false;
	FG_PUSH(ordered->order, search->audit->test);
	ordered->separate = true;
	ordered->separate = fg_shrink_reproduces(&search->shrinker, &ordered->order);
	return ordered->separate;
}

static bool find_reproducing_order(struct search *search)
{
	const fg_strings *suspects = search->audit->suspects;
	fg_test_order *order = &search->ordered.order;
	double end = 0;

	if (pollutes_itself(search))
		return true;
	order->count = 0;
	for (size_t i = 0; i < suspects->count; i++)
		if (fg_map_finds(&search->suite, suspects->items[i]) != FG_NONE)
			FG_PUSH(*order, suspects->items[i]);
	if (order->count && fg_shrink_reproduces(&search->shrinker, order))
		return true;
	while (!search->shrinker.stopped && fg_orders_next(&search->plan, order)) {
		/* A failure that comes by chance alone needs no other test, so the search stays
		 * short. */
		if (search->plan.shuffles && search->sought == FG_TRIAL_FAILED &&
		    search->alone.tally.failures)
			break;
		if (search->plan.shuffles == 1)
			end = fg_process_clock() +
			      SECONDS_FOR_SHUFFLE * (double)search->audit->runs;
		if (search->plan.shuffles &&
		    (search->orders >= search->audit->runs || fg_process_clock() > end))
			break;
		if (fg_shrink_reproduces(&search->shrinker, order))
			return true;
		search->cut_short = search->shrinker.stopped && !search->plan.shuffles;
		search->orders++;
	}
	return false;
}

/* Adds "a, b, c and 4 more". */
static void add_names(struct fg_buf *out, const fg_test_order *names)
{
	size_t shown = FG_MIN(names->count, MAX_NAMED);

	for (size_t i = 0; i < shown; i++)
		fg_buf_addf(out, "%s%s",
			    !i			    ? ""
			    : i + 1 == names->count ? " and "
						    : ", ",
			    names->items[i]);
	if (shown < names->count)
		fg_buf_addf(out, " and %zu more", names->count - shown);
}

static void set_names(cJSON *details, const char *key, const fg_test_order *names, size_t most)
{
	cJSON *array = fg_json_set_array(details, key);

	for (size_t i = 0; i < names->count && i < most; i++)
		fg_json_set_text(array, NULL, names->items[i]);
}

static void add_sentence(struct fg_axis_finding *finding, const char *sentence)
{
	fg_axis_finding_set(finding, finding->result, "%s %s", finding->why, sentence);
}

/* Names the files in `changed` that are not in `known`, which may be NULL. */
static void report_files(struct fg_axis_finding *finding, const char *key, const char *lead,
			 const struct fg_map *changed, const struct fg_map *known)
{
	struct fg_buf sentence = { 0 };
	fg_test_order files = { 0 };

	for (uint32_t i = 0; i < fg_map_count(changed); i++)
		if (!known || fg_map_finds(known, fg_map_key(changed, i)) == FG_NONE)
			FG_PUSH(files, fg_map_key(changed, i));
	set_names(finding->details, key, &files, MAX_FILES);
	if (files.count) {
		fg_buf_adds(&sentence, lead);
		add_names(&sentence, &files);
		fg_buf_addc(&sentence, '.');
		add_sentence(finding, fg_buf_text(&sentence));
	}
	fg_buf_release(&sentence);
	free(files.items);
}

/* Starts a new condition for the final order, without the messages and files of earlier orders. */
static void name_order(struct search *search)
{
	struct fg_buf name = { 0 };

	fg_buf_adds(&name, "after ");
	if (search->ordered.separate)
		fg_buf_adds(&name, "a run of itself");
	else
		add_names(&name, &search->ordered.order);
	fg_audit_condition_release(&search->after);
	search->after = (struct fg_audit_condition){ .name = fg_buf_take(&name),
						     .run = fg_ordered_run_execute,
						     .context = &search->ordered };
	fg_map_release(&search->ordered.changed);
}

static void shrink_and_compare(struct search *search)
{
	struct fg_axis_finding *finding = search->finding;
	bool needs = search->sought == FG_TRIAL_PASSED;
	struct fg_audit_condition *worse = needs ? &search->alone : &search->after;
	struct fg_audit_condition *better = needs ? &search->after : &search->alone;

	fg_shrink_order(&search->shrinker, &search->ordered.order);
	name_order(search);
	if (!fg_audit_compare(search->audit, worse, better, finding)) {
		const struct fg_tally *alone = &search->alone.tally;

		finding->result = FG_AXIS_UNCLEAR;
		if (alone->executions && alone->failures == (needs ? 0 : alone->executions))
			add_sentence(finding, "Its outcome alone changed once other tests had run: "
					      "they may have left something outside the project, "
					      "as in a database or the home folder.");
		return;
	}
	worse->variation = fg_ordered_run_condition(worse->context);
	fg_axis_finding_set_cause(finding, search->audit, worse);
	fg_condition_release(&worse->variation);
	set_names(finding->details, needs ? "needs" : "polluters", &search->ordered.order,
		  SIZE_MAX);
	if (search->shrinker.stopped)
		add_sentence(finding, "The search was cut short, so fewer tests may be enough.");
	report_files(finding, "left_by_others", "What ran before it left behind ",
		     &search->ordered.changed, &search->by_itself.changed);
}

static size_t others_that_ran(const struct search *search)
{
	size_t count = 0;

	for (size_t i = 0; i < search->plan.others.count; i++)
		count += fg_map_finds(&search->runner.ran, search->plan.others.items[i]) != FG_NONE;
	return count;
}

/* Why finding no such order does not clear the axis, or NULL if it does. */
static const char *why_inconclusive(const struct search *search)
{
	if (search->sought == FG_TRIAL_PASSED)
		return "It mostly fails alone too, which would hide a polluter.";
	if (search->cut_short || !search->orders)
		return "Time ran out before enough orders were tried.";
	if (others_that_ran(search) < search->plan.others.count)
		return "The rest could not be run before it.";
	if (!search->runner.can_order)
		return "Each test had a process of its own, so state that tests share in memory "
		       "was not tried; see flakeguard-runners(7).";
	if (search->after.not_run)
		return "Some orders ended before its turn came, or skipped it.";
	if (search->after.tally.failures && !search->alone.tally.failures &&
	    !search->audit->plain.failures)
		return "It never failed alone, but no order made it fail reliably.";
	return NULL;
}

static void conclude_no_order(struct search *search, bool listed)
{
	struct fg_axis_finding *finding = search->finding;
	const char *doubt = why_inconclusive(search);

	if (!search->plan.others.count) {
		fg_axis_finding_set(
			finding, FG_AXIS_NOT_TRIED, "%s",
			listed ? "No other test can run before it."
			: search->audit->launcher->names_test
				? "The other tests could not be listed; name them with --others."
				: "The command has no {}, so it cannot run other tests.");
		return;
	}
	finding->with = search->after.tally;
	finding->without = search->alone.tally;
	finding->condition = fg_strdup(search->after.name);
	finding->control = fg_strdup(search->alone.name);
	fg_axis_finding_set(
		finding, doubt ? FG_AXIS_UNCLEAR : FG_AXIS_CLEAN,
		"It failed %ld of %ld runs after %zu of %zu other tests, in %ld order%s, "
		"and %ld of %ld alone.",
		finding->with.failures, finding->with.executions, others_that_ran(search),
		search->plan.others.count, search->orders, fg_plural(search->orders),
		finding->without.failures, finding->without.executions);
	if (doubt)
		add_sentence(finding, doubt);
	if (search->after.problem)
		fg_axis_finding_set(finding, finding->result, "%s A run could not be made: it %s.",
				    finding->why, search->after.problem);
}

/* Runs the test alone, and from that chooses what to look for. False if it cannot be run. */
static bool measure_alone(struct search *search)
{
	const struct fg_tally *plain = &search->audit->plain, *copied = &search->alone.tally;

	/* A test that is flaky anyway needs a better estimate. */
	for (long i = 0; i < (copied->failures || plain->failures ? 3 : 1) * RUNS_ALONE; i++)
		if (fg_audit_run(search->audit, &search->alone) == FG_TRIAL_NOT_RUN &&
		    search->alone.not_run > copied->executions + search->audit->other_failures)
			return false;
	/*
	 * The runs in the user's checkout count only if the copy agrees with them, because files
	 * left in the checkout may have affected them.
	 */
	bool pooled = copied->failures ? plain->failures > 0 : !plain->failures;
	double rate = ((double)(copied->failures + (pooled ? plain->failures : 0)) + 0.5) /
		      ((double)(copied->executions + (pooled ? plain->executions : 0)) + 1);

	search->sought = rate > 0.85 ? FG_TRIAL_PASSED : FG_TRIAL_FAILED;
	search->shrinker.chance = search->sought == FG_TRIAL_PASSED ? 1 - rate : rate;
	return true;
}

static bool list_others(struct search *search)
{
	if (!search->audit->launcher->names_test ||
	    !fg_order_runner_list_tests(&search->runner, &search->suite))
		return false;
	for (uint32_t i = 0; i < fg_map_count(&search->suite); i++) {
		const char *test = fg_map_key(&search->suite, i);

		if (fg_equal(test, search->audit->test))
			search->plan.earlier = search->plan.others.count;
		else
			FG_PUSH(search->plan.others, test);
	}
	return true;
}

static void run_search(struct search *search)
{
	struct fg_axis_finding *finding = search->finding;
	const struct fg_audit *audit = search->audit;

	if (!measure_alone(search)) {
		fg_axis_finding_set(finding, FG_AXIS_NOT_TRIED,
				    "It could not be run in a copy of the project: it %s.",
				    search->alone.problem);
		return;
	}
	finding->details = fg_json_object();
	if (search->sought == FG_TRIAL_FAILED &&
	    fg_audit_try_twice(&search->runner, search->shrinker.chance, finding, &search->twice))
		return;
	bool listed = list_others(search);

	search->plan.test = audit->test;
	search->last_run = audit->total_runs + 4 * audit->runs + MAX_SHRINK_RUNS;
	if (find_reproducing_order(search))
		shrink_and_compare(search);
	else
		conclude_no_order(search, listed);
	if (finding->result != FG_AXIS_IMPLICATED && search->twice != FG_TRIAL_FAILED)
		add_sentence(finding, search->twice == FG_TRIAL_PASSED
					      ? "It passed twice in one process."
					      : "It was not run twice in one process.");
	fg_json_set_count(finding->details, "others", (long)others_that_ran(search));
	fg_json_set_flag(finding->details, "ordered", search->runner.can_order);
	report_files(finding, "left_behind", "It leaves behind ", &search->by_itself.changed, NULL);
}

static void examine(struct fg_audit *audit, struct fg_axis_finding *finding)
{
	struct search search = {
		.audit = audit,
		.finding = finding,
		.twice = FG_TRIAL_NOT_RUN,
		.by_itself.runner = &search.runner,
		.ordered.runner = &search.runner,
		.alone = { .name = fg_strdup("alone"),
			   .run = fg_ordered_run_execute,
			   .context = &search.by_itself },
		.after = { .name = fg_strdup("after other tests"),
			   .run = fg_ordered_run_execute,
			   .context = &search.ordered },
		.shrinker = { .run = run_order, .context = &search },
	};

	fg_order_runner_open(&search.runner, audit);
	if (!audit->copy->problem)
		run_search(&search);
	else
		fg_axis_finding_set(
			finding, FG_AXIS_NOT_TRIED,
			"The project cannot be copied: %s. Lend its large folders with --link.",
			audit->copy->problem);
	fg_audit_condition_release(&search.alone);
	fg_audit_condition_release(&search.after);
	fg_ordered_run_release(&search.by_itself);
	fg_ordered_run_release(&search.ordered);
	free(search.plan.others.items);
	fg_map_release(&search.suite);
	fg_order_runner_close(&search.runner);
}

const struct fg_axis fg_axis_isolation = {
	.name = "isolation",
	.advice = "Have each test set up what it needs and undo what it changes: restore globals, "
		  "settings and mocks in teardown, and write files only to a folder of its own.",
	.examine = examine,
};
