#include "services/jenkins/build_list.h"

#include "base/sha256.h"
#include "io/jsonl.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

enum {
	PAGE = 50,
	CACHE_VERSION = 1,
	SPARE_DAYS = 90, /* kept before the window, for another command that has a longer one */
};

struct listing {
	fg_time from;		  /* it has every build from then on, up to its newest */
	fg_jenkins_builds builds; /* newest first */
};

/* clang-format off */
static const struct fg_schema listing_schema = FG_SCHEMA(
	struct listing,
	{ FG_KEY(struct listing, from, TIME, REQUIRED) },
	{ FG_KEY(struct listing, builds, OBJECTS, REQUIRED), .schema = &fg_jenkins_build_schema });
/* clang-format on */

/* NULL if there is no cache. The repository's name is in the key, as it decides the commits. */
static char *cache_path(const struct fg_rest *client, const struct fg_jenkins_branch *branch)
{
	const char *repository = client->settings->code_repo;
	char *key = fg_format("%d %s %s", CACHE_VERSION, branch->url, repository ? repository : "");
	const char *folder = client->settings->listings;
	char *path = folder ? fg_format("%s/%s.json", folder, fg_sha256(key, strlen(key), 32).hex)
			    : NULL;

	free(key);
	return path;
}

static struct listing load(const char *path, struct fg_arena *arena)
{
	cJSON *saved = path ? fg_json_load(path) : NULL;
	struct listing known = { 0 };

	if (saved && fg_schema_read(&listing_schema, saved, &known, arena))
		known.builds.count = 0;
	cJSON_Delete(saved);
	return known;
}

static void save(const char *path, const struct listing *listing)
{
	cJSON *saved = fg_json_object();

	fg_schema_write(&listing_schema, listing, saved);
	fg_json_save(path, saved);
}

/* The lowest number that has to be asked about, or 0 if it is every number. */
static long first_unknown(const struct listing *known, fg_time from)
{
	if (!known->builds.count || known->from > from)
		return 0;
	long first = known->builds.items[0].number + 1;

	for (size_t i = 0; i < known->builds.count; i++)
		if (!*known->builds.items[i].conclusion && known->builds.items[i].created >= from)
			first = known->builds.items[i].number;
	return first;
}

/* A job or a branch that is made again starts from number 1. */
static bool reuses_number(const struct listing *known, long number, fg_time created)
{
	return known->builds.count && number <= known->builds.items[0].number &&
	       created > known->builds.items[0].created;
}

/*
 * Adds the builds at those places in Jenkins's list. `builds` would stop at 100, unlike
 * `allBuilds`. A build that starts meanwhile shifts the rest, so one may come twice.
 */
static bool add_page(struct fg_jenkins_project *project, const struct fg_jenkins_branch *branch,
		     long start, long size, fg_jenkins_builds *builds, bool *full,
		     struct fg_remote_error *error)
{
	struct fg_rest *client = &project->client;
	char *tree =
		fg_format("allBuilds[" FG_JENKINS_BUILD_TREE "]{%ld,%ld}", start, start + size);

	if (!fg_jenkins_get(client, branch->url, tree, &project->reply, error))
		return false;
	const cJSON *page = fg_json_get(project->reply.json, "allBuilds"), *item;

	if (project->reply.json && !cJSON_IsArray(page))
		return fg_remote_fail(error, FG_REMOTE_REFUSED,
				      "the reply has no list of builds; check --api");
	cJSON_ArrayForEach (item, page) {
		struct fg_jenkins_build build = fg_jenkins_build_read(
			item, client->project, client->settings->code_repo, &project->arena);
		long last = builds->count ? builds->items[builds->count - 1].number : LONG_MAX;

		if (build.number > 0 && build.number < last && build.created > 0)
			FG_LIST_ADD(&project->arena, *builds, build);
	}
	*full = cJSON_GetArraySize(page) == size;
	return true;
}

bool fg_jenkins_list_newest_builds(struct fg_jenkins_project *project,
				   const struct fg_jenkins_branch *branch,
				   fg_jenkins_builds *builds, struct fg_remote_error *error)
{
	bool full;

	return add_page(project, branch, 0, PAGE, builds, &full, error);
}

/* It reads one build that is already known, which shows whether the numbers have started again. */
static bool list_unknown(struct fg_jenkins_project *project, const struct fg_jenkins_branch *branch,
			 struct listing *known, struct listing *fresh,
			 struct fg_remote_error *error)
{
	long first = first_unknown(known, fresh->from);
	long size = first ? FG_MIN(FG_MAX(branch->last_number - first, 0) + 2, PAGE) : PAGE;
	bool full = branch->last_number >= first;

	if (first && !full)
		fresh->from = known->from;
	for (long start = 0; full; start += size, size = PAGE) {
		size_t before = fresh->builds.count;

		if (!add_page(project, branch, start, size, &fresh->builds, &full, error))
			return false;
		for (size_t i = before; i < fresh->builds.count; i++) {
			const struct fg_jenkins_build *build = &fresh->builds.items[i];

			if (reuses_number(known, build->number, build->created)) {
				known->builds.count = 0;
				first = 0;
			} else if (build->number < first) {
				fresh->from = known->from;
				return true;
			}
			if (build->created < fresh->from)
				return true;
		}
		/* A server that ignores the range would give the same page for ever. */
		full &= fresh->builds.count > before || size < PAGE;
	}
	return true;
}

/* A build that was running, and is no longer there, is forgotten. */
static fg_jenkins_builds merge(fg_jenkins_builds fresh, fg_jenkins_builds known, fg_time from,
			       struct fg_arena *arena)
{
	fg_jenkins_builds all = { 0 };

	for (size_t i = 0, j = 0; i < fresh.count || j < known.count;) {
		if (j < known.count &&
		    (i == fresh.count || known.items[j].number > fresh.items[i].number)) {
			if (*known.items[j].conclusion && known.items[j].created >= from)
				FG_LIST_ADD(arena, all, known.items[j]);
			j++;
			continue;
		}
		j += j < known.count && known.items[j].number == fresh.items[i].number;
		FG_LIST_ADD(arena, all, fresh.items[i]);
		i++;
	}
	return all;
}

bool fg_jenkins_list_builds(struct fg_jenkins_project *project,
			    const struct fg_jenkins_branch *branch, fg_time from,
			    fg_jenkins_builds *builds, struct fg_remote_error *error)
{
	if (!branch->last_number || branch->last_created < from)
		return true;
	char *path = cache_path(&project->client, branch);
	struct listing known = load(path, &project->arena), fresh = { .from = from };

	if (reuses_number(&known, branch->last_number, branch->last_created))
		known.builds.count = 0;
	bool listed = list_unknown(project, branch, &known, &fresh, error);

	fresh.from = FG_MAX(fresh.from, from - SPARE_DAYS * FG_DAY);
	fresh.builds = merge(fresh.builds, known.builds, fresh.from, &project->arena);
	if (listed && path)
		save(path, &fresh);
	*builds = fresh.builds;
	free(path);
	return listed;
}
