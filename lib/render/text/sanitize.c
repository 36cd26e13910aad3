#include "render/text/sanitize.h"

#include "base/text.h"
#include "render/text/markdown.h"
#include "secrets/redact.h"

#include <stdlib.h>

char *fg_sanitize(const char *text, size_t limit)
{
	struct fg_buf clear = { 0 };

	fg_buf_add_redacted(&clear, text);
	if (clear.length <= limit)
		return fg_buf_take(&clear);
	size_t tail = fg_utf8_clip(clear.data, clear.length, clear.length - limit / 2);
	char *cut = fg_format("%.*s%s%s", (int)fg_utf8_clip(clear.data, clear.length, limit / 2),
			      clear.data, limit == FG_MAX_TRACEBACK ? "\n[...]\n" : "...",
			      clear.data + tail);

	fg_buf_release(&clear);
	return cut;
}

void fg_sanitize_add(struct fg_buf *out, const char *lead,
		     void (*escape)(struct fg_buf *, const char *), const char *text)
{
	char *tamed = fg_sanitize(text, escape == fg_md_block ? FG_MAX_TRACEBACK : FG_MAX_PHRASE);

	fg_buf_adds(out, lead);
	escape(out, tamed);
	free(tamed);
}

void fg_sanitize_set(cJSON *parent, const char *key, const char *text, size_t limit)
{
	char *tamed = fg_sanitize(text, limit);

	fg_json_set_nonempty(parent, key, tamed);
	free(tamed);
}

void fg_sanitize_link(struct fg_buf *out, const char *label, const char *url)
{
	char *text = fg_sanitize(label, FG_MAX_PHRASE), *address = fg_sanitize(url, FG_MAX_PHRASE);

	fg_md_link(out, text, fg_equal(address, url) ? url : "");
	free(text);
	free(address);
}

bool fg_md_keep_if_fits(struct fg_buf *out, size_t start, size_t room)
{
	if (out->length <= room)
		return true;
	fg_buf_cut(out, start);
	return false;
}
