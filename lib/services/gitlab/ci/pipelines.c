#include "services/gitlab/ci/pipelines.h"

void fg_gitlab_ci_release(struct fg_gitlab_ci *ci)
{
	fg_map_release(&ci->pipeline_ids);
	fg_map_release(&ci->merge_request_ids);
}

bool fg_gitlab_read_jobs(struct fg_gitlab_ci *ci, const char *pipeline, bool afresh,
			 struct fg_gitlab_jobs *jobs, struct fg_remote_error *error)
{
	struct fg_gitlab_project *project = ci->project;
	uint32_t number = fg_map_finds(&ci->pipeline_ids, pipeline);

	if (number != FG_NONE && !afresh) {
		*jobs = ci->jobs.items[number];
		return true;
	}
	bool listed = fg_gitlab_list(
		project, fg_format("pipelines/%s/jobs?include_retried=true", pipeline), error);

	if (!listed && !fg_rest_is_gone(&project->reply))
		return false;
	*jobs = fg_gitlab_parse_jobs(listed ? project->reply.json : NULL, &project->arena);
	if (fg_map_adds_new(&ci->pipeline_ids, pipeline))
		FG_LIST_ADD(&project->arena, ci->jobs, *jobs);
	else
		ci->jobs.items[number] = *jobs;
	return true;
}

void fg_gitlab_note_jobs(struct fg_gitlab_pipeline *pipeline, const struct fg_gitlab_jobs *jobs)
{
	pipeline->attempt = jobs->attempt;
	pipeline->has_red_job = jobs->has_red_job;
	pipeline->has_blocking_job = jobs->has_blocking_job;
}

/* `json` may also be the error for a merge request that has been deleted. */
static uint32_t remember(struct fg_gitlab_ci *ci, long iid, const cJSON *json)
{
	struct fg_arena *arena = &ci->project->arena;
	uint32_t number = fg_map_add(&ci->merge_request_ids, &iid, sizeof(iid));

	if (number == ci->merge_requests.count)
		FG_LIST_ADD(arena, ci->merge_requests,
			    (struct fg_gitlab_merge_request){
				    fg_arena_strdup(arena,
						    fg_ci_id_read(json, "source_project_id").text),
				    fg_arena_strdup(arena, fg_json_text(json, "source_branch")),
				    fg_arena_strdup(arena, fg_json_text(json, "target_branch")) });
	return number;
}

void fg_gitlab_preload_merge_requests(struct fg_gitlab_ci *ci, fg_time since)
{
	struct fg_remote_error ignored = { 0 };
	const cJSON *item;

	if (fg_gitlab_list(ci->project,
			   fg_format("merge_requests?scope=all&state=all&updated_after=%s",
				     fg_time_text(since).text),
			   &ignored))
		cJSON_ArrayForEach (item, ci->project->reply.json)
			remember(ci, fg_json_count(item, "iid"), item);
	fg_remote_error_release(&ignored);
}

bool fg_gitlab_read_merge_request(struct fg_gitlab_ci *ci, struct fg_gitlab_pipeline *pipeline,
				  struct fg_remote_error *error)
{
	struct fg_gitlab_project *project = ci->project;
	long iid = fg_gitlab_merge_request_of(pipeline);
	uint32_t number = fg_map_find(&ci->merge_request_ids, &iid, sizeof(iid));

	if (!iid || *pipeline->merge_request.source_branch)
		return true;
	if (number == FG_NONE) {
		if (!fg_gitlab_get(project, fg_format("merge_requests/%ld", iid), error) &&
		    !fg_rest_is_gone(&project->reply))
			return false;
		number = remember(ci, iid, project->reply.json);
	}
	pipeline->merge_request = ci->merge_requests.items[number];
	return true;
}

struct fg_ci_run fg_gitlab_ci_run(const struct fg_gitlab_ci *ci,
				  const struct fg_gitlab_pipeline *pipeline)
{
	struct fg_gitlab_project *project = ci->project;

	return fg_gitlab_run_of(pipeline, project->id.text, project->web_url, &project->arena);
}
