/* Looks at several bytes at once, where texts are too short for memchr() to be worth a call. */
#ifndef FG_BASE_SCAN_H
#define FG_BASE_SCAN_H

#include <stdint.h>
#include <string.h>

enum { FG_SCAN_STEP = sizeof(uint64_t) };

/* One bit for each place that was found; `hits &= hits - 1` drops the first. */
typedef uint64_t fg_hits;

static inline uint64_t fg_scan_word(const char *text)
{
	uint64_t word;

	memcpy(&word, text, sizeof(word));
#if __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__
	word = __builtin_bswap64(word);
#endif
	return word;
}

/* Where `byte` is among the next FG_SCAN_STEP bytes, which must all be readable. */
static inline fg_hits fg_scan(const char *text, unsigned char byte)
{
	const uint64_t ones = UINT64_MAX / 0xff, low = ones * 0x7f;
	uint64_t unlike = fg_scan_word(text) ^ (ones * byte);

	return ~(((unlike & low) + low) | unlike | low);
}

static inline size_t fg_first_hit(fg_hits hits)
{
	return (size_t)__builtin_ctzll(hits) / 8;
}

/* How many of their first `length` bytes two texts start with alike. */
static inline size_t fg_shared_start(const char *a, const char *b, size_t length)
{
	size_t at = 0;

	for (; at + FG_SCAN_STEP <= length; at += FG_SCAN_STEP) {
		uint64_t unlike = fg_scan_word(a + at) ^ fg_scan_word(b + at);

		if (unlike)
			return at + fg_first_hit(unlike);
	}
	while (at < length && a[at] == b[at])
		at++;
	return at;
}

#endif
