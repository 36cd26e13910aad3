#include "cause/log/prefilter.h"

#include "base/alloc.h"

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

/*
 * Each has five bytes or more, so the four from its first or from its second byte start at an even
 * offset, and the search can skip every other byte. Letter case is ignored.
 */
static const char *const words[] = {
	/* trouble */
	"error", "faile", "failu", "faili", "fail ", "fail:", "fail\t", "fail\033", "fail\"",
	"fail]", "fail^", "fail\n", "fail\r", "z e: ", "conflict (", "fatal", "panic", "xception",
	"assert", "xpected", "traceback", "caused by", "npm err", "cannot", "can't", "could not",
	"couldn't", "unable to", "not found", "no such", "denied", "undefined ref", "\ne   ",
	"z e   ", "1me   ", "*** [", "not ok ", "diff in ", "would reformat", "(http ", "violation",
	/* the machine and the network */
	"timed out", "imeout", "etimedout", "killed", "refused", "reset by", "no space",
	"of memory", "gmentation", "abort", "crash", "sigsegv", "sigkill", "data race", "deadlock",
	"anitizer", "unavailable", "unreachable", "too many", "toomany", "rate limit", "econnre",
	"enotfound", "eai_again", "eaddrinuse", "already in use", "exceeded", "bad gateway",
	"broken pipe", "hang up", "core dump",
	/* steps */
	"##[group]run", "##[section]st", "post job", "step_script", "after_script",
	"cleanup_file_v", "exit code", "exit status", "exited with", "non-zero",
	/* tests */
	" ● ", "m● ", "rspec ./", "rspec './", ".go:1", ".go:2", ".go:3", ".go:4", ".go:5", ".go:6",
	".go:7", ".go:8", ".go:9", "/deps/", "\\deps\\", "doc-tests", "flaky", "flakes:"
};

enum { GRAM = 4, HASH_BITS = 14, FOLD = 0x20 };

/* Entry 2n + 1 is word n met at its first byte, and 2n + 2 at its second. 0 ends a chain. */
static uint8_t first_entry[1 << HASH_BITS], next_entry[2 * FG_LENGTH(words) + 1];

_Static_assert(2 * FG_LENGTH(words) <= UINT8_MAX, "entries are numbered in a byte");

static inline uint32_t hash_at(const char *at)
{
	uint32_t gram;

	memcpy(&gram, at, GRAM);
	return ((gram | FOLD * 0x01010101u) * 0x9e3779b1u) >> (32 - HASH_BITS);
}

static void build(void)
{
	for (size_t entry = 1; entry <= 2 * FG_LENGTH(words); entry++) {
		uint32_t hash = hash_at(words[(entry - 1) / 2] + (entry - 1) % 2);

		next_entry[entry] = first_entry[hash];
		first_entry[hash] = (uint8_t)entry;
	}
}

static const char *word_at(const char *at)
{
	for (unsigned entry = first_entry[hash_at(at)]; entry; entry = next_entry[entry]) {
		const char *word = words[(entry - 1) / 2], *start = at - (entry - 1) % 2;
		size_t same = 0;

		while (word[same] && (word[same] | FOLD) == (start[same] | FOLD))
			same++;
		if (!word[same])
			return start;
	}
	return NULL;
}

const char *fg_prefilter(const char *from, const char *end)
{
	static bool built;

	if (!built)
		build();
	built = true;
	for (const char *at = from; at < end; at += 8) {
		if (!(first_entry[hash_at(at)] | first_entry[hash_at(at + 2)] |
		      first_entry[hash_at(at + 4)] | first_entry[hash_at(at + 6)]))
			continue;
		for (int i = 0; i < 8; i += 2) {
			const char *start = word_at(at + i);

			if (start)
				return FG_MIN(start + 1, end);
		}
	}
	return end;
}
