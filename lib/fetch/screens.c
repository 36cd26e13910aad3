/* Finds the records that jobs with no write token have left for a sweep to file. */
#include "fetch/fetcher.h"
#include "fetch/screened.h"

#include <stdlib.h>

static bool is_candidate(const struct fg_fetcher *fetcher, const struct fg_ci_run *run)
{
	return !run->untrusted && fg_fetch_is_recent(fetcher, run);
}

/* Green runs of pull requests are not otherwise looked at; one page shows if they screen. */
static void look_at_newest_artifacts(struct fg_fetcher *fetcher, struct fg_map *runs)
{
	char *cache = fg_format("%s/github/cache", fetcher->store);
	const cJSON *item;

	fetcher->github->cache = cache;
	if (fg_github_get(fetcher->github, "actions/artifacts?per_page=100", &fetcher->reply))
		cJSON_ArrayForEach (item, fg_json_get(fetcher->reply.json, "artifacts"))
			if (fg_starts_with(fg_json_text(item, "name"), FG_SCREEN_ARTIFACT))
				fg_map_adds(runs, fg_github_id(item, "workflow_run.id").text);
	fetcher->github->cache = NULL;
	free(cache);
}

static void find_screening_workflows(struct fg_fetcher *fetcher, struct fg_map *workflows)
{
	struct fg_map runs = { 0 };
	bool unseen = false;

	for (size_t i = 0; i < fetcher->runs.count; i++) {
		const struct fg_ci_run *run = &fetcher->runs.items[i];

		unseen |= is_candidate(fetcher, run) && !run->mainline && !run->artifacts_attempt;
		for (size_t j = 0; j < run->artifacts.count; j++)
			if (fg_artifact_is_screen(&run->artifacts.items[j]))
				fg_map_adds(&runs, run->id.text);
	}
	if (unseen && fg_fetch_can_spare(fetcher))
		look_at_newest_artifacts(fetcher, &runs);
	for (size_t i = 0; i < fetcher->runs.count; i++) {
		const struct fg_ci_run *run = &fetcher->runs.items[i];

		if (is_candidate(fetcher, run) && fg_map_finds(&runs, run->id.text) != FG_NONE)
			fg_map_adds(workflows, run->workflow);
	}
	fg_map_release(&runs);
}

void fg_fetch_screens(struct fg_fetcher *fetcher)
{
	struct fg_map workflows = { 0 };

	find_screening_workflows(fetcher, &workflows);
	for (size_t i = 0; i < fetcher->runs.count && fg_fetch_can_spare(fetcher); i++) {
		struct fg_ci_run *run = &fetcher->runs.items[i];

		if (!is_candidate(fetcher, run) ||
		    fg_map_finds(&workflows, run->workflow) == FG_NONE ||
		    !fg_fetch_list_artifacts(fetcher, run))
			continue;
		fg_fetch_progress(fetcher, "screened runs");
		for (size_t j = 0; j < run->artifacts.count; j++)
			if (fg_artifact_is_screen(&run->artifacts.items[j]))
				fg_fetch_screen(fetcher, run, &run->artifacts.items[j]);
	}
	fg_map_release(&workflows);
}
