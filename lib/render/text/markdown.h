/*
 * Escapes untrusted text for GitHub's and GitLab's Markdown, for tickets and reports. Whatever the
 * text holds, it is displayed as text: it cannot make a mention, a reference, a link, an image,
 * HTML, emphasis, a table break or a command for a CI runner. Each function appends to `out`.
 */
#ifndef FG_RENDER_TEXT_MARKDOWN_H
#define FG_RENDER_TEXT_MARKDOWN_H

#include "base/buf.h"

#include <stdbool.h>

/* Prose on one line; each word that Markdown or GitHub would act on becomes inline code. */
void fg_md_text(struct fg_buf *out, const char *text);

/* Inline code on one line; nothing for empty text. Put no backtick right next to it. */
void fg_md_code(struct fg_buf *out, const char *text);

/* A fenced block that keeps the text's lines. Call it at the start of a line; it ends its last. */
void fg_md_block(struct fg_buf *out, const char *text);

/* An address, with each character that markup could act on percent-encoded. */
void fg_md_url(struct fg_buf *out, const char *url);

/* `label` as prose, linked to `url` if fg_is_web_url() accepts that. */
void fg_md_link(struct fg_buf *out, const char *label, const char *url);

/* Adds "| " and `cell`, one line made by the functions above, to a table. Empties `cell`. */
void fg_md_end_cell(struct fg_buf *out, struct fg_buf *cell);

/* Adds line feeds until `out` ends with a blank line. */
void fg_md_end_paragraph(struct fg_buf *out);

/*
 * If `out` is now longer than `limit`, drops all that was added since `start` and returns false. A
 * part is dropped whole, because cutting it could leave a code fence open.
 */
bool fg_md_keep_if_fits(struct fg_buf *out, size_t start, size_t limit);

/* Whether it is an http or https address, with no white space or control character in it. */
bool fg_is_web_url(const char *url);

#endif
