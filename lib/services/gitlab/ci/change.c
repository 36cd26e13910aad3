/* The pipelines of one commit of a merge request, and the mainline's before them, for
 * fg-comment(1). */
#include "services/gitlab/ci/pipelines.h"

#include <stdlib.h>

enum {
	FEW_PIPELINES = 30, /* enough to get past those that are unfinished or were cancelled */
	MAX_DEPTH = 2,	    /* GitLab allows children and grandchildren */
	EARLIER_RUNS = 10,  /* of the mainline, to read the jobs of */
};

static void conclude_from_jobs(struct fg_gitlab_pipeline *pipeline)
{
	pipeline->status = pipeline->has_blocking_job ? "failed" : "success";
}

/* A job that comments on its own pipeline is the last to run, and must not wait for itself. */
static void end_own_pipeline(struct fg_gitlab_pipeline *pipeline, const struct fg_gitlab_jobs *jobs)
{
	if (!fg_gitlab_is_finished(pipeline) && jobs->unfinished.count == 1 &&
	    fg_equal(jobs->unfinished.items[0], fg_rest_variable("CI_JOB_ID", "")))
		conclude_from_jobs(pipeline);
}

/* A merged result's commit has the branch's head as its second parent. */
static bool find_head(struct fg_gitlab_project *project, const struct fg_gitlab_pipeline *pipeline,
		      struct fg_change_head *head, struct fg_remote_error *error)
{
	if (!fg_gitlab_merge_request_of(pipeline) || fg_ends_with(pipeline->ref, "/head"))
		return true;
	if (!fg_gitlab_get(
		    project,
		    fg_format("repository/commits/%s", fg_gitlab_escape(project, pipeline->sha)),
		    error))
		return fg_rest_is_gone(&project->reply);
	const cJSON *parent = cJSON_GetArrayItem(fg_json_get(project->reply.json, "parent_ids"), 1);

	if (*fg_json_string(parent))
		head->commit = fg_arena_strdup(&project->arena, fg_json_string(parent));
	return true;
}

struct children {
	FG_LIST(struct fg_gitlab_pipeline) list;
	bool one_failed; /* a trigger job has failed with its child */
	bool lost;	 /* one has failed otherwise, or has yet to start its child */
};

/* The children that the latest try of each trigger job started. Other projects' are not ours. */
static bool list_children(struct fg_gitlab_project *project, const char *parent,
			  struct children *children, struct fg_remote_error *error)
{
	const cJSON *bridge;

	if (!fg_gitlab_list(project, fg_format("pipelines/%s/bridges", parent), error))
		return fg_rest_is_gone(&project->reply);
	cJSON_ArrayForEach (bridge, project->reply.json) {
		const cJSON *item = fg_json_get(bridge, "downstream_pipeline");
		struct fg_gitlab_pipeline child = fg_gitlab_parse_pipeline(item, &project->arena);
		bool ours = fg_equal(fg_ci_id_read(item, "project_id").text, project->id.text) &&
			    fg_equal(child.source, "parent_pipeline");
		bool failed = fg_json_is(bridge, "status", "failed");

		if (ours) {
			child.name = fg_arena_strdup(&project->arena, fg_json_text(bridge, "name"));
			FG_LIST_ADD(&project->arena, children->list, child);
		}
		children->one_failed |= ours && failed;
		children->lost |= !ours && !fg_json_flag(bridge, "allow_failure") &&
				  !FG_EQUALS_ANY(fg_json_text(bridge, "status"), "success",
						 "manual", "skipped");
	}
	return true;
}

/* Adds a pipeline, and then its children, which take its event so that they are judged with it. */
static bool add_family(struct fg_gitlab_ci *ci, struct fg_gitlab_pipeline pipeline,
		       const struct fg_ci_run *parent, int depth, fg_ci_runs *runs,
		       struct fg_remote_error *error)
{
	struct fg_gitlab_project *project = ci->project;
	struct children children = { 0 };
	struct fg_gitlab_jobs jobs;

	if (!fg_gitlab_read_merge_request(ci, &pipeline, error) ||
	    !fg_gitlab_read_jobs(ci, pipeline.id, false, &jobs, error) ||
	    (depth < MAX_DEPTH && !list_children(project, pipeline.id, &children, error)))
		return false;
	fg_gitlab_note_jobs(&pipeline, &jobs);
	if (!children.lost)
		end_own_pipeline(&pipeline, &jobs);
	/* A failure that is only its child's is told once, as the child's. */
	if (fg_equal(pipeline.status, "failed") && children.one_failed && !children.lost)
		conclude_from_jobs(&pipeline);
	struct fg_ci_run run = fg_gitlab_ci_run(ci, &pipeline);

	if (parent) {
		run.head = parent->head;
		run.event = parent->event;
		run.pull_request = parent->pull_request;
		run.from_fork |= parent->from_fork;
	} else if (!find_head(project, &pipeline, &run.head, error)) {
		return false;
	}
	FG_LIST_ADD(&project->arena, *runs, run);
	for (size_t i = 0; i < children.list.count; i++)
		if (!add_family(ci, children.list.items[i], &run, depth + 1, runs, error))
			return false;
	return true;
}

bool fg_gitlab_get_run(void *self, const char *id, struct fg_ci_run *run,
		       struct fg_remote_error *error)
{
	struct fg_gitlab_ci *ci = self;
	struct fg_gitlab_project *project = ci->project;
	struct fg_gitlab_jobs jobs;
	fg_ci_runs family = { 0 };

	if (!fg_gitlab_describe(project, error) ||
	    (!fg_gitlab_get(project, fg_format("pipelines/%s", fg_gitlab_escape(project, id)),
			    error) &&
	     !fg_rest_is_gone(&project->reply) && project->reply.http.status != 400))
		return false;
	struct fg_gitlab_pipeline pipeline =
		fg_gitlab_parse_pipeline(project->reply.json, &project->arena);

	if (!*pipeline.id || !*pipeline.sha)
		return fg_remote_fail(error, FG_REMOTE_UNREADABLE,
				      "%s has no pipeline %s; its id follows /-/pipelines/ in its "
				      "address, and is CI_PIPELINE_ID in a job",
				      project->client.project, id);
	if (!fg_gitlab_read_jobs(ci, pipeline.id, true, &jobs, error) ||
	    !add_family(ci, pipeline, NULL, 0, &family, error))
		return false;
	*run = family.items[0];
	ci->named_commit = pipeline.sha;
	return true;
}

/* Only the newest pipeline of each source and ref is read, so no old one's child is judged. */
static bool add_newest(struct fg_gitlab_ci *ci, const char *tested, const char *head,
		       struct fg_map *seen, fg_ci_runs *runs, struct fg_remote_error *error)
{
	struct fg_gitlab_project *project = ci->project;

	if (!fg_gitlab_list(project,
			    fg_format("pipelines?sha=%s", fg_gitlab_escape(project, tested)),
			    error))
		return false;
	cJSON *items = fg_gitlab_take_reply(project), *item;
	bool read = true;

	cJSON_ArrayForEach (item, items) {
		struct fg_gitlab_pipeline pipeline =
			fg_gitlab_parse_pipeline(item, &project->arena);
		uint32_t known = fg_map_count(seen);
		fg_ci_runs family = { 0 };

		if (!read || !*pipeline.id || fg_equal(pipeline.source, "external") ||
		    fg_equal(pipeline.status, "skipped") ||
		    fg_map_addf(seen, "%s %s", pipeline.source, pipeline.ref) < known)
			continue;
		read = add_family(ci, pipeline, NULL, 0, &family, error);
		for (size_t i = 0; i < family.count; i++)
			if (fg_equal(family.items[i].head.commit, head))
				FG_LIST_ADD(&project->arena, *runs, family.items[i]);
	}
	cJSON_Delete(items);
	return read;
}

/* A merged result is listed under the merge commit, and not under the head. */
bool fg_gitlab_list_runs_of_commit(void *self, const char *commit, fg_ci_runs *runs,
				   struct fg_remote_error *error)
{
	struct fg_gitlab_ci *ci = self;
	struct fg_map seen = { 0 };
	bool merged = ci->named_commit && !fg_equal(ci->named_commit, commit);
	bool read = (!merged || add_newest(ci, ci->named_commit, commit, &seen, runs, error)) &&
		    add_newest(ci, commit, commit, &seen, runs, error);

	fg_map_release(&seen);
	return read;
}

/* All pipelines are one workflow, but a schedule's or a deployment's may run none of the same jobs.
 */
static bool shares_red_job(struct fg_gitlab_ci *ci, const struct fg_ci_run *run,
			   const struct fg_ci_run *other)
{
	struct fg_arena *arena = &ci->project->arena;
	const fg_ci_jobs *jobs =
		&ci->jobs.items[fg_map_finds(&ci->pipeline_ids, other->id.text)].jobs;
	struct fg_map groups = { 0 };
	bool shared = false;

	for (size_t i = 0; i < run->jobs.count; i++)
		if (run->jobs.items[i].red)
			fg_map_adds(&groups, fg_gitlab_job_group(run->jobs.items[i].name, arena));
	for (size_t i = 0; i < jobs->count; i++)
		shared |= fg_map_finds(&groups, fg_gitlab_job_group(jobs->items[i].name, arena)) !=
			  FG_NONE;
	fg_map_release(&groups);
	return shared;
}

/* A child is compared with the children of the same trigger job, whose name it has been given. */
bool fg_gitlab_list_runs_before(void *self, const struct fg_ci_run *run, const char *branch,
				fg_ci_runs *runs, struct fg_remote_error *error)
{
	struct fg_gitlab_ci *ci = self;
	struct fg_gitlab_project *project = ci->project;

	if (!fg_gitlab_get(project,
			   fg_format("pipelines?ref=%s&created_before=%s&per_page=%d",
				     fg_gitlab_escape(project, branch),
				     fg_time_text(run->created + 1).text, FEW_PIPELINES),
			   error))
		return false;
	cJSON *items = fg_gitlab_take_reply(project), *item;
	bool read = true, done = false;
	long opened = 0;

	cJSON_ArrayForEach (item, items) {
		struct fg_gitlab_pipeline pipeline =
			fg_gitlab_parse_pipeline(item, &project->arena);
		fg_ci_runs family = { 0 };

		if (!read || done || !*pipeline.id || pipeline.created > run->created ||
		    !fg_equal(pipeline.ref, branch) || fg_equal(pipeline.source, "external") ||
		    !FG_EQUALS_ANY(pipeline.status, "success", "failed", "manual", "scheduled") ||
		    fg_equal(pipeline.id, run->id.text))
			continue;
		read = add_family(ci, pipeline, NULL, run->child ? 0 : MAX_DEPTH, &family, error);
		for (size_t i = 0; i < family.count; i++) {
			const struct fg_ci_run *other = &family.items[i];

			if (other->child != run->child || !*other->conclusion ||
			    (run->child && !fg_equal(other->name, run->name)) ||
			    !shares_red_job(ci, run, other))
				continue;
			FG_LIST_ADD(&project->arena, *runs, *other);
			done |= other->green;
		}
		done |= ++opened == EARLIER_RUNS;
	}
	cJSON_Delete(items);
	return read;
}
