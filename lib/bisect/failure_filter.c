#include "bisect/failure_filter.h"

#include "signature/same.h"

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

static bool matches(const char *entry, const char *message, const char *detail, const char *output)
{
	if (!is_hash(entry))
		return fg_equal(entry, FG_FAILURE_FILTER_ANY) ||
		       strstr(*message ? message : output, entry);
	char *signature = fg_lowercase(fg_strdup(entry));
	struct fg_failure failure = { message, *message ? detail : "", output };
	bool found = fg_failure_has_signature(failure, signature);

	free(signature);
	return found;
}

bool fg_failure_filter_matches(const fg_strings *filter, const char *message, const char *detail,
			       const char *output)
{
	for (size_t i = 0; i < filter->count; i++)
		if (matches(filter->items[i], message, detail, output))
			return true;
	return !filter->count;
}
