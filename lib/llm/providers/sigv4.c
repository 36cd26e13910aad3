#include "llm/providers/sigv4.h"

#include "base/sha256.h"
#include "http/url.h"

#include <openssl/hmac.h>
#include <openssl/sha.h>
#include <stdlib.h>
#include <string.h>

#define ALGORITHM "AWS4-HMAC-SHA256"

enum { DATE_LENGTH = 8 };

static struct fg_sha256 hash(const char *text)
{
	return fg_sha256(text, strlen(text), 64);
}

/* "20260601T080000Z" */
static struct fg_time_text compact(fg_time time)
{
	struct fg_time_text full = fg_time_text(time), out = { "" };
	size_t length = 0;

	for (const char *at = full.text; *at; at++)
		if (*at != '-' && *at != ':')
			out.text[length++] = *at;
	return out;
}

/* Replaces `key` with its HMAC of `text`. */
static void chain(struct fg_buf *key, const char *text, size_t length)
{
	unsigned char next[SHA256_DIGEST_LENGTH];

	if (!HMAC(EVP_sha256(), key->data, (int)key->length, (const unsigned char *)text, length,
		  next, NULL))
		fg_die("libcrypto could not compute an HMAC");
	fg_buf_cut(key, 0);
	fg_buf_add(key, next, sizeof(next));
}

/* The signing key is derived from the secret by each part of the scope in turn. */
static void add_signature(struct fg_buf *out, const char *secret, const char *scope,
			  const char *text)
{
	struct fg_buf key = { 0 };

	fg_buf_addf(&key, "AWS4%s", secret);
	while (*scope) {
		size_t length = strcspn(scope, "/");

		chain(&key, scope, length);
		scope += length + (scope[length] == '/');
	}
	chain(&key, text, strlen(text));
	for (size_t i = 0; i < key.length; i++)
		fg_buf_addf(out, "%02x", (unsigned char)key.data[i]);
	fg_buf_release(&key);
}

void fg_sigv4_sign(const struct fg_sigv4_signer *signer, const char *url, const char *body,
		   fg_time now, fg_strings *headers)
{
	const char *host = strstr(url, "://") + 3, *path = host + strcspn(host, "/");
	const char *names =
		signer->session ? "host;x-amz-date;x-amz-security-token" : "host;x-amz-date";
	struct fg_time_text stamp = compact(now);
	struct fg_buf canonical = { 0 }, authorization = { 0 };
	size_t first = headers->count;

	FG_PUSH(*headers, fg_format("host:%.*s", (int)(path - host), host));
	FG_PUSH(*headers, fg_format("x-amz-date:%s", stamp.text));
	if (signer->session)
		FG_PUSH(*headers, fg_format("x-amz-security-token:%s", signer->session));

	/* The path is encoded a second time: %3A on the wire is signed as %253A. */
	char *encoded = fg_url_escape_path(path);

	fg_buf_addf(&canonical, "POST\n%s\n\n", encoded);
	for (size_t i = first; i < headers->count; i++)
		fg_buf_addf(&canonical, "%s\n", headers->items[i]);
	fg_buf_addf(&canonical, "\n%s\n%s", names, hash(body).hex);

	char *scope = fg_format("%.*s/%s/%s/aws4_request", DATE_LENGTH, stamp.text, signer->region,
				signer->service);
	char *text =
		fg_format(ALGORITHM "\n%s\n%s\n%s", stamp.text, scope, hash(canonical.data).hex);

	fg_buf_addf(&authorization,
		    "Authorization: " ALGORITHM " Credential=%s/%s, SignedHeaders=%s, Signature=",
		    signer->key_id, scope, names);
	add_signature(&authorization, signer->secret, scope, text);
	FG_PUSH(*headers, fg_buf_take(&authorization));
	fg_buf_release(&canonical);
	free(encoded);
	free(scope);
	free(text);
}
