/* Finds the job that uploaded each artifact, which GitHub does not record. */
#include "base/glob.h"
#include "services/github/ci.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { CLOCK_SLACK = 2, UPLOAD_SLACK = 60, SHORTEST_ID = 5 };

/* How well a job fits an artifact, weightiest first. More is better. */
enum { HAS_ID, BY_RULE, NAME, WAS_RUNNING, HAS_ATTEMPT, FEW_MISSING, ENDED_SOON, CRITERIA };

struct fit {
	long value[CRITERIA];
};

static void name_job(struct fg_ci_job *job, const fg_strings *rules)
{
	char *cell = NULL;

	fg_job_name_read(&job->name, job->title);
	for (size_t i = 0; !cell && i < rules->count; i++)
		cell = fg_job_rule_apply(rules->items[i], job->title, &job->name, false);
	if (!cell)
		cell = fg_strdup(job->name.cell);
	free(job->name.cell);
	job->name.cell = job->twin ? fg_format("%s~%ld", cell, job->twin + 1) : fg_strdup(cell);
	free(cell);
}

/* 1 if a rule gives the job this artifact, -1 if rules give it only others, 0 if it has none. */
static int ruling(const struct fg_ci_job *job, const char *artifact, const fg_strings *rules)
{
	int answer = 0;

	for (size_t i = 0; answer < 1 && i < rules->count; i++) {
		char *glob = fg_job_rule_apply(rules->items[i], job->title, &job->name, true);

		if (glob)
			answer = fg_glob_match(glob, artifact) ? 1 : -1;
		free(glob);
	}
	return answer;
}

/* Returns false if the job cannot have uploaded it. */
static bool measure(struct fit *fit, const struct fg_ci_job *job,
		    const struct fg_ci_artifact *artifact, const fg_strings *tokens,
		    const fg_strings *rules)
{
	int rule = ruling(job, artifact->name, rules);
	bool timed = artifact->created != FG_NO_TIME;
	bool has_id = strlen(job->id.text) >= SHORTEST_ID && fg_strings_have(tokens, job->id.text);
	long late = timed ? (long)(artifact->created - job->completed) : UPLOAD_SLACK + 1;
	char attempt[24];

	if (rule < 0 || (!has_id && timed && artifact->created < job->started - CLOCK_SLACK))
		return false;
	struct fg_name_likeness likeness = fg_name_likeness(&job->name, tokens);

	snprintf(attempt, sizeof(attempt), "%ld", job->attempt);
	*fit = (struct fit){ {
		[HAS_ID] = has_id,
		[BY_RULE] = rule,
		[NAME] = likeness.score,
		[WAS_RUNNING] = (late <= CLOCK_SLACK) + (late <= UPLOAD_SLACK),
		[HAS_ATTEMPT] = fg_token_is_spare(tokens, likeness, attempt),
		[FEW_MISSING] = likeness.score ? -likeness.missing : 0,
		[ENDED_SOON] = -labs(late),
	} };
	/* Older upload actions date an artifact when the whole run ends. */
	return has_id || rule || fit->value[WAS_RUNNING] || likeness.all_values;
}

/* The first criterion on which they differ, or CRITERIA. */
static int deciding(const struct fit *a, const struct fit *b)
{
	int criterion = 0;

	while (criterion < CRITERIA && a->value[criterion] == b->value[criterion])
		criterion++;
	return criterion;
}

static bool fits_better(const struct fit *a, const struct fit *b)
{
	int criterion = deciding(a, b);

	return criterion < CRITERIA && a->value[criterion] > b->value[criterion];
}

static void pair(const struct fg_ci_run *run, struct fg_ci_artifact *artifact,
		 const fg_strings *rules)
{
	FG_ARRAY(struct fit) fits = { 0 };
	FG_ARRAY(size_t) jobs = { 0 };
	fg_strings tokens = { 0 };
	size_t best = 0;
	int closest = 0; /* the last criterion needed to rule out another cell */
	struct fit fit;

	fg_artifact_tokens(&tokens, artifact->name);
	for (size_t i = 0; i < run->jobs.count; i++) {
		if (!measure(&fit, &run->jobs.items[i], artifact, &tokens, rules))
			continue;
		if (fits.count && fits_better(&fit, &fits.items[best]))
			best = fits.count;
		FG_PUSH(fits, fit);
		FG_PUSH(jobs, i);
	}
	artifact->job = jobs.count ? &run->jobs.items[jobs.items[best]] : NULL;
	for (size_t i = 0; artifact->job && i < jobs.count; i++)
		if (!fg_equal(run->jobs.items[jobs.items[i]].name.cell, artifact->job->name.cell))
			closest = FG_MAX(closest, deciding(&fits.items[i], &fits.items[best]));
	if (closest == CRITERIA)
		artifact->job = NULL;
	free(artifact->family);
	artifact->family = NULL;
	if (artifact->job) {
		const long *value = fits.items[best].value;

		artifact->family = fg_artifact_family(&artifact->job->name, &tokens);
		artifact->pairing =
			value[HAS_ID] || value[BY_RULE] ? FG_PAIRED_SURELY : FG_PAIRED_BY_NAME;
		if (closest == ENDED_SOON || !(value[HAS_ID] || value[BY_RULE] || value[NAME]))
			artifact->pairing = FG_PAIRED_BY_TIME;
	}
	fg_strings_release(&tokens);
	free(fits.items);
	free(jobs.items);
}

void fg_ci_pair(struct fg_ci_run *run, const fg_strings *cell_rules,
		const fg_strings *artifact_rules)
{
	for (size_t i = 0; i < run->jobs.count; i++)
		if (!run->jobs.items[i].name.cell)
			name_job(&run->jobs.items[i], cell_rules);
	for (size_t i = 0; i < run->artifacts.count; i++)
		pair(run, &run->artifacts.items[i], artifact_rules);
}
