/* A step in words and files: exactly what a dry run shows and what is posted. */
#ifndef FG_ACT_DRAFT_H
#define FG_ACT_DRAFT_H

#include "act/plan/plan.h"
#include "services/github/list.h"

/* What drafts depend on, besides their step. */
struct fg_drafting {
	const struct fg_plan *plan;
	const struct fg_branch_list *base_list;
	const char *default_branch, *codeowners; /* NULL if unknown */
	const char *conftest,
		*hook_loader; /* a NULL loader unless the pytest hook is to be added */
	const char *reproduce;
	bool ping_owners, replay;
};

struct fg_draft {
	struct fg_buf title; /* of a new ticket */
	struct fg_buf body;
	struct fg_buf comment;		       /* or empty; its first line is its mark */
	FG_ARRAY(struct fg_branch_file) files; /* to commit; a NULL text deletes */
	struct fg_buf diff;		       /* the same, for people */
};

/* Draft a step once those before it are done. An amendment needs its pull request's `own_list`. */
void fg_draft_make(struct fg_draft *draft, const struct fg_drafting *with,
		   const struct fg_step *step, const struct fg_branch_list *own_list);
void fg_draft_release(struct fg_draft *draft);

/* Prints all of it on standard error, in lines that no CI runner obeys. */
void fg_draft_show(const struct fg_draft *draft);

#endif
