#include "base/regex.h"

int fg_pattern_match(const pcre2_code *code, const char *text, size_t length, size_t from,
		     pcre2_match_data *match, pcre2_match_context *limits)
{
	int found = pcre2_match(code, (PCRE2_SPTR)text, length, from, 0, match, limits);

	if (found != PCRE2_ERROR_JIT_STACKLIMIT)
		return found;
	return pcre2_match(code, (PCRE2_SPTR)text, length, from, PCRE2_NO_JIT, match, limits);
}
