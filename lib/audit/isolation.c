/* The isolation axis: does the outcome depend on which tests ran before? */
#include "audit/isolation_trial.h"

#include <stdlib.h>

enum {
	FIXED_ORDERS = 3,
	RUNS_ALONE = 4, /* in the copy, on top of the audit's own */
	MOST_SHRINK_RUNS = 400,
	MOST_NAMED = 3,	 /* tests or files, in a sentence */
	MOST_FILES = 20, /* in the record */
};

struct inquiry {
	struct fg_audit *audit;
	struct fg_axis_finding *finding;
	struct fg_venue venue;
	struct fg_map suite;
	fg_order others;
	size_t earlier; /* how many of them precede the test in the suite */

	struct fg_sequel by_itself, sequel;
	struct fg_condition alone, after;
	enum fg_trial sought; /* after others: the outcome that is rare alone */
	struct fg_shrinker shrinker;
	long orders, last_run;
	uint64_t dice;
};

static enum fg_showing run_order(void *context, const fg_order *order)
{
	struct inquiry *inquiry = context;
	fg_order kept = inquiry->sequel.order;

	if (fg_audit_out_of_time(inquiry->audit) || inquiry->audit->spent >= inquiry->last_run)
		return FG_NO_MORE_RUNS;
	inquiry->sequel.order = *order;
	enum fg_trial trial = fg_audit_run(inquiry->audit, &inquiry->after);

	inquiry->sequel.order = kept;
	return trial == FG_TRIAL_NOT_RUN  ? FG_NO_RUN
	       : trial == inquiry->sought ? FG_SHOWN
					  : FG_NOT_SHOWN;
}

/* Knuth's generator from a fixed seed, so that an audit tries the same orders each time. */
static size_t roll(struct inquiry *inquiry, size_t sides)
{
	inquiry->dice = inquiry->dice * 6364136223846793005U + 1442695040888963407U;
	return (size_t)(inquiry->dice >> 33) % sides;
}

/*
 * The tests that precede ours in the suite, then all, then all backwards. One test may tidy up
 * after another, so the rest are shuffles of all, a half and a quarter.
 */
static void choose_order(struct inquiry *inquiry, long number, fg_order *order)
{
	size_t count = inquiry->others.count;

	order->count = 0;
	for (size_t i = 0; i < count; i++) {
		FG_PUSH(*order, inquiry->others.items[number == 2 ? count - 1 - i : i]);
		if (number >= FIXED_ORDERS) {
			size_t place = roll(inquiry, i + 1);
			const char *test = order->items[i];

			order->items[i] = order->items[place];
			order->items[place] = test;
		}
	}
	if (number == 0 && inquiry->earlier)
		order->count = inquiry->earlier;
	else if (number >= FIXED_ORDERS)
		order->count = FG_MAX(count >> (number % 3), 1);
}

/* A file that the test leaves may be what trips its next run. */
static bool trips_itself(struct inquiry *inquiry)
{
	struct fg_sequel *sequel = &inquiry->sequel;

	if (!fg_map_count(&inquiry->by_itself.changed))
		return false;
	FG_PUSH(sequel->order, inquiry->audit->test);
	sequel->apart = true;
	sequel->apart = fg_order_is_guilty(&inquiry->shrinker, &sequel->order);
	return sequel->apart;
}

static bool find_guilty_order(struct inquiry *inquiry)
{
	long planned = inquiry->others.count ? FG_MAX(inquiry->audit->runs, FIXED_ORDERS) : 0;
	fg_order *order = &inquiry->sequel.order;

	if (trips_itself(inquiry))
		return true;
	for (; inquiry->orders < planned; inquiry->orders++) {
		choose_order(inquiry, inquiry->orders, order);
		if (fg_order_is_guilty(&inquiry->shrinker, order))
			return true;
		if (inquiry->shrinker.stopped)
			break;
	}
	return false;
}

/* Adds "a, b, c and 4 more". */
static void add_names(struct fg_buf *out, const fg_order *names)
{
	size_t shown = FG_MIN(names->count, MOST_NAMED);

	for (size_t i = 0; i < shown; i++)
		fg_buf_addf(out, "%s%s",
			    !i			    ? ""
			    : i + 1 == names->count ? " and "
						    : ", ",
			    names->items[i]);
	if (shown < names->count)
		fg_buf_addf(out, " and %zu more", names->count - shown);
}

static void set_names(cJSON *details, const char *key, const fg_order *names, size_t most)
{
	cJSON *array = fg_json_set_array(details, key);

	for (size_t i = 0; i < names->count && i < most; i++)
		fg_json_set_text(array, NULL, names->items[i]);
}

static void add_sentence(struct fg_axis_finding *finding, const char *sentence)
{
	char *why = fg_format("%s %s", finding->why, sentence);

	free(finding->why);
	finding->why = why;
}

/* Names the files in `changed` that are not in `known`, which may be NULL. */
static void tell_files(struct fg_axis_finding *finding, const char *key, const char *lead,
		       const struct fg_map *changed, const struct fg_map *known)
{
	struct fg_buf sentence = { 0 };
	fg_order files = { 0 };

	for (uint32_t i = 0; i < fg_map_count(changed); i++)
		if (!known || fg_map_finds(known, fg_map_key(changed, i)) == FG_NONE)
			FG_PUSH(files, fg_map_key(changed, i));
	set_names(finding->details, key, &files, MOST_FILES);
	if (files.count) {
		fg_buf_adds(&sentence, lead);
		add_names(&sentence, &files);
		fg_buf_addc(&sentence, '.');
		add_sentence(finding, fg_buf_text(&sentence));
	}
	fg_buf_release(&sentence);
	free(files.items);
}

/* Forgets the messages and files of the orders on the way, which may have been other tests'. */
static void name_guilty_order(struct inquiry *inquiry)
{
	struct fg_buf name = { 0 };

	fg_buf_adds(&name, "after ");
	if (inquiry->sequel.apart)
		fg_buf_adds(&name, "a run of itself");
	else
		add_names(&name, &inquiry->sequel.order);
	fg_condition_release(&inquiry->after);
	inquiry->after = (struct fg_condition){ .name = fg_buf_take(&name),
						.run = fg_sequel_run,
						.context = &inquiry->sequel };
	fg_map_release(&inquiry->sequel.changed);
	inquiry->sequel.changed = (struct fg_map){ 0 };
}

static void prove(struct inquiry *inquiry)
{
	struct fg_axis_finding *finding = inquiry->finding;
	bool needs = inquiry->sought == FG_TRIAL_PASSED;
	struct fg_condition *worse = needs ? &inquiry->alone : &inquiry->after;
	struct fg_condition *better = needs ? &inquiry->after : &inquiry->alone;

	fg_order_shrink(&inquiry->shrinker, &inquiry->sequel.order);
	name_guilty_order(inquiry);
	if (!fg_audit_compare(inquiry->audit, worse, better, finding)) {
		const struct fg_tally *alone = &inquiry->alone.tally;

		finding->result = FG_AXIS_UNCLEAR;
		if (alone->executions && alone->failures == (needs ? 0 : alone->executions))
			add_sentence(finding, "Its outcome alone changed once other tests had run: "
					      "they may have left something outside the project, "
					      "as in a database or the home folder.");
		return;
	}
	finding->reproduce = fg_sequel_command(worse->context);
	set_names(finding->details, needs ? "needs" : "polluters", &inquiry->sequel.order,
		  SIZE_MAX);
	if (inquiry->shrinker.stopped)
		add_sentence(finding, "The search was cut short, so fewer tests may be enough.");
	tell_files(finding, "left_by_others", "What ran before it left behind ",
		   &inquiry->sequel.changed, &inquiry->by_itself.changed);
}

static size_t others_that_ran(const struct inquiry *inquiry)
{
	size_t count = 0;

	for (size_t i = 0; i < inquiry->others.count; i++)
		count += fg_map_finds(&inquiry->venue.ran, inquiry->others.items[i]) != FG_NONE;
	return count;
}

/* Why finding no guilty order does not clear the axis, or NULL if it does. */
static const char *doubt_about(const struct inquiry *inquiry)
{
	if (inquiry->sought == FG_TRIAL_PASSED)
		return "It mostly fails alone too, which would hide a polluter.";
	if (inquiry->orders < FIXED_ORDERS)
		return "Time ran out before enough orders were tried.";
	if (others_that_ran(inquiry) < inquiry->others.count)
		return "The rest could not be run before it.";
	if (!inquiry->venue.ordering)
		return "Each test had a process of its own, so state that tests share in memory "
		       "was not tried; see flakeguard-runners(7).";
	if (inquiry->after.not_run)
		return "Some orders ended before its turn came, or skipped it.";
	if (inquiry->after.tally.failures && !inquiry->alone.tally.failures &&
	    !inquiry->audit->plain.failures)
		return "It never failed alone, but no order made it fail reliably.";
	return NULL;
}

static void acquit(struct inquiry *inquiry, bool listed)
{
	struct fg_axis_finding *finding = inquiry->finding;
	const char *doubt = doubt_about(inquiry);

	if (!inquiry->others.count) {
		fg_axis_conclude(
			finding, FG_AXIS_NOT_TRIED, "%s",
			listed ? "No other test can run before it."
			: inquiry->audit->launcher->names_test
				? "The other tests could not be listed; name them with --others."
				: "The command has no {}, so it cannot run other tests.");
		return;
	}
	finding->with = inquiry->after.tally;
	finding->without = inquiry->alone.tally;
	finding->condition = fg_strdup(inquiry->after.name);
	finding->control = fg_strdup(inquiry->alone.name);
	fg_axis_conclude(finding, doubt ? FG_AXIS_UNCLEAR : FG_AXIS_CLEAN,
			 "It failed %ld of %ld runs after %zu of %zu other tests, in %ld order%s, "
			 "and %ld of %ld alone.",
			 finding->with.failures, finding->with.executions, others_that_ran(inquiry),
			 inquiry->others.count, inquiry->orders, fg_plural(inquiry->orders),
			 finding->without.failures, finding->without.executions);
	if (doubt)
		add_sentence(finding, doubt);
	if (inquiry->after.problem) {
		char *sentence =
			fg_format("A run could not be made: it %s.", inquiry->after.problem);

		add_sentence(finding, sentence);
		free(sentence);
	}
}

/* Runs the test alone, and from that chooses what to look for. False if it cannot be run. */
static bool learn_chance(struct inquiry *inquiry)
{
	const struct fg_tally *plain = &inquiry->audit->plain, *copied = &inquiry->alone.tally;

	/* A test that is flaky anyway needs a better estimate. */
	for (long i = 0; i < (copied->failures ? 2 : 1) * RUNS_ALONE; i++)
		if (fg_audit_run(inquiry->audit, &inquiry->alone) == FG_TRIAL_NOT_RUN)
			return false;
	/* The runs in the checkout count only if the copy agrees: files there may have spoilt them.
	 */
	bool pooled = copied->failures ? plain->failures > 0 : !plain->failures;
	double rate = ((double)(copied->failures + (pooled ? plain->failures : 0)) + 0.5) /
		      ((double)(copied->executions + (pooled ? plain->executions : 0)) + 1);

	inquiry->sought = rate > 0.85 ? FG_TRIAL_PASSED : FG_TRIAL_FAILED;
	inquiry->shrinker.chance = inquiry->sought == FG_TRIAL_PASSED ? 1 - rate : rate;
	return true;
}

static bool list_others(struct inquiry *inquiry)
{
	if (!inquiry->audit->launcher->names_test ||
	    !fg_venue_list(&inquiry->venue, &inquiry->suite))
		return false;
	for (uint32_t i = 0; i < fg_map_count(&inquiry->suite); i++) {
		const char *test = fg_map_key(&inquiry->suite, i);

		if (fg_equal(test, inquiry->audit->test))
			inquiry->earlier = inquiry->others.count;
		else
			FG_PUSH(inquiry->others, test);
	}
	return true;
}

static void inquire(struct inquiry *inquiry)
{
	struct fg_axis_finding *finding = inquiry->finding;
	const struct fg_audit *audit = inquiry->audit;

	if (!learn_chance(inquiry)) {
		fg_axis_conclude(finding, FG_AXIS_NOT_TRIED,
				 "It could not be run in a copy of the project: it %s.",
				 inquiry->alone.problem);
		return;
	}
	bool listed = list_others(inquiry);

	finding->details = fg_json_object();
	inquiry->last_run = audit->spent + 4 * audit->runs + MOST_SHRINK_RUNS;
	if (find_guilty_order(inquiry))
		prove(inquiry);
	else
		acquit(inquiry, listed);
	fg_json_set_count(finding->details, "others", (long)others_that_ran(inquiry));
	fg_json_set_flag(finding->details, "ordered", inquiry->venue.ordering);
	tell_files(finding, "left_behind", "It leaves behind ", &inquiry->by_itself.changed, NULL);
}

static void examine(struct fg_audit *audit, struct fg_axis_finding *finding)
{
	struct inquiry inquiry = {
		.audit = audit,
		.finding = finding,
		.by_itself.venue = &inquiry.venue,
		.sequel.venue = &inquiry.venue,
		.alone = { .name = fg_strdup("alone"),
			   .run = fg_sequel_run,
			   .context = &inquiry.by_itself },
		.after = { .name = fg_strdup("after other tests"),
			   .run = fg_sequel_run,
			   .context = &inquiry.sequel },
		.shrinker = { .run = run_order, .context = &inquiry },
	};

	fg_venue_open(&inquiry.venue, audit);
	if (!audit->copy->problem)
		inquire(&inquiry);
	else
		fg_axis_conclude(
			finding, FG_AXIS_NOT_TRIED,
			"The project cannot be copied: %s. Lend its large folders with --link.",
			audit->copy->problem);
	fg_condition_release(&inquiry.alone);
	fg_condition_release(&inquiry.after);
	fg_sequel_release(&inquiry.by_itself);
	fg_sequel_release(&inquiry.sequel);
	free(inquiry.others.items);
	fg_map_release(&inquiry.suite);
	fg_venue_close(&inquiry.venue);
}

const struct fg_axis fg_isolation_axis = {
	.name = "isolation",
	.advice = "Have each test set up what it needs and undo what it changes: restore globals, "
		  "settings and mocks in teardown, and write files only to a folder of its own.",
	.examine = examine,
};
