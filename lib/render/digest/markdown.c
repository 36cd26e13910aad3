/* The digest as Markdown. */
#include "render/text/markdown.h"

#include "render/digest/digest.h"

static void add_span(struct fg_buf *out, const struct fg_digest_span *span)
{
	switch (span->style) {
	case FG_SPAN_PLAIN:
		fg_buf_adds(out, span->text);
		break;
	case FG_SPAN_BOLD:
		fg_buf_addf(out, "**%s**", span->text);
		break;
	case FG_SPAN_LINK:
		fg_md_link(out, span->text, span->url);
		break;
	case FG_SPAN_QUOTED:
		fg_md_text(out, span->text);
		break;
	case FG_SPAN_NAME:
		fg_md_code(out, span->text);
		break;
	}
}

static void add_lines(struct fg_buf *out, const char *prefix, const fg_digest_lines *lines)
{
	for (size_t i = 0; i < lines->count; i++) {
		fg_buf_adds(out, prefix);
		for (size_t k = 0; k < lines->items[i].count; k++)
			add_span(out, &lines->items[i].items[k]);
		fg_buf_addc(out, '\n');
	}
}

void fg_digest_markdown(struct fg_buf *out, const struct fg_digest *digest)
{
	fg_buf_addf(out, "## %s\n\n", digest->title);
	add_lines(out, "", &digest->opening);
	for (int kind = 0; kind < FG_DIGEST_KINDS; kind++) {
		const struct fg_digest_list *list = &digest->lists[kind];

		if (list->total)
			fg_buf_addf(out, "\n### %s\n\n", list->heading);
		add_lines(out, "- ", &list->lines);
		if (list->total > list->lines.count)
			fg_buf_addf(out, "- and %zu more\n", list->total - list->lines.count);
	}
	if (*digest->closing)
		fg_buf_addf(out, "\n%s\n", digest->closing);
}
