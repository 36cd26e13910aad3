/* Clears secrets from text that is about to leave the machine. It errs towards clearing. */
#ifndef FG_BASE_REDACT_H
#define FG_BASE_REDACT_H

#include "base/buf.h"

#include <stdbool.h>

#define FG_REDACTED "[redacted]"

/*
 * Adds `text`, without its colour codes, and with FG_REDACTED in the place of:
 *  - credentials: keys and tokens of well-known shapes, private keys, and the values of this
 *    process's variables with names such as *_TOKEN or *_PASSWORD;
 *  - what only its surroundings give away: password=..., Authorization: ..., user:...@host.
 * Clear text before cutting it: half a token has no shape.
 */
void fg_buf_add_redacted(struct fg_buf *out, const char *text);

/* Whether `text` holds a secret of the first sort. */
bool fg_holds_credential(const char *text);

/* Whether an entry of the environment, "NAME=VALUE", has a name such as *_TOKEN or *_PASSWORD. */
bool fg_is_secret_variable(const char *entry);

#endif
