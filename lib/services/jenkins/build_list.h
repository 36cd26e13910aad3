/*
 * Lists the builds of one branch, for source.c. Jenkins reads each old build from its disk, and a
 * finished one never changes. So the list is kept in the client's cache, and only what is newer is
 * asked for. A build that Jenkins has since discarded stays in it.
 */
#ifndef FG_SERVICES_JENKINS_BUILD_LIST_H
#define FG_SERVICES_JENKINS_BUILD_LIST_H

#include "services/jenkins/build.h"
#include "services/jenkins/project.h"

typedef FG_LIST(struct fg_jenkins_build) fg_jenkins_builds;

/* Sets `builds`, newest first, to those from `from` on, running or not, and perhaps older ones. */
bool fg_jenkins_list_builds(struct fg_jenkins_project *project,
			    const struct fg_jenkins_branch *branch, fg_time from,
			    fg_jenkins_builds *builds, struct fg_remote_error *error);

/* The same for as many of the newest as one request gives. */
bool fg_jenkins_list_newest_builds(struct fg_jenkins_project *project,
				   const struct fg_jenkins_branch *branch,
				   fg_jenkins_builds *builds, struct fg_remote_error *error);

#endif
