/* This is a file of its own, so that programs which only read do not link it. */
#include "services/github/client.h"

#include <stdlib.h>

bool fg_github_send(struct fg_github *github, const char *method, const char *path,
		    const cJSON *body, struct fg_github_reply *reply)
{
	struct fg_buf text = { 0 };
	char *url = fg_github_url(github, path);

	if (body)
		fg_buf_add_json(&text, body);
	struct fg_github_request request = { .method = method, .url = url, .body = text.data };
	bool ok = fg_github_perform(github, &request, reply);

	fg_buf_release(&text);
	free(url);
	return ok;
}
