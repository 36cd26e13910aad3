/*
 * Makes untrusted text, such as a test's id or a failure's message, safe to publish in a ticket or
 * to send to a language model: it redacts secrets, and then shortens what is too long. The order
 * matters, since a secret that had been cut in two would not be recognised.
 */
#ifndef FG_RENDER_TEXT_SANITIZE_H
#define FG_RENDER_TEXT_SANITIZE_H

#include "io/json.h"

/* The usual limits, in bytes. */
enum { FG_MAX_PHRASE = 600, FG_MAX_TRACEBACK = 3000 };

/* `text` redacted, with an ellipsis for its middle if it is over `limit`. The caller frees it. */
char *fg_sanitize(const char *text, size_t limit);

/*
 * Adds `prefix`, which is our own Markdown, and then the sanitized `text` through `escape`, one of
 * the functions of markdown.h. The limit is FG_MAX_TRACEBACK for a block, else FG_MAX_PHRASE.
 */
void fg_sanitize_add(struct fg_buf *out, const char *prefix,
		     void (*escape)(struct fg_buf *, const char *), const char *text);

/* Sets the key to the sanitized text, unless that is empty. */
void fg_sanitize_set(cJSON *parent, const char *key, const char *text, size_t limit);

/* Adds a Markdown link, or only its label if the address holds a secret or is too long. */
void fg_sanitize_link(struct fg_buf *out, const char *label, const char *url);

/* Whether it has no secret and fits in FG_MAX_PHRASE. A command that was changed is useless. */
bool fg_sanitize_is_intact(const char *text);

#endif
