/* Makes GitHub's three tables. It is here because this folder may include the one above it. */
#include "services/github/github.h"

#include "services/github/actions/names.h"
#include "services/github/actions/source.h"
#include "services/github/api.h"

#include <stdlib.h>

struct github {
	struct fg_rest client;
	struct fg_github_repo repo;
	struct fg_github_actions actions;
};

static void close_github(void *self)
{
	struct github *github = self;

	fg_github_repo_release(&github->repo);
	fg_rest_close(&github->client);
	free(github);
}

static char *check_rules(const fg_strings *rules, const char *flag)
{
	for (size_t i = 0; i < rules->count; i++)
		if (!fg_github_job_rule_is_valid(rules->items[i]))
			return fg_format("bad value '%s' for --%s: expected a job's name, => and a "
					 "name, such as 'test (*) => {1}-{2}'",
					 rules->items[i], flag);
	return NULL;
}

char *fg_github_open(struct fg_service *service, const struct fg_service_settings *settings)
{
	struct github *github = fg_allocated(calloc(1, sizeof(*github)));
	char *problem = check_rules(&settings->cell_rules, "job-cell");

	*service = (struct fg_service){ .self = github, .close = close_github };
	if (!problem)
		problem = check_rules(&settings->artifact_rules, "job-artifact");
	if (!problem)
		problem = fg_github_connect(&github->client, settings);
	if (problem)
		return problem;
	github->repo.client = &github->client;
	for (size_t i = 0; i < settings->authors.count; i++)
		fg_strings_add(&github->repo.authors, settings->authors.items[i]);
	github->actions = (struct fg_github_actions){ .repo = &github->repo,
						      .reserve = settings->reserve,
						      .cell_rules = &settings->cell_rules,
						      .artifact_rules = &settings->artifact_rules };
	service->no_token = github->client.has_token ? NULL : github->client.api->token_variables;
	service->source = fg_github_ci_source(&github->actions);
	service->tracker = fg_github_tracker(&github->repo);
	service->host = fg_github_code_host(&github->repo);
	return NULL;
}
