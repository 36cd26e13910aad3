#include "services/choice/choice.h"

#include "services/github/github.h"
#include "services/gitlab/gitlab.h"
#include "services/jenkins/jenkins.h"

#include <strings.h>

static const struct {
	const char *name;
	char *(*open)(struct fg_service *service, const struct fg_service_settings *settings);
} known[] = {
	{ "github", fg_github_open },
	{ "gitlab", fg_gitlab_open },
	{ "jenkins", fg_jenkins_open },
};

static char *open_named(struct fg_service *service, const struct fg_service_settings *settings,
			const char *name, const char *flag, const char *expected)
{
	for (size_t i = 0; i < FG_LENGTH(known); i++) {
		if (!strcasecmp(name, known[i].name)) {
			char *problem = known[i].open(service, settings);

			service->name = known[i].name;
			return problem;
		}
	}
	return fg_format("bad value '%s' for %s: expected %s", name, flag, expected);
}

static char *open_tracker(struct fg_services *services)
{
	struct fg_service_settings *settings = &services->tracker_settings;
	const char *name = services->tracker_name && *services->tracker_name
				   ? services->tracker_name
				   : services->name;

	if (!strcasecmp(name, "jenkins"))
		return fg_strdup("--tracker-repo needs --tracker github or --tracker gitlab");
	*settings = services->settings;
	settings->repo = services->tracker_repo;
	settings->repo_flag = "--tracker-repo";
	/* One service's token must never go to another's address. */
	if ((services->tracker_api && *services->tracker_api) ||
	    strcasecmp(name, services->name) != 0) {
		settings->api = services->tracker_api;
		settings->api_flag = "--tracker-api";
	}
	services->code = &services->second;
	return open_named(&services->second, settings, name, "--tracker", "github or gitlab");
}

char *fg_services_open(struct fg_services *services)
{
	char *problem = NULL;

	services->settings.repo_flag = "--repo";
	services->settings.api_flag = "--api";
	services->settings.code_repo = services->tracker_repo;
	if (services->settings.repo) {
		problem = open_named(&services->first, &services->settings, services->name,
				     "--service", "github, gitlab or jenkins");
		services->ci = &services->first;
		services->code = services->first.tracker.self ? &services->first : NULL;
	}
	return problem || !services->tracker_repo ? problem : open_tracker(services);
}

void fg_services_close(struct fg_services *services)
{
	if (services->first.self)
		services->first.close(services->first.self);
	if (services->second.self)
		services->second.close(services->second.self);
}
