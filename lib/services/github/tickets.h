/* Finds our issues and pull requests, by their marker and their author. It only reads. */
#ifndef FG_SERVICES_GITHUB_TICKETS_H
#define FG_SERVICES_GITHUB_TICKETS_H

#include "io/jsonl.h"
#include "services/github/client.h"

/* Zero it to start. */
struct fg_tickets {
	fg_strings authors; /* the setting; reading adds the token's user and the workflows' bot */
	char *user;	    /* whose token it is; NULL for a workflow's or an app's */

	/* `ticket` records (fg-gate(1)), oldest first, each with GitHub's `body` and `labelled`. */
	fg_record_list all;
};

/* The row of an option table for `authors`. */
#define FG_TICKETS_OPTIONS(tickets)                                                                \
	FG_SETTING(LIST, "author", &(tickets)->authors, "LOGIN",                                   \
		   "another account whose tickets are ours")

/*
 * Replaces `all` with every ticket, open or closed. It costs a request to learn the token's user
 * and one for each author's hundred issues. On failure `reply` says why.
 */
bool fg_tickets_read(struct fg_tickets *tickets, struct fg_github *github,
		     struct fg_github_reply *reply);

/* Writes the file for fg-gate --tickets, aside and renamed. */
void fg_tickets_save(const struct fg_tickets *tickets, const char *path);
void fg_tickets_release(struct fg_tickets *tickets);

/* Whether an account that we trust wrote this issue or pull request, as GitHub describes it. */
bool fg_tickets_trust(const struct fg_tickets *tickets, const cJSON *item);

/* The `ticket` record for such an item, which the caller deletes; NULL if it has no marker. */
cJSON *fg_ticket_record(const cJSON *item);

#endif
