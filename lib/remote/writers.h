/*
 * The writing halves of the tracker, the code host and the CI source. They are tables of their own
 * so that only fg-act links code that changes anything on a service, which a test checks. None can
 * merge a change (a pull request), or delete a ticket or a branch.
 *
 * The conventions are those of remote/tracker.h. No function repeats a write that got no reply: it
 * fails as FG_REMOTE_TRANSIENT, and fg-act reads everything again and makes a new plan.
 */
#ifndef FG_REMOTE_WRITERS_H
#define FG_REMOTE_WRITERS_H

#include "remote/code_host.h"
#include "remote/tracker.h"

/* Each `ticket` below is set to the ticket as the service then holds it. */
struct fg_tracker_writer {
	void *self;

	/* `labels` ends with NULL. A tracker may drop them. */
	bool (*open_issue)(void *self, const char *title, const char *body,
			   const char *const *labels, struct fg_ticket *ticket,
			   struct fg_remote_error *error);

	/*
	 * Replaces the body of an issue or a change, and closes or reopens it if `state` differs
	 * from the ticket's. Both must be one request: the body of a ticket that we close says so
	 * (tickets/marker.h), and a ticket that is closed without that is taken as a person's
	 * refusal.
	 */
	bool (*update)(void *self, struct fg_ticket *ticket, const char *body,
		       enum fg_ticket_state state, struct fg_remote_error *error);

	/*
	 * Adds a comment, unless one of ours there already starts with the first line of `text`.
	 * That line is a whole HTML comment, so it is never the start of a different one.
	 */
	bool (*comment_once)(void *self, const struct fg_ticket_id *id, const char *text,
			     struct fg_remote_error *error);

	bool (*add_label)(void *self, const struct fg_ticket_id *id, const char *label,
			  struct fg_remote_error *error);
};

/* One commit, and the branch that should point to it. */
struct fg_code_host_push {
	const char *branch, *parent, *message;
	const fg_repo_files *files; /* to write over the parent's; a NULL text deletes the file */
	bool force;		    /* create or overwrite the branch; else only fast-forward it */
};

/* A request to merge `branch` into `base`. */
struct fg_code_host_change {
	const char *branch, *base, *title, *body;
};

struct fg_code_host_writer {
	void *self;

	bool (*create_branch)(void *self, const char *branch, const char *commit,
			      struct fg_remote_error *error);
	bool (*push)(void *self, const struct fg_code_host_push *push,
		     struct fg_remote_error *error);

	/*
	 * Brings the commits of the branch `from` into `branch`, by a merge with that message if it
	 * has commits of its own and the service can. It writes nothing if `branch` has them all.
	 * It may be NULL.
	 */
	bool (*update_branch)(void *self, const char *branch, const char *from, const char *message,
			      struct fg_remote_error *error);

	/*
	 * Finds the newest change from `branch`, whoever opened it, and sets the `id`, `url` and
	 * `state` of `found`. If there is none, it leaves `found` as it is.
	 */
	bool (*find_change)(void *self, const char *branch, struct fg_ticket *found,
			    struct fg_remote_error *error);

	bool (*open_change)(void *self, const struct fg_code_host_change *change,
			    struct fg_ticket *ticket, struct fg_remote_error *error);

	/*
	 * `change` and `comment` are ids from remote/code_host.h. If the comment has been deleted
	 * meanwhile, an edit fails as FG_REMOTE_TRANSIENT, and a deletion succeeds.
	 */
	bool (*add_comment)(void *self, const char *change, const char *body,
			    struct fg_remote_error *error);
	bool (*edit_comment)(void *self, const char *change, const char *comment, const char *body,
			     struct fg_remote_error *error);
	bool (*delete_comment)(void *self, const char *change, const char *comment,
			       struct fg_remote_error *error);
};

struct fg_ci_writer {
	void *self;

	/*
	 * Starts another attempt of the jobs that failed, keeping the reports of the first. It also
	 * succeeds if somebody else has just started one.
	 */
	bool (*rerun_failed_jobs)(void *self, const char *run, struct fg_remote_error *error);
};

#endif
