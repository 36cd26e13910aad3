/*
 * A fast search for about a hundred keywords, which finds the few lines of a log that are worth
 * cleaning and matching against patterns. Each pattern in line_kinds.c and test_patterns.c must
 * contain one of the keywords in prefilter.c, or apply only after a line that does.
 *
 * It is a hash table of four-byte prefixes. One PCRE2 pattern in its place makes fg-cause twelve
 * times as slow. It is for one thread.
 */
#ifndef FG_CAUSE_LOG_PREFILTER_H
#define FG_CAUSE_LOG_PREFILTER_H

/* It may read this many bytes from `end` on, and the one before `from`. */
#define FG_PREFILTER_PADDING 32

/* Returns the second byte of the first keyword whose second byte is in the range, or else `end`. */
const char *fg_prefilter(const char *from, const char *end);

#endif
