#include "judge/odds.h"

#include <math.h>

static const double weights[FG_ODDS_TERMS] = {
#include "judge/fitted.inc"
};

/*
 * The weights are fitted on mainlines. An unmerged change breaks tests far more often, so there a
 * failure that nothing explains has so many times the odds. This number is a guess.
 */
#define ON_A_CHANGE 10.0

uint32_t fg_like_flakes(const struct fg_failure_facts *facts)
{
	const struct fg_known_failure *like = facts->like;

	if (!like)
		return 0;
	return like->ended.flakes + like->ended.outages +
	       (facts->flakes_on_changes ? like->episodes : 0);
}

uint32_t fg_other_flakes(const struct fg_failure_facts *facts)
{
	uint32_t all = facts->anywhere->ended.flakes + facts->anywhere->ended.outages;
	uint32_t own = facts->like ? facts->like->ended.flakes + facts->like->ended.outages : 0;

	return facts->distinctive && all > own ? all - own : 0;
}

/* The model sees only the mainline, so a flake that shows on changes is weighed by its rate there.
 */
static double model_odds(const struct fg_failure_facts *facts, const struct fg_priors *priors)
{
	double chance = fmin(fmax(facts->step->break_onset, 1e-5), 1 - 1e-3);
	double odds = chance / (1 - chance);

	if (!facts->flakes_on_changes || facts->wide)
		return odds;
	double trials = (double)facts->test->change_runs * facts->step->seen.evidence.all.cells;

	return fmin(odds,
		    priors->breaks_at_commit * trials / FG_MAX(facts->like->change_failures, 1));
}

double fg_odds_of_break(const struct fg_failure_facts *facts, const struct fg_priors *priors,
			double *terms)
{
	double sum = 0;

	terms[FG_ODDS_CONSTANT] = 1;
	terms[FG_ODDS_MODEL] = log(model_odds(facts, priors));
	terms[FG_ODDS_LIKE_FLAKES] = log1p(fg_like_flakes(facts));
	terms[FG_ODDS_LIKE_BREAK] = facts->like && facts->like->ended.breaks;
	terms[FG_ODDS_OWN_BREAKS] = facts->past ? log1p(facts->past->ended.breaks) : 0;
	terms[FG_ODDS_OTHER_FLAKES] = log1p(fg_other_flakes(facts));
	terms[FG_ODDS_CELLS] = log(FG_MAX(facts->step->seen.evidence.all.red_cells, 1));
	terms[FG_ODDS_OTHER_TESTS] = log(FG_MAX(facts->in_job, 1));
	terms[FG_ODDS_BROKEN] = facts->failing && facts->failing->is_break;
	terms[FG_ODDS_OUTSIDE_CAUSE] = *facts->outside_cause != '\0';
	for (size_t i = 0; i < FG_ODDS_TERMS; i++)
		sum += weights[i] * terms[i];
	if (facts->on_change && !facts->failing && !fg_like_flakes(facts) &&
	    !fg_other_flakes(facts) && !*facts->outside_cause)
		sum += log(ON_A_CHANGE);
	return 1 / (1 + exp(-sum));
}
