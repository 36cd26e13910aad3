/*
 * Untrusted text in GitHub's Markdown. Whatever it holds, it comes out as text: no mention,
 * reference, link, image, HTML, emphasis, table break or command for a CI runner.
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

/* `label` as prose, linked to `url` if fg_is_web_url() accepts that. */
void fg_md_link(struct fg_buf *out, const char *label, const char *url);

/* Adds "| ", then one line of Markdown made by the functions above, as one cell of a table. */
void fg_md_cell(struct fg_buf *out, const char *markdown);

/* The same from a buffer, which is left empty for the next cell. */
void fg_md_end_cell(struct fg_buf *out, struct fg_buf *cell);

/* An http or https address with no white space or control character in it. */
bool fg_is_web_url(const char *url);

#endif
