#include "stats/model/hmm.h"

#include "math/statistics.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* The rates that a test can have, and how common each is among tests that flake at all. */
static const double rates[FG_RATES] = { 0,    0.0005, 0.001, 0.002, 0.004, 0.008, 0.016, 0.032,
					0.06, 0.1,    0.16,  0.25,  0.4,   0.6,	  0.8 };
static const double commonness[FG_RATES] = { 0,	   0.10, 0.12, 0.13, 0.13, 0.12,  0.10, 0.08,
					     0.06, 0.05, 0.04, 0.03, 0.02, 0.012, 0.008 };

/* Before the first run. */
static const double flaky_at_first = 0.14, broken_at_first = 0.01;

/* Per day: a rate jumps to any other or to zero, or drifts to the next one up or down. */
static const double turns_flaky = 0.001, rate_changes = 0.01, change_is_fix = 0.15, drifts = 0.15;

/* Per run, at a new commit and on an unchanged one. */
static const double breaks_at_commit = 0.0005, breaks_unchanged = 0.0001;
static const double mends_at_commit = 0.15, mends_unchanged = 0.03;

/* A blip is one run in which something else fails the test, in any number of its cells. */
static const double blip = 0.0003, blip_per_rate = 0.02;

/* An outage takes down one job, and now and then another. Some are the start of a mass break. */
static const double outage = 0.01, further_outage = 0.05, outage_lasts = 0.02;

/* A broken test passes once by a fluke, and more than once by a rarer one. */
static const double fluke = 0.01, further_fluke = 0.1;

/* How many steps of earlier series are remembered, at about 200 bytes each. */
enum { REMEMBERED_STEPS = 1024 };

struct state {
	double steady[FG_RATES];
	double risen[FG_RATES];	 /* reached by a sharp rise in the recent days */
	double broken[FG_RATES]; /* by the rate to which it will return */
};

/* Failures in one run share its load and its luck, so their count spreads more than a binomial. */
double fg_hmm_run_likelihood(long failures, long trials, double rate)
{
	if (rate <= 0)
		return !failures;
	double weight = fmax(1 / rate, 8);

	return fg_beta_binomial(failures, trials, rate * weight, (1 - rate) * weight);
}

static double outage_chance(const struct fg_hmm_step *step)
{
	return step->maybe_incident ? outage * pow(further_outage, step->maybe_incident - 1) : 0;
}

static struct fg_hmm_emission emission_for(const struct fg_hmm_step *step)
{
	long failures = step->failures, passes = (long)step->trials - failures;
	double in_blip = failures ? (1.0 / step->trials + !passes) / 2 : 0;
	struct fg_hmm_emission emission = {
		.broken = passes ? fluke * pow(further_fluke, (double)passes - 1) : 1 - fluke,
	};

	for (int i = 0; i < FG_RATES; i++) {
		double blips = blip + blip_per_rate * rates[i];

		emission.at_rate[i] =
			(1 - blips) * fg_hmm_run_likelihood(failures, step->trials, rates[i]) +
			blips * in_blip + outage_chance(step);
	}
	return emission;
}

static uint32_t find_emission(struct fg_hmm *model, const struct fg_hmm_step *step)
{
	const uint32_t key[] = { step->trials, step->failures, step->maybe_incident };
	uint32_t number = fg_map_add(&model->counts, key, sizeof(key));

	if (number == model->emissions.count)
		FG_PUSH(model->emissions, emission_for(step));
	return number;
}

double fg_hmm_break_hazard(const struct fg_hmm_step *step, double scope_prior)
{
	return (step->new_commit ? breaks_at_commit : breaks_unchanged) * scope_prior +
	       outage_chance(step) * outage_lasts;
}

static double mend_hazard(const struct fg_hmm_step *step)
{
	return step->new_commit ? mends_at_commit : mends_unchanged;
}

/* Runs minutes apart can still differ in their code, and a long pause forgets only so much. */
static double elapsed(const struct fg_hmm_step *step)
{
	return fmin(fmax(step->days, 0.05), 10);
}

static double change_hazard(const struct fg_hmm_step *step, int rate)
{
	return (rate ? rate_changes : turns_flaky) * elapsed(step);
}

static bool is_sharp(const struct fg_hmm *model, int from, int to)
{
	return rates[to] >= model->rise_rate &&
	       rates[to] >= (double)model->rise_factor * rates[from];
}

static void change_rates(const struct fg_hmm *model, struct state *state, struct fg_hmm_step *step,
			 double scope_prior)
{
	double leaving[FG_RATES], all = 0, again = 0, fixed = 0, sharp = 0;

	for (int i = 0; i < FG_RATES; i++) {
		double hazard = change_hazard(step, i), stays_flaky = i ? 1 - change_is_fix : 1;

		leaving[i] = state->steady[i] * hazard * stays_flaky;
		all += leaving[i];
		again += state->risen[i] * hazard * stays_flaky;
		fixed += (state->steady[i] + state->risen[i]) * hazard * (1 - stays_flaky);
		state->steady[i] *= 1 - hazard;
		state->risen[i] *= 1 - hazard;
	}
	state->steady[0] += fixed;
	for (int to = 1, from = 0; to < FG_RATES; to++) {
		while (step->recent && from < to && is_sharp(model, from, to))
			sharp += leaving[from++];
		step->entering[to] = sharp * commonness[to] * scope_prior;
		state->risen[to] += step->entering[to];
		state->steady[to] += fmax(all - sharp, 0) * commonness[to];
		*(rates[to] >= model->rise_rate ? &state->risen[to] : &state->steady[to]) +=
			again * commonness[to];
	}
}

/* The flow between neighbours is zero when they are as common as the prior says. */
static void drift(double *mass, const struct fg_hmm_step *step)
{
	double hazard = fmin(drifts * elapsed(step), 0.3), lower = mass[1];

	for (int i = 1; i + 1 < FG_RATES; i++) {
		double upper = mass[i + 1];
		double flow = hazard * (lower * commonness[i + 1] - upper * commonness[i]) /
			      (commonness[i] + commonness[i + 1]);

		mass[i] -= flow;
		mass[i + 1] += flow;
		lower = upper;
	}
}

static void break_and_mend(struct state *state, struct fg_hmm_step *step, double scope_prior)
{
	double breaks = fg_hmm_break_hazard(step, scope_prior);

	step->broke = 0;
	for (int i = 0; i < FG_RATES; i++) {
		double broke = (state->steady[i] + state->risen[i]) * breaks;
		double in_fixed_break = state->broken[i] * mend_hazard(step);

		state->steady[i] += in_fixed_break - state->steady[i] * breaks;
		state->risen[i] *= 1 - breaks;
		state->broken[i] += broke - in_fixed_break;
		step->broke += broke;
	}
}

static void observe(struct state *state, struct fg_hmm_step *step,
		    const struct fg_hmm_emission *emission)
{
	step->scale = 0;
	for (int i = 0; i < FG_RATES; i++) {
		state->steady[i] *= emission->at_rate[i];
		state->risen[i] *= emission->at_rate[i];
		state->broken[i] *= emission->broken;
		step->scale += state->steady[i] + state->risen[i] + state->broken[i];
	}
	for (int i = 0; i < FG_RATES; i++) {
		state->steady[i] /= step->scale;
		state->risen[i] /= step->scale;
		state->broken[i] /= step->scale;
	}
}

static double expected_rate(const struct state *state)
{
	double rate = 0;

	for (int i = 0; i < FG_RATES; i++)
		rate += (state->steady[i] + state->risen[i] + state->broken[i]) * rates[i];
	return rate;
}

/* Going back from today: what entered a state at a step, times the chance that it is still there.
 */
static void place_changes(const struct fg_hmm *model, fg_series *series)
{
	double still_broken = 1, still_risen[FG_RATES];

	for (int i = 0; i < FG_RATES; i++)
		still_risen[i] = 1;
	for (size_t t = series->count; t-- > 0;) {
		struct fg_hmm_step *step = &series->items[t];
		const struct fg_hmm_emission *emission = &model->emissions.items[step->emission];

		still_broken = fmin(still_broken * emission->broken / step->scale, 1e30);
		step->broke *= still_broken;
		still_broken *= 1 - mend_hazard(step);
		step->rose = 0;
		for (int i = 1; i < FG_RATES && step->recent; i++) {
			still_risen[i] =
				fmin(still_risen[i] * emission->at_rate[i] / step->scale, 1e30);
			step->rose += step->entering[i] * still_risen[i];
			still_risen[i] *= 1 - change_hazard(step, i);
		}
	}
}

/*
 * On real history the model's chances hold up to about three in four, and above that are too high:
 * it does not foresee that somebody will fix the test. This bends the top of the scale down.
 */
static double calibrated(double chance)
{
	const double knee = 0.75;

	return chance <= knee ? chance : knee + pow(chance - knee, 2) / (1 - knee);
}

static struct fg_hmm_posterior conclude(const struct state *state, const fg_series *series)
{
	struct fg_hmm_posterior posterior = { .rate = expected_rate(state) };
	double trials = 0, counted = 0, calm = 0;

	for (size_t t = series->count; t > 0 && counted < 20; t--, counted++)
		trials += series->items[t - 1].trials;
	trials = counted ? trials / counted : 1;
	for (int i = 0; i < FG_RATES; i++) {
		double mass = state->steady[i] + state->broken[i];

		posterior.broken += state->broken[i];
		posterior.risen += state->risen[i];
		posterior.steady += state->steady[i];
		posterior.will_fail += mass * (1 - pow(1 - rates[i], trials * FG_HORIZON));
		calm += mass;
	}
	posterior.will_fail = calm > 0 ? calibrated(posterior.will_fail / calm) : 1;
	return posterior;
}

static struct fg_hmm_posterior weigh(struct fg_hmm *model, fg_series *series, double scope_prior)
{
	struct state state = { 0 };
	double broken = broken_at_first * scope_prior;

	for (int i = 0; i < FG_RATES; i++) {
		double share = i ? flaky_at_first * commonness[i] : 1 - flaky_at_first;

		state.steady[i] = (1 - broken) * share;
		state.broken[i] = broken * share;
	}
	for (size_t t = 0; t < series->count; t++) {
		struct fg_hmm_step *step = &series->items[t];

		step->rate = expected_rate(&state);
		step->emission = find_emission(model, step);
		step->broke = broken;
		if (t) {
			change_rates(model, &state, step, scope_prior);
			drift(state.steady, step);
			drift(state.risen, step);
			break_and_mend(&state, step, scope_prior);
		}
		observe(&state, step, &model->emissions.items[step->emission]);
	}
	place_changes(model, series);
	return conclude(&state, series);
}

static void make_key(struct fg_buf *key, const fg_series *series, double scope_prior)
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

/* Tests that fail together have the same series, and after a mass failure they are thousands. */
struct fg_hmm_posterior fg_hmm_infer(struct fg_hmm *model, fg_series *series, double scope_prior)
{
	if (!series->count)
		return weigh(model, series, scope_prior);
	make_key(&model->key, series, scope_prior);
	uint32_t number = fg_map_find(&model->series_keys, model->key.data, model->key.length);

	if (number != FG_NONE) {
		const struct fg_hmm_cached_series *known = &model->weighed.items[number];

		memcpy(series->items, &model->weighed_steps.items[known->first],
		       series->count * sizeof(*series->items));
		return known->posterior;
	}
	struct fg_hmm_posterior posterior = weigh(model, series, scope_prior);

	if (series->count > REMEMBERED_STEPS)
		return posterior;
	if (model->weighed_steps.count + series->count > REMEMBERED_STEPS) {
		fg_map_release(&model->series_keys);
		model->weighed.count = model->weighed_steps.count = 0;
	}
	fg_map_add(&model->series_keys, model->key.data, model->key.length);
	FG_PUSH(model->weighed,
		((struct fg_hmm_cached_series){ posterior, model->weighed_steps.count }));
	for (size_t t = 0; t < series->count; t++)
		FG_PUSH(model->weighed_steps, series->items[t]);
	return posterior;
}

void fg_hmm_release(struct fg_hmm *model)
{
	fg_map_release(&model->series_keys);
	free(model->weighed.items);
	free(model->weighed_steps.items);
	fg_buf_release(&model->key);
	fg_map_release(&model->counts);
	free(model->emissions.items);
}
