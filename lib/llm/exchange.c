#include "llm/exchange.h"

#include "http/retry.h"
#include "llm/schema.h"
#include "secrets/redact.h"

#include <stdlib.h>
#include <string.h>

enum { REPLY_LIMIT = 4 << 20, QUOTE_LIMIT = 300 };

struct reply {
	struct fg_http_reply http;
	cJSON *json; /* NULL if the body is not JSON */
};

static void post(const struct fg_llm_endpoint *to, const struct fg_llm_request *prompt,
		 struct reply *reply)
{
	struct fg_http_request request = { .method = "POST",
					   .url = to->url,
					   .limit = REPLY_LIMIT,
					   .idle_timeout = to->settings->timeout,
					   .timeout = to->settings->timeout };
	cJSON *body = to->protocol->request(to, prompt);
	struct fg_buf sent = { 0 };
	struct fg_http http = { 0 };

	fg_buf_add_json(&sent, body);
	request.body = sent.data;
	fg_strings_add(&request.headers, "Content-Type: application/json");
	to->protocol->authorize(to, sent.data, &request.headers);
	fg_http_send(&http, &request, &reply->http);

	cJSON_Delete(reply->json);
	reply->json = fg_json_parse(fg_buf_text(&reply->http.body), reply->http.body.length);

	fg_http_close(&http);
	fg_strings_release(&request.headers);
	fg_buf_release(&sent);
	cJSON_Delete(body);
}

static const char *error_message(const struct reply *reply)
{
	static const char *const places[] = { "error.message", "message", "Message", "error" };

	for (size_t i = 0; i < FG_LENGTH(places); i++)
		if (*fg_json_text(reply->json, places[i]))
			return fg_json_text(reply->json, places[i]);
	return "";
}

static bool should_retry(const struct reply *reply)
{
	const char *advice = fg_http_header(&reply->http, "x-should-retry");
	long status = reply->http.status;

	/* An answer that took too long once would do so again, and may be billed each time. */
	if (reply->http.timed_out || status == 200 ||
	    fg_json_is(reply->json, "error.type", "insufficient_quota"))
		return false;
	if (status && (fg_equal(advice, "true") || fg_equal(advice, "false")))
		return fg_equal(advice, "true");
	return fg_http_is_transient(&reply->http) || status == 408 || status == 409 ||
	       status == 429;
}

/* "LEAD: what the server said", with no secret in it. */
static char *quoting(const char *lead, const char *said)
{
	struct fg_buf cleared = { 0 }, out = { 0 };

	fg_buf_add_redacted(&cleared, said);
	fg_buf_cut(&cleared, fg_utf8_clip(fg_buf_text(&cleared), cleared.length, QUOTE_LIMIT));
	fg_buf_addf(&out, "%s%s", lead, cleared.length ? ": " : "");
	fg_buf_add_printable(&out, fg_buf_text(&cleared));
	fg_buf_release(&cleared);
	return fg_buf_take(&out);
}

static struct fg_llm_answer failure_of(const struct fg_llm_endpoint *to, const struct reply *reply)
{
	struct fg_llm_answer answer = { .status = FG_LLM_UNAVAILABLE };
	long status = reply->http.status;

	if (reply->http.timed_out) {
		answer.why = fg_format("no answer in %ld second%s; model-timeout sets that",
				       to->settings->timeout, fg_plural(to->settings->timeout));
	} else if (!status) {
		answer.why = quoting("no answer from the server", reply->http.error);
	} else if (status == 401) {
		/* The message is left out, because servers quote part of the key in it. */
		answer.why = fg_format("the server wants valid credentials (HTTP 401): check %s",
				       to->protocol->credentials);
	} else if (status >= 300 && status < 400) {
		answer.why = fg_format("the server redirects (HTTP %ld): check model-url", status);
	} else {
		char *lead = fg_format("the server answered HTTP %ld", status);

		if (status == 400 || status == 413 || status == 422)
			answer.status = FG_LLM_REJECTED;
		answer.why = quoting(lead, error_message(reply));
		free(lead);
	}
	return answer;
}

/* Servers that do not enforce a schema often wrap the object in a Markdown code fence. */
static char *unfenced(char *text)
{
	char *first_end = strchr(text, '\n');

	if (!first_end || !fg_starts_with(text, "```") || !fg_ends_with(first_end, "```"))
		return text;
	text[strlen(text) - 3] = '\0';
	return first_end;
}

struct fg_llm_answer fg_llm_answer_parse(const char *text, const cJSON *schema)
{
	char *copy = fg_strdup(text);
	const char *json = unfenced(fg_trim(copy));
	cJSON *object = fg_json_parse(json, strlen(json));
	char *misfit =
		object ? fg_llm_schema_validate(schema, object) : fg_strdup("it is not JSON");
	struct fg_llm_answer answer = { .object = object };

	if (misfit) {
		cJSON_Delete(object);
		answer = (struct fg_llm_answer){
			.status = FG_LLM_INVALID,
			.why = fg_format("the answer is not in the form asked for: %s", misfit)
		};
	}
	free(misfit);
	free(copy);
	return answer;
}

static struct fg_llm_answer answer_of(const struct fg_llm_endpoint *to,
				      const struct fg_llm_completion *said, const cJSON *schema)
{
	struct fg_llm_answer answer = { .status = said->status };

	if (!*said->stop) {
		answer.status = FG_LLM_UNAVAILABLE;
		answer.why = fg_format("the reply is not in the %s protocol: check model-url",
				       to->protocol->name);
	} else if (said->status == FG_LLM_ANSWERED) {
		answer = fg_llm_answer_parse(said->text, schema);
	} else if (said->status == FG_LLM_REFUSED) {
		answer.why = fg_strdup("the model refused to answer");
	} else if (said->status == FG_LLM_CUT_OFF) {
		answer.why = fg_strdup("the answer was cut off; model-max-tokens sets its room");
	} else {
		answer.why = quoting("the model stopped without an answer", said->stop);
	}
	return answer;
}

static void post_with_retries(struct fg_llm_endpoint *to, const struct fg_llm_request *prompt,
			      struct reply *reply)
{
	/* A wait of over a minute means a spending cap, or is not worth a sweep's time. */
	struct fg_http_backoff backoff = { .max_retries = 3, .first_wait = 0.5, .max_wait = 60 };
	double wait;

	do {
		do
			post(to, prompt, reply);
		while (reply->http.status == 400 && to->protocol->adapt &&
		       to->protocol->adapt(to, error_message(reply)));
		wait = fg_http_retry_after(&reply->http);
	} while (should_retry(reply) &&
		 fg_http_backoff(&backoff, wait > 0 ? wait : FG_HTTP_NO_WAIT_GIVEN));
}

static long plausible(long tokens)
{
	return tokens > 0 && tokens < 1000000000 ? tokens : 0;
}

struct fg_llm_answer fg_llm_send(struct fg_llm_endpoint *to, const struct fg_llm_request *prompt,
				 struct fg_llm_usage *usage)
{
	struct reply reply = { 0 };
	struct fg_llm_answer answer;

	post_with_retries(to, prompt, &reply);
	if (reply.http.status == 200) {
		struct fg_llm_completion said = to->protocol->read(reply.json);

		usage->input_tokens += plausible(said.input_tokens);
		usage->output_tokens += plausible(said.output_tokens);
		answer = answer_of(to, &said, prompt->schema);
	} else {
		answer = failure_of(to, &reply);
	}
	fg_http_reply_release(&reply.http);
	cJSON_Delete(reply.json);
	return answer;
}
