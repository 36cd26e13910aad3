#include "stats/evidence/groups.h"

#include "signature/version1.h"
#include "stats/history/vote.h"
#include "stats/incidents/mass_failures.h"

#include <stdlib.h>
#include <string.h>

/* A masked message shorter than this, such as "assert # == #", could come from anything. */
enum { DISTINCTIVE_LENGTH = 30 };

static const struct fg_failure_mode *commonest_failure(const struct fg_timeline *timeline,
						       const struct fg_scope *scope, uint32_t since)
{
	struct fg_vote vote = { .latest_wins = true };

	for (size_t at = timeline->window; at < timeline->cell_runs.count; at++) {
		const struct fg_cell_run *cell_run = &timeline->cell_runs.items[at];

		if (!fg_cell_run_failed(cell_run) || cell_run->run < since ||
		    !fg_scope_has(scope, cell_run->cell))
			continue;
		const struct fg_failure_mode *mode =
			&timeline->history->failure_modes.items[cell_run->failure_mode];

		fg_vote_for(&vote, mode->signature, mode);
	}
	return fg_vote_close(&vote);
}

static bool is_distinctive(const char *message)
{
	struct fg_buf masked = { 0 };

	fg_buf_add_masked(&masked, message);
	bool distinctive = masked.length >= DISTINCTIVE_LENGTH || strstr(message, "Import") ||
			   strstr(message, "NotFound");

	fg_buf_release(&masked);
	return distinctive;
}

/* For a test that has never passed: the run that added it, or NULL if it was always there. */
static const char *added_in_run(const struct fg_timeline *timeline)
{
	const struct fg_history *history = timeline->history;

	for (size_t at = timeline->window; at < timeline->cell_runs.count; at++) {
		const struct fg_run *run = &history->runs.items[timeline->cell_runs.items[at].run];

		if (fg_cell_run_failed(&timeline->cell_runs.items[at]))
			return run->day > history->runs.items[history->first_run].day + 1
				       ? run->first->text[FG_COL_RUN]
				       : NULL;
	}
	return NULL;
}

/*
 * The key is the strongest link that there is. Breaks share the commit or the run at which they
 * began, or else a message that could hardly be a coincidence. Otherwise tests share a key only if
 * they fail alike and are of one family, such as the parametrised cases of one function.
 */
char *fg_groups_key(const char *test, const struct fg_timeline *timeline,
		    const struct fg_assessment *assessment)
{
	const struct fg_history *history = timeline->history;
	const struct fg_change_point *change = &assessment->change;
	bool changed = assessment->broken + assessment->risen >= 0.5;
	bool broke = changed && assessment->broken >= assessment->risen;

	if (broke && change->onset != FG_NONE) {
		const struct fg_job *job = history->runs.items[change->onset].first;
		const char *commit = job->text[FG_COL_COMMIT];

		if (*commit && commit != fg_run_commit(history, change->last_good))
			return fg_format("commit %s", commit);
		return fg_format("run %s", job->text[FG_COL_RUN]);
	}
	const struct fg_failure_mode *mode =
		changed ? commonest_failure(timeline, &change->scope,
					    change->onset == FG_NONE ? 0 : change->onset)
			: commonest_failure(timeline, fg_assessment_flake_scope(assessment), 0);

	if (!mode)
		return NULL;
	const char *signature = fg_map_key(&history->signatures, mode->signature);

	if (changed && is_distinctive(mode->message))
		return fg_format("signature %s", signature);
	if (broke && added_in_run(timeline))
		return fg_format("signature %s %s", signature, added_in_run(timeline));
	if (!changed && assessment->flaky < assessment->quiet)
		return NULL;
	return fg_format("family %s %s %.*s", changed ? "break" : "flake", signature,
			 (int)fg_family_length(test), test);
}

void fg_groups_add(struct fg_groups *groups, const char *key)
{
	uint32_t number = fg_map_adds(&groups->keys, key);

	if (number == groups->sizes.count)
		FG_PUSH(groups->sizes, 0);
	groups->sizes.items[number]++;
}

void fg_groups_fill(struct fg_test_record *record, const struct fg_groups *groups, const char *key)
{
	long size = key ? groups->sizes.items[fg_map_finds(&groups->keys, key)] : 0;

	record->has_together = size > 1;
	record->together = (struct fg_record_together){ .key = key, .tests = size };
	for (int by = 0; key && fg_together_by_names[by]; by++)
		if (fg_starts_with(key, fg_together_by_names[by]))
			record->together.by = by;
}

void fg_groups_release(struct fg_groups *groups)
{
	fg_map_release(&groups->keys);
	free(groups->sizes.items);
}
