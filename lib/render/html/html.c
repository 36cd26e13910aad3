#include "render/html/html.h"

#include "render/html/data.h"

#include <openssl/evp.h>
#include <openssl/sha.h>
#include <string.h>

static const unsigned char skeleton[] = {
#include "render/page/page.html.inc"
};

/* Each file ends with a NUL. The scripts share one scope, in this order. */
static const unsigned char styles[] = {
#include "render/page/page.css.inc"
	,
#include "render/page/charts.css.inc"
	,
#include "render/page/views.css.inc"
	,
#include "render/page/media.css.inc"
	,
#include "render/page/timeline.css.inc"
};
static const unsigned char scripts[] = {
#include "render/page/data.js.inc"
	,
#include "render/page/dom.js.inc"
	,
#include "render/page/words.js.inc"
	,
#include "render/page/charts.js.inc"
	,
#include "render/page/finding.js.inc"
	,
#include "render/page/list.js.inc"
	,
#include "render/page/test.js.inc"
	,
#include "render/page/health.js.inc"
	,
#include "render/page/search.js.inc"
	,
#include "render/page/backtest.js.inc"
	,
#include "render/page/hunt.js.inc"
	,
#include "render/page/main.js.inc"
};

static void put_joined(struct fg_buf *out, const unsigned char *files, size_t size)
{
	for (size_t at = 0; at < size; at += strlen((const char *)files + at) + 1)
		fg_buf_adds(out, (const char *)files + at);
}

/* The browser may run this script and no other, and may fetch nothing. */
static void put_policy(struct fg_buf *out, const struct fg_buf *script)
{
	unsigned char hash[SHA256_DIGEST_LENGTH], base64[2 * SHA256_DIGEST_LENGTH];

	SHA256((const unsigned char *)script->data, script->length, hash);
	EVP_EncodeBlock(base64, hash, sizeof(hash));
	fg_buf_addf(out,
		    "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
		    "script-src 'sha256-%s'; style-src 'unsafe-inline'; img-src data:; "
		    "base-uri 'none'; form-action 'none'\">",
		    (const char *)base64);
}

static void put_data(struct fg_buf *out, const struct fg_report *report, size_t limit)
{
	cJSON *data = fg_html_data(report, limit);

	fg_buf_adds(out, "<script type=\"application/json\" id=\"data\">");
	fg_html_add_json(out, data);
	fg_buf_adds(out, "</script>\n");
	cJSON_Delete(data);
}

/* Copies the skeleton up to `placeholder`, and returns what follows that. */
static const char *put_until(struct fg_buf *out, const char *rest, const char *placeholder)
{
	const char *found = strstr(rest, placeholder);

	fg_buf_add(out, rest, (size_t)(found - rest));
	return found + strlen(placeholder);
}

void fg_html_read_report(struct fg_report *report, const char *const *paths)
{
	fg_report_read_for_page(report, paths, fg_html_page_keys);
}

void fg_html_report(struct fg_buf *out, const struct fg_report *report, size_t limit)
{
	struct fg_buf script = { 0 };

	put_joined(&script, scripts, sizeof(scripts));
	const char *rest = put_until(out, (const char *)skeleton, "<!-- policy -->");

	put_policy(out, &script);
	rest = put_until(out, rest, "<!-- styles -->");
	fg_buf_adds(out, "<style>\n");
	put_joined(out, styles, sizeof(styles));
	fg_buf_adds(out, "</style>");
	rest = put_until(out, rest, "<!-- scripts -->");
	put_data(out, report, limit);
	fg_buf_addf(out, "<script type=\"module\">%s</script>%s", script.data, rest);
	fg_buf_release(&script);
}
