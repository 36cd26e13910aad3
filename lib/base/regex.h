/*
 * Regular expressions: the one wrapper around PCRE2, for built-in patterns and users' alike.
 *
 *	static struct fg_regex failed = { .source = "(\\d+) failed" };
 *	struct fg_regex_match match;
 *
 *	if (fg_regex_search(&failed, text, length, 0, &match))
 *		count = atol(text + match.groups[1].start);
 *
 * A pattern is compiled when it is first used, and any number of threads may search with it.
 */
#ifndef FG_BASE_REGEX_H
#define FG_BASE_REGEX_H

#include <stdbool.h>
#include <stdint.h>

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

/* Set the first members as needed, and leave the private ones zero. */
struct fg_regex {
	const char *source; /* must last until the pattern is compiled */
	uint32_t options;   /* PCRE2_UTF, PCRE2_CASELESS and so on; by default it matches bytes */

	/* For a pattern that a user wrote, which may backtrack for ever. Set both or neither. */
	uint32_t max_steps, max_kibibytes;

	/* Private. */
	pcre2_code *_Atomic code;
	pcre2_match_context *limits;
};

enum { FG_REGEX_GROUPS = 24 };

struct fg_regex_match {
	/* Group 0 is the whole match. One that took no part has PCRE2_UNSET for both offsets. */
	struct fg_regex_group {
		size_t start, end;
	} groups[FG_REGEX_GROUPS];
	int last;     /* the highest group that took part; those above it hold nothing */
	bool gave_up; /* the search ran into a limit, so "no match" may be wrong */
};

struct fg_regex_error {
	char text[160];
	size_t offset; /* in the pattern */
};

/*
 * Compiles the pattern now. If it is bad, this fills `error` and returns false; with a NULL `error`
 * it dies, as the first use of a bad pattern does.
 */
bool fg_regex_compile(struct fg_regex *regex, struct fg_regex_error *error);
void fg_regex_release(struct fg_regex *regex);

/*
 * Finds the first match that starts at or after byte `from`; `match` may be NULL. Under PCRE2_UTF
 * only a search from 0 checks the encoding, so make that one first.
 */
bool fg_regex_search(struct fg_regex *regex, const char *text, size_t length, size_t from,
		     struct fg_regex_match *match);

/* Whether the pattern matches anywhere in a string. */
bool fg_regex_matches(struct fg_regex *regex, const char *text);

/* Whether the group with that number took part in the match. */
static inline bool fg_regex_has_group(const struct fg_regex_match *match, int number)
{
	return number >= 0 && number <= match->last && match->groups[number].start != PCRE2_UNSET;
}

/* A copy of what (?<name>...) matched in `text`, or of "". The caller frees it. */
char *fg_regex_named_group(const struct fg_regex *regex, const struct fg_regex_match *match,
			   const char *text, const char *name);

/*
 * Writes `text` to `out` with every match replaced; $1 is the first group. Returns the number of
 * matches, or a negative PCRE2 error, which is PCRE2_ERROR_NOMEMORY if `room` is too small.
 */
int fg_regex_replace(struct fg_regex *regex, const char *text, const char *replacement, char *out,
		     size_t room);

/* The message for such an error. */
struct fg_regex_error fg_regex_error(int code);

#endif
