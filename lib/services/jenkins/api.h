/*
 * Requests to Jenkins's remote API, for the other files of this folder.
 *
 * Jenkins calls what --repo names a job, and one run of it a build. Here that is the "project",
 * since to lib/fetch a job is one cell of a run.
 *
 * Every `url` is made from our own root. Those in Jenkins's replies may name an internal host.
 */
#ifndef FG_SERVICES_JENKINS_API_H
#define FG_SERVICES_JENKINS_API_H

#include "services/rest/client.h"

/* Sets the client's root and project from the settings. Returns NULL, or a usage message. */
char *fg_jenkins_connect(struct fg_rest *rest, const struct fg_service_settings *settings);

/* Makes the folder that holds the project the project. */
void fg_jenkins_choose_parent(struct fg_rest *rest);

/*
 * Reads the fields that `tree` names of the object at `url`, which ends in a slash, into
 * reply->json. It frees `tree`. An object that is not there is no failure, and leaves NULL.
 */
bool fg_jenkins_get(struct fg_rest *rest, const char *url, char *tree, struct fg_rest_reply *reply,
		    struct fg_remote_error *error);

/* Replaces `bytes` with the file `below` that address; with `keep_end`, the end of a long one. */
enum fg_ci_file_status fg_jenkins_download(struct fg_rest *rest, const char *url, const char *below,
					   size_t limit, bool keep_end, struct fg_buf *bytes,
					   struct fg_remote_error *error);

#endif
