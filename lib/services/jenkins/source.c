/* Jenkins's table of remote/ci_source.h, in which a build is a run. */
#include "services/jenkins/jenkins.h"

#include "base/number.h"
#include "services/jenkins/build_list.h"
#include "services/jenkins/jobs.h"

#include <stdlib.h>
#include <string.h>

struct jenkins {
	struct fg_jenkins_project project;
	struct fg_jenkins_jobs latest;	       /* one request gives both jobs and artifacts */
	const struct fg_jenkins_branch *named; /* that of the run which get_run() was asked for */
};

static bool describe(void *self, struct fg_ci_project *described, struct fg_remote_error *error)
{
	struct fg_jenkins_project *project = &((struct jenkins *)self)->project;

	if (!fg_jenkins_project_read(project, error))
		return false;
	described->id = fg_ci_id_format("%s", project->client.project);
	described->default_branch = project->primary_branch;
	return true;
}

/*
 * The workflow and the id are those that ci_env/job.c gives the build's own rows. Nothing says
 * whether a pull request is a fork's, nor with which commit of its target it was merged.
 */
static struct fg_ci_run run_of(struct fg_jenkins_project *project,
			       const struct fg_jenkins_branch *branch,
			       const struct fg_jenkins_build *build)
{
	struct fg_arena *arena = &project->arena;
	bool change = branch->pull_request || build->pull_request;
	const char *name = *branch->name ? fg_jenkins_branch_name(project, branch) : build->branch;
	int digits = (int)fg_jenkins_change_digits(branch->name);

	return (struct fg_ci_run){
		.id = fg_ci_id_format("%s%s%ld", branch->name, *branch->name ? "-" : "",
				      build->number),
		.workflow = project->client.project,
		.name = project->client.project,
		.event = change ? "pull_request" : build->event,
		.branch = name,
		.url = fg_arena_format(arena, "%s%ld/", branch->url, build->number),
		.conclusion = build->conclusion,
		.head = { .commit = build->commit,
			  .branch = name,
			  .owner = "",
			  .repository = "",
			  .pull_request =
				  digits ? fg_arena_format(arena, "%.*s", digits, branch->name + 3)
					 : "" },
		.commit = change ? "" : build->commit,
		.attempt = 1,
		.created = build->created,
		.green = fg_equal(build->conclusion, "success"),
		.pull_request = change,
		.from_fork = change,
		.has_test_report = build->has_test_report,
	};
}

static bool list_runs(void *self, fg_time from, fg_time to, fg_ci_runs *runs,
		      struct fg_remote_error *error)
{
	struct fg_jenkins_project *project = &((struct jenkins *)self)->project;

	for (size_t i = 0; i < project->branches.count; i++) {
		const struct fg_jenkins_branch *branch = &project->branches.items[i];
		fg_jenkins_builds builds = { 0 };

		if (!fg_jenkins_list_builds(project, branch, from, &builds, error))
			return false;
		for (size_t j = 0; j < builds.count; j++) {
			const struct fg_jenkins_build *build = &builds.items[j];

			if (*build->conclusion && build->created >= from && build->created <= to)
				FG_LIST_ADD(&project->arena, *runs, run_of(project, branch, build));
		}
	}
	return true;
}

static bool list_jobs(void *self, const struct fg_ci_run *run, fg_ci_jobs *jobs,
		      struct fg_remote_error *error)
{
	struct jenkins *jenkins = self;

	if (!fg_jenkins_read_jobs(&jenkins->project, run, &jenkins->latest, error))
		return false;
	for (size_t i = 0; i < jenkins->latest.jobs.count; i++)
		FG_LIST_ADD(&jenkins->project.arena, *jobs, jenkins->latest.jobs.items[i]);
	return true;
}

static bool list_artifacts(void *self, const struct fg_ci_run *run, fg_ci_artifacts *artifacts,
			   struct fg_remote_error *error)
{
	struct jenkins *jenkins = self;

	if (!fg_jenkins_read_jobs(&jenkins->project, run, &jenkins->latest, error))
		return false;
	for (size_t i = 0; i < jenkins->latest.artifacts.count; i++)
		FG_LIST_ADD(&jenkins->project.arena, *artifacts,
			    jenkins->latest.artifacts.items[i]);
	return true;
}

static void link_run(void *self, struct fg_ci_run *run)
{
	fg_jenkins_link(&((struct jenkins *)self)->project, run);
}

static enum fg_ci_file_status download_artifact(void *self, const struct fg_ci_artifact *artifact,
						size_t limit, struct fg_buf *bytes,
						struct fg_remote_error *error)
{
	return fg_jenkins_download_artifact(&((struct jenkins *)self)->project, artifact, limit,
					    bytes, error);
}

static enum fg_ci_file_status download_log(void *self, const struct fg_ci_job *job, size_t limit,
					   struct fg_buf *bytes, struct fg_remote_error *error)
{
	return fg_jenkins_download_log(&((struct jenkins *)self)->project, job, limit, bytes,
				       error);
}

static long requests(void *self)
{
	return ((struct jenkins *)self)->project.client.requests;
}

/* By its name in Jenkins or in git. A project that has no branches is its own, whatever the name.
 */
static const struct fg_jenkins_branch *find_branch(struct fg_jenkins_project *project,
						   const char *name)
{
	for (size_t i = 0; i < project->branches.count; i++) {
		const struct fg_jenkins_branch *branch = &project->branches.items[i];

		if (!project->multibranch || fg_equal(branch->name, name) ||
		    fg_equal(fg_jenkins_branch_name(project, branch), name))
			return branch;
	}
	return NULL;
}

static bool get_run(void *self, const char *id, struct fg_ci_run *run,
		    struct fg_remote_error *error)
{
	struct jenkins *jenkins = self;
	struct fg_jenkins_project *project = &jenkins->project;
	struct fg_rest *client = &project->client;
	const char *dash = project->multibranch ? strrchr(id, '-') : NULL;
	const char *name =
		fg_arena_format(&project->arena, "%.*s", dash ? (int)(dash - id) : 0, id);
	long number;

	project->judges_one_run = true;
	jenkins->named = find_branch(project, name);
	if (!jenkins->named || !fg_parse_count(dash ? dash + 1 : id, &number))
		return fg_remote_fail(error, FG_REMOTE_REFUSED, "expected %s",
				      project->multibranch
					      ? "one of the job's branches and a build's number, "
						"as in PR-7-3"
					      : "a build's number");
	if (!fg_jenkins_get(client,
			    fg_arena_format(&project->arena, "%s%ld/", jenkins->named->url, number),
			    fg_strdup(FG_JENKINS_BUILD_TREE), &project->reply, error))
		return false;
	if (!project->reply.json)
		return fg_remote_fail(error, FG_REMOTE_REFUSED, "Jenkins has no such build");
	struct fg_jenkins_build build = fg_jenkins_build_read(
		project->reply.json, client->project, client->settings->code_repo, &project->arena);

	*run = run_of(project, jenkins->named, &build);
	return *build.commit || fg_remote_fail(error, FG_REMOTE_REFUSED,
					       "Jenkins does not say which commit it built");
}

static bool list_runs_of_commit(void *self, const char *commit, fg_ci_runs *runs,
				struct fg_remote_error *error)
{
	struct jenkins *jenkins = self;
	struct fg_jenkins_project *project = &jenkins->project;
	fg_jenkins_builds builds = { 0 };

	if (!fg_jenkins_list_newest_builds(project, jenkins->named, &builds, error))
		return false;
	for (size_t i = 0; i < builds.count; i++)
		if (fg_equal(builds.items[i].commit, commit))
			FG_LIST_ADD(&project->arena, *runs,
				    run_of(project, jenkins->named, &builds.items[i]));
	return true;
}

static bool list_runs_before(void *self, const struct fg_ci_run *run, const char *name,
			     fg_ci_runs *runs, struct fg_remote_error *error)
{
	struct fg_jenkins_project *project = &((struct jenkins *)self)->project;
	const struct fg_jenkins_branch *branch = find_branch(project, name);
	fg_jenkins_builds builds = { 0 };

	if (branch && !fg_jenkins_list_newest_builds(project, branch, &builds, error))
		return false;
	for (size_t i = 0; branch && i < builds.count; i++) {
		struct fg_ci_run before = run_of(project, branch, &builds.items[i]);

		if (!FG_EQUALS_ANY(before.conclusion, "", "skipped") &&
		    before.created <= run->created && fg_equal(before.branch, name))
			FG_LIST_ADD(&project->arena, *runs, before);
	}
	return true;
}

static void close_jenkins(void *self)
{
	struct fg_jenkins_project *project = &((struct jenkins *)self)->project;

	fg_rest_reply_release(&project->reply);
	fg_rest_close(&project->client);
	fg_arena_release(&project->arena);
	free(self);
}

char *fg_jenkins_open(struct fg_service *service, const struct fg_service_settings *settings)
{
	struct jenkins *jenkins = fg_alloc(1, sizeof(*jenkins));
	char *problem = fg_jenkins_connect(&jenkins->project.client, settings);

	if (!problem && (settings->cell_rules.count || settings->artifact_rules.count))
		problem =
			fg_strdup("job-cell and job-artifact do not apply to Jenkins, which names "
				  "its own cells");
	*service = (struct fg_service){ .self = jenkins, .close = close_jenkins };
	service->source = (struct fg_ci_source){
		.self = jenkins,
		.project = jenkins->project.client.project,
		.how_to_upload =
			"the junit step or archiveArtifacts, or let fg-triage read the logs",
		.has_builds = true,
		.describe = describe,
		.list_runs = list_runs,
		.list_jobs = list_jobs,
		.list_artifacts = list_artifacts,
		.link = link_run,
		.download_artifact = download_artifact,
		.download_log = download_log,
		.requests = requests,
		.get_run = get_run,
		.list_runs_of_commit = list_runs_of_commit,
		.list_runs_before = list_runs_before,
	};
	return problem;
}
