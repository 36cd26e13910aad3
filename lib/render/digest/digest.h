/*
 * The wording of the weekly digest that fg-compare prints. It is Markdown without tables, so that
 * it also reads well as plain mail.
 */
#ifndef FG_RENDER_DIGEST_DIGEST_H
#define FG_RENDER_DIGEST_DIGEST_H

#include "render/digest/changes.h"

/* Appends the digest of changes that have been found. Untrusted text is redacted and escaped. */
void fg_digest_markdown(struct fg_buf *out, const struct fg_digest_changes *changes);

#endif
