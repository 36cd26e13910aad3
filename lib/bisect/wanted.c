#include "bisect/wanted.h"

#include "history/signature.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { SIGNATURE_DIGITS = 16 };

static bool is_hash(const char *entry)
{
	return fg_starts_with(entry, "1:") &&
	       !entry[2 + strspn(entry + 2, "0123456789abcdefABCDEF")];
}

void fg_wanted_check(const fg_strings *wanted)
{
	for (size_t i = 0; i < wanted->count; i++) {
		const char *entry = wanted->items[i];

		if (!*entry || (is_hash(entry) && strlen(entry + 2) != SIGNATURE_DIGITS))
			fg_die("bad value '%s' for --signature: expected 1: and %d hexadecimal digits, some "
			       "text of the failure, or '" FG_WANTED_KNOWN "'",
			       entry, SIGNATURE_DIGITS);
	}
}

static bool has_signature(const char *text, const char *signature)
{
	return !strcasecmp(fg_signature(text).text, signature);
}

static bool a_line_has_signature(const char *output, const char *signature)
{
	char *copy = fg_strdup(output), *rest = copy;
	bool found = false;

	for (char *line; !found && (line = strsep(&rest, "\n"));)
		found = has_signature(fg_trim(line), signature);
	free(copy);
	return found;
}

static bool matches(const char *entry, const char *message, const char *output)
{
	if (!is_hash(entry))
		return strstr(*message ? message : output, entry) != NULL;
	return *message ? has_signature(message, entry) : a_line_has_signature(output, entry);
}

bool fg_wanted_matches(const fg_strings *wanted, const char *message, const char *output)
{
	for (size_t i = 0; i < wanted->count; i++)
		if (matches(wanted->items[i], message, output))
			return true;
	return !wanted->count;
}
