/* What is particular to GitLab's REST API: its address, its token, its rate limits and its errors.
 */
#ifndef FG_SERVICES_GITLAB_API_H
#define FG_SERVICES_GITLAB_API_H

#include "services/rest/connection.h"

/* As fg_rest_open(), but it also sets the project, which is then GROUP/NAME or a number. */
char *fg_gitlab_connect(struct fg_rest *rest, const struct fg_service_settings *settings);

#endif
