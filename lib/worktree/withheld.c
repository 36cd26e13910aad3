#include "worktree/withheld.h"

#include "secrets/redact.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

extern char **environ;

/* A run of letters and digits this long is seldom a word. */
enum { MIN_RANDOM_LENGTH = 20 };

/* Words of a name, which _, -, . and digits divide. Each list has a space at both ends. */
static const char secret_words[] =
	" ASKPASS AUTH AUTHORIZATION BEARER COOKIE CRED CREDS DSN JWT KEY KEYS KUBECONFIG NETRC "
	"OAUTH PASS PAT PEPPER PRIVATE PSK PSW PW PWD SALT SAS SESSION WEBHOOK ";
static const char public_words[] =
	" CHECKSUM COMMIT DIGEST HASH HOSTNAME ID REF REV REVISION SHA VERSION ";

/* These give a name away wherever they stand in it, as in PGPASSWORD. */
static const char *const secret_parts[] = { "ACCESSKEY",  "APIKEY", "CREDENTIAL",
					    "PASSPHRASE", "PASSW",  "PRIVATEKEY",
					    "SECRET",	  "TOKEN",  "GIT_CONFIG_VALUE_" };

/* Shells and desktops set these, and the last is our own list of names. */
static const char *const harmless_starts[] = { "PWD=",
					       "XDG_SESSION_",
					       "DESKTOP_SESSION=",
					       "SESSION_MANAGER=",
					       "TERM_SESSION_ID=",
					       "ITERM_SESSION_ID=",
					       "FLAKEGUARD_PASS_ENV=" };

static bool has_word(const char *name, const char *words)
{
	bool found = false;

	while (!found && *name) {
		size_t length = strspn(name, "ABCDEFGHIJKLMNOPQRSTUVWXYZ");
		char *word = fg_format(" %.*s ", (int)length, name);

		found = length && strstr(words, word);
		free(word);
		name += length ? length : 1;
	}
	return found;
}

static bool has_secret_name(const char *entry, const char *name)
{
	for (size_t i = 0; i < FG_LENGTH(harmless_starts); i++)
		if (fg_starts_with(entry, harmless_starts[i]))
			return false;
	for (size_t i = 0; i < FG_LENGTH(secret_parts); i++)
		if (strstr(name, secret_parts[i]))
			return true;
	return has_word(name, secret_words) || fg_is_secret_variable(entry);
}

/* As in TOKENIZERS_PARALLELISM=false. */
static bool is_switch(const char *value)
{
	static const char *const switches[] = { "", "0", "1", "true", "false", "yes", "no" };

	for (size_t i = 0; i < FG_LENGTH(switches); i++)
		if (!strcasecmp(value, switches[i]))
			return true;
	return false;
}

/* One word of hex or base64, such as a key that has no well-known prefix. */
static bool looks_random(const char *value)
{
	size_t run = 0, digits = 0;
	bool found = false;

	for (const char *at = value; *at; at++) {
		if (!isalnum((unsigned char)*at) && !strchr("+/=_-.", *at))
			return false;
		run = isalnum((unsigned char)*at) ? run + 1 : 0;
		digits = run ? digits + (isdigit((unsigned char)*at) != 0) : 0;
		found |= run >= MIN_RANDOM_LENGTH && digits && digits < run;
	}
	return found && *value != '/' && *value != '.';
}

static bool has_secret_shape(const char *value)
{
	struct fg_buf redacted = { 0 };

	fg_buf_add_redacted_by_shape(&redacted, value);
	bool found = strstr(fg_buf_text(&redacted), FG_REDACTED);

	fg_buf_release(&redacted);
	return found;
}

bool fg_withheld_looks_secret(const char *entry)
{
	const char *equals = strchr(entry, '=');

	if (!equals || is_switch(equals + 1))
		return false;
	const char *value = equals + 1;
	char *name = fg_strndup(entry, (size_t)(equals - entry));

	for (char *at = name; *at; at++)
		*at = (char)toupper((unsigned char)*at);
	/* A weak password, such as "postgres", may well be part of these. */
	bool is_path = FG_ENDS_WITH_ANY(name, "PATH", "HOME") || fg_equal(name, "PWD");
	bool secret = has_secret_name(entry, name) || has_secret_shape(value) ||
		      (!is_path && fg_holds_credential(value)) ||
		      (!is_path && looks_random(value) && !has_word(name, public_words));

	free(name);
	return secret;
}

void fg_withheld_variables(const fg_strings *passed, fg_strings *names)
{
	for (char **entry = environ; *entry; entry++) {
		char *name = fg_strndup(*entry, strcspn(*entry, "="));

		if (!fg_strings_have(passed, name) && fg_withheld_looks_secret(*entry))
			fg_strings_add(names, name);
		free(name);
	}
	fg_strings_sort(names);
}

void fg_withheld_add_names(struct fg_buf *out, const fg_strings *names)
{
	for (size_t i = 0; i < names->count; i++)
		fg_buf_addf(out, "%s%s", i ? ", " : "", names->items[i]);
}
