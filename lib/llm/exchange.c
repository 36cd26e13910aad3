/* Sends one question to a language model over HTTP, with retries.  */
#include "llm/endpoint.h"

#include "http/retry.h"
#include "llm/reply.h"
#include "secrets/redact.h"

#include <stdlib.h>
#include <string.h>

enum { REPLY_LIMIT = 4 << 20, QUOTE_LIMIT = 300 };

struct reply {
	struct fg_http_reply http;
	cJSON *json; /* NULL if the body is not JSON */
	struct fg_llm_completion completion;
	struct fg_buf error; /* the server's words, if it reports one */
};

/*
 * A router sends status 200 before the model has begun, so a later error can only be in the body.
 * If that has a status of its own, it replaces the 200.
 */
static void find_error_in_success(struct reply *reply, const cJSON *body)
{
	const cJSON *error =
		reply->completion.error ? reply->completion.error : fg_json_get(body, "error");

	if (!error && !reply->completion.content && !*reply->completion.stop)
		error = body;
	fg_llm_add_error_text(&reply->error, error);

	long code =
		FG_MAX(fg_json_count(error, "code"), strtol(fg_json_text(error, "code"), NULL, 10));

	if (code >= 400 && code < 600)
		reply->http.status = code;
}

static void read_body(const struct fg_llm_protocol *protocol, struct reply *reply)
{
	const char *text = fg_buf_text(&reply->http.body);

	cJSON_Delete(reply->json);
	reply->json = fg_json_parse(text, reply->http.body.length);
	fg_buf_cut(&reply->error, 0);

	/* Some servers wrap the reply in a list. */
	const cJSON *body = cJSON_IsArray(reply->json) ? reply->json->child : reply->json;

	reply->completion = protocol->read(body);
	if (reply->http.status == 200)
		find_error_in_success(reply, body);
	else if (reply->json)
		fg_llm_add_error_text(&reply->error, reply->json);
	else if (text[strspn(text, " \t\r\n")] != '<') /* a web page says nothing of use */
		fg_buf_adds(&reply->error, text);
}

static cJSON *make_body(const struct fg_llm_endpoint *endpoint,
			const struct fg_llm_question *question)
{
	if (!endpoint->dialect.no_system)
		return endpoint->protocol->make_body(endpoint, question);
	char *both = fg_format("%s\n\n%s", question->system, question->user);
	struct fg_llm_question joined = { .name = question->name,
					  .user = both,
					  .schema = question->schema };
	cJSON *body = endpoint->protocol->make_body(endpoint, &joined);

	free(both);
	return body;
}

static void post(const struct fg_llm_endpoint *endpoint, const struct fg_llm_question *question,
		 struct reply *reply)
{
	struct fg_http_request http_request = { .method = "POST",
						.url = endpoint->url,
						.limit = REPLY_LIMIT,
						.idle_timeout = endpoint->settings->timeout,
						.timeout = endpoint->settings->timeout };
	cJSON *body = make_body(endpoint, question);
	struct fg_buf sent = { 0 };
	struct fg_http http = { 0 };

	fg_buf_add_json(&sent, body);
	http_request.body = sent.data;
	fg_strings_add(&http_request.headers, "Content-Type: application/json");
	endpoint->protocol->authorize(endpoint, sent.data, &http_request.headers);
	fg_http_send(&http, &http_request, &reply->http);
	read_body(endpoint->protocol, reply);

	fg_http_close(&http);
	fg_strings_release(&http_request.headers);
	fg_buf_release(&sent);
	cJSON_Delete(body);
}

/* Whether the fault lies in this request, so that another may do better. */
static bool is_rejected(const struct reply *reply)
{
	return reply->http.status == 400 || reply->http.status == 413 || reply->http.status == 422;
}

/* Changes the dialect if the server refused something that we can do without. */
static bool adapt(struct fg_llm_endpoint *endpoint, const struct reply *reply)
{
	const char *message = fg_buf_text(&reply->error);

	if (!is_rejected(reply))
		return false;
	if (endpoint->protocol->adapt(&endpoint->dialect, message))
		return true;
	if (endpoint->dialect.no_system || !strstr(message, "support") ||
	    !(strstr(message, "system") || strstr(message, "System")))
		return false;
	endpoint->dialect.no_system = true;
	return true;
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
		char *prefix = status == 200 ? fg_strdup("the server reports an error")
					     : fg_format("the server answered HTTP %ld", status);

		if (is_rejected(reply))
			answer.status = FG_LLM_REJECTED;
		answer.why = with_quote(prefix, fg_buf_text(&reply->error));
		free(prefix);
	}
	return answer;
}

static enum fg_llm_answer_status status_of(const struct fg_llm_completion *completion,
					   long max_tokens)
{
	if (*completion->stop)
		return fg_llm_stop_status(completion->stop);
	if (!completion->content)
		return FG_LLM_UNAVAILABLE;
	/* With no reason given, a whole object within the limit shows that the model finished. */
	return completion->output_tokens < max_tokens ? FG_LLM_ANSWERED : FG_LLM_CUT_OFF;
}

static struct fg_llm_answer answer_of(const struct fg_llm_endpoint *endpoint,
				      const struct fg_llm_completion *completion,
				      const struct fg_llm_question *question)
{
	struct fg_llm_answer answer = { .status = status_of(completion,
							    endpoint->settings->max_tokens) };

	if (answer.status == FG_LLM_UNAVAILABLE) {
		answer.why = fg_format("the reply is not in the %s protocol: check model-url",
				       endpoint->protocol->name);
	} else if (fg_llm_prompt_was_cut(question->system, question->user,
					 completion->input_tokens)) {
		answer.status = FG_LLM_REJECTED;
		answer.why = fg_format(
			"the server cut the prompt short, to %ld tokens: give the model a "
			"longer context (in Ollama, OLLAMA_CONTEXT_LENGTH)",
			completion->input_tokens);
	} else if (answer.status == FG_LLM_ANSWERED) {
		answer = fg_llm_content_answer(completion->content, question->schema);
	} else if (answer.status == FG_LLM_REFUSED) {
		answer.why = fg_strdup("the model refused to answer");
	} else if (answer.status == FG_LLM_CUT_OFF) {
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
	struct fg_llm_dialect known = endpoint->dialect;
	double wait;

	do {
		do
			post(endpoint, question, reply);
		while (adapt(endpoint, reply));
		wait = fg_http_retry_after(&reply->http);
	} while (should_retry(reply) &&
		 fg_http_backoff(&backoff, wait > 0 ? wait : FG_HTTP_NO_WAIT_GIVEN));
	/* The changes did not help: a complaint about a long prompt may name max_tokens too. */
	if (is_rejected(reply))
		endpoint->dialect = known;
}

struct fg_llm_answer fg_llm_send(struct fg_llm_endpoint *endpoint,
				 const struct fg_llm_question *question, struct fg_llm_usage *usage)
{
	struct reply reply = { 0 };
	struct fg_llm_answer answer;

	post_with_retries(endpoint, question, &reply);
	usage->input_tokens += reply.completion.input_tokens;
	usage->output_tokens += reply.completion.output_tokens;
	if (reply.http.status == 200 && !reply.error.length)
		answer = answer_of(endpoint, &reply.completion, question);
	else
		answer = failure_of(endpoint, &reply);
	fg_buf_release(&reply.error);
	fg_http_reply_release(&reply.http);
	cJSON_Delete(reply.json);
	return answer;
}
