/*
 * Redacts secrets, such as tokens and passwords, from text and from tests' ids before they are
 * stored, shown or sent; see flakeguard-secrets(7). The patterns are in redact_rules.txt.
 *
 * Every function may be called from any thread, and takes time in proportion to the text. Redacting
 * twice gives the same as once.
 */
#ifndef FG_SECRETS_REDACT_H
#define FG_SECRETS_REDACT_H

#include "base/buf.h"

#include <stdbool.h>

#define FG_REDACTED "[redacted]"

/*
 * Adds `text`, without its colour codes, and with FG_REDACTED in the place of:
 *  - credentials: keys and tokens of well-known shapes, private keys, and the values of this
 *    process's variables with names such as *_TOKEN or *_PASSWORD;
 *  - what only its surroundings give away: password=..., Authorization: ..., user:...@host.
 * Redact text before truncating it, because half a token no longer matches its pattern.
 */
void fg_buf_add_redacted(struct fg_buf *out, const char *text);

/* The same as a new string, which the caller frees. */
char *fg_redacted(const char *text);

/* Like fg_buf_add_redacted(), but without this process's variables, so every machine agrees. */
void fg_buf_add_redacted_by_shape(struct fg_buf *out, const char *text);

/*
 * Adds a test's id with a mark such as "[redacted-kcpa]" in the place of each secret, and returns
 * whether there was any. The letters keep apart tests that differ only in their secrets. The result
 * is a stored format, and does not depend on the environment.
 */
bool fg_redact_test_id(struct fg_buf *out, const char *id);

/* The same as a new string, which the caller frees. */
char *fg_redacted_test_id(const char *id);

/* Whether `id` has such a mark. A test framework cannot select the test by such an id. */
bool fg_id_hides_secret(const char *id);

/* Whether two ids name one test; either may still hold its secrets. */
bool fg_same_test(const char *id, const char *other);

/*
 * Whether there is a secret within 300 bytes of offset `at`. Truncating the text there might leave
 * a part of it that no pattern matches.
 */
bool fg_secret_is_near(const char *text, size_t length, size_t at);

/* Whether `text` holds a credential, the first of the two kinds above. */
bool fg_holds_credential(const char *text);

/* Whether an entry of the environment, "NAME=VALUE", has a name such as *_TOKEN or *_PASSWORD. */
bool fg_is_secret_variable(const char *entry);

#endif
