/*
 * The digest as the payload of a Slack webhook. It uses rich text blocks, where a mention or a link
 * is an element of its own and text is shown as it is. Slack's "mrkdwn" cannot escape * or `.
 */
#include "render/digest/chat.h"

#include <stdlib.h>
#include <string.h>

/* Slack documents no limit for rich text, so a block keeps to that of a section. */
enum { MAX_BLOCK_TEXT = 3000, MAX_BYTES = 12000 };

/* A rich text block that is being filled. */
struct block {
	cJSON *elements;
	size_t text_length;
};

static cJSON *add_container(cJSON *parent, const char *type)
{
	return fg_json_set_array(fg_chat_element(parent, NULL, type), "elements");
}

static void add_span(struct block *block, cJSON *section, const struct fg_digest_span *span)
{
	cJSON *element =
		fg_chat_element(section, NULL, span->style == FG_SPAN_LINK ? "link" : "text");
	char *text = fg_chat_text(span);

	fg_json_set_text(element, "text", text);
	block->text_length += strlen(text);
	free(text);
	if (span->style == FG_SPAN_LINK)
		fg_chat_set_url(element, span);
	else if (span->style == FG_SPAN_BOLD || span->style == FG_SPAN_NAME)
		fg_json_set_flag(fg_json_set_object(element, "style"),
				 span->style == FG_SPAN_BOLD ? "bold" : "code", true);
}

static void add_line(struct block *block, cJSON *parent, const fg_digest_line *line)
{
	cJSON *section = add_container(parent, "rich_text_section");

	for (size_t i = 0; i < line->count; i++)
		add_span(block, section, &line->items[i]);
}

static void add_sentence(struct block *block, enum fg_digest_style style, char *text)
{
	add_span(block, add_container(block->elements, "rich_text_section"),
		 &(struct fg_digest_span){ .style = style, .text = text });
}

/* False if it is too long. */
static bool add_list(cJSON *blocks, const struct fg_digest_list *list, size_t shown)
{
	struct block block = { .elements = add_container(blocks, "rich_text") };

	add_sentence(&block, FG_SPAN_BOLD, list->heading);
	if (shown) {
		cJSON *bullets = fg_chat_element(block.elements, NULL, "rich_text_list");
		cJSON *items = fg_json_set_array(bullets, "elements");

		fg_json_set_text(bullets, "style", "bullet");
		for (size_t i = 0; i < shown; i++)
			add_line(&block, items, &list->lines.items[i]);
	}
	if (list->total > shown) {
		char *more = fg_format("and %zu more", list->total - shown);

		add_sentence(&block, FG_SPAN_PLAIN, more);
		free(more);
	}
	return block.text_length <= MAX_BLOCK_TEXT;
}

static void add_plain_block(cJSON *blocks, const char *type, const char *text)
{
	cJSON *block = fg_chat_element(blocks, NULL, type);

	fg_json_set_text(fg_chat_element(block, "text", "plain_text"), "text", text);
}

static cJSON *make_payload(const struct fg_digest *digest, const size_t *shown)
{
	cJSON *payload = fg_json_object();
	bool fits = true;

	/* Notifications show this, and read it as markup, so it holds nothing from a test. */
	fg_json_set_text(payload, "text", digest->headline);
	fg_json_set_flag(payload, "unfurl_links", false);
	fg_json_set_flag(payload, "unfurl_media", false);

	cJSON *blocks = fg_json_set_array(payload, "blocks");

	add_plain_block(blocks, "header", digest->title);
	for (size_t i = 0; i < digest->opening.count; i++) {
		struct block block = { .elements = add_container(blocks, "rich_text") };

		add_line(&block, block.elements, &digest->opening.items[i]);
	}
	for (int kind = 0; kind < FG_DIGEST_KINDS; kind++)
		if (digest->lists[kind].total)
			fits &= add_list(blocks, &digest->lists[kind], shown[kind]);
	if (*digest->closing)
		add_plain_block(blocks, "section", digest->closing);
	if (fits)
		return payload;
	cJSON_Delete(payload);
	return NULL;
}

void fg_digest_slack(struct fg_buf *out, const struct fg_digest *digest)
{
	fg_chat_add_payload(out, digest, &(struct fg_chat_format){ make_payload, MAX_BYTES });
}
