/*
 * Finds, at a fraction of a nanosecond a byte, the places in a log that deserve a closer look.
 * Every pattern in signs.c and test_forms.c must contain one of its words, or follow a line that
 * does.
 */
#ifndef FG_CAUSE_LOG_SIEVE_H
#define FG_CAUSE_LOG_SIEVE_H

/* It may read this many bytes from `end` on, and the one before `from`. */
#define FG_SIEVE_SLACK 32

/* The second byte of the first word whose second byte is in the range, or else `end`. */
const char *fg_sieve(const char *from, const char *end);

#endif
