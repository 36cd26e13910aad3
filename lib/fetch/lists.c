/* A run's lists of jobs and of artifacts, each read once for an attempt. */
#include "fetch/fetcher.h"
#include "io/files.h"

#include <stdlib.h>

/* The repository's own list of artifacts is worth asking for when it spares this many requests. */
enum { MANY_RUNS = 20, PAGE = 100 };

static char *run_path(const struct fg_fetcher *fetcher, const struct fg_ci_run *run)
{
	return fg_format("%s/github/runs/%s.json", fetcher->store, run->id.text);
}

void fg_fetch_save_run(const struct fg_fetcher *fetcher, const struct fg_ci_run *run)
{
	char *path = run_path(fetcher, run);

	fg_ci_save(run, path);
	free(path);
}

static void pair(const struct fg_fetcher *fetcher, struct fg_ci_run *run)
{
	fg_ci_pair(run, &fetcher->settings->cell_rules, &fetcher->settings->artifact_rules);
}

/* Misses matter only until a report turns up, so every look may count as one. */
static void count_look_at_cells(struct fg_fetcher *fetcher, const struct fg_ci_run *run)
{
	for (size_t i = 0; i < run->jobs.count; i++)
		if (run->jobs.items[i].green)
			fg_lesson_miss(fg_fetch_lesson(fetcher, run, FG_OF_CELL,
						       run->jobs.items[i].name.cell),
				       run, true);
}

static void count_look_at_workflow(struct fg_fetcher *fetcher, const struct fg_ci_run *run)
{
	if (run->green)
		fg_lesson_miss(fg_fetch_lesson(fetcher, run, FG_OF_WORKFLOW, ""), run, true);
}

/* A file that was pruned before it reached the store's tables must be copied again. */
static void check_copy(const struct fg_fetcher *fetcher, const struct fg_ci_run *run,
		       const struct fg_ci_job *job, struct fg_download *copy, char *path)
{
	if (job && copy->state == FG_COPY_TAKEN && !fg_fetch_is_stored(fetcher, run, job, path) &&
	    !fg_exists(path))
		copy->state = FG_COPY_UNTRIED;
	free(path);
}

void fg_fetch_load_run(struct fg_fetcher *fetcher, struct fg_ci_run *run)
{
	char *path = run_path(fetcher, run);

	fg_ci_load(run, path);
	free(path);
	pair(fetcher, run);
	if (run->jobs_attempt)
		count_look_at_workflow(fetcher, run);
	if (run->artifacts_attempt)
		count_look_at_cells(fetcher, run);
	for (size_t i = 0; i < run->artifacts.count; i++) {
		struct fg_ci_artifact *artifact = &run->artifacts.items[i];
		enum fg_copy before = artifact->copy.state;

		fg_fetch_learn(fetcher, run, artifact);
		check_copy(fetcher, run, artifact->job, &artifact->copy,
			   fg_fetch_report_path(fetcher, run, artifact));
		fetcher->news |= artifact->copy.state != before;
	}
	for (size_t i = 0; i < run->jobs.count; i++) {
		struct fg_ci_job *job = &run->jobs.items[i];

		check_copy(fetcher, run, job, &job->log, fg_fetch_log_path(fetcher, run, job));
	}
}

/* A run that has been deleted since it was listed has empty lists. */
static bool read_list(struct fg_fetcher *fetcher, const struct fg_ci_run *run, const char *key,
		      const char *query)
{
	if (fetcher->trouble)
		return false;
	char *path = fg_format("actions/runs/%s/%s%s", run->id.text, key, query);
	char *doing = fg_format("list the %s of run %s", key, run->id.text);
	bool ok = fg_github_list(fetcher->github, path, key, &fetcher->reply);

	if (!ok && fg_github_is_gone(&fetcher->reply)) {
		fg_github_reply_release(&fetcher->reply);
		fetcher->reply.json = fg_allocated(cJSON_CreateArray());
		ok = true;
	}
	ok = ok || fg_fetch_failed(fetcher, doing);
	free(path);
	free(doing);
	return ok;
}

bool fg_fetch_list_jobs(struct fg_fetcher *fetcher, struct fg_ci_run *run)
{
	if (run->jobs_attempt == run->attempt)
		return true;
	if (!read_list(fetcher, run, "jobs", "?filter=all"))
		return false;
	if (!fetcher->news) {
		fetcher->news = true;
		fg_fetch_save_state(fetcher);
	}
	fg_ci_take_jobs(run, fetcher->reply.json);
	pair(fetcher, run);
	count_look_at_workflow(fetcher, run);
	fg_fetch_save_run(fetcher, run);
	return true;
}

static long runs_without_artifacts(const struct fg_fetcher *fetcher)
{
	long count = 0;

	for (size_t i = 0; i < fetcher->runs.count; i++) {
		const struct fg_ci_run *run = &fetcher->runs.items[i];

		count += run->artifacts_attempt != run->attempt &&
			 (fetcher->settings->all || (run->mainline && !run->green));
	}
	return count;
}

/* Moves the items into an array for each run. Returns whether every one of `total` is there. */
static bool sort_by_run(struct fg_fetcher *fetcher, cJSON *items, long total)
{
	struct fg_map ids = { 0 };

	while (items->child) {
		cJSON *item = cJSON_DetachItemViaPointer(items, items->child);
		uint32_t run = fg_map_adds(&fetcher->shelf_runs,
					   fg_github_id(item, "workflow_run.id").text);

		fg_map_adds(&ids, fg_github_id(item, "id").text);
		if (run == fetcher->shelf.count)
			FG_PUSH(fetcher->shelf, fg_allocated(cJSON_CreateArray()));
		cJSON_AddItemToArray(fetcher->shelf.items[run], item);
	}
	bool whole = (long)fg_map_count(&ids) >= total;

	fg_map_release(&ids);
	return whole;
}

/* One list for the whole repository, if its pages are far fewer than the runs that need one. */
static void try_shelf(struct fg_fetcher *fetcher)
{
	const struct fg_github *github = fetcher->github;
	long runs = runs_without_artifacts(fetcher), pages = runs * 2 / 3;

	fetcher->shelf_tried = true;
	/* It is lost if the budget ends first. */
	if (github->max_requests)
		pages = FG_MIN(pages, (github->max_requests - github->requests) / 8);
	if (github->remaining >= 0)
		pages = FG_MIN(pages, github->remaining / 8);
	if (runs < MANY_RUNS || pages < 2 ||
	    !fg_github_list_under(fetcher->github, "actions/artifacts", "artifacts", pages * PAGE,
				  &fetcher->reply))
		return;
	fetcher->shelf_whole = fetcher->reply.total < pages * PAGE &&
			       sort_by_run(fetcher, fetcher->reply.json, fetcher->reply.total);
}

bool fg_fetch_list_artifacts(struct fg_fetcher *fetcher, struct fg_ci_run *run)
{
	if (run->artifacts_attempt == run->attempt)
		return true;
	if (!fetcher->shelf_tried && !fetcher->trouble)
		try_shelf(fetcher);
	/* Pages shift when an artifact is deleted, so a run that is not there is asked itself. */
	uint32_t shelved =
		fetcher->shelf_whole ? fg_map_finds(&fetcher->shelf_runs, run->id.text) : FG_NONE;

	if (shelved == FG_NONE && !read_list(fetcher, run, "artifacts", ""))
		return false;
	fg_ci_take_artifacts(run, shelved == FG_NONE ? fetcher->reply.json
						     : fetcher->shelf.items[shelved]);
	run->fresh = true;
	pair(fetcher, run);
	count_look_at_cells(fetcher, run);
	fg_fetch_save_run(fetcher, run);
	return true;
}
