#include "io/address.h"

#include <string.h>

bool fg_is_address(const char *text)
{
	size_t first = strcspn(text, ":/");

	return text[first] == ':' &&
	       (FG_STARTS_WITH_ANY(text, "git:", "rclone:", "s3:", "gs:") ||
		fg_starts_with(text + first, "://") || memchr(text, '@', first));
}

static void add_secret(fg_strings *secrets, const char *start, const char *end)
{
	if (secrets && start < end)
		FG_PUSH(*secrets, fg_strndup(start, (size_t)(end - start)));
}

/* Returns the end of rclone's ",key=value,...", in which a quoted value may hold any character. */
static const char *skip_parameters(const char *at, fg_strings *secrets)
{
	while (*at == ',') {
		at += 1 + strcspn(at + 1, "=,:");
		if (*at != '=')
			continue;
		at++;
		for (const char *end; (*at == '"' || *at == '\'') && (end = strchr(at + 1, *at));) {
			add_secret(secrets, at + 1, end);
			at = end + 1;
		}
		const char *end = at + strcspn(at, ",:");

		add_secret(secrets, at, end);
		at = end;
	}
	return at;
}

static char *shown_target(const char *address, fg_strings *secrets)
{
	const char *name = address + strlen("rclone:");

	name += *name == ':';
	const char *parameters = name + strcspn(name, ",:");

	return fg_format("%.*s%s", (int)(parameters - address), address,
			 skip_parameters(parameters, secrets));
}

char *fg_address_shown(const char *address, fg_strings *secrets)
{
	char *shown = fg_starts_with(address, "rclone:") ? shown_target(address, secrets)
							 : fg_strdup(address);
	char *host = strstr(shown, "://");

	if (!host)
		return shown;
	host += strlen("://");
	/* The last one, because people paste passwords with "@" or "/" in them. */
	const char *mark = strrchr(host, '@');

	if (mark) {
		const char *colon = memchr(host, ':', (size_t)(mark - host));

		add_secret(secrets, host, mark);
		add_secret(secrets, colon ? colon + 1 : mark, mark);
		memmove(host, mark + 1, strlen(mark + 1) + 1);
	}
	char *query = strchr(host, '?');

	if (query) {
		add_secret(secrets, query + 1, query + strlen(query));
		*query = '\0';
	}
	return shown;
}
