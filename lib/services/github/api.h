/* What is particular to GitHub's REST API: its token, its rate limits and its errors. */
#ifndef FG_SERVICES_GITHUB_API_H
#define FG_SERVICES_GITHUB_API_H

#include "services/rest/connection.h"

/* As fg_rest_open(), but it also sets the project, which is then exactly OWNER/NAME. */
char *fg_github_connect(struct fg_rest *rest, const struct fg_service_settings *settings);

#endif
