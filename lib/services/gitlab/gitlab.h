/* GitLab as a service (remote/service.h), for lib/services/choice. */
#ifndef FG_SERVICES_GITLAB_GITLAB_H
#define FG_SERVICES_GITLAB_GITLAB_H

#include "remote/service.h"

/* Reads the token, but sends nothing. Returns NULL, or a usage message if a setting is bad. */
char *fg_gitlab_open(struct fg_service *service, const struct fg_service_settings *settings);

struct fg_service_writers fg_gitlab_writers(const struct fg_service *service);

#endif
