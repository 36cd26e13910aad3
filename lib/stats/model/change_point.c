#include "stats/model/change_point.h"

static double onset_weight(const struct fg_hmm_step *step, enum fg_change_point_kind kind)
{
	return kind == FG_CHANGE_POINT_BREAK ? step->break_onset : step->rise_onset;
}

static bool always_failed(const struct fg_run_counts *counts)
{
	return counts->failures == counts->trials;
}

static size_t next_failure(const fg_hmm_series *series, size_t t)
{
	while (t + 1 < series->count && !series->items[t].seen.evidence.all.failures)
		t++;
	return t;
}

/*
 * The weights, once normalised, are the posterior distribution of the onset. `low` and `high` are
 * the ends of its credible interval. A change can be seen only when the test next fails, so each
 * failing run is credited with the passing runs just before it, and the best of them is the onset.
 */
void fg_change_point_locate(struct fg_change_point *change, const struct fg_priors *priors,
			    const fg_hmm_series *series, enum fg_change_point_kind kind)
{
	const struct fg_hmm_step *steps = series->items;
	double total = 0, cumulative = 0, since_failure = 0, most = 0;
	size_t low = 0, high = 0, likeliest = 0;

	for (size_t t = 0; t < series->count; t++)
		total += onset_weight(&steps[t], kind);
	for (size_t t = 0; t < series->count; t++) {
		double chance = onset_weight(&steps[t], kind) / total;

		low = cumulative < priors->onset_tail ? t : low;
		high = cumulative < 1 - priors->onset_tail ? t : high;
		cumulative += chance;
		since_failure += chance;
		if (steps[t].seen.evidence.all.failures && since_failure > most) {
			most = since_failure;
			likeliest = t;
		}
		since_failure = steps[t].seen.evidence.all.failures ? 0 : since_failure;
	}
	change->onset = change->last_good = change->latest = FG_NONE;
	if (!likeliest)
		return;
	/* A run in which every trial failed cannot be offered as the last good one. */
	low = FG_MIN(low, likeliest);
	while (low > 1 && always_failed(&steps[low - 1].seen.evidence.all))
		low--;
	change->onset = steps[likeliest].seen.run;
	change->last_good = steps[low ? low - 1 : 0].seen.run;
	change->latest = steps[next_failure(series, FG_MAX(high, likeliest))].seen.run;
}
