/* Notes whether a run has all the shards of a cell. Only then does it show that a test is absent.
 */
#include "stats/history/shards.h"

#include <stdlib.h>

enum { SEEN = 1, REPORTED = 2, KNOWN = 4 };

/* The jobs are one cell's in one run. `state` is by name, and is zero before and after. */
static void mark_cell_run(struct fg_history *history, const uint32_t *jobs, size_t count,
			  unsigned char *state)
{
	long names = 0, reported = 0, known = 0, shards = 0;
	bool from_zero = false;

	for (size_t i = 0; i < count; i++) {
		const struct fg_job *job = &history->jobs.items[jobs[i]];

		state[job->name] |= SEEN | (fg_job_lists_tests(job) ? REPORTED | KNOWN : 0) |
				    (job->passes_inferred ? KNOWN : 0);
		from_zero |= !history->names[job->name].shard.index;
	}
	for (size_t i = 0; i < count; i++) {
		uint32_t name = history->jobs.items[jobs[i]].name;
		const struct fg_shard *shard = &history->names[name].shard;

		names += (state[name] & SEEN) != 0;
		reported += (state[name] & REPORTED) != 0;
		known += (state[name] & KNOWN) != 0;
		shards = FG_MAX(shards, shard->total ? shard->total : shard->index + from_zero);
		state[name] = 0;
	}
	shards = FG_MAX(shards, names);
	for (size_t i = 0; i < count; i++) {
		struct fg_job *job = &history->jobs.items[jobs[i]];

		job->shards = (uint32_t)shards;
		job->cell_reported = reported == shards;
		job->cell_known = known == shards;
		history->runs.items[job->run].complete |= job->cell_reported;
	}
}

void fg_shards_mark_coverage(struct fg_history *history)
{
	unsigned char *state = fg_alloc(fg_map_count(&history->job_names), 1);

	for (size_t start = 0, end = 0; start < history->ranked_jobs.count; start = end) {
		const struct fg_job *first = fg_history_ranked_job(history, start);

		while (end < history->ranked_jobs.count &&
		       fg_history_ranked_job(history, end)->run == first->run &&
		       fg_history_ranked_job(history, end)->cell == first->cell)
			end++;
		mark_cell_run(history, history->ranked_jobs.items + start, end - start, state);
	}
	free(state);
}
