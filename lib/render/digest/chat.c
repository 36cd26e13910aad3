#include "render/digest/chat.h"

#include "render/text/markdown.h"

#include <string.h>
#include <strings.h>

/* A channel is skimmed, so its lists are shorter than the Markdown's. */
enum { MAX_SHOWN = 5 };

/* Its size should a relay rewrite each character beyond ASCII as \uXXXX, or a pair of those. */
static size_t escaped_size(const char *json)
{
	size_t size = 0;

	for (const unsigned char *at = (const unsigned char *)json; *at; at++)
		size += *at >= 0xf0 ? 12 : *at >= 0xc0 ? 6 : *at < 0x80;
	return size;
}

static bool add_if_fits(struct fg_buf *out, cJSON *payload, size_t max_bytes)
{
	size_t start = out->length;

	if (!payload)
		return false;
	fg_buf_add_json(out, payload);
	fg_buf_addc(out, '\n');
	cJSON_Delete(payload);
	if (escaped_size(out->data + start) <= max_bytes)
		return true;
	fg_buf_cut(out, start);
	return false;
}

void fg_chat_add_payload(struct fg_buf *out, const struct fg_digest *digest,
			 const struct fg_chat_format *format)
{
	size_t shown[FG_DIGEST_KINDS];

	for (int kind = 0; kind < FG_DIGEST_KINDS; kind++)
		shown[kind] = FG_MIN(digest->lists[kind].lines.count, MAX_SHOWN);
	while (!add_if_fits(out, format->make(digest, shown), format->max_bytes)) {
		int longest = 0;

		/* Of lists that are equally long, the last matters least. */
		for (int kind = 1; kind < FG_DIGEST_KINDS; kind++)
			if (shown[kind] >= shown[longest])
				longest = kind;
		if (!shown[longest])
			fg_die("the digest is too long for a message even without its lists");
		shown[longest]--;
	}
}

static bool starts_in_any_case(const char *text, const char *prefix)
{
	return strncasecmp(text, prefix, strlen(prefix)) == 0;
}

static bool needs_space_after(const char *at)
{
	/* Slack's <!here>, <@U1>, <#C1> and <URL|label>, and Teams's <at>; but not List<int>. */
	if (*at == '<')
		return strcspn(at, "!@#:|/") < strcspn(at, ">") || starts_in_any_case(at, "<at");
	return fg_any(starts_in_any_case, at,
		      FG_WORDS("@here", "@channel", "@everyone", "://", "](", "{{"));
}

char *fg_chat_text(const struct fg_digest_span *span)
{
	struct fg_buf line = { 0 }, out = { 0 };

	fg_buf_add_printable(&line, span->text);
	for (const char *at = fg_buf_text(&line); *at; at++) {
		fg_buf_addc(&out, *at);
		if (needs_space_after(at) && at[1] != ' ')
			fg_buf_addc(&out, ' ');
	}
	/* Slack refuses a whole message for one empty text. */
	if (!out.length)
		fg_buf_adds(&out, FG_REPLACEMENT);
	fg_buf_release(&line);
	return fg_buf_take(&out);
}

void fg_chat_set_url(cJSON *parent, const struct fg_digest_span *span)
{
	struct fg_buf url = { 0 };

	fg_md_url(&url, span->url);
	fg_json_set_text(parent, "url", url.data);
	fg_buf_release(&url);
}

cJSON *fg_chat_element(cJSON *parent, const char *key, const char *type)
{
	cJSON *element = fg_json_set_object(parent, key);

	fg_json_set_text(element, "type", type);
	return element;
}
