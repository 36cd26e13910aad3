#include "bisect/search/posterior.h"

#include <math.h>
#include <stdlib.h>

void fg_posterior_add_commit(struct fg_posterior *posterior, const size_t *parents,
			     size_t parent_count, bool suspect)
{
	fg_ancestry_add(&posterior->ancestry, parents, parent_count);
	FG_PUSH(posterior->commits, (struct fg_posterior_commit){ .suspect = suspect });
	posterior->suspects += suspect;
}

void fg_posterior_release(struct fg_posterior *posterior)
{
	fg_ancestry_release(&posterior->ancestry);
	free(posterior->commits.items);
}

void fg_posterior_add_runs(struct fg_posterior *posterior, size_t commit, struct fg_tally runs)
{
	fg_tally_add(&posterior->all, runs);
	fg_tally_add(&posterior->commits.items[commit].own, runs);
	for (size_t i = 0; i <= commit; i++)
		if (fg_ancestry_contains(&posterior->ancestry, commit, i))
			fg_tally_add(&posterior->commits.items[i].after, runs);
	posterior->up_to_date = false;
}

struct fg_tally fg_posterior_runs_before(const struct fg_posterior *posterior, size_t commit)
{
	struct fg_tally after = posterior->commits.items[commit].after;

	return (struct fg_tally){ posterior->all.executions - after.executions,
				  posterior->all.failures - after.failures };
}

/* Returns the greatest log_weight. Neighbours that no run has separated share one fit. */
static double fit_suspects(struct fg_posterior *posterior)
{
	const struct fg_posterior_commit *last = NULL;
	double most = -INFINITY;

	for (size_t i = 0; i < posterior->commits.count; i++) {
		struct fg_posterior_commit *commit = &posterior->commits.items[i];

		if (!commit->suspect)
			continue;
		if (last && fg_same_tally(last->after, commit->after))
			commit->fit = last->fit;
		else
			commit->fit = fg_rate_fit_change(&posterior->rates,
							 fg_posterior_runs_before(posterior, i),
							 commit->after);
		if (!last || commit->fit.log_weight > most) {
			most = commit->fit.log_weight;
			posterior->likeliest = i;
		}
		last = commit;
	}
	return most;
}

void fg_posterior_update(struct fg_posterior *posterior)
{
	if (posterior->up_to_date)
		return;
	posterior->no_change = fg_rate_fit_no_change(&posterior->rates, posterior->all);
	double most = fmax(fit_suspects(posterior), posterior->no_change.log_weight);
	double sum = posterior->unchanged = exp(posterior->no_change.log_weight - most);

	for (size_t i = 0; i < posterior->commits.count; i++) {
		struct fg_posterior_commit *commit = &posterior->commits.items[i];

		commit->probability = commit->suspect ? exp(commit->fit.log_weight - most) /
								(double)posterior->suspects
						      : 0;
		sum += commit->probability;
	}
	posterior->unchanged /= sum;
	for (size_t i = 0; i < posterior->commits.count; i++)
		posterior->commits.items[i].probability /= sum;
	posterior->up_to_date = true;
}

static double identity(double rate)
{
	return rate;
}

static double entropy(double rate)
{
	return -rate * log(rate) - (1 - rate) * log1p(-rate);
}

/* For each commit, the mean over all hypotheses of `measure` of the rate that each gives it. */
static double *expected_values(const struct fg_posterior *posterior, double (*measure)(double))
{
	size_t count = posterior->commits.count;
	double *steps = fg_alloc(count, sizeof(double)), *means = fg_alloc(count, sizeof(double));
	double at_good_end = posterior->unchanged * measure(posterior->no_change.before);
	struct fg_rate_fit last = { 0 };
	double before = 0, after = 0;

	for (size_t i = 0; i < count; i++) {
		const struct fg_posterior_commit *commit = &posterior->commits.items[i];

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
	fg_ancestry_sum(&posterior->ancestry, steps, means);
	for (size_t i = 0; i < count; i++)
		means[i] += at_good_end;
	free(steps);
	return means;
}

/*
 * The gain is the mutual information of a run's outcome and the culprit: the outcome's entropy,
 * less the entropy that it would still have if the culprit were known.
 */
void fg_posterior_predict(struct fg_posterior *posterior)
{
	fg_posterior_update(posterior);
	double *fail_chance = expected_values(posterior, identity),
	       *noise = expected_values(posterior, entropy);

	for (size_t i = 0; i < posterior->commits.count; i++) {
		posterior->commits.items[i].fail_chance = fail_chance[i];
		posterior->commits.items[i].gain = fmax(entropy(fail_chance[i]) - noise[i], 0);
	}
	free(fail_chance);
	free(noise);
}
