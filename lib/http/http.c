#include "http/http.h"

#include "http/url.h"

#include <curl/curl.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define MAX_HEADERS 1000

struct transfer {
	struct fg_http_reply *reply;
	size_t limit;
	bool keep_end;
};

static size_t on_body(char *bytes, size_t size, size_t count, void *context)
{
	struct transfer *transfer = context;
	struct fg_http_reply *reply = transfer->reply;
	struct fg_buf *body = &reply->body;
	size_t half = transfer->limit / 2;

	if (transfer->keep_end && body->length > half &&
	    body->length + size * count > transfer->limit) {
		memmove(body->data, body->data + body->length - half, half);
		fg_buf_cut(body, half);
	}
	reply->too_large = size * count > transfer->limit - reply->body.length;
	if (reply->too_large)
		return 0;
	fg_buf_add(&reply->body, bytes, size * count);
	return size * count;
}

static size_t on_header(char *bytes, size_t size, size_t count, void *context)
{
	struct fg_http_reply *reply = context;
	char *line = fg_strndup(bytes, size * count);

	/* A proxy's reply, or a 100 Continue, comes first with headers of its own. */
	if (fg_starts_with(line, "HTTP/"))
		fg_strings_release(&reply->headers);
	else
		fg_strings_add(&reply->headers, fg_trim(line));
	free(line);
	return reply->headers.count > MAX_HEADERS ? 0 : size * count;
}

static void set_options(CURL *curl, const struct fg_http_request *request)
{
	const char *authorities = getenv("SSL_CERT_FILE");

	curl_easy_setopt(curl, CURLOPT_URL, request->url);
	curl_easy_setopt(curl, CURLOPT_USERAGENT, "flakeguard/" FG_VERSION);
	curl_easy_setopt(curl, CURLOPT_ACCEPT_ENCODING, "");
	curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT, request->idle_timeout);
	curl_easy_setopt(curl, CURLOPT_TIMEOUT, request->timeout);
	curl_easy_setopt(curl, CURLOPT_LOW_SPEED_LIMIT, 1L);
	curl_easy_setopt(curl, CURLOPT_LOW_SPEED_TIME, request->idle_timeout);
#if LIBCURL_VERSION_NUM >= 0x075500
	curl_easy_setopt(curl, CURLOPT_PROTOCOLS_STR, "http,https");
#else
	curl_easy_setopt(curl, CURLOPT_PROTOCOLS, (long)(CURLPROTO_HTTP | CURLPROTO_HTTPS));
#endif
	if (authorities && *authorities)
		curl_easy_setopt(curl, CURLOPT_CAINFO, authorities);
	/* A proxy would read a secret that was meant to stay on this machine. */
	if (fg_url_is_loopback(request->url))
		curl_easy_setopt(curl, CURLOPT_PROXY, "");
	if (request->body)
		curl_easy_setopt(curl, CURLOPT_POSTFIELDS, request->body);
	if (request->method) {
		curl_easy_setopt(curl, CURLOPT_CUSTOMREQUEST, request->method);
		/* libcurl silently repeats a request when a reused connection dies unanswered. */
		curl_easy_setopt(curl, CURLOPT_FRESH_CONNECT, 1L);
		curl_easy_setopt(curl, CURLOPT_FORBID_REUSE, 1L);
	}
}

void fg_http_send(struct fg_http *http, const struct fg_http_request *request,
		  struct fg_http_reply *reply)
{
	struct transfer transfer = { reply, request->limit, request->keep_end };
	struct curl_slist *headers = fg_allocated(curl_slist_append(NULL, "Expect:"));
	char *location = NULL;

	if (!http->curl)
		http->curl = fg_allocated(curl_easy_init());
	CURL *curl = http->curl;

	for (size_t i = 0; i < request->headers.count; i++)
		headers = fg_allocated(curl_slist_append(headers, request->headers.items[i]));
	fg_http_reply_release(reply);
	set_options(curl, request);
	curl_easy_setopt(curl, CURLOPT_HTTPHEADER, headers);
	curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, on_body);
	curl_easy_setopt(curl, CURLOPT_WRITEDATA, &transfer);
	curl_easy_setopt(curl, CURLOPT_HEADERFUNCTION, on_header);
	curl_easy_setopt(curl, CURLOPT_HEADERDATA, reply);

	CURLcode code = curl_easy_perform(curl);

	if (code == CURLE_OK) {
		curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &reply->status);
		curl_easy_getinfo(curl, CURLINFO_REDIRECT_URL, &location);
		reply->location = location ? fg_strdup(location) : NULL;
	} else {
		reply->timed_out = code == CURLE_OPERATION_TIMEDOUT;
		reply->error =
			reply->too_large ? "the reply is too large" : curl_easy_strerror(code);
	}
	curl_easy_reset(curl);
	curl_slist_free_all(headers);
}

const char *fg_http_header(const struct fg_http_reply *reply, const char *name)
{
	size_t length = strlen(name);

	for (size_t i = 0; i < reply->headers.count; i++) {
		const char *line = reply->headers.items[i];

		if (strncasecmp(line, name, length) == 0 && line[length] == ':')
			return line + length + 1 + strspn(line + length + 1, " \t");
	}
	return "";
}

char *fg_http_next_page(const struct fg_http_reply *reply)
{
	for (const char *open = fg_http_header(reply, "link"); (open = strchr(open, '<'));) {
		const char *close = strchr(open, '>');

		if (!close)
			break;
		const char *relation = strstr(close, "rel=\"next\""),
			   *following = strchr(close, '<');

		if (relation && (!following || relation < following))
			return fg_strndup(open + 1, (size_t)(close - open - 1));
		open = close;
	}
	return NULL;
}

void fg_http_reply_release(struct fg_http_reply *reply)
{
	fg_buf_release(&reply->body);
	fg_strings_release(&reply->headers);
	free(reply->location);
	*reply = (struct fg_http_reply){ 0 };
}

void fg_http_close(struct fg_http *http)
{
	curl_easy_cleanup(http->curl);
	http->curl = NULL;
}
