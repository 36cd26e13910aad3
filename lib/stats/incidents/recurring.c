#include "stats/incidents/recurring.h"

#include "math/statistics.h"

#include <stdlib.h>

/* Mass failures of much the same tests. Each is compared with the first, so the set cannot drift.
 */
struct series {
	size_t tests;	 /* in the first */
	size_t shared;	 /* with the run that is being placed */
	long episodes;	 /* how many healed soon, and came well after the last that did */
	double last_day; /* of that one */
};

typedef FG_ARRAY(struct series) series_list;
typedef FG_ARRAY(uint32_t) series_numbers;

/* The number of the series that is most like the run, which starts a new one if none is. */
static uint32_t series_for(series_list *list, series_numbers *by_test,
			   const struct fg_mass_failure_run *run, double min_overlap)
{
	uint32_t best = FG_NONE;

	for (size_t i = 0; i < run->tests.count && list->count; i++)
		for (size_t k = 0; k < by_test[run->tests.items[i]].count; k++)
			list->items[by_test[run->tests.items[i]].items[k]].shared++;
	for (uint32_t i = 0; i < list->count; i++) {
		struct series *series = &list->items[i];
		double overlap = fg_overlap(series->shared, series->tests, run->tests.count);

		series->shared = 0;
		if (overlap >= min_overlap) {
			best = i;
			min_overlap = overlap;
		}
	}
	if (best != FG_NONE)
		return best;
	for (size_t i = 0; i < run->tests.count; i++)
		FG_PUSH(by_test[run->tests.items[i]], (uint32_t)list->count);
	FG_PUSH(*list, (struct series){ .tests = run->tests.count });
	return (uint32_t)list->count - 1;
}

/* One outage may come and go for some hours, and a break that was mended does not heal soon. */
static void count_episode(struct series *series, const struct fg_mass_failure_run *run, double day,
			  const struct fg_priors *priors)
{
	if (2 * (size_t)run->transient < run->tests.count ||
	    (series->episodes && day - series->last_day < priors->recurring_gap_days))
		return;
	series->episodes++;
	series->last_day = day;
}

void fg_recurring_mark(struct fg_mass_failure_run *runs, const struct fg_history *history,
		       const struct fg_priors *priors)
{
	series_numbers *by_test = fg_alloc(history->tests.count, sizeof(*by_test));
	uint32_t *series_of = fg_alloc(history->runs.count, sizeof(*series_of));
	series_list list = { 0 };

	for (size_t run = history->first_run; run < history->runs.count; run++) {
		series_of[run] = FG_NONE;
		if (!runs[run].tests.count || runs[run].took_a_job)
			continue;
		series_of[run] = series_for(&list, by_test, &runs[run], priors->group_overlap);
		count_episode(&list.items[series_of[run]], &runs[run], history->runs.items[run].day,
			      priors);
	}
	for (size_t run = history->first_run; run < history->runs.count; run++)
		runs[run].recurring =
			series_of[run] < list.count &&
			list.items[series_of[run]].episodes >= priors->recurring_episodes;
	for (size_t test = 0; test < history->tests.count; test++)
		free(by_test[test].items);
	free(by_test);
	free(series_of);
	free(list.items);
}
