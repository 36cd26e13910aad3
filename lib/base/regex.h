/* Matching with a PCRE2 pattern that has been through pcre2_jit_compile(). */
#ifndef FG_BASE_REGEX_H
#define FG_BASE_REGEX_H

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

/* pcre2_match(), but that the answer does not depend on the compiled code's stack of 32 KiB. */
int fg_pattern_match(const pcre2_code *code, const char *text, size_t length, size_t from,
		     pcre2_match_data *match, pcre2_match_context *limits);

#endif
