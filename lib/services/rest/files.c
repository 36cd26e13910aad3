#include "services/rest/files.h"

#include "io/files.h"

#include <openssl/evp.h>
#include <stdlib.h>
#include <string.h>

char *fg_rest_decode_file(const cJSON *file)
{
	const char *encoded = fg_json_text(file, "content");
	unsigned char *decoded = fg_alloc(strlen(encoded) + 4, 1);
	EVP_ENCODE_CTX *context = fg_allocated(EVP_ENCODE_CTX_new());
	int length = 0, rest = 0;

	EVP_DecodeInit(context);
	bool whole = EVP_DecodeUpdate(context, decoded, &length, (const unsigned char *)encoded,
				      (int)strlen(encoded)) >= 0 &&
		     EVP_DecodeFinal(context, decoded + length, &rest) >= 0 &&
		     (long)strlen((char *)decoded) == fg_json_count(file, "size");

	EVP_ENCODE_CTX_free(context);
	if (whole)
		return (char *)decoded;
	free(decoded);
	return NULL;
}

static char *blob_path(const struct fg_rest *rest, const char *hash)
{
	const char *cache = rest->settings->cache;

	return cache && *hash && !hash[strspn(hash, "0123456789abcdef")]
		       ? fg_format("%s/blob-%s", cache, hash)
		       : NULL;
}

char *fg_rest_load_blob(const struct fg_rest *rest, const char *hash)
{
	char *path = blob_path(rest, hash);
	bool cached = path && fg_exists(path);
	struct fg_buf text = { 0 };

	if (cached)
		fg_read_file(path, &text);
	free(path);
	return cached ? fg_buf_take(&text) : NULL;
}

void fg_rest_save_blob(const struct fg_rest *rest, const char *hash, const char *text)
{
	char *path = blob_path(rest, hash);

	if (path)
		fg_replace_file(path, text, strlen(text));
	free(path);
}
