/* The only code that changes anything on GitHub. It cannot merge, and only fg-act links it. */
#ifndef FG_SERVICES_GITHUB_WRITE_H
#define FG_SERVICES_GITHUB_WRITE_H

#include "act/draft.h"
#include "services/github/tickets.h"

struct fg_writer {
	struct fg_github *github;
	const struct fg_tickets *tickets; /* for whom to trust */
	struct fg_branch_list *base_list;
	const char *base, *web_url, *owner;

	struct fg_github_reply reply; /* why the last step failed */
	long writes;
	char *stranger; /* we posted under this name, which the next run would not trust */
};

/*
 * Takes the step, and makes step->ticket what GitHub now holds. Its last write is the one that
 * completes it, and none is repeated here, so a step that was cut short can simply be planned
 * again.
 */
bool fg_write_step(struct fg_writer *writer, struct fg_step *step, const struct fg_draft *draft,
		   const struct fg_branch_list *own_list);

/* Labels a pull request, which cannot be opened with one. Only a passing failure is one. */
bool fg_write_label(struct fg_writer *writer, const cJSON *ticket);

void fg_writer_release(struct fg_writer *writer);

#endif
