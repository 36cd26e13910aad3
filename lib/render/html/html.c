#include "render/html/html.h"

#include "render/html/data.h"

#include <openssl/evp.h>
#include <openssl/sha.h>
#include <string.h>

#include "render/page/backtest.js.inc"
#include "render/page/charts.css.inc"
#include "render/page/charts.js.inc"
#include "render/page/data.js.inc"
#include "render/page/dom.js.inc"
#include "render/page/finding.js.inc"
#include "render/page/health.js.inc"
#include "render/page/hunt.js.inc"
#include "render/page/list.js.inc"
#include "render/page/main.js.inc"
#include "render/page/media.css.inc"
#include "render/page/page.css.inc"
#include "render/page/page.html.inc"
#include "render/page/search.js.inc"
#include "render/page/test.js.inc"
#include "render/page/timeline.css.inc"
#include "render/page/views.css.inc"
#include "render/page/words.js.inc"

static const char *const styles[] = { page_css, charts_css, views_css, media_css, timeline_css };

/* They share one scope, in this order. */
static const char *const scripts[] = { data_js,	   dom_js,	words_js, charts_js,
				       finding_js, list_js,	test_js,  health_js,
				       search_js,  backtest_js, hunt_js,  main_js };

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

void fg_html_report(struct fg_buf *out, const struct fg_report *report, size_t limit)
{
	struct fg_buf script = { 0 };

	for (size_t i = 0; i < FG_LENGTH(scripts); i++)
		fg_buf_adds(&script, scripts[i]);
	const char *rest = put_until(out, page_html, "<!-- policy -->");

	put_policy(out, &script);
	rest = put_until(out, rest, "<!-- styles -->");
	fg_buf_adds(out, "<style>\n");
	for (size_t i = 0; i < FG_LENGTH(styles); i++)
		fg_buf_adds(out, styles[i]);
	fg_buf_adds(out, "</style>");
	rest = put_until(out, rest, "<!-- scripts -->");
	put_data(out, report, limit);
	fg_buf_addf(out, "<script type=\"module\">%s</script>%s", script.data, rest);
	fg_buf_release(&script);
}
