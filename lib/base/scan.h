/*
 * Searches text 16 bytes at a time with SSE2, or 8 at a time in plain C, as on ARM or with
 * -DFG_NO_SIMD. The table reader needs it: its fields are so short that with memchr() and memcmp(),
 * fg-stats takes half as long again.
 */
#ifndef FG_BASE_SCAN_H
#define FG_BASE_SCAN_H

#include "base/alloc.h"

#include <stdint.h>
#include <string.h>

#if defined(__SSE2__) && !defined(FG_NO_SIMD)
#include <emmintrin.h>
#endif

/* One bit for each place that was found; `hits &= hits - 1` drops the first. */
typedef uint64_t fg_hits;

/*
 * fg_scan() finds `byte` among the next FG_SCAN_STEP bytes, which must all be readable, and
 * fg_scan_unlike() the places where two texts differ.
 */
#if defined(__SSE2__) && !defined(FG_NO_SIMD)
enum { FG_SCAN_STEP = 16, FG_BITS_A_HIT = 1 };

static inline fg_hits fg_scan_equal(const char *text, __m128i others)
{
	return (unsigned)_mm_movemask_epi8(
		_mm_cmpeq_epi8(_mm_loadu_si128((const void *)text), others));
}

static inline fg_hits fg_scan(const char *text, char byte)
{
	return fg_scan_equal(text, _mm_set1_epi8(byte));
}

static inline fg_hits fg_scan_unlike(const char *a, const char *b)
{
	return fg_scan_equal(a, _mm_loadu_si128((const void *)b)) ^ 0xffff;
}
#else
enum { FG_SCAN_STEP = 8, FG_BITS_A_HIT = 8 };

static inline uint64_t fg_scan_word(const char *text)
{
	uint64_t word;

	memcpy(&word, text, sizeof(word));
#if __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__
	word = __builtin_bswap64(word);
#endif
	return word;
}

static inline fg_hits fg_scan(const char *text, char byte)
{
	const uint64_t ones = UINT64_MAX / 0xff, low = ones * 0x7f;
	uint64_t unlike = fg_scan_word(text) ^ (ones * (unsigned char)byte);

	return ~(((unlike & low) + low) | unlike | low);
}

static inline fg_hits fg_scan_unlike(const char *a, const char *b)
{
	return fg_scan_word(a) ^ fg_scan_word(b);
}
#endif

static inline size_t fg_first_hit(fg_hits hits)
{
	return (size_t)__builtin_ctzll(hits) / FG_BITS_A_HIT;
}

/* How many of their first `length` bytes two texts start with alike. Both are padded. */
static inline size_t fg_shared_start(const char *a, const char *b, size_t length)
{
	for (size_t at = 0; at < length; at += FG_SCAN_STEP) {
		fg_hits unlike = fg_scan_unlike(a + at, b + at);

		if (unlike)
			return FG_MIN(at + fg_first_hit(unlike), length);
	}
	return length;
}

#endif
