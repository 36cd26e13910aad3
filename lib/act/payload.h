/*
 * The payload of a plan's step (plan/plan.h): the title, body, comment and files that are sent to
 * the service. A dry run prints exactly these. The wording comes from render/ticket.
 */
#ifndef FG_ACT_PAYLOAD_H
#define FG_ACT_PAYLOAD_H

#include "act/act.h"
#include "act/plan/plan.h"
#include "remote/branch_list.h"

/* What payloads depend on, besides their step. It borrows `settings` and `tracker`. */
struct fg_payload_context {
	const struct fg_act_settings *settings;
	const struct fg_tracker *tracker;
	struct fg_branch_list base_list;
	char *default_branch, *codeowners; /* NULL if unknown */
	enum fg_codeowners_dialect codeowners_dialect;

	/* The base's conftest.py and the lines to add to it; NULL unless the hook is added. */
	char *conftest, *hook_loader;
};

void fg_payload_context_release(struct fg_payload_context *context);

struct fg_payload {
	struct fg_buf title; /* only for a new ticket */
	struct fg_buf body;
	struct fg_buf comment; /* or empty; its first line identifies it */

	/* The commit for a pull request. */
	const char *parent;  /* NULL if the repository has no commits */
	fg_repo_files files; /* a NULL text deletes the file */
	struct fg_buf diff;  /* the same edits, for people */
};

/*
 * Call this once the earlier steps are done, so that the tickets it cites have ids. `own_list` is
 * the list on the pull request's branch, and is read only for FG_TICKET_OP_AMEND.
 */
void fg_payload_make(struct fg_payload *payload, const struct fg_payload_context *context,
		     const struct fg_plan_step *step, const struct fg_branch_list *own_list);
void fg_payload_release(struct fg_payload *payload);

/* Prints it on standard error, in lines that no CI runner takes for commands. */
void fg_payload_show(const struct fg_payload *payload);

/* The part of fg_payload_make() that fills in `parent`, `files` and `diff`; see payload_files.c. */
void fg_payload_add_files(struct fg_payload *payload, const struct fg_payload_context *context,
			  const struct fg_plan_step *step, const struct fg_branch_list *own_list);

#endif
