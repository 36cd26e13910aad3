#include "stats/model/hmm.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* How many steps of earlier series the model keeps, at about 250 bytes each. */
enum { CACHED_STEPS = 1024 };

/* The backward pass multiplies likelihood ratios; this keeps the product finite. */
#define LARGEST_RATIO 1e30

/* The logarithms of flaky tests' rates have a normal distribution. */
struct fg_hmm fg_hmm_new(const struct fg_priors *priors)
{
	struct fg_hmm hmm = { .priors = *priors };
	double sum = 0;

	for (int i = 1; i < FG_RATE_LEVELS; i++) {
		double z = log(fg_rate_levels[i] / priors->median_rate) / priors->rate_spread;

		sum += hmm.weights[i] = exp(-z * z / 2);
	}
	for (int i = 1; i < FG_RATE_LEVELS; i++)
		hmm.weights[i] /= sum;
	for (int i = 1; i + 1 < FG_RATE_LEVELS; i++)
		hmm.upward[i] = hmm.weights[i + 1] / (hmm.weights[i] + hmm.weights[i + 1]);
	return hmm;
}

void fg_hmm_release(struct fg_hmm *hmm)
{
	fg_emission_cache_release(&hmm->emissions);
	fg_map_release(&hmm->series_keys);
	free(hmm->series.items);
	free(hmm->steps.items);
	fg_buf_release(&hmm->key);
}

/* The chance of an event that is expected so many times. It never reaches 1. */
static double chance_of(double expected)
{
	return expected / (1 + expected);
}

/* The time for which the daily chances apply before this step. */
static double gap_days(const struct fg_priors *priors, const struct fg_hmm_step *step)
{
	return step->seen.days + priors->days_per_run;
}

static double fixes_per_day(const struct fg_priors *priors, int level)
{
	return level ? priors->flake_fixed : 0;
}

static double jumps_per_day(const struct fg_priors *priors, int level)
{
	return level ? priors->rate_jumps : priors->turns_flaky;
}

/* The chance that a test stays at its level for so many days, apart from drift. */
static double stays(const struct fg_priors *priors, int level, double days)
{
	return 1 / (1 + (jumps_per_day(priors, level) + fixes_per_day(priors, level)) * days);
}

static bool is_sharp_rise(const struct fg_priors *priors, int from, int to)
{
	return fg_rate_levels[to] >= priors->rise_rate &&
	       fg_rate_levels[to] >= (double)priors->rise_factor * fg_rate_levels[from];
}

/*
 * The first transition: a flake is fixed, or a rate jumps to a level drawn from `weights`. A
 * recent, sharp jump up makes the test `risen`, and it stays so through further jumps while its
 * rate is high.
 *
 * The new level does not depend on the old one, so the probability that leaves all levels is summed
 * and then dealt out. That takes linear time where a transition matrix would take quadratic.
 */
static void jump(struct fg_hmm_state *state, const struct fg_hmm *hmm, struct fg_hmm_step *step,
		 double rise_prior)
{
	const struct fg_priors *priors = &hmm->priors;
	double leaving[FG_RATE_LEVELS], from_steady = 0, from_risen = 0, fixed = 0, sharp = 0;
	double days = gap_days(priors, step);

	for (int i = 0; i < FG_RATE_LEVELS; i++) {
		double kept = stays(priors, i, days),
		       jumps = jumps_per_day(priors, i) * days * kept;

		leaving[i] = state->steady[i] * jumps;
		from_steady += leaving[i];
		from_risen += state->risen[i] * jumps;
		fixed += (state->steady[i] + state->risen[i]) * fixes_per_day(priors, i) * days *
			 kept;
		state->steady[i] *= kept;
		state->risen[i] *= kept;
	}
	state->steady[0] += fixed;
	for (int to = 1, from = 0; to < FG_RATE_LEVELS; to++) {
		double weight = hmm->weights[to];

		while (step->seen.recent && from < to && is_sharp_rise(priors, from, to))
			sharp += leaving[from++];
		step->entering_rise[to] = sharp * weight * rise_prior;
		state->risen[to] += step->entering_rise[to];
		state->steady[to] += FG_MAX(from_steady - sharp, 0) * weight;
		if (fg_rate_levels[to] >= priors->rise_rate)
			state->risen[to] += from_risen * weight;
		else
			state->steady[to] += from_risen * weight;
	}
}

/*
 * The second transition: a rate above 0 moves to a neighbouring level. The flow between two levels
 * is zero when they are in the proportion of `weights` (detailed balance), so with no evidence the
 * distribution relaxes to the prior. A level has two neighbours, and may give each at most half.
 */
static void drift(double *levels, const struct fg_hmm *hmm, const struct fg_hmm_step *step)
{
	double hazard = chance_of(2 * hmm->priors.rate_drifts * gap_days(&hmm->priors, step)) / 2;
	double lower = levels[1];

	for (int i = 1; i + 1 < FG_RATE_LEVELS; i++) {
		double upper = levels[i + 1];
		double flow = hazard * (lower * hmm->upward[i] - upper * (1 - hmm->upward[i]));

		levels[i] -= flow;
		levels[i + 1] += flow;
		lower = upper;
	}
}

static double sum_of(const double *levels)
{
	double sum = 0;

	for (int i = 0; i < FG_RATE_LEVELS; i++)
		sum += levels[i];
	return sum;
}

static double mean_rate(const struct fg_hmm_state *state)
{
	double rate = 0;

	for (int i = 0; i < FG_RATE_LEVELS; i++)
		rate += (state->steady[i] + state->risen[i] + state->broken[i]) * fg_rate_levels[i];
	return rate;
}

static double break_hazard(const struct fg_priors *priors, const struct fg_hmm_step *step)
{
	return step->seen.new_commit ? priors->breaks_at_commit : priors->breaks_unchanged;
}

/* A break cannot be seen to end while its cells do not run, and is over once it has none. */
static double mend_hazard(const struct fg_priors *priors, const struct fg_hmm_step *step)
{
	if (!step->seen.evidence.suspect.cells)
		return !step->seen.evidence.absent_suspects;
	return step->seen.new_commit ? priors->fixed_at_commit : priors->fixed_unchanged;
}

/*
 * The third transition, in which a test breaks or is mended, together with Bayes' rule. They are
 * one because a break's first run has another likelihood than its later ones. A break in further
 * cells takes over the onset only if it is the wider one.
 */
static void break_and_observe(struct fg_hmm_state *state, struct fg_hmm *hmm,
			      struct fg_hmm_step *step, double breaks)
{
	const struct fg_priors *priors = &hmm->priors;
	const struct fg_run_evidence *run = &step->seen.evidence;
	const struct fg_emission *emission = fg_emission_of(&hmm->emissions, priors, run);
	double mends = mend_hazard(priors, step);
	bool wider = run->all.red_cells > 2 * run->suspect.red_cells;
	double before = sum_of(state->broken), began = 0;

	for (int i = 0; i < FG_RATE_LEVELS; i++) {
		double mended = state->broken[i] * mends, kept = state->broken[i] - mended;
		double begins = (state->steady[i] + state->risen[i]) * breaks * emission->begins[i];
		double spreads = kept * breaks * emission->spreads[i];

		state->steady[i] = (state->steady[i] * (1 - breaks) + mended) * emission->usual[i];
		state->risen[i] *= (1 - breaks) * emission->usual[i];
		state->broken[i] = kept * (1 - breaks) * emission->goes_on[i] + begins + spreads;
		began += begins + (wider ? spreads : 0);
	}
	double after = sum_of(state->broken);

	step->scale = sum_of(state->steady) + sum_of(state->risen) + after;
	double share = 1 / step->scale;

	step->broken = after * share;
	step->break_onset = began * share;
	step->break_goes_on = before > 0 ? FG_MAX(after - began, 0) * share / before : 0;
	for (int i = 0; i < FG_RATE_LEVELS; i++) {
		state->steady[i] *= share;
		state->risen[i] *= share;
		state->broken[i] *= share;
	}
}

void fg_hmm_advance(struct fg_hmm *hmm, struct fg_hmm_state *state, struct fg_hmm_step *step,
		    bool first, double rise_prior)
{
	const struct fg_priors *priors = &hmm->priors;

	if (first) {
		*state = (struct fg_hmm_state){ .steady = { 1 - priors->starts_flaky } };
		for (int i = 1; i < FG_RATE_LEVELS; i++)
			state->steady[i] = priors->starts_flaky * hmm->weights[i];
	}
	step->predicted_rate = mean_rate(state);
	if (!first) {
		jump(state, hmm, step, rise_prior);
		drift(state->steady, hmm, step);
		if (step->seen.recent)
			drift(state->risen, hmm, step);
	}
	break_and_observe(state, hmm, step,
			  first ? priors->starts_broken : break_hazard(priors, step));
}

/*
 * The backward half of forward-backward, for only the paths that matter to an onset: those that
 * enter a break or a rise at some step and stay in it to the end. The forward pass left the
 * probability of entering; this multiplies it by the likelihood of staying through all later steps.
 */
static void backward(struct fg_hmm *hmm, fg_hmm_series *series)
{
	const struct fg_priors *priors = &hmm->priors;
	double stays_broken = 1, stays_risen[FG_RATE_LEVELS];

	for (int i = 0; i < FG_RATE_LEVELS; i++)
		stays_risen[i] = 1;
	for (size_t t = series->count; t-- > 0;) {
		struct fg_hmm_step *step = &series->items[t];

		step->break_onset *= stays_broken;
		stays_broken = FG_MIN(stays_broken * step->break_goes_on, LARGEST_RATIO);
		step->rise_onset = 0;
		if (!step->seen.recent)
			continue;
		const double *usual =
			fg_emission_of(&hmm->emissions, priors, &step->seen.evidence)->usual;

		for (int i = 1; i < FG_RATE_LEVELS; i++) {
			stays_risen[i] =
				FG_MIN(stays_risen[i] * usual[i] / step->scale, LARGEST_RATIO);
			step->rise_onset += step->entering_rise[i] * stays_risen[i];
			stays_risen[i] *= stays(priors, i, gap_days(priors, step));
		}
	}
}

/* The chance of a flake within the horizon, if nobody fixes it and it runs as it lately has. */
static double forecast(const struct fg_priors *priors, const struct fg_hmm_state *state,
		       const fg_hmm_series *series)
{
	size_t from = series->count - FG_MIN(series->count, (size_t)priors->pace_runs);
	double runs = (double)(series->count - from), trials = 0, days = 0, fails = 0, total = 0;

	for (size_t t = from; t < series->count; t++) {
		trials += series->items[t].seen.evidence.all.trials;
		days += gap_days(priors, &series->items[t]);
	}
	double horizon = fmax(priors->horizon_days / days * runs, priors->least_horizon_runs);

	trials *= fmin(horizon, priors->most_horizon_runs) / runs;
	for (int i = 0; i < FG_RATE_LEVELS; i++) {
		double chance = state->steady[i] + state->broken[i];

		fails += chance * (1 - pow(1 - fg_rate_levels[i], trials));
		total += chance;
	}
	return total > 0 ? fails / total : 1;
}

static struct fg_hmm_posterior forward_backward(struct fg_hmm *hmm, fg_hmm_series *series,
						double rise_prior)
{
	struct fg_hmm_state state;

	for (size_t t = 0; t < series->count; t++)
		fg_hmm_advance(hmm, &state, &series->items[t], !t, rise_prior);
	backward(hmm, series);
	return (struct fg_hmm_posterior){ .broken = sum_of(state.broken),
					  .risen = sum_of(state.risen),
					  .steady = sum_of(state.steady),
					  .will_fail = forecast(&hmm->priors, &state, series),
					  .rate = mean_rate(&state) };
}

/* Tests that fail together have equal series, and a mass failure has thousands: hence the cache. */
struct fg_hmm_posterior fg_hmm_infer(struct fg_hmm *hmm, fg_hmm_series *series, double rise_prior)
{
	if (!series->count)
		return (struct fg_hmm_posterior){ .steady = 1 };
	if (series->count > CACHED_STEPS)
		return forward_backward(hmm, series, rise_prior);
	fg_buf_cut(&hmm->key, 0);
	fg_buf_add(&hmm->key, &rise_prior, sizeof(rise_prior));
	for (size_t t = 0; t < series->count; t++)
		fg_buf_add(&hmm->key, &series->items[t].seen, sizeof(series->items[t].seen));
	uint32_t number = fg_map_find(&hmm->series_keys, hmm->key.data, hmm->key.length);

	if (number != FG_NONE) {
		const struct fg_hmm_cached_series *known = &hmm->series.items[number];

		memcpy(series->items, &hmm->steps.items[known->first_step],
		       series->count * sizeof(*series->items));
		return known->posterior;
	}
	struct fg_hmm_posterior posterior = forward_backward(hmm, series, rise_prior);

	if (hmm->steps.count + series->count > CACHED_STEPS) {
		fg_map_release(&hmm->series_keys);
		hmm->series.count = hmm->steps.count = 0;
	}
	fg_map_add(&hmm->series_keys, hmm->key.data, hmm->key.length);
	FG_PUSH(hmm->series, ((struct fg_hmm_cached_series){ posterior, hmm->steps.count }));
	for (size_t t = 0; t < series->count; t++)
		FG_PUSH(hmm->steps, series->items[t]);
	return posterior;
}
