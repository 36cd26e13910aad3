/*
 * Lists the pipelines of a window of time. They are kept in the store, and GitLab is asked only for
 * those that were updated since the last listing. A retry updates its pipeline, however old.
 */
#include "services/gitlab/ci/pipelines.h"

#include "io/jsonl.h"

#include <stdlib.h>

enum {
	CACHE_VERSION = 1,
	OVERLAP = 3600,	     /* seconds to list again, for updates that a listing just missed */
	MANY_PIPELINES = 20, /* for fewer, the project's own lists are not worth reading */
};

struct history {
	struct fg_gitlab_ci *ci;
	fg_time from, to; /* the window */

	/* Every pipeline that was last updated between these times is in `pipelines`. */
	fg_time listed_from, listed_to;
	struct fg_map ids;
	FG_ARRAY(struct fg_gitlab_pipeline) pipelines; /* by the numbers of `ids` */
};

/* clang-format off */
static const struct fg_schema schema = FG_SCHEMA(
	struct fg_gitlab_pipeline,
	{ FG_KEY(struct fg_gitlab_pipeline, id, TEXT, ALWAYS) },
	{ FG_KEY(struct fg_gitlab_pipeline, ref, TEXT, ALWAYS) },
	{ FG_KEY(struct fg_gitlab_pipeline, sha, TEXT, ALWAYS) },
	{ FG_KEY(struct fg_gitlab_pipeline, source, TEXT, ALWAYS) },
	{ FG_KEY(struct fg_gitlab_pipeline, status, TEXT, ALWAYS) },
	{ FG_KEY(struct fg_gitlab_pipeline, name, TEXT, OPTIONAL) },
	{ FG_KEY(struct fg_gitlab_pipeline, created, TIME, OPTIONAL) },
	{ FG_KEY(struct fg_gitlab_pipeline, updated, TIME, OPTIONAL) },
	{ FG_KEY(struct fg_gitlab_pipeline, attempt, COUNT, OPTIONAL) },
	{ FG_KEY(struct fg_gitlab_pipeline, has_red_job, FLAG, OPTIONAL) },
	{ FG_KEY(struct fg_gitlab_pipeline, has_blocking_job, FLAG, OPTIONAL) },
	{ FG_KEY_AS("source_project", struct fg_gitlab_pipeline, merge_request.source_project,
		    TEXT, OPTIONAL) },
	{ FG_KEY_AS("source_branch", struct fg_gitlab_pipeline, merge_request.source_branch,
		    TEXT, OPTIONAL) },
	{ FG_KEY_AS("target_branch", struct fg_gitlab_pipeline, merge_request.target_branch,
		    TEXT, OPTIONAL) });
/* clang-format on */

/* What is known of a pipeline stands until it is updated. */
static void put(struct history *history, struct fg_gitlab_pipeline pipeline)
{
	uint32_t number = fg_map_adds(&history->ids, pipeline.id);

	if (number >= history->pipelines.count)
		FG_PUSH(history->pipelines, pipeline);
	else if (history->pipelines.items[number].updated != pipeline.updated ||
		 !fg_equal(history->pipelines.items[number].status, pipeline.status))
		history->pipelines.items[number] = pipeline;
}

static void load(struct history *history, const char *path)
{
	cJSON *saved = fg_json_load(path), *item;

	if (fg_json_count(saved, "version") == CACHE_VERSION) {
		history->listed_from = fg_json_time(saved, "from");
		history->listed_to = fg_json_time(saved, "to");
		cJSON_ArrayForEach (item, fg_json_get(saved, "pipelines")) {
			struct fg_gitlab_pipeline pipeline;

			fg_schema_read(&schema, item, &pipeline, &history->ci->project->arena);
			put(history, pipeline);
		}
	}
	cJSON_Delete(saved);
}

/* A fetch of a few days does not make the next one of the usual window start afresh. */
static void save(const struct history *history, const char *path)
{
	enum { KEPT_DAYS = 90 };
	fg_time from = FG_MAX(history->listed_from, history->from - KEPT_DAYS * FG_DAY);
	cJSON *saved = fg_json_object(), *items = fg_json_set_array(saved, "pipelines");

	fg_json_set_count(saved, "version", CACHE_VERSION);
	fg_json_set_time(saved, "from", from);
	fg_json_set_time(saved, "to", history->listed_to);
	for (size_t i = 0; i < history->pipelines.count; i++)
		if (history->pipelines.items[i].updated >= from)
			fg_schema_write(&schema, &history->pipelines.items[i],
					fg_json_set_object(items, NULL));
	fg_json_save(path, saved);
}

/*
 * The list is in the order of ids, in which an update that arrives between two pages can only
 * repeat a pipeline. Those of the source "external" are other services' statuses, and have no jobs.
 */
static bool list_updated(struct history *history, fg_time since, const char *filter,
			 fg_time *newest, struct fg_remote_error *error)
{
	struct fg_gitlab_project *project = history->ci->project;
	const cJSON *item;

	if (!fg_gitlab_list(project,
			    fg_format("pipelines?updated_after=%s%s",
				      fg_time_text(FG_MAX(since - 1, 0)).text, filter),
			    error))
		return false;
	cJSON_ArrayForEach (item, project->reply.json) {
		struct fg_gitlab_pipeline pipeline =
			fg_gitlab_parse_pipeline(item, &project->arena);

		*newest = FG_MAX(*newest, pipeline.updated);
		if (*pipeline.id && !fg_equal(pipeline.source, "external"))
			put(history, pipeline);
	}
	return true;
}

static bool update(struct history *history, struct fg_remote_error *error)
{
	bool covered = history->listed_to != FG_NO_TIME && history->listed_from <= history->from;
	fg_time since = covered ? history->listed_to - OVERLAP : history->from;
	fg_time started = fg_time_now(), newest = covered ? history->listed_to : since;

	if (!list_updated(history, since, "", &newest, error) ||
	    !list_updated(history, since, "&source=parent_pipeline", &newest, error))
		return false;
	history->listed_from = covered ? history->listed_from : history->from;
	history->listed_to = FG_MIN(newest, started);
	return true;
}

static bool is_wanted(const struct history *history, const struct fg_gitlab_pipeline *pipeline)
{
	return pipeline->created >= history->from && pipeline->created <= history->to &&
	       fg_gitlab_is_finished(pipeline) && !fg_equal(pipeline->status, "skipped");
}

/*
 * Adds the pipelines that have a failed job, retried or not, back to `oldest`. Returns the time
 * after which none is missing. The list is newest first, and a large project's may time out.
 */
static fg_time find_failures(struct fg_gitlab_project *project, fg_time oldest, long pages,
			     struct fg_map *pipelines)
{
	struct fg_remote_error ignored = { 0 };
	fg_time reached = fg_time_now() + FG_DAY;
	const cJSON *job;

	for (long page = 1; page <= pages && reached >= oldest; page++) {
		if (!fg_gitlab_get(project,
				   fg_format("jobs?scope=failed&per_page=%d&page=%ld",
					     FG_REST_PAGE_SIZE, page),
				   &ignored) ||
		    !cJSON_IsArray(project->reply.json))
			break;
		fg_time last = reached;

		cJSON_ArrayForEach (job, project->reply.json) {
			fg_map_adds(pipelines, fg_ci_id_read(job, "pipeline.id").text);
			last = FG_MAX(fg_json_time(job, "created_at"), 0) + OVERLAP;
		}
		bool is_last = !project->reply.next &&
			       cJSON_GetArraySize(project->reply.json) < FG_REST_PAGE_SIZE;

		reached = is_last ? oldest - 1 : last;
	}
	fg_remote_error_release(&ignored);
	return reached;
}

/* Most pipelines never had a failed job. One list of the project's spares a request for each. */
static void settle_clean_pipelines(struct history *history)
{
	const struct fg_rest *client = &history->ci->project->client;
	fg_time oldest = history->to;
	struct fg_map failed = { 0 };
	long count = 0;

	for (size_t i = 0; i < history->pipelines.count; i++) {
		const struct fg_gitlab_pipeline *pipeline = &history->pipelines.items[i];

		if (!pipeline->attempt && is_wanted(history, pipeline) &&
		    !fg_equal(pipeline->status, "failed")) {
			oldest = FG_MIN(oldest, pipeline->created);
			count++;
		}
	}
	if (count < MANY_PIPELINES)
		return;
	long pages = count / 4;

	/* The list is not saved, so it must leave most of a budget for work that is. */
	if (client->settings->max_requests)
		pages = FG_MIN(pages, (client->settings->max_requests - client->requests) / 4);
	fg_time reached = find_failures(history->ci->project, oldest, pages, &failed);

	for (size_t i = 0; i < history->pipelines.count; i++) {
		struct fg_gitlab_pipeline *pipeline = &history->pipelines.items[i];

		if (!pipeline->attempt && is_wanted(history, pipeline) &&
		    pipeline->created > reached && !fg_equal(pipeline->status, "failed") &&
		    fg_map_finds(&failed, pipeline->id) == FG_NONE)
			pipeline->attempt = 1;
	}
	fg_map_release(&failed);
}

/* The list is not saved, so a fetch with a budget asks for each by itself, and keeps the answer. */
static void preload_merge_requests(const struct history *history)
{
	fg_time oldest = history->to;
	long count = 0;

	for (size_t i = 0; i < history->pipelines.count; i++) {
		const struct fg_gitlab_pipeline *pipeline = &history->pipelines.items[i];

		if (is_wanted(history, pipeline) && fg_gitlab_merge_request_of(pipeline) &&
		    !pipeline->attempt) {
			oldest = FG_MIN(oldest, pipeline->created);
			count++;
		}
	}
	if (count >= MANY_PIPELINES && !history->ci->project->client.settings->max_requests)
		fg_gitlab_preload_merge_requests(history->ci, FG_MAX(oldest - OVERLAP, 0));
}

static bool complete(struct fg_gitlab_ci *ci, struct fg_gitlab_pipeline *pipeline,
		     struct fg_remote_error *error)
{
	struct fg_gitlab_jobs jobs;

	if (!fg_gitlab_read_merge_request(ci, pipeline, error))
		return false;
	if (pipeline->attempt)
		return true;
	if (!fg_gitlab_read_jobs(ci, pipeline->id, false, &jobs, error))
		return false;
	fg_gitlab_note_jobs(pipeline, &jobs);
	return true;
}

bool fg_gitlab_list_runs(void *self, fg_time from, fg_time to, fg_ci_runs *runs,
			 struct fg_remote_error *error)
{
	struct fg_gitlab_ci *ci = self;
	struct history history = { ci, from, to, .listed_from = FG_NO_TIME,
				   .listed_to = FG_NO_TIME };
	const char *folder = ci->project->client.settings->listings;
	char *path = folder ? fg_format("%s/pipelines.json", folder) : NULL;

	if (path)
		load(&history, path);
	bool listed = update(&history, error), read = listed;

	if (listed) {
		preload_merge_requests(&history);
		settle_clean_pipelines(&history);
	}
	for (size_t i = 0; read && i < history.pipelines.count; i++) {
		struct fg_gitlab_pipeline *pipeline = &history.pipelines.items[i];

		if (is_wanted(&history, pipeline) && (read = complete(ci, pipeline, error)))
			FG_LIST_ADD(&ci->project->arena, *runs, fg_gitlab_ci_run(ci, pipeline));
	}
	if (path && listed)
		save(&history, path);
	fg_map_release(&history.ids);
	free(history.pipelines.items);
	free(path);
	return read;
}
