#include "services/github/actions/source.h"

#include "services/github/actions/artifact_match.h"
#include "services/github/actions/parse.h"
#include "services/github/actions/timeouts.h"

#include "base/map.h"
#include "http/url.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

enum {
	/* GitHub lists no more runs than this for one query, however many pages are read. */
	RUNS_CAP = 1000,
	/* The repository's list of artifacts is not worth asking for on behalf of fewer runs. */
	MANY_RUNS = 20,
	/* Enough to get past a branch's runs that are unfinished or were cancelled. */
	FEW_RUNS = 30,
	RERUN_DAYS = 30,
};

static bool describe(void *self, struct fg_ci_project *project, struct fg_remote_error *error)
{
	struct fg_github_repo *repo = ((struct fg_github_actions *)self)->repo;
	const struct fg_rest *client = repo->client;

	if (!fg_github_repo_describe(repo, error)) {
		if (repo->reply.http.status == 404)
			fg_remote_fail(
				error, FG_REMOTE_UNREADABLE,
				"GitHub has no repository %s that %s; check --repo, --api and "
				"GITHUB_TOKEN",
				client->project,
				client->has_token ? "the token can see" : "is public");
		return false;
	}
	project->id = fg_ci_id_read(repo->reply.json, "id");
	if (!*project->id.text)
		return fg_remote_fail(error, FG_REMOTE_UNREADABLE,
				      "the reply for %s describes no repository; check --api",
				      client->project);
	project->default_branch =
		fg_arena_strdup(&repo->arena, fg_json_text(repo->reply.json, "default_branch"));
	return true;
}

/* The file that a value of --only-workflow names, or NULL if it may be a glob or a title. */
static const char *workflow_file(const char *glob)
{
	const char *folder = ".github/workflows/";
	const char *file = fg_starts_with(glob, folder) ? glob + strlen(folder) : glob;

	return FG_ENDS_WITH_ANY(file, ".yml", ".yaml") && !strpbrk(file, "*?[\\/") ? file : NULL;
}

/* Adds the runs of the workflow in `file`, or of all if that is NULL, and counts them in. */
static bool list_workflow(struct fg_github_actions *actions, const char *file,
			  struct fg_ci_window *window, fg_ci_runs *runs)
{
	struct fg_github_repo *repo = actions->repo;
	char *name = fg_url_escape(file ? file : "");
	char *path = fg_format("actions/%s%s%sruns?exclude_pull_requests=true&created=%s..%s",
			       file ? "workflows/" : "", name, file ? "/" : "",
			       fg_time_text(window->from).text, fg_time_text(window->to).text);
	long room = FG_MAX(window->limit - window->total, 0);

	free(name);
	/* An ETag holds for one token only, and a workflow's token is new in each job. */
	if (!fg_github_list_uncached(repo, path, "workflow_runs", room + (room < LONG_MAX)))
		return false;
	long total = FG_MAX(repo->reply.total, cJSON_GetArraySize(repo->reply.json));

	window->total += FG_MIN(total, INT_MAX);
	if (window->total > window->limit)
		return true;
	if (total >= RUNS_CAP && !actions->warned_of_cap)
		fg_warn("warning: GitHub lists only %d of the runs created at %s", RUNS_CAP,
			fg_time_text(window->from).text);
	actions->warned_of_cap |= total >= RUNS_CAP;
	fg_github_parse_runs(repo->reply.json, repo->web_url, true, runs, &repo->arena);
	return true;
}

static bool list_window(void *self, struct fg_ci_window *window, fg_ci_runs *runs,
			struct fg_remote_error *error)
{
	struct fg_github_actions *actions = self;
	const struct fg_rest_reply *reply = &actions->repo->reply;
	const fg_strings *globs = window->workflows;
	bool by_workflow = globs->count && !actions->lacks_workflow;

	actions->repo->client->reserve = actions->reserve;
	for (size_t i = 0; i < globs->count; i++)
		by_workflow &= workflow_file(globs->items[i]) != NULL;
	for (size_t i = 0; by_workflow && i < globs->count; i++) {
		if (list_workflow(actions, workflow_file(globs->items[i]), window, runs))
			continue;
		if (!fg_rest_is_gone(reply))
			return fg_rest_fail(reply, error);
		/* It may be an organization's workflow, whose file is in another repository. */
		actions->lacks_workflow = true;
		by_workflow = false;
		window->total = 0;
	}
	return by_workflow || list_workflow(actions, NULL, window, runs) ||
	       fg_rest_fail(reply, error);
}

static bool get_run(void *self, const char *id, struct fg_ci_run *run,
		    struct fg_remote_error *error)
{
	struct fg_github_repo *repo = ((struct fg_github_actions *)self)->repo;
	char *name = fg_url_escape(id);
	bool read = fg_github_repo_get(repo, fg_format("actions/runs/%s", name), error);

	free(name);
	if (!read && !fg_rest_is_gone(&repo->reply))
		return false;
	*run = fg_github_parse_run(repo->reply.json, repo->web_url ? repo->web_url : "",
				   &repo->arena);
	return (*run->id.text && *run->head.commit) ||
	       fg_remote_fail(
		       error, FG_REMOTE_UNREADABLE,
		       "%s has no run %s; its id follows /actions/runs/ in the run's address",
		       repo->client->project, id);
}

static bool list_runs_of_commit(void *self, const char *commit, fg_ci_runs *runs,
				struct fg_remote_error *error)
{
	struct fg_github_repo *repo = ((struct fg_github_actions *)self)->repo;
	char *hash = fg_url_escape(commit);
	char *path = fg_format("actions/runs?exclude_pull_requests=true&head_sha=%s", hash);

	free(hash);
	if (!fg_github_list_uncached(repo, path, "workflow_runs", LONG_MAX))
		return fg_rest_fail(&repo->reply, error);
	fg_github_parse_runs(repo->reply.json, repo->web_url, true, runs, &repo->arena);
	return true;
}

static bool list_runs_before(void *self, const struct fg_ci_run *run, const char *branch,
			     fg_ci_runs *runs, struct fg_remote_error *error)
{
	struct fg_github_repo *repo = ((struct fg_github_actions *)self)->repo;
	char *workflow = fg_url_escape(run->workflow), *name = fg_url_escape(branch);
	char *path = fg_format("actions/workflows/%s/runs?exclude_pull_requests=true&branch=%s&"
			       "created=%%3C%%3D%s&per_page=%d",
			       workflow, name, fg_time_text(run->created).text, FEW_RUNS);

	free(workflow);
	free(name);
	if (!fg_github_repo_get(repo, path, error))
		return fg_rest_is_gone(&repo->reply);
	fg_github_parse_runs(fg_json_get(repo->reply.json, "workflow_runs"), repo->web_url, false,
			     runs, &repo->arena);
	return true;
}

static bool list_jobs(void *self, const struct fg_ci_run *run, fg_ci_jobs *jobs,
		      struct fg_remote_error *error)
{
	struct fg_github_repo *repo = ((struct fg_github_actions *)self)->repo;

	if (!fg_github_list_uncached(repo,
				     fg_format("actions/runs/%s/jobs?filter=all", run->id.text),
				     "jobs", LONG_MAX))
		return fg_rest_is_gone(&repo->reply) || fg_rest_fail(&repo->reply, error);
	size_t before = jobs->count;

	fg_github_parse_jobs(repo->reply.json, jobs, &repo->arena);
	if (fg_github_find_timeouts(self, jobs))
		return true;
	jobs->count = before;
	return fg_rest_fail(&repo->reply, error);
}

static bool list_artifacts(void *self, const struct fg_ci_run *run, fg_ci_artifacts *artifacts,
			   struct fg_remote_error *error)
{
	struct fg_github_repo *repo = ((struct fg_github_actions *)self)->repo;

	if (!fg_github_list_uncached(repo, fg_format("actions/runs/%s/artifacts", run->id.text),
				     "artifacts", LONG_MAX))
		return fg_rest_is_gone(&repo->reply) || fg_rest_fail(&repo->reply, error);
	fg_github_parse_artifacts(repo->reply.json, artifacts, &repo->arena);
	return true;
}

static long count_distinct(const fg_ci_artifacts *artifacts)
{
	struct fg_map ids = { 0 };

	for (size_t i = 0; i < artifacts->count; i++)
		fg_map_adds(&ids, artifacts->items[i].id.text);
	long count = fg_map_count(&ids);

	fg_map_release(&ids);
	return count;
}

static void list_all_artifacts(void *self, long runs, fg_ci_artifacts *artifacts)
{
	struct fg_github_repo *repo = ((struct fg_github_actions *)self)->repo;
	const struct fg_rest *client = repo->client;
	long pages = runs * 2 / 3;

	/* The list is not saved, so it may use only a small part of the requests that are left. */
	if (client->settings->max_requests)
		pages = FG_MIN(pages, (client->settings->max_requests - client->requests) / 8);
	if (client->remaining >= 0)
		pages = FG_MIN(pages, client->remaining / 8);
	long cap = pages * FG_REST_PAGE_SIZE;

	if (runs < MANY_RUNS || pages < 2 ||
	    !fg_github_list_uncached(repo, fg_strdup("actions/artifacts"), "artifacts", cap) ||
	    repo->reply.total >= cap)
		return;
	fg_github_parse_artifacts(repo->reply.json, artifacts, &repo->arena);
	/* Pages shift when an artifact is added or deleted, and the list then has gaps. */
	if (count_distinct(artifacts) < repo->reply.total)
		*artifacts = (fg_ci_artifacts){ 0 };
}

static void list_newest_artifacts(void *self, fg_ci_artifacts *artifacts)
{
	struct fg_github_repo *repo = ((struct fg_github_actions *)self)->repo;

	if (fg_rest_get(repo->client, "actions/artifacts?per_page=100", &repo->reply))
		fg_github_parse_artifacts(fg_json_get(repo->reply.json, "artifacts"), artifacts,
					  &repo->arena);
}

static void link_run(void *self, struct fg_ci_run *run)
{
	const struct fg_github_actions *actions = self;

	fg_github_match_artifacts(run, actions->cell_rules, actions->artifact_rules,
				  &actions->repo->arena);
}

static enum fg_ci_file_status download_artifact(void *self, const struct fg_ci_artifact *artifact,
						size_t limit, struct fg_buf *bytes,
						struct fg_remote_error *error)
{
	return fg_rest_download_file(((struct fg_github_actions *)self)->repo->client,
				     fg_format("actions/artifacts/%s/zip", artifact->id.text),
				     limit, bytes, error);
}

static enum fg_ci_file_status download_log(void *self, const struct fg_ci_job *job, size_t limit,
					   struct fg_buf *bytes, struct fg_remote_error *error)
{
	return fg_rest_download_file(((struct fg_github_actions *)self)->repo->client,
				     fg_format("actions/jobs/%s/logs", job->id.text), limit, bytes,
				     error);
}

static long requests(void *self)
{
	return ((struct fg_github_actions *)self)->repo->client->requests;
}

/* Twice the reserve is left, so that the next fetch in this hour has room for what it requires. */
static bool quota_is_low(void *self)
{
	const struct fg_github_actions *actions = self;
	const struct fg_rest *client = actions->repo->client;

	return client->remaining >= 0 &&
	       (double)client->remaining <= 2 * actions->reserve * (double)client->quota;
}

struct fg_ci_source fg_github_ci_source(struct fg_github_actions *actions)
{
	return (struct fg_ci_source){
		.self = actions,
		.project = actions->repo->client->project,
		.how_to_upload = "actions/upload-artifact and 'if: always()'",
		.describe = describe,
		.list_window = list_window,
		.rerun_days = RERUN_DAYS,
		.list_jobs = list_jobs,
		.list_artifacts = list_artifacts,
		.link = link_run,
		.download_artifact = download_artifact,
		.download_log = download_log,
		.requests = requests,
		.get_run = get_run,
		.list_runs_of_commit = list_runs_of_commit,
		.list_runs_before = list_runs_before,
		.quota_is_low = quota_is_low,
		.list_all_artifacts = list_all_artifacts,
		.list_newest_artifacts = list_newest_artifacts,
	};
}
