/* A GitLab project as a tracker and a code host, for the files of this folder and those below. */
#ifndef FG_SERVICES_GITLAB_PROJECT_H
#define FG_SERVICES_GITLAB_PROJECT_H

#include "remote/writers.h"
#include "services/rest/client.h"

/* Zero it and open `client`. It must outlive the tables that are made from it. */
struct fg_gitlab_project {
	struct fg_rest client;

	/* Accounts whose tickets are ours. fg_gitlab_find_authors() adds the token's. */
	fg_strings authors;
	const char *user;

	/* Set by fg_gitlab_describe(). */
	struct fg_ci_id id;
	const char *path, *web_url, *default_branch;
	bool disabled[FG_TICKET_KINDS]; /* issues or merge requests are turned off */

	struct fg_rest_reply reply; /* to the latest request */
	struct fg_arena arena;	    /* holds all that has been read */
};

struct fg_tracker fg_gitlab_tracker(struct fg_gitlab_project *project);
struct fg_code_host fg_gitlab_code_host(struct fg_gitlab_project *project);

void fg_gitlab_project_release(struct fg_gitlab_project *project);

/*
 * Asks for the project, unless that has been done. From then on it is addressed by its number,
 * because the old path of a project that has moved takes no writes.
 */
bool fg_gitlab_describe(struct fg_gitlab_project *project, struct fg_remote_error *error);

/* These read one JSON value, or every page of an array, into project->reply.json. They free `path`.
 */
bool fg_gitlab_get(struct fg_gitlab_project *project, char *path, struct fg_remote_error *error);
bool fg_gitlab_list(struct fg_gitlab_project *project, char *path, struct fg_remote_error *error);

/* Takes that JSON, which the next request would otherwise delete. The caller deletes it. */
cJSON *fg_gitlab_take_reply(struct fg_gitlab_project *project);

/* `text` as one part of a path or as a query's value. It lasts as long as the project. */
const char *fg_gitlab_escape(struct fg_gitlab_project *project, const char *text);

bool fg_gitlab_find_authors(struct fg_gitlab_project *project, struct fg_remote_error *error);

/* Whether the `author` of an issue, a merge request or a note is one of those. */
bool fg_gitlab_is_ours(const struct fg_gitlab_project *project, const cJSON *item);

/* "issues" or "merge_requests". Each kind is numbered by itself. */
const char *fg_gitlab_collection(enum fg_ticket_kind kind);

/*
 * Sets `ticket` from GitLab's JSON for one of the kind that `ticket` has, and returns the result of
 * fg_marker_read(). If there is no marker, the ticket keeps its type.
 */
long fg_gitlab_read_ticket(struct fg_gitlab_project *project, const cJSON *item,
			   struct fg_ticket *ticket);

/* Adds our notes on an issue or a merge request that start with `prefix`, oldest first. */
bool fg_gitlab_list_notes(struct fg_gitlab_project *project, enum fg_ticket_kind kind,
			  const char *iid, const char *prefix, fg_change_comments *notes,
			  struct fg_remote_error *error);

/* Leaves a file's description and contents in project->reply.json. */
bool fg_gitlab_get_file(struct fg_gitlab_project *project, const char *path, const char *ref,
			struct fg_remote_error *error);

/* Two functions of the code host's table, from compare.c. */
bool fg_gitlab_compare(void *self, const char *good, const char *bad, struct fg_commit_range *range,
		       struct fg_remote_error *error);
bool fg_gitlab_find_merge_request(void *self, struct fg_commit *commit,
				  struct fg_remote_error *error);

#endif
