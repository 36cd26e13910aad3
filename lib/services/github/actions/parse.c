#include "services/github/actions/parse.h"

#include "io/files.h"

#include <string.h>

static const char *copy_text(const cJSON *item, const char *key, struct fg_arena *arena)
{
	return fg_arena_strdup(arena, fg_json_text(item, key));
}

/* The name of the workflow's file. The run's `name` is not stable, because `run-name` sets it. */
static const char *workflow_of(const cJSON *run, struct fg_arena *arena)
{
	const char *path = fg_json_text(run, "path");
	const char *file = fg_arena_format(arena, "%.*s", (int)strcspn(path, "@"), path);

	return *file ? fg_file_name(file) : copy_text(run, "name", arena);
}

/* `run_attempt` is optional. A re-run also moves the start, which gives a rising number. */
static long run_attempt(const cJSON *run)
{
	fg_time created = fg_json_time(run, "created_at");
	fg_time started = fg_json_time(run, "run_started_at");

	if (fg_json_get(run, "run_attempt") || created == FG_NO_TIME || started <= created)
		return FG_MAX(fg_json_count(run, "run_attempt"), 1);
	return 1 + (long)(started - created);
}

/* GitHub's own runs, such as Dependabot's, test nothing of the project's, so they count as skipped.
 */
static const char *conclusion_of(const cJSON *run, struct fg_arena *arena)
{
	if (fg_starts_with(fg_json_text(run, "path"), "dynamic/") ||
	    fg_json_is(run, "event", "dynamic"))
		return "skipped";
	if (!fg_json_is(run, "status", "completed"))
		return "";
	return *fg_json_text(run, "conclusion") ? copy_text(run, "conclusion", arena) : "unknown";
}

struct fg_ci_run fg_github_parse_run(const cJSON *item, const char *web_url, struct fg_arena *arena)
{
	const char *event = copy_text(item, "event", arena);
	struct fg_ci_run run = {
		.id = fg_ci_id_read(item, "id"),
		.workflow = workflow_of(item, arena),
		.name = copy_text(item, "name", arena),
		.event = event,
		.conclusion = conclusion_of(item, arena),
		.head = { .commit = copy_text(item, "head_sha", arena),
			  .branch = copy_text(item, "head_branch", arena),
			  .owner = copy_text(item, "head_repository.owner.login", arena),
			  .repository = fg_arena_strdup(
				  arena, fg_ci_id_read(item, "head_repository.id").text) },
		.branch = copy_text(item, "head_branch", arena),
		.attempt = run_attempt(item),
		.created = fg_json_time(item, "created_at"),
		.green = fg_json_is(item, "conclusion", "success"),
		.pull_request = fg_starts_with(event, "pull_request"),
		.from_fork = !fg_json_get(item, "head_repository.id") ||
			     fg_json_real(item, "head_repository.id") !=
				     fg_json_real(item, "repository.id"),
		.indirect = FG_EQUALS_ANY(event, "pull_request_target", "workflow_run",
					  "issue_comment"),
	};

	FG_LIST_ADD(arena, run.workflow_aliases, run.name);
	FG_LIST_ADD(arena, run.workflow_aliases, copy_text(item, "path", arena));
	run.url =
		*web_url ? fg_arena_format(arena, "%s/actions/runs/%s", web_url, run.id.text) : "";
	/* A pull request's run tests a merge commit that GitHub does not name. */
	run.commit = run.pull_request || run.indirect ? "" : run.head.commit;
	return run;
}

void fg_github_parse_runs(const cJSON *items, const char *web_url, bool unfinished_too,
			  fg_ci_runs *runs, struct fg_arena *arena)
{
	const cJSON *item;

	cJSON_ArrayForEach (item, items) {
		struct fg_ci_run run = fg_github_parse_run(item, web_url, arena);

		if (*run.id.text && (unfinished_too || *run.conclusion) &&
		    !fg_equal(run.conclusion, "skipped"))
			FG_LIST_ADD(arena, *runs, run);
	}
}

static long job_attempt(const cJSON *job)
{
	return FG_MAX(fg_json_count(job, "run_attempt"), 1);
}

/* `run_attempt` is optional. Without it, count the jobs of that name that had already ended. */
static void supply_attempts(cJSON *jobs)
{
	for (cJSON *job = jobs->child; job; job = job->next) {
		fg_time created = fg_json_time(job, "created_at");
		long attempt = 1;

		if (!cJSON_IsObject(job) || fg_json_get(job, "run_attempt"))
			continue;
		for (const cJSON *other = jobs->child; other; other = other->next)
			attempt += other != job &&
				   fg_json_is(other, "name", fg_json_text(job, "name")) &&
				   fg_json_time(other, "completed_at") <= created &&
				   fg_json_time(other, "created_at") < created;
		fg_json_set_count(job, "run_attempt", attempt);
	}
}

/* "Re-run failed jobs" also lists copies of the jobs that it left alone, with their old times. */
static bool really_ran(const cJSON *job, const cJSON *jobs)
{
	fg_time started = fg_json_time(job, "started_at");
	fg_time completed = fg_json_time(job, "completed_at");

	if (!*fg_json_text(job, "conclusion") || fg_json_is(job, "conclusion", "skipped") ||
	    started == FG_NO_TIME || completed == FG_NO_TIME)
		return false;
	if (job_attempt(job) == 1)
		return true;
	for (const cJSON *other = jobs->child; other; other = other->next)
		if (fg_json_is(other, "name", fg_json_text(job, "name")) &&
		    job_attempt(other) < job_attempt(job) &&
		    fg_json_time(other, "started_at") == started &&
		    fg_json_time(other, "completed_at") == completed)
			return false;
	return completed >= fg_json_time(job, "created_at");
}

static long count_earlier_duplicates(const cJSON *job, const cJSON *jobs)
{
	const char *name = fg_json_text(job, "name");
	long count = 0;

	for (const cJSON *other = jobs->child; other; other = other->next)
		count += fg_json_is(other, "name", name) &&
			 job_attempt(other) == job_attempt(job) &&
			 fg_json_real(other, "id") < fg_json_real(job, "id");
	return count;
}

void fg_github_parse_jobs(cJSON *items, fg_ci_jobs *jobs, struct fg_arena *arena)
{
	supply_attempts(items);
	for (const cJSON *item = items->child; item; item = item->next) {
		if (!*fg_ci_id_read(item, "id").text || !really_ran(item, items))
			continue;
		struct fg_ci_job job = {
			.id = fg_ci_id_read(item, "id"),
			.name = copy_text(item, "name", arena),
			.url = copy_text(item, "html_url", arena),
			.attempt = job_attempt(item),
			.duplicate = count_earlier_duplicates(item, items),
			.started = fg_json_time(item, "started_at"),
			.completed = fg_json_time(item, "completed_at"),
		};

		fg_ci_job_conclude(&job, copy_text(item, "conclusion", arena));
		FG_LIST_ADD(arena, *jobs, job);
	}
}

void fg_github_parse_artifacts(const cJSON *items, fg_ci_artifacts *artifacts,
			       struct fg_arena *arena)
{
	const cJSON *item;

	cJSON_ArrayForEach (item, items) {
		if (!*fg_ci_id_read(item, "id").text)
			continue;
		struct fg_ci_artifact artifact = {
			.id = fg_ci_id_read(item, "id"),
			.run = fg_ci_id_read(item, "workflow_run.id"),
			.name = copy_text(item, "name", arena),
			.digest = copy_text(item, "digest", arena),
			.size = fg_json_count(item, "size_in_bytes"),
			.created = fg_json_time(item, "created_at"),
		};

		if (fg_json_flag(item, "expired"))
			artifact.download.state = FG_CI_UNAVAILABLE;
		FG_LIST_ADD(arena, *artifacts, artifact);
	}
}
