#include "http/url.h"
#include "llm/protocol.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

char *fg_llm_getenv(const char *name)
{
	const char *value = getenv(name);
	char *copy = fg_strdup(value ? value : ""), *trimmed = fg_trim(copy);
	char *result = *trimmed ? fg_strdup(trimmed) : NULL;

	free(copy);
	return result;
}

cJSON *fg_llm_add_message(cJSON *array, const char *role)
{
	cJSON *message = fg_json_set_object(array, NULL);

	fg_json_set_text(message, "role", role);
	return message;
}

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

static char *credential_trouble(const struct fg_llm_endpoint *to, bool own_server)
{
	const char *names = to->protocol->credentials;

	if (!to->key && !to->secret)
		return own_server ? NULL : fg_format("no credentials: set %s", names);
	if (!fits_a_header(to->key) || !fits_a_header(to->key_id) || !fits_a_header(to->session))
		return fg_format("a credential holds a space or a line break: check %s", names);
	if (!fg_url_is_secure(to->url))
		return fg_format("credentials are not sent over plain http to another machine: "
				 "use https, or unset %s",
				 names);
	return NULL;
}

void fg_llm_endpoint_open(struct fg_llm_endpoint *to, const struct fg_llm_settings *settings)
{
	const char *field = settings->tokens_field ? settings->tokens_field : "";

	*to = (struct fg_llm_endpoint){ .protocol = protocol_named(settings->provider),
					.settings = settings,
					.old_tokens_field = fg_equal(field, "max_tokens") };
	if (!settings->model || !*settings->model)
		fg_die("model-provider is set but model is not: give the model's id with --model");
	if (settings->max_tokens < 1 || settings->timeout < 1)
		fg_die("model-max-tokens and model-timeout must be 1 or more");
	if (*field && !to->old_tokens_field && !fg_equal(field, "max_completion_tokens"))
		fg_die("bad value '%s' for model-tokens-field: expected max_completion_tokens or "
		       "max_tokens",
		       field);
	char *base = base_url(settings->url ? settings->url : "");

	to->protocol->locate(to, base);
	if (!to->trouble)
		to->trouble = credential_trouble(to, *base);
	to->lends_credentials = *base && (to->key || to->secret) && !fg_url_is_loopback(base);
	free(base);
}

void fg_llm_endpoint_close(struct fg_llm_endpoint *to)
{
	free(to->url);
	free(to->key);
	free(to->region);
	free(to->key_id);
	free(to->secret);
	free(to->session);
	free(to->trouble);
}
