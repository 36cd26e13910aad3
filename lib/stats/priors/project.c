#include "stats/priors/project.h"

/*
 * How many times as frequent as usual an event is in this project. It is as if `project_prior` more
 * of them had been seen at the usual pace, so a short history changes little.
 */
static double ratio(const struct fg_priors *priors, double seen, double expected)
{
	return (seen + priors->project_prior) / (expected + priors->project_prior);
}

/* Multiplies the odds, so that the result is still a chance. */
static void scale(double *chance, double factor)
{
	*chance = *chance * factor / (1 - *chance + *chance * factor);
}

double fg_project_chances_of_pairs(struct fg_project_counts counts)
{
	return counts.tests ? counts.transient * counts.results / counts.tests : 0;
}

struct fg_priors fg_priors_for_project(const struct fg_priors *usual,
				       struct fg_project_counts counts)
{
	struct fg_priors own = *usual;
	double breaks = ratio(usual, counts.lasting, counts.test_runs * usual->usual_lasting);
	double failures = ratio(usual, counts.transient, counts.results * usual->usual_transient);
	double rates = ratio(usual, counts.pairs,
			     fg_project_chances_of_pairs(counts) * usual->usual_flake_rate);

	scale(&own.starts_broken, breaks);
	scale(&own.breaks_at_commit, breaks);
	scale(&own.breaks_unchanged, breaks);
	scale(&own.outlier, breaks);
	scale(&own.median_rate, rates);
	/* What the flakes' rates do not account for is down to their number. */
	scale(&own.starts_flaky, failures / rates);
	scale(&own.turns_flaky, failures / rates);
	return own;
}
