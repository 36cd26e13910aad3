#include "stats/model/hmm.h"

#include "math/statistics.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* How many steps of earlier series the cache holds, at about 200 bytes each. */
enum { CACHED_STEPS = 1024 };

/* The backward pass multiplies likelihood ratios; this keeps the product finite. */
#define LARGEST_RATIO 1e30

/* A probability for each hidden state. */
struct distribution {
	double steady[FG_RATE_LEVELS], risen[FG_RATE_LEVELS], broken[FG_RATE_LEVELS];
};

/*
 * The executions of one run share its load and its luck, so their failures cluster more than a
 * binomial allows. A beta-binomial with the same mean has that wider spread. Its first parameter is
 * kept at 1 or more, or else a very rare flake would be expected to fail in many cells at once.
 */
double fg_hmm_run_likelihood(const struct fg_priors *priors, long failures, long trials,
			     double rate)
{
	if (rate <= 0)
		return !failures;
	double size = fmax(1 / rate, priors->min_beta_size);

	return fg_beta_binomial(failures, trials, rate * size, (1 - rate) * size);
}

/* The chance that outages alone explain this step's part in mass failures. */
static double outage_chance(const struct fg_priors *priors, const struct fg_hmm_step *step)
{
	if (!step->maybe_incident)
		return 0;
	return priors->outage * pow(priors->further_outage, step->maybe_incident - 1);
}

/*
 * A test that is not broken has a mixture of three causes of failure: its own rate, an outlier and
 * an outage. The last two keep one bad run from being read as a high rate. An outlier fails every
 * trial half of the time, and otherwise any number of them with equal chance.
 */
static struct fg_hmm_emission emission_for(const struct fg_priors *priors,
					   const struct fg_hmm_step *step)
{
	long failures = step->failures, passes = (long)step->trials - failures;
	double if_outlier = failures ? (1.0 / step->trials + !passes) / 2 : 0;
	double outage = outage_chance(priors, step);
	struct fg_hmm_emission emission = { .broken = 1 - priors->broken_passes };

	if (passes)
		emission.broken = priors->broken_passes *
				  pow(priors->broken_passes_again, (double)passes - 1);
	for (int i = 0; i < FG_RATE_LEVELS; i++) {
		double rate = priors->rates[i];
		double outlier = priors->outlier + priors->outlier_per_rate * rate;
		double if_usual = fg_hmm_run_likelihood(priors, failures, step->trials, rate);

		emission.at_rate[i] = (1 - outlier) * if_usual + outlier * if_outlier + outage;
	}
	return emission;
}

static uint32_t find_emission(struct fg_hmm_cache *cache, const struct fg_priors *priors,
			      const struct fg_hmm_step *step)
{
	const uint32_t key[] = { step->trials, step->failures, step->maybe_incident };
	uint32_t number = fg_map_add(&cache->emission_keys, key, sizeof(key));

	if (number == cache->emissions.count)
		FG_PUSH(cache->emissions, emission_for(priors, step));
	return number;
}

double fg_hmm_break_hazard(const struct fg_priors *priors, const struct fg_hmm_step *step,
			   double scope_prior)
{
	double own = step->new_commit ? priors->breaks_at_commit : priors->breaks_unchanged;

	return own * scope_prior + outage_chance(priors, step) * priors->outage_is_break;
}

static double fix_hazard(const struct fg_priors *priors, const struct fg_hmm_step *step)
{
	return step->new_commit ? priors->fixed_at_commit : priors->fixed_unchanged;
}

/* The time for which the daily chances apply before this step. */
static double gap_days(const struct fg_priors *priors, const struct fg_hmm_step *step)
{
	return FG_MIN(FG_MAX(step->days, priors->min_gap_days), priors->max_gap_days);
}

static double jump_hazard(const struct fg_priors *priors, int level, double days)
{
	return (level ? priors->rate_jumps : priors->turns_flaky) * days;
}

static bool is_sharp_rise(const struct fg_priors *priors, int from, int to)
{
	return priors->rates[to] >= priors->rise_rate &&
	       priors->rates[to] >= (double)priors->rise_factor * priors->rates[from];
}

/*
 * The first transition: a rate jumps to 0, or to a level drawn from `rate_weights`. A recent, sharp
 * jump up makes the test `risen`, and it stays so through further jumps while its rate is high.
 *
 * The new level does not depend on the old one, so the probability that leaves all levels is summed
 * and then dealt out. That takes linear time where a transition matrix would take quadratic.
 */
static void jump(struct distribution *state, const struct fg_priors *priors,
		 struct fg_hmm_step *step, double scope_prior)
{
	double leaving[FG_RATE_LEVELS], from_steady = 0, from_risen = 0, fixed = 0, sharp = 0;
	double days = gap_days(priors, step);

	for (int i = 0; i < FG_RATE_LEVELS; i++) {
		double hazard = jump_hazard(priors, i, days);
		double stays_flaky = i ? 1 - priors->jump_is_fix : 1;

		leaving[i] = state->steady[i] * hazard * stays_flaky;
		from_steady += leaving[i];
		from_risen += state->risen[i] * hazard * stays_flaky;
		fixed += (state->steady[i] + state->risen[i]) * hazard * (1 - stays_flaky);
		state->steady[i] *= 1 - hazard;
		state->risen[i] *= 1 - hazard;
	}
	state->steady[0] += fixed;
	for (int to = 1, from = 0; to < FG_RATE_LEVELS; to++) {
		double weight = priors->rate_weights[to];

		while (step->recent && from < to && is_sharp_rise(priors, from, to))
			sharp += leaving[from++];
		step->entering_rise[to] = sharp * weight * scope_prior;
		state->risen[to] += step->entering_rise[to];
		state->steady[to] += fmax(from_steady - sharp, 0) * weight;
		if (priors->rates[to] >= priors->rise_rate)
			state->risen[to] += from_risen * weight;
		else
			state->steady[to] += from_risen * weight;
	}
}

/*
 * The second transition: a rate above 0 moves to a neighbouring level. The flow between two levels
 * is zero when they are in the proportion of `rate_weights` (detailed balance), so with no evidence
 * the distribution relaxes to the prior.
 */
static void drift(double *levels, const struct fg_priors *priors, const struct fg_hmm_step *step)
{
	const double *weights = priors->rate_weights;
	double hazard = fmin(priors->rate_drifts * gap_days(priors, step), priors->max_drift);
	double lower = levels[1];

	for (int i = 1; i + 1 < FG_RATE_LEVELS; i++) {
		double upper = levels[i + 1];
		double flow = hazard * (lower * weights[i + 1] - upper * weights[i]) /
			      (weights[i] + weights[i + 1]);

		levels[i] -= flow;
		levels[i + 1] += flow;
		lower = upper;
	}
}

/* The third transition: a test breaks, or is fixed. Neither changes the rate beneath the break. */
static void break_or_fix(struct distribution *state, const struct fg_priors *priors,
			 struct fg_hmm_step *step, double scope_prior)
{
	double breaks = fg_hmm_break_hazard(priors, step, scope_prior);
	double fixes = fix_hazard(priors, step), all_broke = 0;

	for (int i = 0; i < FG_RATE_LEVELS; i++) {
		double broke = (state->steady[i] + state->risen[i]) * breaks;
		double fixed = state->broken[i] * fixes;

		state->steady[i] += fixed - state->steady[i] * breaks;
		state->risen[i] *= 1 - breaks;
		state->broken[i] += broke - fixed;
		all_broke += broke;
	}
	step->break_onset = all_broke;
}

/* Bayes' rule: weights each state by the likelihood of the step. Returns the normalising sum. */
static double observe(struct distribution *state, const struct fg_hmm_emission *emission)
{
	double scale = 0;

	for (int i = 0; i < FG_RATE_LEVELS; i++) {
		state->steady[i] *= emission->at_rate[i];
		state->risen[i] *= emission->at_rate[i];
		state->broken[i] *= emission->broken;
		scale += state->steady[i] + state->risen[i] + state->broken[i];
	}
	for (int i = 0; i < FG_RATE_LEVELS; i++) {
		state->steady[i] /= scale;
		state->risen[i] /= scale;
		state->broken[i] /= scale;
	}
	return scale;
}

static double mean_rate(const struct distribution *state, const struct fg_priors *priors)
{
	double rate = 0;

	for (int i = 0; i < FG_RATE_LEVELS; i++)
		rate += (state->steady[i] + state->risen[i] + state->broken[i]) * priors->rates[i];
	return rate;
}

/* The forward algorithm, normalised at each step so that long series do not underflow. */
static void forward(struct distribution *state, struct fg_hmm_cache *cache,
		    const struct fg_priors *priors, fg_hmm_series *series, double scope_prior)
{
	double broken = priors->starts_broken * scope_prior;

	for (int i = 0; i < FG_RATE_LEVELS; i++) {
		double share = i ? priors->starts_flaky * priors->rate_weights[i]
				 : 1 - priors->starts_flaky;

		state->steady[i] = (1 - broken) * share;
		state->risen[i] = 0;
		state->broken[i] = broken * share;
	}
	for (size_t t = 0; t < series->count; t++) {
		struct fg_hmm_step *step = &series->items[t];

		step->predicted_rate = mean_rate(state, priors);
		step->emission = find_emission(cache, priors, step);
		step->break_onset = broken;
		if (t) {
			jump(state, priors, step, scope_prior);
			drift(state->steady, priors, step);
			drift(state->risen, priors, step);
			break_or_fix(state, priors, step, scope_prior);
		}
		step->scale = observe(state, &cache->emissions.items[step->emission]);
	}
}

/*
 * The backward half of forward-backward, for only the paths that matter to an onset: those that
 * enter a break or a rise at some step and stay in it to the end. The forward pass left the
 * probability of entering; this multiplies it by the likelihood of staying through all later steps.
 */
static void backward(const struct fg_hmm_cache *cache, const struct fg_priors *priors,
		     fg_hmm_series *series)
{
	double stays_broken = 1, stays_risen[FG_RATE_LEVELS];

	for (int i = 0; i < FG_RATE_LEVELS; i++)
		stays_risen[i] = 1;
	for (size_t t = series->count; t-- > 0;) {
		struct fg_hmm_step *step = &series->items[t];
		const struct fg_hmm_emission *emission = &cache->emissions.items[step->emission];
		double days = gap_days(priors, step);

		stays_broken = fmin(stays_broken * emission->broken / step->scale, LARGEST_RATIO);
		step->break_onset *= stays_broken;
		stays_broken *= 1 - fix_hazard(priors, step);
		step->rise_onset = 0;
		for (int i = 1; i < FG_RATE_LEVELS && step->recent; i++) {
			stays_risen[i] = fmin(stays_risen[i] * emission->at_rate[i] / step->scale,
					      LARGEST_RATIO);
			step->rise_onset += step->entering_rise[i] * stays_risen[i];
			stays_risen[i] *= 1 - jump_hazard(priors, i, days);
		}
	}
}

/*
 * On real histories the model's chance of another failure is right up to the knee and too high
 * above it, because people fix the worst flakes. This parabola lowers that range, and leaves its
 * two ends where they are.
 */
static double calibrate(double chance, double knee)
{
	return chance <= knee ? chance : knee + pow(chance - knee, 2) / (1 - knee);
}

/* The mean number of trials in the latest runs. */
static double usual_trials(const struct fg_priors *priors, const fg_hmm_series *series)
{
	size_t runs = FG_MIN(series->count, (size_t)priors->run_size_sample);
	double trials = 0;

	for (size_t t = series->count - runs; t < series->count; t++)
		trials += series->items[t].trials;
	return runs ? trials / (double)runs : 1;
}

static struct fg_hmm_posterior forward_backward(struct fg_hmm_cache *cache,
						const struct fg_priors *priors,
						fg_hmm_series *series, double scope_prior)
{
	struct distribution state;

	forward(&state, cache, priors, series, scope_prior);
	backward(cache, priors, series);
	struct fg_hmm_posterior posterior = { .rate = mean_rate(&state, priors) };
	double future_trials = usual_trials(priors, series) * priors->horizon_runs;
	double not_risen = 0, fails = 0;

	for (int i = 0; i < FG_RATE_LEVELS; i++) {
		double chance = state.steady[i] + state.broken[i];

		posterior.broken += state.broken[i];
		posterior.risen += state.risen[i];
		posterior.steady += state.steady[i];
		fails += chance * (1 - pow(1 - priors->rates[i], future_trials));
		not_risen += chance;
	}
	posterior.will_fail =
		not_risen > 0 ? calibrate(fails / not_risen, priors->calibration_knee) : 1;
	return posterior;
}

static void make_key(struct fg_buf *key, const fg_hmm_series *series, double scope_prior)
{
	fg_buf_cut(key, 0);
	fg_buf_add(key, &scope_prior, sizeof(scope_prior));
	for (size_t t = 0; t < series->count; t++) {
		const struct fg_hmm_step *step = &series->items[t];
		const uint32_t counts[] = { step->run,	      step->trials,
					    step->failures,   step->maybe_incident,
					    step->new_commit, step->recent };

		fg_buf_add(key, counts, sizeof(counts));
		fg_buf_add(key, &step->days, sizeof(step->days));
	}
}

/* Tests that fail together have equal series, and a mass failure has thousands: hence the cache. */
struct fg_hmm_posterior fg_hmm_infer(struct fg_hmm_cache *cache, const struct fg_priors *priors,
				     fg_hmm_series *series, double scope_prior)
{
	if (!series->count || series->count > CACHED_STEPS)
		return forward_backward(cache, priors, series, scope_prior);
	make_key(&cache->key, series, scope_prior);
	uint32_t number = fg_map_find(&cache->series_keys, cache->key.data, cache->key.length);

	if (number != FG_NONE) {
		const struct fg_hmm_cached_series *known = &cache->series.items[number];

		memcpy(series->items, &cache->steps.items[known->first_step],
		       series->count * sizeof(*series->items));
		return known->posterior;
	}
	struct fg_hmm_posterior posterior = forward_backward(cache, priors, series, scope_prior);

	if (cache->steps.count + series->count > CACHED_STEPS) {
		fg_map_release(&cache->series_keys);
		cache->series.count = cache->steps.count = 0;
	}
	fg_map_add(&cache->series_keys, cache->key.data, cache->key.length);
	FG_PUSH(cache->series, ((struct fg_hmm_cached_series){ posterior, cache->steps.count }));
	for (size_t t = 0; t < series->count; t++)
		FG_PUSH(cache->steps, series->items[t]);
	return posterior;
}

void fg_hmm_cache_release(struct fg_hmm_cache *cache)
{
	fg_map_release(&cache->emission_keys);
	fg_map_release(&cache->series_keys);
	free(cache->emissions.items);
	free(cache->series.items);
	free(cache->steps.items);
	fg_buf_release(&cache->key);
	*cache = (struct fg_hmm_cache){ 0 };
}
