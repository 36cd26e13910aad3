/* The page: its assets in lib/render/page and its data, joined into one file. */
#include "render/formats.h"
#include "render/html_data.h"

#include <openssl/evp.h>
#include <openssl/sha.h>
#include <string.h>

static const unsigned char frame[] = {
#include "render/page/page.html.inc"
};
static const unsigned char page_css[] = {
#include "render/page/page.css.inc"
};
static const unsigned char timeline_css[] = {
#include "render/page/timeline.css.inc"
};
static const unsigned char dom_js[] = {
#include "render/page/dom.js.inc"
};
static const unsigned char words_js[] = {
#include "render/page/words.js.inc"
};
static const unsigned char charts_js[] = {
#include "render/page/charts.js.inc"
};
static const unsigned char finding_js[] = {
#include "render/page/finding.js.inc"
};
static const unsigned char list_js[] = {
#include "render/page/list.js.inc"
};
static const unsigned char test_js[] = {
#include "render/page/test.js.inc"
};
static const unsigned char health_js[] = {
#include "render/page/health.js.inc"
};
static const unsigned char backtest_js[] = {
#include "render/page/backtest.js.inc"
};
static const unsigned char hunt_js[] = {
#include "render/page/hunt.js.inc"
};
static const unsigned char main_js[] = {
#include "render/page/main.js.inc"
};

/* The scripts share one scope, in this order. */
static const unsigned char *const scripts[] = { dom_js,	 words_js, charts_js, finding_js,
						list_js, test_js,  health_js, backtest_js,
						hunt_js, main_js };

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

/* Only "<" can end a script element or change how it is read, and JSON has it only in strings. */
static void put_data(struct fg_buf *out, const struct fg_report *report, size_t limit)
{
	cJSON *data = fg_page_data(report, limit);
	struct fg_buf json = { 0 };

	fg_buf_add_json(&json, data);
	fg_buf_adds(out, "<script type=\"application/json\" id=\"data\">");
	for (const char *at = fg_buf_text(&json); *at; at++)
		if (*at == '<')
			fg_buf_adds(out, "\\u003c");
		else
			fg_buf_addc(out, *at);
	fg_buf_adds(out, "</script>\n");
	fg_buf_release(&json);
	cJSON_Delete(data);
}

/* Copies the frame up to `slot`, and returns what follows that. */
static const char *put_until(struct fg_buf *out, const char *rest, const char *slot)
{
	const char *found = strstr(rest, slot);

	fg_buf_add(out, rest, (size_t)(found - rest));
	return found + strlen(slot);
}

void fg_render_html(struct fg_buf *out, const struct fg_report *report, size_t limit)
{
	struct fg_buf script = { 0 };

	for (size_t i = 0; i < FG_LENGTH(scripts); i++)
		fg_buf_adds(&script, (const char *)scripts[i]);
	const char *rest = put_until(out, (const char *)frame, "<!-- policy -->");

	put_policy(out, &script);
	rest = put_until(out, rest, "<!-- styles -->");
	fg_buf_addf(out, "<style>\n%s%s</style>", (const char *)page_css,
		    (const char *)timeline_css);
	rest = put_until(out, rest, "<!-- scripts -->");
	put_data(out, report, limit);
	fg_buf_addf(out, "<script type=\"module\">%s</script>%s", script.data, rest);
	fg_buf_release(&script);
}
