#include "bisect/belief.h"

#include <math.h>
#include <stdlib.h>

void fg_belief_add_commit(struct fg_belief *belief, const size_t *parents, size_t parent_count,
			  bool suspect)
{
	fg_ancestry_add(&belief->ancestry, parents, parent_count);
	FG_PUSH(belief->commits, (struct fg_believed){ .suspect = suspect });
	belief->suspects += suspect;
}

void fg_belief_release(struct fg_belief *belief)
{
	fg_ancestry_release(&belief->ancestry);
	free(belief->commits.items);
}

void fg_belief_count(struct fg_belief *belief, size_t commit, struct fg_tally runs)
{
	fg_tally_add(&belief->all, runs);
	fg_tally_add(&belief->commits.items[commit].own, runs);
	for (size_t i = 0; i <= commit; i++)
		if (fg_ancestry_holds(&belief->ancestry, commit, i))
			fg_tally_add(&belief->commits.items[i].after, runs);
	belief->weighed = false;
}

struct fg_tally fg_belief_before(const struct fg_belief *belief, size_t commit)
{
	struct fg_tally after = belief->commits.items[commit].after;

	return (struct fg_tally){ belief->all.executions - after.executions,
				  belief->all.failures - after.failures };
}

/* Returns the greatest log_weight. Neighbours that no run has parted share one fit. */
static double fit_suspects(struct fg_belief *belief)
{
	const struct fg_believed *last = NULL;
	double most = -INFINITY;

	for (size_t i = 0; i < belief->commits.count; i++) {
		struct fg_believed *commit = &belief->commits.items[i];

		if (!commit->suspect)
			continue;
		if (last && fg_same_tally(last->after, commit->after))
			commit->fit = last->fit;
		else
			commit->fit = fg_rates_fit_change(
				&belief->rates, fg_belief_before(belief, i), commit->after);
		if (!last || commit->fit.log_weight > most) {
			most = commit->fit.log_weight;
			belief->leader = i;
		}
		last = commit;
	}
	return most;
}

void fg_belief_weigh(struct fg_belief *belief)
{
	if (belief->weighed)
		return;
	belief->no_change = fg_rates_fit_no_change(&belief->rates, belief->all);
	double most = fmax(fit_suspects(belief), belief->no_change.log_weight);
	double sum = belief->unchanged = exp(belief->no_change.log_weight - most);

	for (size_t i = 0; i < belief->commits.count; i++) {
		struct fg_believed *commit = &belief->commits.items[i];

		commit->probability = commit->suspect ? exp(commit->fit.log_weight - most) /
								(double)belief->suspects
						      : 0;
		sum += commit->probability;
	}
	belief->unchanged /= sum;
	for (size_t i = 0; i < belief->commits.count; i++)
		belief->commits.items[i].probability /= sum;
	belief->weighed = true;
}

static double itself(double rate)
{
	return rate;
}

static double entropy(double rate)
{
	return -rate * log(rate) - (1 - rate) * log1p(-rate);
}

/* For each commit, the mean over all hypotheses of `measure` of the rate that each gives it. */
static double *expect(const struct fg_belief *belief, double (*measure)(double))
{
	size_t count = belief->commits.count;
	double *steps = fg_alloc(count, sizeof(double)), *means = fg_alloc(count, sizeof(double));
	double at_good_end = belief->unchanged * measure(belief->no_change.before);
	struct fg_fit last = { 0 };
	double before = 0, after = 0;

	for (size_t i = 0; i < count; i++) {
		const struct fg_believed *commit = &belief->commits.items[i];

		if (commit->probability <= 0)
			continue;
		if (commit->fit.before != last.before || commit->fit.after != last.after) {
			last = commit->fit;
			before = measure(last.before);
			after = measure(last.after);
		}
		at_good_end += commit->probability * before;
		steps[i] = commit->probability * (after - before);
	}
	fg_ancestry_sum(&belief->ancestry, steps, means);
	for (size_t i = 0; i < count; i++)
		means[i] += at_good_end;
	free(steps);
	return means;
}

/* The mutual information of a run and the culprit: the doubt in the run, less its mere noise. */
void fg_belief_foresee(struct fg_belief *belief)
{
	fg_belief_weigh(belief);
	double *fails = expect(belief, itself), *noise = expect(belief, entropy);

	for (size_t i = 0; i < belief->commits.count; i++) {
		belief->commits.items[i].fails = fails[i];
		belief->commits.items[i].gain = fmax(entropy(fails[i]) - noise[i], 0);
	}
	free(fails);
	free(noise);
}
