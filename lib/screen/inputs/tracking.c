#include "screen/inputs/tracking.h"

#include "git/codeowners.h"
#include "io/files.h"
#include "store/layout.h"
#include "store/tables/baseline.h"

#include <stdlib.h>

const char *fg_tracking_ticket(struct fg_tracking *tracking, const char *test)
{
	if (!tracking->tickets_read && *tracking->store && fg_is_folder(tracking->store)) {
		char *ledger = fg_baseline_path_of(tracking->store, FG_STORE_LEDGER);
		char *tickets = fg_baseline_path_of(tracking->store, FG_STORE_TICKETS);

		fg_ticket_index_read(&tracking->tickets, ledger, tickets, tracking->list);
		free(tickets);
		free(ledger);
	}
	tracking->tickets_read = true;
	struct fg_test_tickets found = fg_ticket_index_find(&tracking->tickets, test, "");

	for (size_t type = 0; type < FG_TICKET_TYPES; type++)
		if (found.open[type] && found.open[type]->id.kind == FG_TICKET_KIND_ISSUE &&
		    found.open[type]->origin != FG_TICKET_LOCAL)
			return found.open[type]->id.text;
	return "";
}

/* GitHub's places in its order, and then GitLab's own. */
static void read_codeowners(struct fg_tracking *tracking)
{
	static const char *const folders[] = { ".github", ".", "docs", ".gitlab" };

	for (size_t i = 0; i < FG_LENGTH(folders) && !tracking->codeowners.length; i++) {
		char *path = fg_format("%s/%s/CODEOWNERS", tracking->root, folders[i]);

		if (fg_is_file(path))
			fg_read_file(path, &tracking->codeowners);
		free(path);
	}
	tracking->codeowners_read = true;
}

fg_text_list fg_tracking_owners(struct fg_tracking *tracking, const char *file,
				struct fg_arena *arena)
{
	fg_strings found = { 0 };
	fg_text_list owners = { 0 };

	if (!file)
		return owners;
	if (!tracking->codeowners_read)
		read_codeowners(tracking);
	fg_codeowners_find(fg_buf_text(&tracking->codeowners), file, &found);
	for (size_t i = 0; i < found.count; i++)
		FG_LIST_ADD(arena, owners, fg_arena_strdup(arena, found.items[i]));
	fg_strings_release(&found);
	return owners;
}

void fg_tracking_release(struct fg_tracking *tracking)
{
	fg_ticket_index_release(&tracking->tickets);
	fg_buf_release(&tracking->codeowners);
}
