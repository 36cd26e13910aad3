/* The seeds axis: does the test always fail with one random seed, and pass with another? */
#include "audit/axes/axes.h"

enum { REPEATS = 3, LONG_SEARCH_FACTOR = 3, MAX_INCONSISTENT = 3 };

struct search {
	struct fg_tally varied; /* the first run with each seed */
	long failing, passing;	/* a seed that gives that outcome, or 0 */
	long inconsistent;	/* how many seeds gave both outcomes */
	long not_run;
};

static struct fg_audit_condition seeded(long seed)
{
	return (struct fg_audit_condition){ .name = fg_format("with seed %ld", seed),
					    .variation.seed = seed };
}

static bool repeats(struct fg_audit *audit, struct fg_audit_condition *condition,
		    enum fg_trial trial)
{
	while (condition->tally.executions < REPEATS)
		if (fg_audit_out_of_time(audit) || fg_audit_run(audit, condition) != trial)
			return false;
	return true;
}

static void try_seed(struct fg_audit *audit, struct search *search, long seed)
{
	struct fg_audit_condition condition = seeded(seed);
	enum fg_trial trial = fg_audit_run(audit, &condition);

	fg_tally_add(&search->varied, condition.tally);
	search->not_run += condition.not_run;
	if (trial == FG_TRIAL_PASSED)
		search->passing = seed;
	if (trial == FG_TRIAL_FAILED && !search->failing) {
		if (repeats(audit, &condition, trial))
			search->failing = seed;
		else
			search->inconsistent +=
				condition.tally.failures < condition.tally.executions;
	}
	fg_audit_condition_release(&condition);
}

/* A test that has been seen to fail deserves a longer search for a seed that does it. */
static bool searched_enough(const struct fg_audit *audit, const struct search *search)
{
	bool fails = audit->overall.failures > 0;

	return search->inconsistent >= MAX_INCONSISTENT ||
	       search->varied.executions >=
		       audit->runs * (fails && !search->inconsistent ? LONG_SEARCH_FACTOR : 1);
}

static bool compare(struct fg_audit *audit, struct search *search, struct fg_axis_finding *finding)
{
	struct fg_audit_condition with = seeded(search->failing), without = seeded(search->passing);
	bool implicated = fg_audit_compare(audit, &with, &without, finding);

	if (implicated)
		fg_axis_finding_set_cause(finding, audit, &with);
	search->inconsistent += with.tally.failures < with.tally.executions;
	search->failing = 0;
	fg_audit_condition_release(&with);
	fg_audit_condition_release(&without);
	return implicated;
}

static void conclude(const struct fg_audit *audit, const struct search *search,
		     const char *runtimes, struct fg_axis_finding *finding)
{
	long seeds = search->varied.executions;

	fg_axis_finding_release(finding);
	finding->with = search->varied;
	finding->without = audit->plain;
	finding->condition = fg_strdup("with a new seed for each");
	if (search->not_run > seeds)
		fg_axis_finding_set(
			finding, FG_AXIS_NOT_TRIED,
			"The test could not be run with a seed; see why with --under seed=1.");
	else if (!searched_enough(audit, search))
		fg_axis_finding_set(finding, seeds ? FG_AXIS_UNCLEAR : FG_AXIS_NOT_TRIED,
				    "Its time ran out after %ld seed%s; raise --audit-budget.",
				    seeds, fg_plural(seeds));
	else if (!search->passing)
		fg_axis_finding_set(
			finding, FG_AXIS_UNCLEAR,
			"It failed with each of %ld seeds, so there is nothing to compare.", seeds);
	else if (!*runtimes)
		fg_axis_finding_set(
			finding, FG_AXIS_NOT_TRIED,
			"No Python, Node, Ruby or Perl ran, and the usual seed variables showed no effect. The order of Go's and Rust's maps cannot be set; seed a generator from FLAKEGUARD_SEED.");
	else if (search->inconsistent)
		fg_axis_finding_set(
			finding, FG_AXIS_CLEAN,
			"It both passed and failed with one seed, set in %s. Randomness from the system is beyond this.",
			runtimes);
	else if (search->varied.failures)
		fg_axis_finding_set(finding, FG_AXIS_UNCLEAR,
				    "Some seeds failed, but none could be confirmed.");
	else
		fg_axis_finding_set(finding, FG_AXIS_CLEAN,
				    "It passed with each of %ld seeds, set in %s.", seeds,
				    runtimes);
}

static void examine(struct fg_audit *audit, struct fg_axis_finding *finding)
{
	struct search search = { 0 };
	long compared = 0;

	for (long seed = 1; !searched_enough(audit, &search) && !fg_audit_out_of_time(audit) &&
			    search.not_run < REPEATS + search.varied.executions;
	     seed++) {
		try_seed(audit, &search, seed);
		if (search.failing && search.passing && compared++ < FG_AUDIT_MAX_COMPARISONS &&
		    compare(audit, &search, finding))
			return;
	}
	if (finding->result != FG_AXIS_UNCLEAR)
		conclude(audit, &search, audit->seeded, finding);
}

const struct fg_axis fg_axis_seeds = {
	"seeds",
	"Sort what comes out of a set or a hash map before comparing it. Give random data a fixed seed, and keep the failing case as a test of its own: it may be a real bug.",
	examine,
};
