#include "render/text/sanitize.h"

#include "base/text.h"
#include "render/text/markdown.h"
#include "secrets/redact.h"

#include <stdlib.h>

char *fg_sanitize(const char *text, size_t limit)
{
	struct fg_buf redacted = { 0 };

	fg_buf_add_redacted(&redacted, text);
	if (redacted.length <= limit)
		return fg_buf_take(&redacted);
	size_t tail = fg_utf8_clip(redacted.data, redacted.length, redacted.length - limit / 2);
	char *cut =
		fg_format("%.*s%s%s", (int)fg_utf8_clip(redacted.data, redacted.length, limit / 2),
			  redacted.data, limit == FG_MAX_TRACEBACK ? "\n[...]\n" : "...",
			  redacted.data + tail);

	fg_buf_release(&redacted);
	return cut;
}

void fg_sanitize_add(struct fg_buf *out, const char *prefix,
		     void (*escape)(struct fg_buf *, const char *), const char *text)
{
	char *safe = fg_sanitize(text, escape == fg_md_block ? FG_MAX_TRACEBACK : FG_MAX_PHRASE);

	fg_buf_adds(out, prefix);
	escape(out, safe);
	free(safe);
}

void fg_sanitize_set(cJSON *parent, const char *key, const char *text, size_t limit)
{
	char *safe = fg_sanitize(text, limit);

	fg_json_set_nonempty(parent, key, safe);
	free(safe);
}

void fg_sanitize_link(struct fg_buf *out, const char *label, const char *url)
{
	char *text = fg_sanitize(label, FG_MAX_PHRASE);

	fg_md_link(out, text, fg_sanitize_is_intact(url) ? url : "");
	free(text);
}

bool fg_sanitize_is_intact(const char *text)
{
	char *safe = fg_sanitize(text, FG_MAX_PHRASE);
	bool intact = fg_equal(safe, text);

	free(safe);
	return intact;
}
