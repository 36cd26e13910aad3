/* Sends one question to a language model over HTTP, with retries.  */
#include "llm/endpoint.h"

#include "http/retry.h"
#include "secrets/redact.h"

#include <stdlib.h>

enum { REPLY_LIMIT = 4 << 20, QUOTE_LIMIT = 300 };

struct reply {
	struct fg_http_reply http;
	cJSON *json; /* NULL if the body is not JSON */
};

static void post(const struct fg_llm_endpoint *endpoint, const struct fg_llm_question *question,
		 struct reply *reply)
{
	struct fg_http_request http_request = { .method = "POST",
						.url = endpoint->url,
						.limit = REPLY_LIMIT,
						.idle_timeout = endpoint->settings->timeout,
						.timeout = endpoint->settings->timeout };
	cJSON *body = endpoint->protocol->make_body(endpoint, question);
	struct fg_buf sent = { 0 };
	struct fg_http http = { 0 };

	fg_buf_add_json(&sent, body);
	http_request.body = sent.data;
	fg_strings_add(&http_request.headers, "Content-Type: application/json");
	endpoint->protocol->authorize(endpoint, sent.data, &http_request.headers);
	fg_http_send(&http, &http_request, &reply->http);

	cJSON_Delete(reply->json);
	reply->json = fg_json_parse(fg_buf_text(&reply->http.body), reply->http.body.length);

	fg_http_close(&http);
	fg_strings_release(&http_request.headers);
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

/* "PREFIX: QUOTE", where the quote from the server is cut short and free of secrets. */
static char *with_quote(const char *prefix, const char *quote)
{
	struct fg_buf redacted = { 0 }, out = { 0 };

	fg_buf_add_redacted(&redacted, quote);
	fg_buf_cut(&redacted, fg_utf8_clip(fg_buf_text(&redacted), redacted.length, QUOTE_LIMIT));
	fg_buf_addf(&out, "%s%s", prefix, redacted.length ? ": " : "");
	fg_buf_add_printable(&out, fg_buf_text(&redacted));
	fg_buf_release(&redacted);
	return fg_buf_take(&out);
}

static struct fg_llm_answer failure_of(const struct fg_llm_endpoint *endpoint,
				       const struct reply *reply)
{
	struct fg_llm_answer answer = { .status = FG_LLM_UNAVAILABLE };
	long status = reply->http.status;

	if (reply->http.timed_out) {
		answer.why = fg_format("no answer in %ld second%s; model-timeout sets that",
				       endpoint->settings->timeout,
				       fg_plural(endpoint->settings->timeout));
	} else if (!status) {
		answer.why = with_quote("no answer from the server", reply->http.error);
	} else if (status == 401) {
		/* The message is left out, because servers quote part of the key in it. */
		answer.why = fg_format("the server wants valid credentials (HTTP 401): check %s",
				       endpoint->protocol->credentials);
	} else if (status >= 300 && status < 400) {
		answer.why = fg_format("the server redirects (HTTP %ld): check model-url", status);
	} else {
		char *prefix = fg_format("the server answered HTTP %ld", status);

		if (status == 400 || status == 413 || status == 422)
			answer.status = FG_LLM_REJECTED;
		answer.why = with_quote(prefix, error_message(reply));
		free(prefix);
	}
	return answer;
}

static struct fg_llm_answer answer_of(const struct fg_llm_endpoint *endpoint,
				      const struct fg_llm_completion *completion,
				      const cJSON *schema)
{
	struct fg_llm_answer answer = { .status = completion->status };

	if (!*completion->stop) {
		answer.status = FG_LLM_UNAVAILABLE;
		answer.why = fg_format("the reply is not in the %s protocol: check model-url",
				       endpoint->protocol->name);
	} else if (completion->status == FG_LLM_ANSWERED) {
		answer = fg_llm_answer_parse(completion->text, schema);
	} else if (completion->status == FG_LLM_REFUSED) {
		answer.why = fg_strdup("the model refused to answer");
	} else if (completion->status == FG_LLM_CUT_OFF) {
		answer.why = fg_strdup("the answer was cut off; model-max-tokens sets its room");
	} else {
		answer.why = with_quote("the model stopped without an answer", completion->stop);
	}
	return answer;
}

static void post_with_retries(struct fg_llm_endpoint *endpoint,
			      const struct fg_llm_question *question, struct reply *reply)
{
	/* A wait of over a minute means a spending cap, or is not worth a sweep's time. */
	struct fg_http_backoff backoff = { .max_retries = 3, .first_wait = 0.5, .max_wait = 60 };
	double wait;

	do {
		do
			post(endpoint, question, reply);
		while (reply->http.status == 400 && endpoint->protocol->adapt &&
		       endpoint->protocol->adapt(endpoint, error_message(reply)));
		wait = fg_http_retry_after(&reply->http);
	} while (should_retry(reply) &&
		 fg_http_backoff(&backoff, wait > 0 ? wait : FG_HTTP_NO_WAIT_GIVEN));
}

static long plausible_tokens(long tokens)
{
	return tokens > 0 && tokens < 1000000000 ? tokens : 0;
}

struct fg_llm_answer fg_llm_send(struct fg_llm_endpoint *endpoint,
				 const struct fg_llm_question *question, struct fg_llm_usage *usage)
{
	struct reply reply = { 0 };
	struct fg_llm_answer answer;

	post_with_retries(endpoint, question, &reply);
	if (reply.http.status == 200) {
		struct fg_llm_completion completion = endpoint->protocol->read(reply.json);

		usage->input_tokens += plausible_tokens(completion.input_tokens);
		usage->output_tokens += plausible_tokens(completion.output_tokens);
		answer = answer_of(endpoint, &completion, question->schema);
	} else {
		answer = failure_of(endpoint, &reply);
	}
	fg_http_reply_release(&reply.http);
	cJSON_Delete(reply.json);
	return answer;
}
