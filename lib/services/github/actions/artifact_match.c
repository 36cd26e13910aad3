#include "services/github/actions/artifact_match.h"

#include "base/glob.h"
#include "services/github/actions/names.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { CLOCK_SLACK = 2, UPLOAD_SLACK = 60 }; /* seconds */
enum { SHORTEST_ID = 5 };		     /* a shorter id could be in a name by chance */

/* The criteria by which a job fits an artifact. Each one only breaks ties of those before it. */
enum { HAS_ID, BY_RULE, NAME, WAS_RUNNING, HAS_ATTEMPT, FEW_MISSING, ENDED_SOON, CRITERIA };

/* A job that may have uploaded the artifact. */
struct candidate {
	const struct fg_ci_job *job;
	const struct fg_github_job_name *name;
	long score[CRITERIA]; /* higher is better */
};

static const char *cell_of(const struct fg_ci_job *job, const struct fg_github_job_name *name,
			   const fg_strings *rules, struct fg_arena *arena)
{
	char *by_rule = NULL;

	for (size_t i = 0; !by_rule && i < rules->count; i++)
		by_rule = fg_github_job_rule_apply(rules->items[i], job->name, name, false);
	const char *cell = fg_arena_strdup(arena, by_rule ? by_rule : name->cell);

	free(by_rule);
	return job->duplicate ? fg_arena_format(arena, "%s~%ld", cell, job->duplicate + 1) : cell;
}

/* 1 if a rule gives the job this artifact, -1 if rules give it only others, 0 if it has none. */
static int apply_rules(const struct candidate *candidate, const char *artifact,
		       const fg_strings *rules)
{
	int answer = 0;

	for (size_t i = 0; answer < 1 && i < rules->count; i++) {
		char *glob = fg_github_job_rule_apply(rules->items[i], candidate->job->name,
						      candidate->name, true);

		if (glob)
			answer = fg_glob_match(glob, artifact) ? 1 : -1;
		free(glob);
	}
	return answer;
}

/* Fills in the scores. Returns false if the job cannot have uploaded the artifact. */
static bool score(struct candidate *candidate, const struct fg_ci_artifact *artifact,
		  const fg_strings *tokens, const fg_strings *rules)
{
	const struct fg_ci_job *job = candidate->job;
	int rule = apply_rules(candidate, artifact->name, rules);
	bool timed = artifact->created != FG_NO_TIME;
	bool has_id = strlen(job->id.text) >= SHORTEST_ID && fg_strings_have(tokens, job->id.text);
	long late = timed ? (long)(artifact->created - job->completed) : UPLOAD_SLACK + 1;
	char attempt[24];

	if (rule < 0 || (!has_id && timed && artifact->created < job->started - CLOCK_SLACK))
		return false;
	struct fg_github_name_match match = fg_github_name_match(candidate->name, tokens);

	snprintf(attempt, sizeof(attempt), "%ld", job->attempt);
	candidate->score[HAS_ID] = has_id;
	candidate->score[BY_RULE] = rule;
	candidate->score[NAME] = match.score;
	candidate->score[WAS_RUNNING] = (late <= CLOCK_SLACK) + (late <= UPLOAD_SLACK);
	candidate->score[HAS_ATTEMPT] = fg_github_token_is_unmatched(tokens, match, attempt);
	candidate->score[FEW_MISSING] = match.score ? -match.missing : 0;
	candidate->score[ENDED_SOON] = -labs(late);
	/* Older upload actions date an artifact when the run ends, so a name may suffice. */
	return has_id || rule || candidate->score[WAS_RUNNING] || match.all_values;
}

/* The first criterion on which they differ, or CRITERIA if they tie. */
static int first_difference(const struct candidate *a, const struct candidate *b)
{
	int criterion = 0;

	while (criterion < CRITERIA && a->score[criterion] == b->score[criterion])
		criterion++;
	return criterion;
}

/* Gives the artifact the best of one or more candidates, unless another cell fits as well. */
static void choose(struct fg_ci_artifact *artifact, const fg_strings *tokens,
		   const struct candidate *candidates, size_t count, struct fg_arena *arena)
{
	const struct candidate *best = candidates;
	int weakest = 0; /* the last criterion that is needed to rule out another cell */

	for (size_t i = 1; i < count; i++) {
		int criterion = first_difference(&candidates[i], best);

		if (criterion < CRITERIA && candidates[i].score[criterion] > best->score[criterion])
			best = &candidates[i];
	}
	for (size_t i = 0; i < count; i++)
		if (!fg_equal(candidates[i].job->cell, best->job->cell))
			weakest = FG_MAX(weakest, first_difference(&candidates[i], best));
	if (weakest == CRITERIA)
		return;
	bool certain = best->score[HAS_ID] || best->score[BY_RULE];
	char *kind = fg_github_artifact_kind(best->name, tokens);

	artifact->job = best->job;
	artifact->kind = fg_arena_strdup(arena, kind);
	free(kind);
	if (weakest == ENDED_SOON || !(certain || best->score[NAME]))
		artifact->match = FG_CI_MATCH_BY_TIME;
	else
		artifact->match = certain ? FG_CI_MATCH_CERTAIN : FG_CI_MATCH_BY_NAME;
}

static void match_artifact(struct fg_ci_artifact *artifact, const fg_ci_jobs *jobs,
			   const struct fg_github_job_name *names, const fg_strings *rules,
			   struct fg_arena *arena)
{
	FG_ARRAY(struct candidate) candidates = { 0 };
	fg_strings tokens = { 0 };

	artifact->kind = NULL;
	artifact->job = NULL;
	fg_github_artifact_tokens(&tokens, artifact->name);
	for (size_t i = 0; i < jobs->count; i++) {
		struct candidate candidate = { .job = &jobs->items[i], .name = &names[i] };

		if (score(&candidate, artifact, &tokens, rules))
			FG_PUSH(candidates, candidate);
	}
	if (candidates.count)
		choose(artifact, &tokens, candidates.items, candidates.count, arena);
	fg_strings_release(&tokens);
	free(candidates.items);
}

void fg_github_match_artifacts(struct fg_ci_run *run, const fg_strings *cell_rules,
			       const fg_strings *artifact_rules, struct fg_arena *arena)
{
	struct fg_github_job_name *names = fg_alloc(run->jobs.count + 1, sizeof(*names));

	for (size_t i = 0; i < run->jobs.count; i++) {
		struct fg_ci_job *job = &run->jobs.items[i];

		fg_github_job_name_parse(&names[i], job->name);
		if (!job->cell)
			job->cell = cell_of(job, &names[i], cell_rules, arena);
	}
	for (size_t i = 0; i < run->artifacts.count; i++)
		match_artifact(&run->artifacts.items[i], &run->jobs, names, artifact_rules, arena);
	for (size_t i = 0; i < run->jobs.count; i++)
		fg_github_job_name_release(&names[i]);
	free(names);
}
