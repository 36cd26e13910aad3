#include "screen/inputs/tracking.h"

#include "ci_env/context.h"
#include "git/codeowners.h"
#include "io/files.h"
#include "store/layout.h"
#include "store/tables/baseline.h"
#include "tickets/outcome.h"
#include "tickets/ticket.h"

#include <stdlib.h>
#include <string.h>

static void note_line(struct fg_tracking *tracking, const cJSON *line)
{
	enum fg_outcome outcome = fg_outcome_named(fg_json_text(line, "outcome"));
	const char *type = fg_json_text(line, "type"), *test = fg_json_text(line, "test");
	struct fg_ticket_id id = fg_ticket_id(
		fg_ticket_kind_of(*type ? fg_ticket_type_named(type) : FG_TICKET_ISSUE),
		fg_json_count(line, "number"), fg_json_text(line, "id"));

	if (!*id.text || id.kind != FG_TICKET_KIND_ISSUE)
		return;
	uint32_t issue = fg_map_adds(&tracking->issues, id.text);

	if (issue >= tracking->closed.count)
		FG_PUSH(tracking->closed, false);
	if (outcome >= FG_OUTCOME_CLOSED && outcome <= FG_OUTCOME_LOST) {
		tracking->closed.items[issue] = true;
		return;
	}
	tracking->closed.items[issue] &= outcome != FG_OUTCOME_REOPENED;
	uint32_t number = fg_map_adds(&tracking->tests, test);

	if (number >= tracking->issue_of.count)
		FG_PUSH(tracking->issue_of, issue);
	tracking->issue_of.items[number] = issue;
}

/* fg_ledger_read() dies on a bad line, and a ticket's number is not worth a job's verdict. */
static void read_ledger(struct fg_tracking *tracking)
{
	char *path = fg_baseline_path_of(tracking->store, FG_STORE_LEDGER);
	struct fg_buf text = { 0 };

	if (path && fg_is_file(path))
		fg_read_file(path, &text);
	for (char *rest = text.data, *line; (line = strsep(&rest, "\n"));) {
		cJSON *json = fg_json_parse(line, strlen(line));

		note_line(tracking, json);
		cJSON_Delete(json);
	}
	fg_buf_release(&text);
	free(path);
}

const char *fg_tracking_ticket(struct fg_tracking *tracking, const char *test)
{
	if (!tracking->ledger_read && fg_is_folder(tracking->store))
		read_ledger(tracking);
	tracking->ledger_read = true;
	uint32_t number = fg_map_finds(&tracking->tests, test);

	if (number == FG_NONE || tracking->closed.items[tracking->issue_of.items[number]])
		return "";
	return fg_map_key(&tracking->issues, tracking->issue_of.items[number]);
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
	fg_codeowners_find(fg_buf_text(&tracking->codeowners),
			   fg_ci_env_is_gitlab() ? FG_CODEOWNERS_GITLAB : FG_CODEOWNERS_GITHUB,
			   file, &found);
	for (size_t i = 0; i < found.count; i++)
		FG_LIST_ADD(arena, owners, fg_arena_strdup(arena, found.items[i]));
	fg_strings_release(&found);
	return owners;
}

void fg_tracking_release(struct fg_tracking *tracking)
{
	fg_map_release(&tracking->tests);
	fg_map_release(&tracking->issues);
	free(tracking->issue_of.items);
	free(tracking->closed.items);
	fg_buf_release(&tracking->codeowners);
}
