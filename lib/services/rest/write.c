/* In a file of its own, so that only fg-act links it. */
#include "services/rest/client.h"

#include <stdlib.h>

bool fg_rest_write(struct fg_rest *rest, const char *method, char *path, cJSON *body,
		   struct fg_rest_reply *reply, struct fg_remote_error *error)
{
	char *url = fg_rest_url(rest, path);
	struct fg_buf text = { 0 };

	if (body)
		fg_buf_add_json(&text, body);
	struct fg_rest_request request = { .method = method, .url = url, .body = text.data };
	bool sent = fg_rest_perform(rest, &request, reply);

	fg_buf_release(&text);
	free(url);
	free(path);
	cJSON_Delete(body);
	if (!sent)
		return fg_rest_fail(reply, error);
	/* A page from a proxy, say, leaves it just as unknown whether the write happened. */
	return reply->json || (reply->http.status != 200 && !reply->http.body.length) ||
	       fg_remote_fail(error, FG_REMOTE_TRANSIENT, "the reply is not JSON");
}
