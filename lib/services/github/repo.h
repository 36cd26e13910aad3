/* A GitHub repository as a tracker and a code host, for the files of this folder and those below.
 */
#ifndef FG_SERVICES_GITHUB_REPO_H
#define FG_SERVICES_GITHUB_REPO_H

#include "remote/writers.h"
#include "services/rest/client.h"

/* Set `client`, and zero the rest. It must outlive the tables that are made from it. */
struct fg_github_repo {
	struct fg_rest *client;

	/* Accounts whose tickets are ours. Listing adds the token's user and the workflow bot. */
	fg_strings authors;
	const char *user; /* whose token it is; NULL for a workflow or an app */

	/* As GitHub spells them, since --repo may have another letter case or be a former name. */
	char *web_url, *owner;

	struct fg_rest_reply reply; /* to the latest request */
	struct fg_arena arena;	    /* holds the tickets and CI runs that have been read */
	bool has_written, knows_authors;
};

/* The client must be open. With client->cache set, a file of a folder is downloaded only once. */
struct fg_tracker fg_github_tracker(struct fg_github_repo *repo);
struct fg_code_host fg_github_code_host(struct fg_github_repo *repo);

void fg_github_repo_release(struct fg_github_repo *repo);

/* These read one JSON value, or every page of an array, into repo->reply.json. They free `path`. */
bool fg_github_repo_get(struct fg_github_repo *repo, char *path, struct fg_remote_error *error);
bool fg_github_repo_list(struct fg_github_repo *repo, char *path, struct fg_remote_error *error);

/* Asks for the repository itself, and sets `web_url` and `owner`. */
bool fg_github_repo_describe(struct fg_github_repo *repo, struct fg_remote_error *error);

/* Adds the token's user and the workflow bot to `authors`, unless that has been done. */
bool fg_github_find_authors(struct fg_github_repo *repo, struct fg_remote_error *error);
bool fg_github_repo_trusts(const struct fg_github_repo *repo, const char *login);

/*
 * Sets `ticket` from GitHub's JSON for an issue or a pull request, and returns the result of
 * fg_marker_read(). If there is no marker, the ticket keeps its type.
 */
long fg_github_read_ticket(struct fg_github_repo *repo, const cJSON *issue,
			   struct fg_ticket *ticket);

/* Two functions of the code host's table, from compare.c. */
bool fg_github_compare(void *self, const char *good, const char *bad, struct fg_commit_range *range,
		       struct fg_remote_error *error);
bool fg_github_find_pull_request(void *self, struct fg_commit *commit,
				 struct fg_remote_error *error);

/* Two more, from pulls.c. */
bool fg_github_find_open_change(void *self, const struct fg_change_head *head,
				struct fg_open_change *found, struct fg_remote_error *error);
bool fg_github_list_comments(void *self, const char *change, const char *prefix,
			     fg_change_comments *comments, struct fg_remote_error *error);

/*
 * fg_rest_list() into the repository's reply, for a list that is not asked for twice and would
 * only fill the ETag cache. It frees `path`.
 */
bool fg_github_list_uncached(struct fg_github_repo *repo, char *path, const char *key, long cap);

#endif
