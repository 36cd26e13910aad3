#include "act/payload.h"

#include "git/codeowners.h"
#include "render/record/reproduce.h"
#include "render/ticket/ticket.h"

#include <stdlib.h>
#include <string.h>

void fg_payload_context_release(struct fg_payload_context *context)
{
	fg_branch_list_release(&context->base_list);
	free(context->default_branch);
	free(context->codeowners);
	free(context->conftest);
	free(context->hook_loader);
}

static void find_owners(fg_strings *owners, const struct fg_payload_context *context,
			const struct fg_ticket_content *content)
{
	for (size_t i = 0; i < content->count; i++) {
		char *file = fg_reproduce_guess_file(&content->records[i].test);

		fg_codeowners_find(context->codeowners, context->codeowners_dialect, file, owners);
		free(file);
	}
}

static void add_body(struct fg_buf *body, size_t limit, const struct fg_plan_step *step,
		     const struct fg_ticket_content *content)
{
	struct fg_buf evidence = { 0 }, advice = { 0 };

	if (step->op != FG_TICKET_OP_CLOSE &&
	    (content->count || step->marker.type == FG_TICKET_REVIEW))
		fg_ticket_evidence(&evidence, content);
	fg_marker_write(body, step->ticket->body, &step->marker, evidence.data);
	/* People have added so much of their own that only the marker can be updated. */
	if (body->length > limit) {
		fg_buf_cut(body, 0);
		fg_marker_write(body, step->ticket->body, &step->marker, NULL);
	}
	if (step->op == FG_TICKET_OP_OPEN) {
		fg_ticket_advice(&advice, content);
		fg_buf_adds(body, advice.data);
	}
	fg_buf_release(&evidence);
	fg_buf_release(&advice);
}

/* The first line is the same for every try at one step, so that the comment is posted only once. */
static void add_comment(struct fg_buf *comment, const struct fg_plan_step *step,
			const struct fg_ticket_content *content)
{
	static const struct {
		const char *name, *lead;
	} forms[] = {
		[FG_TICKET_OP_COMMENT] = { "news", "There is news." },
		[FG_TICKET_OP_AMEND] = { "amend", "Taking tests out of this change." },
		[FG_TICKET_OP_CLOSE] = { "close", "Closing this." },
		[FG_TICKET_OP_REOPEN] = { "reopen", "Reopening this." },
	};
	fg_strings sentences = { 0 };

	for (size_t i = 0; i < step->comment.count; i++)
		fg_strings_add(&sentences, step->comment.items[i]);
	fg_buf_addf(comment, "<!-- flakeguard-comment:1 %s %ld -->\n\n", forms[step->op].name,
		    step->marker.revision);
	fg_ticket_comment(comment, content, forms[step->op].lead, &sentences);
	fg_strings_release(&sentences);
}

void fg_payload_make(struct fg_payload *payload, const struct fg_payload_context *context,
		     const struct fg_plan_step *step, const struct fg_branch_list *own_list)
{
	struct fg_arena arena = { 0 };
	struct fg_annotated_record *records =
		fg_arena_alloc(&arena, step->items.count, sizeof(*records));
	struct fg_ticket_content content = {
		.type = step->marker.type,
		.records = records,
		.count = step->items.count,
		.base = context->settings->base,
		.default_branch = context->default_branch,
		.reproduce = context->settings->reproduce,
		.ping_owners = context->settings->ping_owners,
		.replay = context->settings->replay,
	};

	for (size_t i = 0; i < step->items.count; i++) {
		fg_annotated_record_read(&records[i], step->items.items[i]->record->json, &arena);
		content.total += 1 + (size_t)records[i].test.more_tests;
	}
	content.total = FG_MAX(content.total, step->marker.tests.count);
	for (size_t i = 0; i < step->cited.count; i++)
		fg_strings_add(
			&content.related,
			fg_tracker_reference(context->tracker, &step->cited.items[i]->id).text);
	*payload = (struct fg_payload){ 0 };
	if (step->op == FG_TICKET_OP_OPEN && context->codeowners && step->marker.tests.count)
		find_owners(&content.owners, context, &content);
	if (step->op == FG_TICKET_OP_OPEN)
		fg_ticket_title(&payload->title, &content);
	add_body(&payload->body, context->tracker->body_limit, step, &content);
	if (step->comment.count)
		add_comment(&payload->comment, step, &content);
	if (step->ticket->id.kind == FG_TICKET_KIND_CHANGE)
		fg_payload_add_files(payload, context, step, own_list);
	fg_strings_release(&content.owners);
	fg_strings_release(&content.related);
	fg_arena_release(&arena);
}

void fg_payload_release(struct fg_payload *payload)
{
	fg_repo_files_release(&payload->files);
	fg_buf_release(&payload->title);
	fg_buf_release(&payload->body);
	fg_buf_release(&payload->comment);
	fg_buf_release(&payload->diff);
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

void fg_payload_show(const struct fg_payload *payload)
{
	struct fg_buf out = { 0 };

	show_part(&out, "title", &payload->title);
	show_part(&out, "comment", &payload->comment);
	show_part(&out, "body", &payload->body);
	show_part(&out, "diff", &payload->diff);
	fg_info_raw(fg_buf_text(&out));
	fg_buf_release(&out);
}
