/* What the digest's formats for Slack and Teams share: fitting a size, and making text inert. */
#ifndef FG_RENDER_DIGEST_CHAT_H
#define FG_RENDER_DIGEST_CHAT_H

#include "render/digest/digest.h"

struct fg_chat_format {
	/* The payload with the first `shown[kind]` lines of each list; NULL if a part is too long.
	 */
	cJSON *(*make)(const struct fg_digest *digest, const size_t *shown);
	size_t max_bytes;
};

/* Appends the payload as one line, with as many entries as fit. */
void fg_chat_add_payload(struct fg_buf *out, const struct fg_digest *digest,
			 const struct fg_chat_format *format);

/*
 * The span's text, never empty, which the caller frees. It belongs in an element that reads no
 * markup. Clients and relays differ in how far they keep to that, so a space also breaks up
 * whatever looks like a mention, a link or a template.
 */
char *fg_chat_text(const struct fg_digest_span *span);

/* Sets the key "url" to the link's address, percent-encoded where it needs to be. */
void fg_chat_set_url(cJSON *parent, const struct fg_digest_span *span);

/* Adds an object with that "type" to `parent`, as fg_json_set_object() does, and returns it. */
cJSON *fg_chat_element(cJSON *parent, const char *key, const char *type);

#endif
