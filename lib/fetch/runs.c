/*
 * Lists the runs. The whole window is listed every time, because a re-run keeps its old place in
 * the list; pages that have not changed cost no quota.
 */
#include "base/glob.h"
#include "fetch/fetcher.h"
#include "records/mainline.h"
#include "store/tables/cutoff.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

enum { QUERY_CAP = 1000 };

struct listing {
	struct fg_fetcher *fetcher;
	fg_time from, to;
	struct fg_map ids;
	long untrusted;
};

static bool admits(const fg_strings *globs, const char *text)
{
	return !globs->count || fg_glob_find(globs, text);
}

/* The file's name: the run's `name` is whatever run-name makes it. */
static char *workflow_of(const cJSON *run)
{
	const char *path = fg_json_text(run, "path");
	char *file = fg_strndup(path, strcspn(path, "@"));
	const char *slash = strrchr(file, '/');
	char *name = fg_strdup(slash ? slash + 1 : *file ? file : fg_json_text(run, "name"));

	free(file);
	return name;
}

/* These run on the default branch, and often test or republish a stranger's code. */
static bool is_indirect(const char *event)
{
	return fg_equal(event, "pull_request_target") || fg_equal(event, "workflow_run") ||
	       fg_equal(event, "issue_comment");
}

static bool is_untrusted(const struct fg_fetch_settings *settings, const cJSON *run)
{
	const char *event = fg_json_text(run, "event");

	return !fg_json_get(run, "head_repository.id") ||
	       fg_json_real(run, "head_repository.id") != fg_json_real(run, "repository.id") ||
	       (is_indirect(event) && !fg_strings_have(&settings->events, event));
}

static bool is_wanted(const struct listing *listing, const cJSON *run, const char *workflow)
{
	const struct fg_fetch_settings *settings = listing->fetcher->settings;
	fg_time created = fg_json_time(run, "created_at");

	return fg_json_is(run, "status", "completed") &&
	       !fg_json_is(run, "conclusion", "skipped") && created >= listing->from &&
	       created <= listing->to &&
	       admits(&settings->branches, fg_json_text(run, "head_branch")) &&
	       admits(&settings->events, fg_json_text(run, "event")) &&
	       (admits(&settings->workflows, workflow) ||
		admits(&settings->workflows, fg_json_text(run, "name")) ||
		admits(&settings->workflows, fg_json_text(run, "path")));
}

/* run_attempt is optional, but a re-run also moves the start. */
static long attempt_of(const cJSON *run)
{
	fg_time created = fg_json_time(run, "created_at"),
		started = fg_json_time(run, "run_started_at");

	if (fg_json_get(run, "run_attempt") || created == FG_NO_TIME || started <= created)
		return FG_MAX(fg_json_count(run, "run_attempt"), 1);
	return 1 + (long)(started - created);
}

static void add_run(struct listing *listing, const cJSON *item)
{
	const struct fg_fetch_settings *settings = listing->fetcher->settings;
	const char *event = fg_json_text(item, "event"),
		   *branch = fg_json_text(item, "head_branch");
	struct fg_ci_run run = {
		.id = fg_github_id(item, "id"),
		.workflow = workflow_of(item),
		.attempt = attempt_of(item),
		.created = fg_json_time(item, "created_at"),
		.green = fg_json_is(item, "conclusion", "success"),
		.untrusted = is_untrusted(settings, item),
	};
	uint32_t seen = fg_map_count(&listing->ids);
	bool wanted = *run.id.text && is_wanted(listing, item, run.workflow) &&
		      fg_map_adds(&listing->ids, run.id.text) == seen;

	listing->untrusted += wanted && run.untrusted;
	if (!wanted || (run.untrusted && !settings->forks)) {
		free(run.workflow);
		return;
	}
	/* A pull request's run tests a merge that GitHub does not name. */
	bool tested_head = !fg_starts_with(event, "pull_request") && !is_indirect(event);

	run.event = fg_strdup(event);
	run.commit = fg_strdup(tested_head ? fg_json_text(item, "head_sha") : "");
	run.branch = fg_strdup(*branch ? branch : "(unknown)"); /* none would mean the mainline */
	FG_PUSH(listing->fetcher->runs, run);
}

/* The roundest time inside the window, so that most halves keep their URLs from day to day. */
static fg_time split_point(fg_time from, fg_time to)
{
	fg_time step = (fg_time)1 << 40;

	while (to / step * step <= from)
		step /= 2;
	return to / step * step;
}

static bool list_window(struct listing *listing, fg_time from, fg_time to)
{
	struct fg_fetcher *fetcher = listing->fetcher;
	char *path = fg_format("actions/runs?exclude_pull_requests=true&created=%s..%s",
			       fg_time_text(from).text, fg_time_text(to).text);

	fg_fetch_progress(fetcher, "listing runs");
	bool ok = fg_github_list_under(fetcher->github, path, "workflow_runs",
				       from < to ? QUERY_CAP : LONG_MAX, &fetcher->reply);

	free(path);
	if (!ok)
		return fg_fetch_failed(fetcher, "list the runs");
	if (FG_MAX(fetcher->reply.total, cJSON_GetArraySize(fetcher->reply.json)) >= QUERY_CAP) {
		if (from < to) {
			fg_time middle = split_point(from, to);

			return list_window(listing, middle, to) &&
			       list_window(listing, from, middle - 1);
		}
		fg_fetch_say_once(fetcher, "cap",
				  "warning: GitHub lists only %d of the runs created at %s",
				  QUERY_CAP, fg_time_text(from).text);
	}
	for (const cJSON *run = fetcher->reply.json->child; run; run = run->next)
		add_run(listing, run);
	return true;
}

static int newest_first(const void *left, const void *right)
{
	const struct fg_ci_run *a = left, *b = right;

	return a->created != b->created ? FG_COMPARE(b->created, a->created)
					: fg_natural_compare(b->id.text, a->id.text);
}

static bool is_own_code(const struct fg_ci_run *run)
{
	return !run->untrusted && !fg_starts_with(run->event, "pull_request");
}

/* Where fg-stats would fall back on the busiest branch, the repository's default is used. */
static const char *mainline_of(const struct fg_fetcher *fetcher)
{
	const char *configured = fetcher->settings->branch;
	struct fg_map branches = { 0 };

	for (size_t i = 0; i < fetcher->runs.count; i++)
		if (is_own_code(&fetcher->runs.items[i]))
			fg_map_adds(&branches, fetcher->runs.items[i].branch);
	const char *mainline = fg_mainline_choose(configured && *configured ? configured : NULL,
						  &branches, fetcher->default_branch);

	fg_map_release(&branches);
	return mainline;
}

static void mark_mainline(struct fg_fetcher *fetcher)
{
	const char *mainline = mainline_of(fetcher);
	struct fg_map workflows = { 0 };

	for (size_t i = 0; i < fetcher->runs.count; i++) {
		struct fg_ci_run *run = &fetcher->runs.items[i];
		uint32_t seen = fg_map_count(&workflows);

		run->mainline = is_own_code(run) && fg_equal(run->branch, mainline);
		run->newest = run->mainline && fg_map_adds(&workflows, run->workflow) == seen;
		/* A pull request from a branch with such a name must not pass for the mainline. */
		if (!is_own_code(run) && !run->untrusted &&
		    (fg_equal(run->branch, mainline) || fg_mainline_matches(NULL, run->branch))) {
			char *renamed = fg_format("pull/%s", run->branch);

			free(run->branch);
			run->branch = renamed;
		}
	}
	fg_map_release(&workflows);
}

bool fg_fetch_list_runs(struct fg_fetcher *fetcher)
{
	const struct fg_fetch_settings *settings = fetcher->settings;
	bool bounded = settings->until != FG_NO_TIME;
	fg_time end = bounded ? settings->until : fg_time_now();
	long days =
		settings->days ? FG_MIN(settings->days, end / FG_DAY) : FG_LONGEST_RETENTION_DAYS;
	/* Whole days keep the URL, and so its ETag; one more allows for a slow clock. */
	struct listing listing = {
		.fetcher = fetcher,
		.from = settings->since != FG_NO_TIME ? settings->since
						      : (end / FG_DAY - days) * FG_DAY,
		.to = bounded ? end : (end / FG_DAY + 2) * FG_DAY - 1,
	};

	/* The store would turn away what it has pruned. */
	fg_time horizon = fg_cutoff_read(fetcher->store);

	listing.from = FG_MAX(listing.from, horizon);
	bool ok = listing.from > listing.to ||
		  list_window(&listing, FG_MAX(listing.from, 0), FG_MAX(listing.to, 0));

	if (ok && listing.untrusted && !fetcher->runs.count)
		fg_fetch_say_once(fetcher, "untrusted",
				  "every run came from a fork or an untrusted event; see --forks");
	FG_SORT(fetcher->runs, newest_first);
	mark_mainline(fetcher);
	fg_map_release(&listing.ids);
	return ok;
}
