#include "act/draft.h"

#include "act/owners.h"
#include "base/sha256.h"
#include "quarantine/edit.h"
#include "quarantine/proposal.h"
#include "quarantine/pytest_hook.h"
#include "render/text/reproduce.h"
#include "render/ticket/ticket.h"
#include "secrets/redact.h"
#include "tickets/marker.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { BODY_LIMIT = 65000, FULL_FOLDER = 800 };

/* GitHub lists only 1,000 files of a folder, so a long list spreads into subfolders. */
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

static void add_line(struct fg_quarantine_edits *edits, const struct fg_drafting *with,
		     const cJSON *record)
{
	const struct fg_quarantine *list = &with->base_list->list;
	struct fg_proposal proposal = fg_proposal_make(list, record);
	const struct fg_quarantine_line *old = fg_quarantine_first(list, proposal.line.test);
	const cJSON *tracking = fg_plan_fate(with->plan, proposal.line.test)->tracking;
	char *path = old ? fg_strdup(old->path)
			 : new_path(with->base_list, edits->all.count, proposal.line.test);

	if (tracking && !proposal.line.issue)
		proposal.line.issue = fg_strdup(
			fg_json_get(tracking, "url") ? fg_json_text(tracking, "url") : "NEW");
	fg_quarantine_edits_add_at(edits, path, old ? old->number : 0, &proposal.line);
	fg_quarantine_line_release(&proposal.line);
	free(path);
}

/* Makes the test's lines in `list` those that it has in `wanted`, or none if that is NULL. */
static void set_lines(struct fg_quarantine_edits *edits, const struct fg_quarantine *list,
		      const struct fg_quarantine *wanted, const cJSON *record)
{
	const char *test = fg_json_text(record, "test");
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

static void add_diff(struct fg_buf *diff, const char *old, const struct fg_branch_file *file,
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

static void add_files(struct fg_draft *draft, struct fg_quarantine_edits *edits,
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
			struct fg_branch_file file = { fg_strdup(all[first].path),
						       empty ? NULL
							     : fg_strdup(fg_buf_text(&text)) };

			FG_PUSH(draft->files, file);
			add_diff(&draft->diff, old, &file, all + first, all + end);
		}
		fg_buf_release(&text);
	}
}

static void draft_files(struct fg_draft *draft, const struct fg_drafting *with,
			const struct fg_step *step, const struct fg_branch_list *own_list)
{
	const struct fg_quarantine *base = &with->base_list->list;
	struct fg_quarantine_edits edits = { 0 };

	for (size_t i = 0; step->deed == FG_DEED_AMEND && i < step->dropped.count; i++)
		set_lines(&edits, &own_list->list, base, step->dropped.items[i]);
	for (size_t i = 0; step->deed == FG_DEED_OPEN && i < step->subjects.count; i++)
		if (fg_json_is(step->ticket, "type", "release"))
			set_lines(&edits, base, NULL, step->subjects.items[i]);
		else
			add_line(&edits, with, step->subjects.items[i]);
	add_files(draft, &edits, step->deed == FG_DEED_AMEND ? own_list : with->base_list);
	fg_quarantine_edits_release(&edits);
}

/* Pull requests that wait side by side all hold this same change, which git merges as one. */
static void draft_hook(struct fg_draft *draft, const struct fg_drafting *with)
{
	FG_PUSH(draft->files, (struct fg_branch_file){ fg_strdup(FG_PYTEST_HOOK_PATH),
						       fg_strdup(fg_pytest_hook_text()) });
	FG_PUSH(draft->files,
		(struct fg_branch_file){ fg_strdup(FG_PYTEST_CONFTEST_PATH),
					 fg_format("%s%s", with->conftest, with->hook_loader) });
	fg_buf_addf(&draft->diff, "--- /dev/null\n+++ %s\n(the pytest hook)\n--- %s\n+++ %s\n",
		    FG_PYTEST_HOOK_PATH, *with->conftest ? FG_PYTEST_CONFTEST_PATH : "/dev/null",
		    FG_PYTEST_CONFTEST_PATH);
	for (const char *at = with->hook_loader; *at; at = strchr(at, '\n') + 1)
		fg_buf_addf(&draft->diff, "+%.*s\n", (int)strcspn(at, "\r\n"), at);
	fg_buf_adds(
		&draft->body,
		"\nThis also adds FlakeGuard's pytest hook and loads it from `" FG_PYTEST_CONFTEST_PATH
		"`, so that a plain `pytest` honours the list. It needs the git history: give the checkout `fetch-depth: 0`.\n");
}

static void find_owners(fg_strings *owners, const char *codeowners, const fg_json_refs *records)
{
	for (size_t i = 0; i < records->count; i++) {
		char *file = fg_reproduce_guess_file(records->items[i]);

		fg_owners_of(codeowners, file, owners);
		free(file);
	}
}

static void draft_body(struct fg_draft *draft, const struct fg_step *step,
		       const struct fg_ticket_content *brief)
{
	const char *old = fg_json_text(step->ticket, "body");
	bool rewritten =
		step->deed != FG_DEED_CLOSE && (brief->count || fg_equal(brief->type, "review"));
	struct fg_buf evidence = { 0 }, advice = { 0 };

	if (rewritten)
		fg_ticket_evidence(&evidence, brief);
	fg_marker_write(&draft->body, old, step->marker, evidence.data);
	if (draft->body.length > BODY_LIMIT) { /* people have added much of their own */
		fg_buf_cut(&draft->body, 0);
		fg_marker_write(&draft->body, old, step->marker, NULL);
	}
	if (step->deed == FG_DEED_OPEN) {
		fg_ticket_advice(&advice, brief);
		fg_buf_adds(&draft->body, advice.data);
	}
	fg_buf_release(&evidence);
	fg_buf_release(&advice);
}

/* The mark is the same for every try at one change, so the comment is posted once. */
static void draft_comment(struct fg_draft *draft, const struct fg_step *step,
			  const struct fg_ticket_content *brief)
{
	static const char *const leads[] = {
		[FG_DEED_REFRESH] = "There is news.",
		[FG_DEED_AMEND] = "Taking tests out of this pull request.",
		[FG_DEED_CLOSE] = "Closing this.",
		[FG_DEED_REOPEN] = "Reopening this.",
	};
	static const char *const names[] = { "open", "news", "amend", "close", "reopen" };

	fg_buf_addf(&draft->comment, "<!-- flakeguard-comment:1 %s %ld -->\n\n", names[step->deed],
		    fg_json_count(step->marker, "revision"));
	fg_ticket_comment(&draft->comment, brief, leads[step->deed], &step->news);
}

static size_t tests_behind(const struct fg_step *step)
{
	size_t tests = step->subjects.count;

	for (size_t i = 0; i < step->subjects.count; i++)
		tests += (size_t)fg_record_more_tests(step->subjects.items[i]);
	return tests;
}

void fg_draft_make(struct fg_draft *draft, const struct fg_drafting *with,
		   const struct fg_step *step, const struct fg_branch_list *own_list)
{
	size_t named = (size_t)cJSON_GetArraySize(fg_json_get(step->marker, "tests"));
	struct fg_ticket_content brief = {
		.type = fg_json_text(step->ticket, "type"),
		.records = step->subjects.items,
		.count = step->subjects.count,
		.total = FG_MAX(tests_behind(step), named),
		.related = step->related.items,
		.related_count = step->related.count,
		.base = with->plan->base,
		.default_branch = with->default_branch,
		.reproduce = with->reproduce,
		.ping_owners = with->ping_owners,
		.replay = with->replay,
	};

	*draft = (struct fg_draft){ 0 };
	if (step->deed == FG_DEED_OPEN && with->codeowners && named)
		find_owners(&brief.owners, with->codeowners, &step->subjects);
	if (step->deed == FG_DEED_OPEN)
		fg_ticket_title(&draft->title, &brief);
	draft_body(draft, step, &brief);
	if (step->news.count)
		draft_comment(draft, step, &brief);
	if (fg_ticket_is_pull(step->ticket))
		draft_files(draft, with, step, own_list);
	if (with->hook_loader && step->deed == FG_DEED_OPEN && fg_equal(brief.type, "quarantine"))
		draft_hook(draft, with);
	fg_strings_release(&brief.owners);
}

void fg_draft_release(struct fg_draft *draft)
{
	for (size_t i = 0; i < draft->files.count; i++) {
		free(draft->files.items[i].path);
		free(draft->files.items[i].text);
	}
	free(draft->files.items);
	fg_buf_release(&draft->title);
	fg_buf_release(&draft->body);
	fg_buf_release(&draft->comment);
	fg_buf_release(&draft->diff);
}

static void show_part(struct fg_buf *out, const char *name, const struct fg_buf *part)
{
	if (!part->length)
		return;
	fg_buf_addf(out, "  %s:\n  | ", name);
	for (const char *at = part->data; *at;) {
		size_t length = strcspn(at, "\t\n");
		char *piece = fg_strndup(at, length);

		fg_buf_add_printable(out, piece);
		free(piece);
		at += length;
		if (*at == '\t')
			fg_buf_addc(out, '\t');
		else if (*at && at[1])
			fg_buf_adds(out, "\n  | ");
		at += *at != '\0';
	}
	fg_buf_addc(out, '\n');
}

void fg_draft_show(const struct fg_draft *draft)
{
	struct fg_buf out = { 0 };

	show_part(&out, "title", &draft->title);
	show_part(&out, "comment", &draft->comment);
	show_part(&out, "body", &draft->body);
	show_part(&out, "diff", &draft->diff);
	fg_info_raw(fg_buf_text(&out));
	fg_buf_release(&out);
}
