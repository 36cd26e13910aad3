/*
 * The encoding of a pack, shared by pack.c and pack_results.c. A number is a varint (LEB128: seven
 * bits to a byte, lowest first), and a text ends in a NUL. The readers die on malformed bytes.
 */
#ifndef FG_STATS_HISTORY_PACK_BYTES_H
#define FG_STATS_HISTORY_PACK_BYTES_H

#include "stats/history/pack.h"

#include <string.h>

static inline void fg_pack_put_number(struct fg_buf *out, int64_t number)
{
	uint64_t rest = (uint64_t)number;

	for (; rest >= 0x80; rest >>= 7)
		fg_buf_addc(out, (char)(rest | 0x80));
	fg_buf_addc(out, (char)rest);
}

static inline void fg_pack_put_text(struct fg_buf *out, const char *text)
{
	fg_buf_add(out, text, strlen(text) + 1);
}

/* The bytes that are still to be read. */
struct fg_pack_cursor {
	const char *at, *end;
};

/* The cache has verified a checksum, so bytes that fail here were made by something else. */
static inline void fg_pack_expect(bool condition)
{
	if (!condition)
		fg_die("a file in the cache of statistics was not written by FlakeGuard; "
		       "remove the cache, which is index/stats in a store");
}

static inline int64_t fg_pack_get_number(struct fg_pack_cursor *in)
{
	uint64_t number = 0;

	for (int shift = 0;; shift += 7) {
		fg_pack_expect(in->at < in->end && shift < 64);
		unsigned char byte = (unsigned char)*in->at++;

		number |= (uint64_t)(byte & 0x7f) << shift;
		if (byte < 0x80)
			return (int64_t)number;
	}
}

static inline uint32_t fg_pack_get_below(struct fg_pack_cursor *in, size_t limit)
{
	uint64_t number = (uint64_t)fg_pack_get_number(in);

	fg_pack_expect(number < limit && number < FG_NONE);
	return (uint32_t)number;
}

static inline const char *fg_pack_get_text(struct fg_pack_cursor *in)
{
	const char *text = in->at, *end = memchr(text, '\0', (size_t)(in->end - text));

	fg_pack_expect(end);
	in->at += end - text + 1;
	return text;
}

/* Appends all of the test's results and cached jobs. */
void fg_pack_write_results(struct fg_buf *out, const struct fg_test *test);

#endif
