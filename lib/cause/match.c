#include "cause/match.h"

#include "base/alloc.h"
#include "base/regex.h"

#include <string.h>

static void compile(struct fg_matcher *matcher)
{
	PCRE2_SIZE where;
	int error;

	matcher->code = pcre2_compile((PCRE2_SPTR)matcher->source, PCRE2_ZERO_TERMINATED, 0, &error,
				      &where, NULL);
	if (!matcher->code)
		fg_die("bug: bad pattern at byte %zu of %s", where, matcher->source);
	pcre2_jit_compile(matcher->code,
			  PCRE2_JIT_COMPLETE); /* where it cannot, it is only slower */
	matcher->data = fg_allocated(pcre2_match_data_create_from_pattern(matcher->code, NULL));
}

bool fg_match(struct fg_matcher *matcher, const char *text, size_t length)
{
	if (!matcher->code)
		compile(matcher);
	matcher->subject = text;
	return fg_pattern_match(matcher->code, text, length, 0, matcher->data, NULL) > 0;
}

bool fg_matches(struct fg_matcher *matcher, const char *text)
{
	return fg_match(matcher, text, strlen(text));
}

size_t fg_match_start(const struct fg_matcher *matcher)
{
	return pcre2_get_ovector_pointer(matcher->data)[0];
}

char *fg_match_group(const struct fg_matcher *matcher, const char *name)
{
	int group = pcre2_substring_number_from_name(matcher->code, (PCRE2_SPTR)name);
	PCRE2_SIZE length;

	if (group < 0 || pcre2_substring_length_bynumber(matcher->data, (uint32_t)group, &length))
		return fg_strdup("");
	return fg_strndup(matcher->subject + pcre2_get_ovector_pointer(matcher->data)[2 * group],
			  length);
}
