/* Untrusted text on its way into a ticket: cleared of secrets, cut short, then escaped. */
#ifndef FG_RENDER_TEXT_SANITIZE_H
#define FG_RENDER_TEXT_SANITIZE_H

#include "io/json.h"

#include <stdbool.h>

enum { FG_MAX_PHRASE = 600, FG_MAX_TRACEBACK = 3000, FG_MAX_LISTED = 10 };

/* `text` without secrets, and then without its middle if it is over `limit`. The caller frees it.
 */
char *fg_sanitize(const char *text, size_t limit);

/* Adds `lead`, our own Markdown, then `text` through one of the functions of escape.h. */
void fg_sanitize_add(struct fg_buf *out, const char *lead,
		     void (*escape)(struct fg_buf *, const char *), const char *text);

/* Sets the key to what fg_sanitize() gives, unless it is empty. */
void fg_sanitize_set(cJSON *parent, const char *key, const char *text, size_t limit);

/* Only the label, if the address holds a secret. */
void fg_sanitize_link(struct fg_buf *out, const char *label, const char *url);

/* Takes back all that was added since `start` if it overflows: a cut could leave a fence open. */
bool fg_md_keep_if_fits(struct fg_buf *out, size_t start, size_t room);

#endif
