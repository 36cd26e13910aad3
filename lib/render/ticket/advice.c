/* The part of a ticket that is written once: suspects, how to reproduce the failure, and owners. */
#include "records/mainline.h"
#include "render/record/llm_notes.h"
#include "render/record/reproduce.h"
#include "render/text/markdown.h"
#include "render/text/sanitize.h"
#include "render/ticket/parts.h"
#include "render/ticket/ticket.h"

#include <stdlib.h>

/* In bytes, without the model's notes and the footer. */
enum { MAX_ADVICE = 5700 };

static void begin_section(struct fg_buf *out, const char *text)
{
	fg_md_end_paragraph(out);
	fg_buf_adds(out, text);
}

static void add_commit(struct fg_buf *out, const struct fg_annotated_commit *commit)
{
	fg_sanitize_add(out, "- ", fg_md_text, commit->commit);
	fg_sanitize_add(out, " ", fg_md_code, commit->subject);
	if (*commit->author)
		fg_sanitize_add(out, " by ", fg_md_text, commit->author);
	if (commit->pull_request.number) {
		char *label = fg_format("%s %ld", fg_change_noun_at(commit->pull_request.url),
					commit->pull_request.number);

		fg_buf_adds(out, ", in ");
		fg_sanitize_link(out, label, commit->pull_request.url);
		free(label);
	}
	fg_buf_addc(out, '\n');
}

static void add_suspects(struct fg_buf *out, const struct fg_annotated_blame *blame)
{
	size_t shown = 0;

	if (!blame->files.count && !blame->commits.count)
		return;
	begin_section(out, "### Suspects\n\n");
	if (blame->files.count) {
		const struct fg_annotated_file *file = &blame->files.items[0];

		fg_sanitize_add(out, "The likely source file is ", fg_md_code, file->path);
		if (*file->why)
			fg_sanitize_add(out, ": ", fg_md_text, file->why);
		fg_buf_adds(out, "\n\n");
	}
	for (; shown < FG_MIN(blame->commits.count, FG_TICKET_MAX_LISTED); shown++) {
		size_t start = out->length;

		add_commit(out, &blame->commits.items[shown]);
		if (!fg_md_keep_if_fits(out, start, MAX_ADVICE / 2))
			break;
	}
	if (shown < blame->commits.count || blame->truncated)
		fg_buf_adds(out, "- and more\n");
}

static void add_reproduction(struct fg_buf *out, const struct fg_ticket_content *content)
{
	const struct fg_test_record *test = &content->records[0].test;
	struct fg_buf command = { 0 };
	bool known = fg_reproduce_command(&command, content->reproduce, test);

	begin_section(out, "### Reproduce\n\n");
	if (*test->last_failure.commit) {
		fg_sanitize_add(out, "It last failed at ", fg_md_text, test->last_failure.commit);
		fg_buf_adds(out, ". ");
	}
	if (content->type == FG_TICKET_TRACKING)
		fg_buf_adds(out, "A flake may take many tries. ");
	if (known && fg_sanitize_is_intact(command.data)) {
		fg_buf_adds(out, *content->reproduce
					 ? "Run:\n\n"
					 : "This command is a guess; FlakeGuard's setting "
					   "`reproduce` replaces it.\n\n");
		fg_md_block(out, command.data);
	} else {
		fg_buf_adds(out, known ? "Run this test alone.\n"
				       : "Run this test alone; FlakeGuard's setting `reproduce` "
					 "puts the command here.\n");
	}
	fg_buf_release(&command);
}

static void add_owners(struct fg_buf *out, const fg_strings *owners, bool ping)
{
	for (size_t i = 0; i < FG_MIN(owners->count, FG_TICKET_MAX_LISTED); i++) {
		if (i)
			fg_buf_adds(out, ", ");
		else
			begin_section(out, "Code owners: ");
		(ping ? fg_buf_adds : fg_md_code)(out, owners->items[i]);
	}
}

void fg_ticket_advice(struct fg_buf *out, const struct fg_ticket_content *content)
{
	bool issue = content->type == FG_TICKET_ISSUE || content->type == FG_TICKET_TRACKING;
	size_t start = out->length;

	if (issue) {
		add_suspects(out, &content->records[0].blame);
		add_reproduction(out, content);
		fg_md_keep_if_fits(out, start, MAX_ADVICE);
	}
	start = out->length;
	if (content->type == FG_TICKET_TRACKING && !*content->records[0].finding.axis) {
		fg_md_end_paragraph(out);
		fg_ticket_add_axes(out, &content->records[0].test);
		fg_md_keep_if_fits(out, start, MAX_ADVICE);
	}
	start = out->length;
	add_owners(out, &content->owners, issue && content->ping_owners);
	fg_md_keep_if_fits(out, start, MAX_ADVICE);
	if (content->count && content->type != FG_TICKET_REVIEW)
		fg_llm_notes_add_markdown(out, &content->records[0].model);
	begin_section(out,
		      "---\nOpened by FlakeGuard, which never merges. If you close this, that "
		      "stands; label it `flakeguard-superseded` to let a new one be opened.\n");
}
