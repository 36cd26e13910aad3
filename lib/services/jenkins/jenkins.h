/* Jenkins as a service (remote/service.h), for lib/services/choice. It has runs and no tickets. */
#ifndef FG_SERVICES_JENKINS_JENKINS_H
#define FG_SERVICES_JENKINS_JENKINS_H

#include "remote/service.h"

/* Reads the token, but sends nothing. Returns NULL, or a usage message if a setting is bad. */
char *fg_jenkins_open(struct fg_service *service, const struct fg_service_settings *settings);

#endif
