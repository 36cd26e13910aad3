#include "bisect/search.h"

#include "bisect/belief.h"

#include <math.h>
#include <stdlib.h>

/* How many runs a culprit and each of its parents get, at each step of confirming. */
static const long LEVELS[] = { 3, 7, 15 };

/* From here on a suspect is worth confirming: those runs teach about as much as any others. */
static const double LIKELY = 0.7;

/* With slow builds, a commit that has not run must teach this much more than one that has. */
static const double NEW_BUILD_COST = 1.3;

struct fg_search {
	struct fg_search_terms terms;
	struct fg_belief belief;
	FG_ARRAY(bool) untestable;
	fg_commit_numbers skipped, asked;
};

struct fg_search *fg_search_new(const struct fg_search_terms *terms)
{
	struct fg_search *search = fg_alloc(1, sizeof(*search));

	search->terms = *terms;
	fg_rates_init(&search->belief.rates, terms->before, terms->after);
	return search;
}

void fg_search_free(struct fg_search *search)
{
	fg_belief_release(&search->belief);
	free(search->untestable.items);
	free(search->skipped.items);
	free(search->asked.items);
	free(search);
}

size_t fg_search_add_commit(struct fg_search *search, const size_t *parents, size_t parent_count,
			    bool suspect)
{
	fg_belief_add_commit(&search->belief, parents, parent_count, suspect);
	FG_PUSH(search->untestable, false);
	return search->untestable.count - 1;
}

struct fg_tally fg_search_tally(const struct fg_search *search, size_t commit)
{
	return search->belief.commits.items[commit].own;
}

double fg_search_probability(struct fg_search *search, size_t commit)
{
	fg_belief_weigh(&search->belief);
	return search->belief.commits.items[commit].probability;
}

void fg_search_tell(struct fg_search *search, size_t commit, enum fg_probe_outcome outcome)
{
	for (size_t i = 0; i < search->asked.count; i++)
		if (search->asked.items[i] == commit) {
			search->asked.items[i] = search->asked.items[--search->asked.count];
			break;
		}
	if (outcome != FG_PROBE_UNTESTABLE) {
		fg_belief_count(&search->belief, commit,
				(struct fg_tally){ 1, outcome == FG_PROBE_FAILED });
	} else if (!search->untestable.items[commit]) {
		search->untestable.items[commit] = true;
		FG_PUSH(search->skipped, commit);
	}
}

/* The leader and its parents: the commits whose runs confirm it. */
struct witnesses {
	size_t least_run; /* of those that can still be tested */
	long runs;	  /* its runs, or -1 if there is no such commit */
	bool mixed;	  /* one has both passed and failed */
	bool missing;	  /* one can never have the runs that it needs */
};

static struct witnesses witnesses_of_leader(const struct fg_search *search)
{
	size_t leader = search->belief.leader;
	const fg_commit_numbers *parents = &search->belief.ancestry.items[leader].parents;
	struct witnesses found = { .runs = -1 };

	for (size_t i = 0; i <= parents->count; i++) {
		size_t commit = i ? parents->items[i - 1] : leader;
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

/* The runs that each witness must now reach, or 0 if it is not time to confirm. */
static long level_due(const struct fg_search *search, const struct witnesses *witnesses)
{
	double probability = search->belief.commits.items[search->belief.leader].probability;
	bool in_doubt = witnesses->mixed && probability < search->terms.confidence;

	if (probability < LIKELY && probability < search->terms.confidence)
		return 0;
	for (size_t i = 0; i < (in_doubt ? FG_LENGTH(LEVELS) : 1); i++)
		if (witnesses->runs >= 0 && witnesses->runs < LEVELS[i])
			return LEVELS[i];
	return 0;
}

/* The probability of the leader and of all suspects that no testable commit parts from it. */
static double inseparable(const struct fg_search *search)
{
	const struct fg_belief *belief = &search->belief;
	const struct fg_believed *leader = &belief->commits.items[belief->leader];
	double sum = 0;

	for (size_t other = 0; other < belief->commits.count; other++) {
		/* Testing either of the two parts them, unless it holds the other. */
		size_t first = FG_MIN(other, belief->leader), at = first;

		if (belief->commits.items[other].after.executions != leader->after.executions ||
		    (other != belief->leader && !search->untestable.items[first]))
			continue;
		while (at < belief->commits.count &&
		       (search->untestable.items[at] ||
			fg_ancestry_holds(&belief->ancestry, at, other) ==
				fg_ancestry_holds(&belief->ancestry, at, belief->leader)))
			at++;
		if (at == belief->commits.count)
			sum += belief->commits.items[other].probability;
	}
	return sum;
}

/* Whether commits can be tested both with the leader and without it. */
static bool has_both_sides(const struct fg_search *search)
{
	bool sides[2] = { false, false };

	for (size_t i = 0; i < search->untestable.count; i++)
		if (!search->untestable.items[i])
			sides[fg_ancestry_holds(&search->belief.ancestry, i,
						search->belief.leader)] = true;
	return sides[0] && sides[1];
}

static bool is_hidden(const struct fg_search *search)
{
	double hidden = inseparable(search);

	/* As when the test was added within the range: no run can tell that from no change. */
	if (hidden > 1 - search->terms.confidence && !has_both_sides(search))
		hidden += search->belief.unchanged;
	return hidden >= search->terms.confidence;
}

static struct fg_search_state judge(struct fg_search *search)
{
	struct fg_belief *belief = &search->belief;

	fg_belief_weigh(belief);
	const struct fg_believed *leader = &belief->commits.items[belief->leader];
	struct witnesses witnesses = witnesses_of_leader(search);
	struct fg_search_state state = { .leader = belief->leader,
					 .unchanged = belief->unchanged,
					 .runs = belief->all.executions,
					 .before = fg_belief_before(belief, belief->leader),
					 .after = leader->after };

	if (belief->unchanged >= search->terms.confidence)
		state.result = FG_SEARCH_NO_CULPRIT;
	else if (leader->probability >= search->terms.confidence && !witnesses.missing &&
		 !level_due(search, &witnesses))
		state.result = FG_SEARCH_CULPRIT;
	else if (witnesses.missing)
		state.blocked = is_hidden(search);
	state.blocked |= state.result == FG_SEARCH_UNDECIDED &&
			 search->skipped.count == belief->commits.count;
	return state;
}

/* The bound depends on where the rise would be, so this is the widest over the suspects. */
static double possible_rise(const struct fg_belief *belief)
{
	struct fg_tally last = { -1, -1 };
	double widest = 0;

	for (size_t i = 0; i < belief->commits.count; i++) {
		const struct fg_believed *commit = &belief->commits.items[i];

		if (!commit->suspect || fg_same_tally(commit->after, last))
			continue;
		last = commit->after;
		widest = fmax(widest, fg_possible_rise(fg_belief_before(belief, i), last));
	}
	return widest;
}

struct fg_search_state fg_search_state(struct fg_search *search)
{
	struct fg_search_state state = judge(search);

	if (state.result == FG_SEARCH_NO_CULPRIT)
		state.possible_rise = possible_rise(&search->belief);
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
	return search->terms.slow_builds ? chance / NEW_BUILD_COST : chance;
}

static bool choose(struct fg_search *search, struct fg_probe *probe)
{
	struct fg_belief *belief = &search->belief;
	double best = -1;

	fg_belief_foresee(belief);
	struct witnesses witnesses = witnesses_of_leader(search);

	*probe = (struct fg_probe){ witnesses.least_run, level_due(search, &witnesses) };
	if (probe->level)
		return true;
	for (size_t i = 0; i < belief->commits.count; i++) {
		if (search->untestable.items[i])
			continue;
		double worth = belief->commits.items[i].gain * chance_testable(search, i);

		if (worth > best) {
			best = worth;
			probe->commit = i;
		}
	}
	return best >= 0;
}

static bool is_over(struct fg_search *search)
{
	struct fg_search_state state = judge(search);

	return state.result != FG_SEARCH_UNDECIDED || state.blocked ||
	       state.runs >= search->terms.max_runs;
}

bool fg_search_next(struct fg_search *search, struct fg_probe *probe)
{
	if (is_over(search))
		return false;
	size_t count = search->asked.count;
	long *guesses = fg_alloc(count + 1, sizeof(long));

	/* Look past the runs under way by supposing that each ends the likelier way. */
	for (size_t i = 0; i < count; i++) {
		size_t commit = search->asked.items[i];

		fg_belief_foresee(&search->belief);
		guesses[i] = search->belief.commits.items[commit].fails > 0.5;
		fg_belief_count(&search->belief, commit, (struct fg_tally){ 1, guesses[i] });
	}
	bool found = !is_over(search) && choose(search, probe);

	for (size_t i = 0; i < count; i++)
		fg_belief_count(&search->belief, search->asked.items[i],
				(struct fg_tally){ -1, -guesses[i] });
	free(guesses);
	if (found)
		FG_PUSH(search->asked, probe->commit);
	return found;
}
