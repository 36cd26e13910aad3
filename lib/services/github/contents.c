#include "services/github/contents.h"

#include "http/url.h"

#include <openssl/evp.h>
#include <stdlib.h>
#include <string.h>

bool fg_github_tip(struct fg_github *github, const char *branch, char **commit,
		   struct fg_github_reply *reply)
{
	char *name = fg_url_escape_path(branch), *path = fg_format("git/ref/heads/%s", name);
	bool found = fg_github_get(github, path, reply);

	*commit = found ? fg_strdup(fg_json_text(reply->json, "object.sha")) : NULL;
	free(name);
	free(path);
	return found || reply->http.status == 404 || reply->http.status == 409; /* no commits */
}

/* Past the ETags: with a commit in it, the address would never be asked for again. */
bool fg_github_contents(struct fg_github *github, const char *file, const char *ref,
			struct fg_github_reply *reply)
{
	char *name = fg_url_escape_path(file), *at = fg_url_escape(ref);
	char *path = fg_format("contents/%s?ref=%s", name, at);
	const char *cache = github->cache;

	github->cache = NULL;
	bool found = fg_github_get(github, path, reply);

	github->cache = cache;
	free(name);
	free(at);
	free(path);
	return found;
}

bool fg_github_decode(const cJSON *file, struct fg_buf *bytes)
{
	const char *encoded = fg_json_text(file, "content");
	unsigned char *decoded = fg_alloc(strlen(encoded) + 4, 1);
	EVP_ENCODE_CTX *context = fg_allocated(EVP_ENCODE_CTX_new());
	int length = 0, rest = 0;

	EVP_DecodeInit(context);
	bool sound = EVP_DecodeUpdate(context, decoded, &length, (const unsigned char *)encoded,
				      (int)strlen(encoded)) >= 0 &&
		     EVP_DecodeFinal(context, decoded + length, &rest) >= 0;

	if (sound)
		fg_buf_add(bytes, decoded, (size_t)length + (size_t)rest);
	EVP_ENCODE_CTX_free(context);
	free(decoded);
	return sound;
}

char *fg_github_whole_text(const cJSON *file)
{
	struct fg_buf text = { 0 };

	if (!fg_github_decode(file, &text) ||
	    (long)strlen(fg_buf_text(&text)) != fg_json_count(file, "size"))
		fg_die("%s in the repository is over 1 MB or is not plain text; split it, or save it "
		       "as UTF-8",
		       fg_json_text(file, "path"));
	return fg_buf_take(&text);
}

bool fg_github_file(struct fg_github *github, const char *path, const char *ref, char **text,
		    struct fg_github_reply *reply)
{
	bool found = fg_github_contents(github, path, ref, reply);

	*text = found && fg_json_is(reply->json, "type", "file") ? fg_github_whole_text(reply->json)
								 : NULL;
	return found || reply->http.status == 404;
}
