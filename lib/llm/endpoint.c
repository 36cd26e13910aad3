#include "llm/endpoint.h"

#include "http/url.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static const struct fg_llm_protocol *protocol_named(const char *name)
{
	static const struct fg_llm_protocol *const all[] = { &fg_llm_anthropic, &fg_llm_openai,
							     &fg_llm_bedrock };

	for (size_t i = 0; i < FG_LENGTH(all); i++)
		if (strcasecmp(name, all[i]->name) == 0)
			return all[i];
	fg_die("bad value '%s' for model-provider: expected anthropic, bedrock, none, or openai, "
	       "which local servers speak too",
	       name);
}

static char *base_url(const char *url)
{
	size_t length = strlen(url);

	if (!length)
		return fg_strdup("");
	/* The value is not quoted: it may hold a password. */
	if ((!fg_starts_with(url, "http://") && !fg_starts_with(url, "https://")) ||
	    strpbrk(url, "@?#") || !fg_url_same_origin(url, url))
		fg_die("bad value for model-url: expected a URL with no user and no query, "
		       "such as http://localhost:8080/v1");
	while (url[length - 1] == '/')
		length--;
	return fg_strndup(url, length);
}

static bool fits_a_header(const char *value)
{
	for (; value && *value; value++)
		if (!isgraph((unsigned char)*value))
			return false;
	return true;
}

/* Why nothing may be sent, or NULL. A server of the user's own may need no credentials. */
static char *check_credentials(const struct fg_llm_endpoint *endpoint, bool own_server)
{
	const char *names = endpoint->protocol->credentials;

	if (!endpoint->key && !endpoint->secret)
		return own_server ? NULL : fg_format("no credentials: set %s", names);
	if (!fits_a_header(endpoint->key) || !fits_a_header(endpoint->key_id) ||
	    !fits_a_header(endpoint->session))
		return fg_format("a credential holds a space or a line break: check %s", names);
	if (!fg_url_is_secure(endpoint->url))
		return fg_format("credentials are not sent over plain http to another machine: "
				 "use https, or unset %s",
				 names);
	return NULL;
}

void fg_llm_endpoint_open(struct fg_llm_endpoint *endpoint, const struct fg_llm_settings *settings)
{
	const char *field = settings->tokens_field ? settings->tokens_field : "";

	*endpoint = (struct fg_llm_endpoint){ .protocol = protocol_named(settings->provider),
					      .settings = settings };
	if (!settings->model || !*settings->model)
		fg_die("model-provider is set but model is not: give the model's id with --model");
	if (settings->max_tokens < 1 || settings->timeout < 1)
		fg_die("model-max-tokens and model-timeout must be 1 or more");
	if (!FG_EQUALS_ANY(field, "", "max_tokens", "max_completion_tokens"))
		fg_die("bad value '%s' for model-tokens-field: expected max_completion_tokens or "
		       "max_tokens",
		       field);
	char *base = base_url(settings->url ? settings->url : "");

	/*
	 * A server that does not know the new name may ignore it, as Ollama does, and then there is
	 * no limit. One that has dropped the old name says so. Many refuse both together.
	 */
	endpoint->dialect.old_tokens_field = *field ? fg_equal(field, "max_tokens") : *base != '\0';
	endpoint->protocol->configure(endpoint, base);
	if (!endpoint->unavailable)
		endpoint->unavailable = check_credentials(endpoint, *base);
	endpoint->credentials_leave_provider =
		*base && (endpoint->key || endpoint->secret) && !fg_url_is_loopback(base);
	free(base);
}

void fg_llm_endpoint_close(struct fg_llm_endpoint *endpoint)
{
	free(endpoint->url);
	free(endpoint->key);
	free(endpoint->region);
	free(endpoint->key_id);
	free(endpoint->secret);
	free(endpoint->session);
	free(endpoint->unavailable);
}
