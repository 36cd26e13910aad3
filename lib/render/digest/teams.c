/*
 * The digest as the payload of a Teams workflow: a message with one Adaptive Card. A TextBlock
 * reads Markdown, so it holds only our own words. Text from tests goes in a TextRun, which does
 * not.
 */
#include "render/digest/chat.h"

#include <stdlib.h>

/* Teams takes 28 KB, of which the workflow needs some. */
enum { MAX_BYTES = 24000 };

static cJSON *add_text_block(cJSON *body, const char *text)
{
	cJSON *block = fg_chat_element(body, NULL, "TextBlock");

	fg_json_set_text(block, "text", text);
	fg_json_set_flag(block, "wrap", true);
	return block;
}

static void add_heading(cJSON *body, const char *text, const char *size)
{
	cJSON *block = add_text_block(body, text);

	fg_json_set_text(block, "weight", "Bolder");
	fg_json_set_text(block, "size", size);
	fg_json_set_text(block, "spacing", "Medium");
}

static void add_span(cJSON *inlines, const struct fg_digest_span *span)
{
	cJSON *run = fg_chat_element(inlines, NULL, "TextRun");
	char *text = fg_chat_text(span);

	fg_json_set_text(run, "text", text);
	free(text);
	if (span->style == FG_SPAN_BOLD) {
		fg_json_set_text(run, "weight", "Bolder");
	} else if (span->style == FG_SPAN_NAME) {
		fg_json_set_text(run, "fontType", "Monospace");
	} else if (span->style == FG_SPAN_LINK) {
		fg_json_set_text(run, "color", "Accent");
		fg_chat_set_url(fg_chat_element(run, "selectAction", "Action.OpenUrl"), span);
	}
}

static void add_line(cJSON *body, const fg_digest_line *line, bool bullet)
{
	cJSON *block = fg_chat_element(body, NULL, "RichTextBlock");
	cJSON *inlines = fg_json_set_array(block, "inlines");

	fg_json_set_text(block, "spacing", "Small");
	if (bullet)
		fg_json_set_text(fg_chat_element(inlines, NULL, "TextRun"), "text",
				 "\xe2\x80\xa2 ");
	for (size_t i = 0; i < line->count; i++)
		add_span(inlines, &line->items[i]);
}

static void add_list(cJSON *body, const struct fg_digest_list *list, size_t shown)
{
	add_heading(body, list->heading, "Default");
	for (size_t i = 0; i < shown; i++)
		add_line(body, &list->lines.items[i], true);
	if (list->total > shown) {
		char *more = fg_format("and %zu more", list->total - shown);

		fg_json_set_text(add_text_block(body, more), "spacing", "Small");
		free(more);
	}
}

static cJSON *make_payload(const struct fg_digest *digest, const size_t *shown)
{
	cJSON *payload = fg_json_object();

	fg_json_set_text(payload, "type", "message");
	fg_json_set_text(payload, "summary", digest->headline);

	cJSON *attachment = fg_json_set_object(fg_json_set_array(payload, "attachments"), NULL);

	fg_json_set_text(attachment, "contentType", "application/vnd.microsoft.card.adaptive");

	cJSON *card = fg_chat_element(attachment, "content", "AdaptiveCard");

	fg_json_set_text(card, "version", "1.4");
	fg_json_set_text(card, "fallbackText", digest->headline);
	fg_json_set_text(fg_json_set_object(card, "msteams"), "width", "Full");

	cJSON *body = fg_json_set_array(card, "body");

	add_heading(body, digest->title, "Large");
	for (size_t i = 0; i < digest->opening.count; i++)
		add_line(body, &digest->opening.items[i], false);
	for (int kind = 0; kind < FG_DIGEST_KINDS; kind++)
		if (digest->lists[kind].total)
			add_list(body, &digest->lists[kind], shown[kind]);
	if (*digest->closing)
		add_text_block(body, digest->closing);
	return payload;
}

void fg_digest_teams(struct fg_buf *out, const struct fg_digest *digest)
{
	fg_chat_add_payload(out, digest, &(struct fg_chat_format){ make_payload, MAX_BYTES });
}
