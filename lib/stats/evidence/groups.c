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

bool fg_message_is_distinctive(const char *message)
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

static bool has_changed(const struct fg_assessment *assessment)
{
	return assessment->broken + assessment->risen >= 0.5;
}

static bool has_broken(const struct fg_assessment *assessment)
{
	return has_changed(assessment) && assessment->broken >= assessment->risen;
}

/*
 * The key is the strongest link that there is. Breaks share the commit or the run at which they
 * began, or else a message that could hardly be a coincidence. Otherwise tests share a key only if
 * they fail alike and are of one family, such as the parametrised cases of one function.
 */
static char *key_of(const char *test, const struct fg_timeline *timeline,
		    const struct fg_assessment *assessment)
{
	const struct fg_history *history = timeline->history;
	const struct fg_change_point *change = &assessment->change;
	bool changed = has_changed(assessment), broke = has_broken(assessment);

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

	if (changed && fg_message_is_distinctive(mode->message))
		return fg_format("signature %s", signature);
	if (broke && added_in_run(timeline))
		return fg_format("signature %s %s", signature, added_in_run(timeline));
	if (!changed && assessment->flaky < assessment->quiet)
		return NULL;
	return fg_format("family %s %s %.*s", changed ? "break" : "flake", signature,
			 (int)fg_family_length(test), test);
}

static enum fg_group_kind kind_of(const struct fg_timeline *timeline,
				  const struct fg_assessment *assessment)
{
	if (has_broken(assessment) && assessment->change.onset != FG_NONE)
		return FG_GROUP_BY_KEY_ONLY;
	if (has_changed(assessment))
		return FG_GROUP_CHANGE;
	for (size_t at = timeline->window; at < timeline->cell_runs.count; at++)
		if (fg_cell_run_failed(&timeline->cell_runs.items[at]) &&
		    !timeline->cell_runs.items[at].maybe_incident)
			return FG_GROUP_FLAKE;
	return timeline->rerun_passes.count || timeline->branch_evidence.count
		       ? FG_GROUP_FLAKE
		       : FG_GROUP_BY_KEY_ONLY;
}

struct fg_group_member fg_group_member_new(const char *test, const struct fg_timeline *timeline,
					   const struct fg_assessment *assessment)
{
	struct fg_group_member member = { .key = key_of(test, timeline, assessment),
					  .kind = kind_of(timeline, assessment) };

	if (member.kind != FG_GROUP_BY_KEY_ONLY)
		member.flaked = fg_flaked_jobs_find(timeline);
	return member;
}

void fg_group_member_release(struct fg_group_member *member)
{
	free(member->key);
	free(member->flaked.jobs.items);
}

/* The groups are a disjoint-set forest: `parents` leads from each test to its group's root. */
static uint32_t root_of(uint32_t *parents, uint32_t test)
{
	while (parents[test] != test)
		test = parents[test] = parents[parents[test]];
	return test;
}

static void join(void *context, uint32_t a, uint32_t b)
{
	uint32_t *parents = context, root = root_of(parents, a);

	parents[root_of(parents, b)] = root;
}

static void join_by_key(uint32_t *parents, const struct fg_group_member *members, size_t count)
{
	uint32_t *first = fg_alloc(count, sizeof(*first));
	struct fg_map keys = { 0 };

	for (uint32_t test = 0; test < count; test++) {
		if (!members[test].key)
			continue;
		if (fg_map_adds_new(&keys, members[test].key))
			first[fg_map_count(&keys) - 1] = test;
		else
			join(parents, first[fg_map_finds(&keys, members[test].key)], test);
	}
	fg_map_release(&keys);
	free(first);
}

/* Go fails a test whenever one of its subtests fails, and with another message. */
static void join_subtests(uint32_t *parents, const struct fg_group_member *members,
			  const struct fg_history *history)
{
	for (uint32_t test = 0; test < history->tests.count; test++) {
		if (members[test].kind == FG_GROUP_BY_KEY_ONLY)
			continue;
		const char *name = fg_map_key(&history->test_names, test);
		size_t length = fg_family_length(name);
		uint32_t top = name[length] == '/' ? fg_map_find(&history->test_names, name, length)
						   : FG_NONE;

		if (top != FG_NONE && members[top].kind == members[test].kind)
			join(parents, top, test);
	}
}

static void join_by_jobs(uint32_t *parents, const struct fg_group_member *members, size_t count,
			 enum fg_group_kind kind, const struct fg_priors *priors)
{
	const struct fg_flaked_jobs **flaked = fg_alloc(count, sizeof(*flaked));

	for (size_t test = 0; test < count; test++)
		if (members[test].kind == kind)
			flaked[test] = &members[test].flaked;
	fg_same_jobs_find(flaked, count, priors, join, parents);
	free((void *)flaked);
}

/* A group whose members had different keys, or none, is named after the first of them. */
static void name_groups(uint32_t *parents, struct fg_group_member *members,
			const struct fg_history *history, const uint32_t *order)
{
	struct {
		uint32_t size, first;
		bool mixed;
	} *groups = fg_alloc(history->tests.count, sizeof(*groups));

	for (size_t i = 0; i < history->tests.count; i++) {
		uint32_t root = root_of(parents, order[i]);
		const char *key = members[order[i]].key, *root_key = members[root].key;

		if (!groups[root].size++)
			groups[root].first = order[i];
		groups[root].mixed |= !key || !root_key || !fg_equal(key, root_key);
	}
	for (uint32_t test = 0; test < history->tests.count; test++) {
		uint32_t root = root_of(parents, test), first = groups[root].first;

		members[test].size = groups[root].size;
		if (groups[root].size == 1 || !groups[root].mixed)
			continue;
		free(members[test].key);
		members[test].key = fg_format(
			"jobs %s %s", members[first].kind == FG_GROUP_CHANGE ? "break" : "flake",
			fg_map_key(&history->test_names, first));
	}
	free(groups);
}

void fg_groups_form(struct fg_group_member *members, const struct fg_history *history,
		    const uint32_t *order, const struct fg_priors *priors)
{
	size_t count = history->tests.count;
	uint32_t *parents = fg_alloc(count, sizeof(*parents));

	for (uint32_t test = 0; test < count; test++)
		parents[test] = test;
	join_by_key(parents, members, count);
	join_subtests(parents, members, history);
	join_by_jobs(parents, members, count, FG_GROUP_FLAKE, priors);
	join_by_jobs(parents, members, count, FG_GROUP_CHANGE, priors);
	name_groups(parents, members, history, order);
	free(parents);
}

void fg_groups_fill(struct fg_test_record *record, const struct fg_group_member *member)
{
	record->has_together = member->size > 1;
	record->together = (struct fg_record_together){ .key = member->key, .tests = member->size };
	for (int by = 0; member->key && fg_together_by_names[by]; by++)
		if (fg_starts_with(member->key, fg_together_by_names[by]))
			record->together.by = by;
}
