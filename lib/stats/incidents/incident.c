#include "stats/incidents/incident.h"

#include "stats/history/vote.h"

#include <stdlib.h>

/* The sum over all tests of the mass failures that began in one run. */
struct run_total {
	long balance;	     /* streaks that have ended, less those that have not */
	struct fg_vote vote; /* on their commonest signature */
	uint32_t last_run;
	size_t incident; /* its index in the list, if `balance` is positive */
};

/* Whether this job, run or cell ('j', 'r' or 'c') is met for the first time in this incident. */
static bool is_new(struct fg_map *seen, size_t incident, char what, uint32_t number)
{
	const uint32_t key[] = { (uint32_t)incident, (uint32_t)what, number };

	return fg_map_add_new(seen, key, sizeof(key));
}

/*
 * A mass failure extends an incident with the same signature that lasted until the mainline's
 * previous run or later. Otherwise it starts a new one.
 */
static size_t incident_for(const struct fg_history *history, fg_incident_list *incidents,
			   uint32_t run, const struct fg_failure_mode *example)
{
	uint32_t before = run;

	while (before && !history->runs.items[--before].mainline)
		continue;
	for (size_t i = incidents->count; i-- > 0;)
		if (incidents->items[i].example->signature == example->signature &&
		    incidents->items[i].last_run >= before)
			return i;
	FG_PUSH(*incidents, (struct fg_incident){ .first_run = run, .example = example });
	return incidents->count - 1;
}

/* Inserts the cell in the order of names. */
static void add_cell(const struct fg_history *history, struct fg_incident *incident, uint32_t cell)
{
	FG_PUSH(incident->cells, cell);
	uint32_t *cells = incident->cells.items;

	for (size_t i = incident->cells.count - 1;
	     i && history->cell_rank[cells[i - 1]] > history->cell_rank[cell]; i--) {
		cells[i] = cells[i - 1];
		cells[i - 1] = cell;
	}
}

static void add_to_incident(const struct fg_history *history, struct fg_incident *incident,
			    size_t number, const struct fg_incident_failure *failure,
			    struct fg_map *seen)
{
	const struct fg_job *job = &history->jobs.items[failure->job];

	incident->failures += failure->failures;
	if (!is_new(seen, number, 'j', failure->job))
		return;
	incident->jobs++;
	incident->runs += is_new(seen, number, 'r', job->run);
	if (is_new(seen, number, 'c', job->cell))
		add_cell(history, incident, job->cell);
}

/* A tied vote goes to the first signature, so the tests must come in the order of their names. */
static void add_to_total(struct run_total *total, const struct fg_history *history,
			 const struct fg_incident_failure *failure)
{
	const struct fg_failure_mode *mode = &history->failure_modes.items[failure->failure_mode];

	total->balance += failure->balance;
	if (failure->balance < 0)
		return;
	total->last_run = FG_MAX(total->last_run, history->jobs.items[failure->job].run);
	fg_vote_for(&total->vote, mode->signature, mode);
}

static void open_incidents(fg_incident_list *incidents, const struct fg_history *history,
			   struct run_total *totals)
{
	for (uint32_t run = 0; run < history->runs.count; run++) {
		const struct fg_failure_mode *example = fg_vote_close(&totals[run].vote);

		if (totals[run].balance <= 0)
			continue;
		totals[run].incident = incident_for(history, incidents, run, example);
		struct fg_incident *incident = &incidents->items[totals[run].incident];

		incident->last_run = FG_MAX(incident->last_run, totals[run].last_run);
	}
}

void fg_incident_list_build(fg_incident_list *incidents, const struct fg_history *history,
			    const uint32_t *order, const struct fg_incident_membership *by_test)
{
	struct run_total *totals = fg_alloc(history->runs.count, sizeof(*totals));
	struct fg_map seen = { 0 };

	for (size_t i = 0; i < history->tests.count; i++)
		for (size_t j = 0; j < by_test[order[i]].failures.count; j++) {
			const struct fg_incident_failure *failure =
				&by_test[order[i]].failures.items[j];

			add_to_total(&totals[failure->start_run], history, failure);
		}
	open_incidents(incidents, history, totals);
	for (uint32_t test = 0; test < history->tests.count && incidents->count; test++)
		for (size_t j = 0; j < by_test[test].failures.count; j++) {
			const struct fg_incident_failure *failure =
				&by_test[test].failures.items[j];
			const struct run_total *total = &totals[failure->start_run];

			if (failure->balance < 0 || total->balance <= 0)
				continue;
			struct fg_incident *incident = &incidents->items[total->incident];

			incident->tests += !incident->tests || incident->last_test != test;
			incident->last_test = test;
			add_to_incident(history, incident, total->incident, failure, &seen);
		}
	fg_map_release(&seen);
	free(totals);
}

void fg_incident_list_release(fg_incident_list *incidents)
{
	for (size_t i = 0; i < incidents->count; i++)
		free(incidents->items[i].cells.items);
	free(incidents->items);
}
