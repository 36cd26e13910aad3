#include "bisect/failure_filter.h"

#include "signature/signature.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool is_hash(const char *entry)
{
	return FG_STARTS_WITH_ANY(entry, "1:", "2:") &&
	       !entry[2 + strspn(entry + 2, "0123456789abcdefABCDEF")];
}

const char *fg_failure_filter_invalid(const fg_strings *filter)
{
	for (size_t i = 0; i < filter->count; i++) {
		const char *entry = filter->items[i];

		if (!*entry || (is_hash(entry) && strlen(entry + 2) != FG_FAILURE_FILTER_DIGITS))
			return entry;
	}
	return NULL;
}

static bool has_signature(const char *message, const char *detail, const char *signature)
{
	struct fg_signature lower = { 0 };
	fg_reported_failures failures = { 0 };
	bool found = false;

	snprintf(lower.text, sizeof(lower.text), "%s", signature);
	fg_lowercase(lower.text);
	fg_sign_reported_failures(&failures, message, detail);
	for (size_t i = 0; i < failures.count; i++)
		found |= fg_signature_kind(&failures.items[i], lower.text) != FG_SIGNATURE_KINDS;
	free(failures.items);
	return found;
}

static bool a_line_has_signature(const char *output, const char *signature)
{
	char *copy = fg_strdup(output), *rest = copy;
	bool found = false;

	for (char *line; !found && (line = strsep(&rest, "\n"));)
		found = has_signature(fg_trim(line), "", signature);
	free(copy);
	return found;
}

static bool matches(const char *entry, const char *message, const char *detail, const char *output)
{
	if (!is_hash(entry))
		return strstr(*message ? message : output, entry) != NULL;
	return *message ? has_signature(message, detail, entry)
			: a_line_has_signature(output, entry);
}

bool fg_failure_filter_matches(const fg_strings *filter, const char *message, const char *detail,
			       const char *output)
{
	for (size_t i = 0; i < filter->count; i++)
		if (matches(filter->items[i], message, detail, output))
			return true;
	return !filter->count;
}
