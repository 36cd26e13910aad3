/*
 * The options by which a user chooses services, and the opening of those. The runs come from
 * --service and --repo. Tickets and code are there too, unless --tracker-repo names another place.
 * fg-fetch, fg-act and fg-blame use it, and name no service themselves.
 */
#ifndef FG_SERVICES_CHOICE_CHOICE_H
#define FG_SERVICES_CHOICE_CHOICE_H

#include "config/option_table.h"
#include "remote/service.h"

struct fg_services {
	/* Set by the options and the caller, starting from FG_SERVICES_DEFAULTS. */
	const char *name;
	struct fg_service_settings settings;
	const char *tracker_name, *tracker_api, *tracker_repo;

	/* Set by fg_services_open(). Each may be NULL, and both may be the same. */
	const struct fg_service *ci;   /* has the runs */
	const struct fg_service *code; /* has the tracker and the code host */

	/* Private. */
	struct fg_service_settings tracker_settings;
	struct fg_service first, second;
};

#define FG_SERVICES_DEFAULTS                                                                       \
	{                                                                                          \
		.name = "github", .settings.max_wait = 300                                         \
	}

#define FG_SERVICES_OPTIONS(services)                                                              \
	FG_OPTION(TEXT, "repo", &(services)->settings.repo, "NAME",                                \
		  "the repository, as OWNER/NAME, or Jenkins's job"),                              \
		FG_SETTING(TEXT, "service", &(services)->name, "NAME",                             \
			   "github, gitlab or jenkins"),                                           \
		FG_SETTING(TEXT, "api", &(services)->settings.api, "URL",                          \
			   "the service's API, if not the usual one"),                             \
		FG_OPTION(TEXT, "tracker-repo", &(services)->tracker_repo, "NAME",                 \
			  "where tickets and code are, if not at --repo"),                         \
		FG_SETTING(TEXT, "tracker", &(services)->tracker_name, "NAME",                     \
			   "its service: github or gitlab"),                                       \
		FG_SETTING(TEXT, "tracker-api", &(services)->tracker_api, "URL",                   \
			   "that service's API"),                                                  \
		FG_SETTING(COUNT, "max-wait", &(services)->settings.max_wait, "SECONDS",           \
			   "wait this long at most for a rate limit")

#define FG_SERVICES_AUTHOR_OPTION(services)                                                        \
	FG_SETTING(LIST, "author", &(services)->settings.authors, "LOGIN",                         \
		   "another account whose tickets are ours")

/* Opens those that are named, and sends nothing. Returns NULL, or a usage message. */
char *fg_services_open(struct fg_services *services);
void fg_services_close(struct fg_services *services);

/* The writers of `ci` or `code`. A program that does not call this links no code that writes. */
struct fg_service_writers fg_services_writers(const struct fg_service *service);

#endif
