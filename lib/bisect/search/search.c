#include "bisect/search/search.h"

#include "bisect/search/posterior.h"

#include <math.h>
#include <stdlib.h>

/* How many runs a culprit and each of its parents get, at each step of confirming. */
static const long LEVELS[] = { 3, 7, 15 };

/* From this probability on, runs that confirm a suspect are about as informative as any others. */
static const double LIKELY = 0.7;

/* With slow builds, a commit that has not been built must be this much more informative. */
static const double NEW_BUILD_COST = 1.3;

struct fg_search {
	bool bad_end_failed;
	struct fg_search_options options;
	struct fg_posterior posterior;
	FG_ARRAY(bool) untestable;
	fg_ancestry_indexes skipped, asked;
};

struct fg_search *fg_search_new(const struct fg_search_options *options)
{
	struct fg_search *search = fg_alloc(1, sizeof(*search));

	search->options = *options;
	fg_rate_prior_init(&search->posterior.rates, options->before, options->after);
	return search;
}

void fg_search_free(struct fg_search *search)
{
	fg_posterior_release(&search->posterior);
	free(search->untestable.items);
	free(search->skipped.items);
	free(search->asked.items);
	free(search);
}

size_t fg_search_add_commit(struct fg_search *search, const size_t *parents, size_t parent_count,
			    bool suspect)
{
	fg_posterior_add_commit(&search->posterior, parents, parent_count, suspect);
	FG_PUSH(search->untestable, false);
	return search->untestable.count - 1;
}

struct fg_tally fg_search_tally(const struct fg_search *search, size_t commit)
{
	return search->posterior.commits.items[commit].own;
}

double fg_search_probability(struct fg_search *search, size_t commit)
{
	fg_posterior_update(&search->posterior);
	return search->posterior.commits.items[commit].probability;
}

void fg_search_report(struct fg_search *search, size_t commit, enum fg_search_outcome outcome)
{
	for (size_t i = 0; i < search->asked.count; i++)
		if (search->asked.items[i] == commit) {
			search->asked.items[i] = search->asked.items[--search->asked.count];
			break;
		}
	search->bad_end_failed |=
		outcome == FG_PROBE_FAILED && commit == search->posterior.commits.count - 1;
	if (outcome != FG_PROBE_UNTESTABLE) {
		fg_posterior_add_runs(&search->posterior, commit,
				      (struct fg_tally){ 1, outcome == FG_PROBE_FAILED });
	} else if (!search->untestable.items[commit]) {
		search->untestable.items[commit] = true;
		FG_PUSH(search->skipped, commit);
	}
}

/* The progress of confirming the likeliest suspect, which takes runs of it and of its parents. */
struct confirmation {
	size_t least_run; /* the testable one with the fewest runs */
	long runs;	  /* its runs, or -1 if there is no such commit */
	bool mixed;	  /* one has both passed and failed */
	bool missing;	  /* one can never have the runs that it needs */
};

static struct confirmation confirmation_of_likeliest(const struct fg_search *search)
{
	size_t likeliest = search->posterior.likeliest;
	const fg_ancestry_indexes *parents = &search->posterior.ancestry.items[likeliest].parents;
	struct confirmation found = { .runs = -1 };

	for (size_t i = 0; i <= parents->count; i++) {
		size_t commit = i ? parents->items[i - 1] : likeliest;
		struct fg_tally own = fg_search_tally(search, commit);

		found.mixed |= own.failures && own.failures < own.executions;
		if (search->untestable.items[commit]) {
			found.missing |= own.executions < LEVELS[0];
		} else if (found.runs < 0 || own.executions < found.runs) {
			found.least_run = commit;
			found.runs = own.executions;
		}
	}
	return found;
}

/* The runs that each of those commits must now reach, or 0 if it is not time to confirm. */
static long level_due(const struct fg_search *search, const struct confirmation *confirmation)
{
	double probability =
		search->posterior.commits.items[search->posterior.likeliest].probability;
	bool in_doubt = confirmation->mixed && probability < search->options.confidence;

	if (probability < LIKELY && probability < search->options.confidence)
		return 0;
	for (size_t i = 0; i < (in_doubt ? FG_LENGTH(LEVELS) : 1); i++)
		if (confirmation->runs >= 0 && confirmation->runs < LEVELS[i])
			return LEVELS[i];
	return 0;
}

/* The probability of the likeliest suspect and of all that no testable commit separates from it. */
static double inseparable(const struct fg_search *search)
{
	const struct fg_posterior *posterior = &search->posterior;
	const struct fg_posterior_commit *likeliest =
		&posterior->commits.items[posterior->likeliest];
	double sum = 0;

	for (size_t other = 0; other < posterior->commits.count; other++) {
		/* Testing the earlier of the two separates them, so it must be untestable. */
		size_t first = FG_MIN(other, posterior->likeliest), at = first;

		if (posterior->commits.items[other].after.executions !=
			    likeliest->after.executions ||
		    (other != posterior->likeliest && !search->untestable.items[first]))
			continue;
		while (at < posterior->commits.count &&
		       (search->untestable.items[at] ||
			fg_ancestry_contains(&posterior->ancestry, at, other) ==
				fg_ancestry_contains(&posterior->ancestry, at,
						     posterior->likeliest)))
			at++;
		if (at == posterior->commits.count)
			sum += posterior->commits.items[other].probability;
	}
	return sum;
}

/* Whether commits can be tested both with the likeliest suspect and without it. */
static bool has_both_sides(const struct fg_search *search)
{
	bool sides[2] = { false, false };

	for (size_t i = 0; i < search->untestable.count; i++)
		if (!search->untestable.items[i])
			sides[fg_ancestry_contains(&search->posterior.ancestry, i,
						   search->posterior.likeliest)] = true;
	return sides[0] && sides[1];
}

static bool is_hidden(const struct fg_search *search)
{
	double hidden = inseparable(search);

	/* As when the test was added within the range: no run can tell that from no change. */
	if (hidden > 1 - search->options.confidence && !has_both_sides(search))
		hidden += search->posterior.unchanged;
	return hidden >= search->options.confidence;
}

static struct fg_search_state current_state(struct fg_search *search)
{
	struct fg_posterior *posterior = &search->posterior;

	fg_posterior_update(posterior);
	const struct fg_posterior_commit *likeliest =
		&posterior->commits.items[posterior->likeliest];
	struct confirmation confirmation = confirmation_of_likeliest(search);
	struct fg_search_state state = { .likeliest = posterior->likeliest,
					 .unchanged = posterior->unchanged,
					 .runs = posterior->all.executions,
					 .before = fg_posterior_runs_before(posterior,
									    posterior->likeliest),
					 .after = likeliest->after };

	if (posterior->unchanged >= search->options.confidence)
		state.result = FG_SEARCH_NO_CULPRIT;
	else if (likeliest->probability >= search->options.confidence && !confirmation.missing &&
		 !level_due(search, &confirmation))
		state.result = FG_SEARCH_CULPRIT;
	else if (confirmation.missing)
		state.blocked = is_hidden(search);
	state.blocked |= state.result == FG_SEARCH_UNDECIDED &&
			 search->skipped.count == posterior->commits.count;
	return state;
}

/* The bound depends on where the rise would be, so this is the widest over the suspects. */
static double possible_rise(const struct fg_posterior *posterior)
{
	struct fg_tally last = { -1, -1 };
	double widest = 0;

	for (size_t i = 0; i < posterior->commits.count; i++) {
		const struct fg_posterior_commit *commit = &posterior->commits.items[i];

		if (!commit->suspect || fg_same_tally(commit->after, last))
			continue;
		last = commit->after;
		widest = fmax(widest,
			      fg_rate_possible_rise(fg_posterior_runs_before(posterior, i), last));
	}
	return widest;
}

struct fg_search_state fg_search_state(struct fg_search *search)
{
	struct fg_search_state state = current_state(search);

	if (state.result == FG_SEARCH_NO_CULPRIT)
		state.possible_rise = possible_rise(&search->posterior);
	return state;
}

/* A broken build tends to last, so the neighbours of an untestable commit probably are too. */
static double chance_testable(const struct fg_search *search, size_t commit)
{
	double chance = 1;

	if (fg_search_tally(search, commit).executions)
		return 1;
	for (size_t i = 0; i < search->skipped.count; i++) {
		double distance = fabs((double)commit - (double)search->skipped.items[i]);

		chance *= distance / (distance + 1);
	}
	return search->options.slow_builds ? chance / NEW_BUILD_COST : chance;
}

static bool choose(struct fg_search *search, struct fg_search_probe *probe)
{
	struct fg_posterior *posterior = &search->posterior;
	size_t bad_end = posterior->commits.count - 1;
	double best = -1;

	*probe = (struct fg_search_probe){ .commit = bad_end };
	if (search->options.bad_end_first && !search->bad_end_failed &&
	    !search->untestable.items[bad_end])
		return true;
	fg_posterior_predict(posterior);
	struct confirmation confirmation = confirmation_of_likeliest(search);

	*probe = (struct fg_search_probe){ confirmation.least_run,
					   level_due(search, &confirmation) };
	if (probe->level)
		return true;
	for (size_t i = 0; i < posterior->commits.count; i++) {
		if (search->untestable.items[i])
			continue;
		double value = posterior->commits.items[i].gain * chance_testable(search, i);

		if (value > best) {
			best = value;
			probe->commit = i;
		}
	}
	return best >= 0;
}

static bool is_over(struct fg_search *search)
{
	struct fg_search_state state = current_state(search);

	return state.result != FG_SEARCH_UNDECIDED || state.blocked ||
	       state.runs >= search->options.max_runs;
}

bool fg_search_next(struct fg_search *search, struct fg_search_probe *probe)
{
	if (is_over(search))
		return false;
	size_t count = search->asked.count;
	long *guesses = fg_alloc(count + 1, sizeof(long));

	/* Look past the runs under way by supposing that each ends the likelier way. */
	for (size_t i = 0; i < count; i++) {
		size_t commit = search->asked.items[i];

		fg_posterior_predict(&search->posterior);
		guesses[i] = search->posterior.commits.items[commit].fail_chance > 0.5;
		fg_posterior_add_runs(&search->posterior, commit,
				      (struct fg_tally){ 1, guesses[i] });
	}
	bool found = !is_over(search) && choose(search, probe);

	for (size_t i = 0; i < count; i++)
		fg_posterior_add_runs(&search->posterior, search->asked.items[i],
				      (struct fg_tally){ -1, -guesses[i] });
	free(guesses);
	if (found)
		FG_PUSH(search->asked, probe->commit);
	return found;
}
