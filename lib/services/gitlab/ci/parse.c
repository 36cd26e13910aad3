#include "services/gitlab/ci/parse.h"

#include "base/map.h"
#include "records/mainline.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

static const char *copy_text(const cJSON *item, const char *key, struct fg_arena *arena)
{
	return fg_arena_strdup(arena, fg_json_text(item, key));
}

struct fg_gitlab_pipeline fg_gitlab_parse_pipeline(const cJSON *item, struct fg_arena *arena)
{
	return (struct fg_gitlab_pipeline){
		.id = fg_arena_strdup(arena, fg_ci_id_read(item, "id").text),
		.ref = copy_text(item, "ref", arena),
		.sha = copy_text(item, "sha", arena),
		.source = copy_text(item, "source", arena),
		.status = copy_text(item, "status", arena),
		.name = copy_text(item, "name", arena),
		.created = fg_json_time(item, "created_at"),
		.updated = fg_json_time(item, "updated_at"),
		.merge_request = { "", "", "" },
	};
}

static bool has_ended(const char *status)
{
	return FG_EQUALS_ANY(status, "success", "failed", "canceled", "skipped", "manual",
			     "scheduled");
}

bool fg_gitlab_is_finished(const struct fg_gitlab_pipeline *pipeline)
{
	return has_ended(pipeline->status);
}

long fg_gitlab_merge_request_of(const struct fg_gitlab_pipeline *pipeline)
{
	return fg_starts_with(pipeline->ref, "refs/merge-requests/")
		       ? fg_branch_pull_request(pipeline->ref)
		       : 0;
}

static const char *conclusion_of(const struct fg_gitlab_pipeline *pipeline)
{
	const char *status = pipeline->status;

	if (!has_ended(status))
		return "";
	if (FG_EQUALS_ANY(status, "manual", "scheduled"))
		return pipeline->has_blocking_job ? "failure" : "success";
	return fg_equal(status, "failed")     ? "failure"
	       : fg_equal(status, "canceled") ? "cancelled"
					      : status;
}

/* Only its merge request can say whose code a pipeline ran. Without one, it counts as a fork's. */
static void add_merge_request(struct fg_ci_run *run, const struct fg_gitlab_pipeline *pipeline,
			      const char *project, struct fg_arena *arena)
{
	const struct fg_gitlab_merge_request *request = &pipeline->merge_request;

	run->from_fork = !fg_equal(request->source_project, project);
	run->head.repository = request->source_project;
	if (*request->source_branch)
		run->branch = run->head.branch = request->source_branch;
	run->pull_request = !fg_ends_with(pipeline->ref, "/train") || !*request->target_branch;
	if (run->pull_request)
		return;
	run->event = "merge_train";
	run->branch = fg_arena_format(arena, "merge-train/%s/pr-%ld", request->target_branch,
				      fg_gitlab_merge_request_of(pipeline));
}

struct fg_ci_run fg_gitlab_run_of(const struct fg_gitlab_pipeline *pipeline, const char *project,
				  const char *web_url, struct fg_arena *arena)
{
	struct fg_ci_run run = {
		.id = fg_ci_id_format("%s", pipeline->id),
		.workflow = "",
		.name = *pipeline->name ? pipeline->name
					: fg_arena_format(arena, "pipeline %s", pipeline->id),
		.event = pipeline->source,
		.branch = pipeline->ref,
		.url = fg_arena_format(arena, "%s/-/pipelines/%s", web_url, pipeline->id),
		.conclusion = conclusion_of(pipeline),
		.head = { pipeline->sha, pipeline->ref, "", project },
		.commit = pipeline->sha,
		.attempt = FG_MAX(pipeline->attempt, 1),
		.created = pipeline->created,
		.updated = pipeline->updated,
		.child = fg_equal(pipeline->source, "parent_pipeline"),
		.pull_request = FG_EQUALS_ANY(pipeline->source, "merge_request_event",
					      "external_pull_request_event"),
	};

	/* A job that is allowed to fail leaves its pipeline a success, but has failures to read. */
	run.green = fg_equal(run.conclusion, "success") && !pipeline->has_red_job;
	if (fg_gitlab_merge_request_of(pipeline))
		add_merge_request(&run, pipeline, project, arena);
	if (run.pull_request)
		run.event = "pull_request";
	FG_LIST_ADD(arena, run.workflow_aliases, pipeline->name);
	return run;
}

/* NULL for a job that has not ended, or that ended without a try at running. */
static const char *job_conclusion(const cJSON *job)
{
	const char *reason = fg_json_text(job, "failure_reason");
	bool started = fg_json_get(job, "started_at");

	if (fg_json_is(job, "status", "success"))
		return "success";
	if (fg_json_is(job, "status", "canceled") || fg_ends_with(reason, "_canceling"))
		return started ? "cancelled" : NULL;
	if (!fg_json_is(job, "status", "failed"))
		return NULL;
	/* No runner took it, say. That is neither red nor green, as no test ran. */
	if (!started)
		return "startup_failure";
	return FG_EQUALS_ANY(reason, "job_execution_timeout", "job_execution_server_timeout",
			     "server_timeout_running")
		       ? "timed_out"
		       : "failure";
}

static const cJSON *file_of_type(const cJSON *job, const char *type)
{
	const cJSON *file;

	cJSON_ArrayForEach (file, fg_json_get(job, "artifacts"))
		if (fg_json_is(file, "file_type", type))
			return file;
	return NULL;
}

/* Of an archive that has expired, only the time of its expiry is left. */
static void add_artifact(struct fg_gitlab_jobs *out, const struct fg_ci_job *job, const cJSON *item,
			 struct fg_arena *arena)
{
	const cJSON *archive = fg_json_get(item, "artifacts_file");
	struct fg_ci_artifact artifact = { .id = job->id,
					   .name = job->name,
					   .digest = "",
					   .size = fg_json_count(archive, "size"),
					   .created = job->completed,
					   .expects_report = file_of_type(item, "junit") };

	if (!archive && artifact.expects_report)
		out->report_only = job->name;
	else if (!archive)
		artifact.download.state = FG_CI_UNAVAILABLE;
	if (archive || (artifact.download.state && fg_json_get(item, "artifacts_expire_at")))
		FG_LIST_ADD(arena, out->artifacts, artifact);
}

static void add_job(struct fg_gitlab_jobs *out, const cJSON *item, long attempt, bool is_latest,
		    struct fg_arena *arena)
{
	const char *conclusion = job_conclusion(item);
	struct fg_ci_job job = { .id = fg_ci_id_read(item, "id"), .attempt = attempt };

	out->attempt = FG_MAX(out->attempt, attempt);
	if (!has_ended(fg_json_text(item, "status")))
		FG_LIST_ADD(arena, out->unfinished, fg_arena_strdup(arena, job.id.text));
	if (!conclusion)
		return;
	job.name = copy_text(item, "name", arena);
	job.url = copy_text(item, "web_url", arena);
	job.started =
		fg_json_time(item, fg_json_get(item, "started_at") ? "started_at" : "created_at");
	job.completed = FG_MAX(fg_json_time(item, "finished_at"), job.started);
	job.may_fail = fg_json_flag(item, "allow_failure");
	fg_ci_job_conclude(&job, conclusion);
	out->has_red_job |= is_latest && job.red;
	out->has_blocking_job |= is_latest && !job.green && !job.may_fail;
	FG_LIST_ADD(arena, out->jobs, job);
	add_artifact(out, &job, item, arena);
}

struct
try {
	const cJSON *item;
	uint32_t name;
	long attempt;
};

static int by_id(const void *left, const void *right)
{
	return FG_COMPARE(fg_json_real(((const struct try *)left)->item, "id"),
			  fg_json_real(((const struct try *)right)->item, "id"));
}

/* A retry is a new job with the same name and a higher id. A page that shifts shows a job twice. */
struct fg_gitlab_jobs fg_gitlab_parse_jobs(const cJSON *items, struct fg_arena *arena)
{
	struct fg_gitlab_jobs out = { .attempt = 1 };
	struct fg_map ids = { 0 }, names = { 0 };
	FG_ARRAY(struct try) tries = { 0 };
	const cJSON *item;

	cJSON_ArrayForEach (item, items) {
		struct fg_ci_id id = fg_ci_id_read(item, "id");

		if (*id.text && fg_map_adds_new(&ids, id.text))
			FG_PUSH(tries,
				(struct try){ item, fg_map_adds(&names, fg_json_text(item, "name")),
					      0 });
	}
	FG_SORT(tries, by_id);
	long *counts = fg_alloc(tries.count + 1, sizeof(*counts));

	for (size_t i = 0; i < tries.count; i++)
		tries.items[i].attempt = ++counts[tries.items[i].name];
	for (size_t i = 0; i < tries.count; i++) {
		const struct try *try = &tries.items[i];

		add_job(&out, try->item, try->attempt, try->attempt == counts[try->name], arena);
	}
	free(counts);
	free(tries.items);
	fg_map_release(&ids);
	fg_map_release(&names);
	return out;
}

const char *fg_gitlab_job_group(const char *name, struct fg_arena *arena)
{
	const char *end = fg_ends_with(name, "]") ? strstr(name, ": [") : NULL;
	const char *last = strrchr(name, ' ');

	if (!end && last && isdigit((unsigned char)last[1]) && strchr(last, '/') &&
	    !last[strspn(last, " 0123456789/")])
		end = last;
	return end ? fg_arena_format(arena, "%.*s", (int)(end - name), name) : name;
}

/* The prefix is "2026-03-01T10:00:00.123456Z 01O+": a time, a stream, and "+" if it continues. */
void fg_gitlab_join_log(struct fg_buf *log)
{
	enum { TIME_END = 26, PREFIX = 32 };
	size_t kept = 0, previous = 0; /* where the last line that was kept starts */

	for (size_t at = 0, length; at < log->length; at += length) {
		const char *line = log->data + at, *end = memchr(line, '\n', log->length - at);

		length = end ? (size_t)(end + 1 - line) : log->length - at;
		bool continues = length > PREFIX && line[TIME_END] == 'Z' &&
				 line[PREFIX - 1] == '+' && kept - previous > PREFIX &&
				 !memcmp(line + TIME_END, log->data + previous + TIME_END,
					 PREFIX - 1 - TIME_END);
		size_t skipped = continues ? PREFIX : 0;

		if (continues)
			kept--;
		else
			previous = kept;
		memmove(log->data + kept, line + skipped, length - skipped);
		kept += length - skipped;
	}
	fg_buf_cut(log, kept);
}
