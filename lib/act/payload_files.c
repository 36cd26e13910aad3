/* The commit of a pull request: its edits to the quarantine list, and perhaps the pytest hook. */
#include "act/payload.h"

#include "base/sha256.h"
#include "quarantine/edit.h"
#include "quarantine/proposal.h"
#include "quarantine/pytest_hook.h"
#include "secrets/redact.h"

#include <stdlib.h>
#include <string.h>

enum { FULL_FOLDER = 800 };

/* A code host may list only 1,000 files of a folder, so a long list spreads into subfolders. */
static char *new_path(const struct fg_branch_list *list, size_t added, const char *test)
{
	if (list->one_file)
		return fg_strdup(FG_QUARANTINE_PATH);
	bool full = list->files.count + added >= FULL_FOLDER;
	struct fg_sha256 digit = fg_sha256(test, strlen(test), 1);
	char *name = fg_quarantine_file_name(test);
	char *path = fg_format(FG_QUARANTINE_PATH "/%s%s%s", full ? digit.hex : "", full ? "/" : "",
			       name);

	free(name);
	return path;
}

static void add_line(struct fg_quarantine_edits *edits, const struct fg_payload_context *context,
		     const struct fg_plan_item *item)
{
	const struct fg_quarantine *list = &context->base_list.list;
	struct fg_proposal proposal = fg_proposal_make(list, item->record->test);
	const struct fg_quarantine_line *old = fg_quarantine_first(list, proposal.line.test);
	const struct fg_ticket *tracking = item->tracking;
	char *path = old ? fg_strdup(old->path)
			 : new_path(&context->base_list, edits->all.count, proposal.line.test);

	if (tracking && !proposal.line.issue)
		proposal.line.issue = fg_strdup(*tracking->url ? tracking->url : "NEW");
	fg_quarantine_edits_add_at(edits, path, old ? old->number : 0, &proposal.line);
	fg_quarantine_line_release(&proposal.line);
	free(path);
}

/* Makes the test's lines in `list` those that it has in `wanted`, or none if that is NULL. */
static void set_lines(struct fg_quarantine_edits *edits, const struct fg_quarantine *list,
		      const struct fg_quarantine *wanted, const char *test)
{
	const struct fg_quarantine_line *old = fg_quarantine_first(list, test);
	const struct fg_quarantine_line *line = wanted ? fg_quarantine_first(wanted, test) : NULL;

	while (old || line) {
		fg_quarantine_edits_add_at(edits, old ? old->path : line->path,
					   old ? old->number : 0, line);
		old = old ? fg_quarantine_next(list, old) : NULL;
		line = line ? fg_quarantine_next(wanted, line) : NULL;
	}
}

static const char *text_of(const struct fg_branch_list *list, const char *path)
{
	for (size_t i = 0; i < list->files.count; i++)
		if (fg_equal(list->files.items[i].path, path))
			return list->files.items[i].text;
	return NULL;
}

static void add_diff(struct fg_buf *diff, const char *old, const struct fg_repo_file *file,
		     const struct fg_quarantine_edit *edit, const struct fg_quarantine_edit *end)
{
	const char *at = old ? old : "", *line_end = strchr(at, '\n') ? "\n" : "\r";
	long number = 1;

	fg_buf_addf(diff, "--- %s\n+++ %s\n", old ? file->path : "/dev/null",
		    file->text ? file->path : "/dev/null");
	for (; edit < end; edit++) {
		for (; number < edit->number; number++)
			at += strcspn(at, line_end) + 1;
		if (edit->number) {
			char *line = fg_strndup(at, strcspn(at, "\r\n"));

			fg_buf_addc(diff, '-');
			fg_redact_test_id(diff, line);
			fg_buf_addc(diff, '\n');
			free(line);
		}
		if (edit->text)
			fg_buf_addf(diff, "+%s\n", edit->text);
	}
}

static void apply_edits(struct fg_payload *payload, struct fg_quarantine_edits *edits,
			const struct fg_branch_list *list)
{
	const struct fg_quarantine_edit *all = edits->all.items;

	for (size_t first = 0, end; first < edits->all.count; first = end) {
		end = fg_quarantine_edits_next_file(edits, first);
		const char *old = text_of(list, all[first].path);
		struct fg_buf text = { 0 };

		fg_quarantine_edits_rewrite(&text, old ? old : "", all + first, all + end);
		bool empty =
			strspn(fg_buf_text(&text), " \t\r\n") == text.length && !list->one_file;

		if (!old || !fg_equal(old, fg_buf_text(&text))) {
			struct fg_repo_file file = { fg_strdup(all[first].path),
						     empty ? NULL : fg_strdup(fg_buf_text(&text)) };

			FG_PUSH(payload->files, file);
			add_diff(&payload->diff, old, &file, all + first, all + end);
		}
		fg_buf_release(&text);
	}
}

/* Pull requests that wait side by side all hold this same change, which git merges as one. */
static void add_hook(struct fg_payload *payload, const struct fg_payload_context *context)
{
	FG_PUSH(payload->files, (struct fg_repo_file){ fg_strdup(FG_PYTEST_HOOK_PATH),
						       fg_strdup(fg_pytest_hook_text()) });
	FG_PUSH(payload->files, (struct fg_repo_file){ fg_strdup(FG_PYTEST_CONFTEST_PATH),
						       fg_format("%s%s", context->conftest,
								 context->hook_loader) });
	fg_buf_addf(&payload->diff, "--- /dev/null\n+++ %s\n(the pytest hook)\n--- %s\n+++ %s\n",
		    FG_PYTEST_HOOK_PATH, *context->conftest ? FG_PYTEST_CONFTEST_PATH : "/dev/null",
		    FG_PYTEST_CONFTEST_PATH);
	for (const char *at = context->hook_loader; *at; at = strchr(at, '\n') + 1)
		fg_buf_addf(&payload->diff, "+%.*s\n", (int)strcspn(at, "\r\n"), at);
	fg_buf_adds(
		&payload->body,
		"\nThis also adds FlakeGuard's pytest hook and loads it from `" FG_PYTEST_CONFTEST_PATH
		"`, so that a plain `pytest` honours the list. It needs the git history: `fetch-depth: 0` on GitHub, `GIT_DEPTH: 0` on GitLab.\n");
}

void fg_payload_add_files(struct fg_payload *payload, const struct fg_payload_context *context,
			  const struct fg_plan_step *step, const struct fg_branch_list *own_list)
{
	const struct fg_quarantine *base = &context->base_list.list;
	/* An amendment goes on top of whatever people have pushed to the pull request. */
	const struct fg_branch_list *edited =
		step->op == FG_TICKET_OP_AMEND ? own_list : &context->base_list;
	struct fg_quarantine_edits edits = { 0 };

	for (size_t i = 0; step->op == FG_TICKET_OP_AMEND && i < step->removed.count; i++)
		set_lines(&edits, &own_list->list, base, step->removed.items[i]->test);
	for (size_t i = 0; step->op == FG_TICKET_OP_OPEN && i < step->items.count; i++)
		if (step->marker.type == FG_TICKET_RELEASE)
			set_lines(&edits, base, NULL, step->items.items[i]->test);
		else
			add_line(&edits, context, step->items.items[i]);
	payload->parent = edited->commit;
	apply_edits(payload, &edits, edited);
	if (context->hook_loader && step->op == FG_TICKET_OP_OPEN &&
	    step->marker.type == FG_TICKET_QUARANTINE)
		add_hook(payload, context);
	fg_quarantine_edits_release(&edits);
}
