#include "http/url.h"

#include "base/text.h"

#include <arpa/inet.h>
#include <curl/curl.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* "" if `url` is no URL. */
static char *part_of(const char *url, CURLUPart part)
{
	CURLU *parsed = fg_allocated(curl_url());
	char *text = NULL;

	if (curl_url_set(parsed, CURLUPART_URL, url, 0) == CURLUE_OK)
		curl_url_get(parsed, part, &text, CURLU_DEFAULT_PORT);
	char *copy = fg_strdup(text ? text : "");

	curl_free(text);
	curl_url_cleanup(parsed);
	return copy;
}

bool fg_url_same_origin(const char *a, const char *b)
{
	static const CURLUPart parts[] = { CURLUPART_SCHEME, CURLUPART_HOST, CURLUPART_PORT };
	bool same = true;

	for (size_t i = 0; same && i < FG_LENGTH(parts); i++) {
		char *left = part_of(a, parts[i]), *right = part_of(b, parts[i]);

		same = *left && strcasecmp(left, right) == 0;
		free(left);
		free(right);
	}
	return same;
}

bool fg_url_is_loopback(const char *url)
{
	char *host = part_of(url, CURLUPART_HOST);
	unsigned char address[4];
	bool loopback = strcasecmp(host, "localhost") == 0 || fg_equal(host, "[::1]") ||
			(inet_pton(AF_INET, host, address) == 1 && address[0] == 127);

	free(host);
	return loopback;
}

bool fg_url_is_secure(const char *url)
{
	char *scheme = part_of(url, CURLUPART_SCHEME);
	bool safe =
		fg_equal(scheme, "https") || (fg_equal(scheme, "http") && fg_url_is_loopback(url));

	free(scheme);
	return safe;
}

char *fg_url_escape(const char *text)
{
	char *escaped = fg_allocated(curl_easy_escape(NULL, text, 0));
	char *copy = fg_strdup(escaped);

	curl_free(escaped);
	return copy;
}

char *fg_url_escape_path(const char *text)
{
	char *escaped = fg_url_escape(text), *to = escaped;

	for (const char *from = escaped; *from; from++) {
		bool slash = fg_starts_with(from, "%2F");

		*to++ = (char)(slash ? '/' : *from);
		from += slash ? 2 : 0;
	}
	*to = '\0';
	return escaped;
}

char *fg_url_unescape(const char *text)
{
	char *decoded = fg_allocated(curl_easy_unescape(NULL, text, 0, NULL));
	char *copy = fg_strdup(decoded);

	curl_free(decoded);
	return copy;
}
