/* Weighs the clues for each axis. */
#include "audit/clues/clues.h"
#include "base/regex.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { BY_SOURCE = 1, BY_MESSAGE = 2, BY_CAUSE = 2, BY_SURE_SIGN = 4, MAX_VALUES = 200 };

/* clang-format off */
static struct {
	const char *axis;
	struct fg_regex cause, message, source;
} signs[] = {
	{ "seeds", { .source = "random|unordered" },
	  { .source = "(?i)\\brandom\\w*|\\bseed\\b|different order|Falsifying example" },
	  { .source = "(?i)\\b(?:random\\w*|rand[.(]\\w*|shuffle|uuid\\w*|faker|HashMap|HashSet)|\\bset\\(|\\bmap\\[\\w+\\]" } },
	{ "clocks", { .source = "clock|date" },
	  { .source = "(?i)\\d{4}-\\d\\d-\\d\\d|\\bdate(?:time)?\\b|time ?zone|\\bUTC\\b|midnight|daylight" },
	  { .source = "(?i)\\b(?:today|localtime|datetime|strftime|new Date|Time\\.now|timezone)\\b" } },
	{ "network", { .source = "network|service|download" }, { 0 }, { 0 } },
	{ "isolation", { .source = "order_dependence" },
	  { .source = "(?i)already (?:exists|registered|defined|been|initiali[sz]ed)|duplicate|UNIQUE constraint|EEXIST|File ?exists" },
	  { 0 } },
	{ "contention", { .source = "timeout|race|resource|deadlock" },
	  { .source = "(?i)time[d -]{0,2}out|deadline|\\b(?:elapsed|took|duration)\\b|address already in use|EADDRINUSE|is locked|data race" },
	  { .source = "(?i)\\b(?:u?sleep|setTimeout|elapsed|perf_counter|monotonic|time\\.time|time\\.(?:Since|After)|Thread|go func)\\b" } },
};
/* clang-format on */

static char *joined(const fg_strings *words)
{
	struct fg_buf out = { 0 };

	for (size_t i = 0; i < words->count; i++)
		fg_buf_addf(&out, "%s ", words->items[i]);
	return fg_buf_take(&out);
}

/* Adds the words of a bracketed or quoted value, if it has several. */
static void add_value(fg_strings *in_order, fg_strings *sorted, const char *text, size_t length)
{
	fg_strings words = { 0 };

	for (size_t at = 0; at < length; at++) {
		size_t start = at;

		while (at < length && isalnum((unsigned char)text[at]))
			at++;
		if (at > start)
			FG_PUSH(words, fg_strndup(text + start, at - start));
	}
	if (words.count > 1) {
		FG_PUSH(*in_order, joined(&words));
		fg_strings_sort(&words);
		FG_PUSH(*sorted, joined(&words));
	}
	fg_strings_release(&words);
}

bool fg_shows_other_order(const char *text)
{
	static struct fg_regex value = {
		.source =
			"(\\[(?:[^][\\n]++|(?1))*+\\]|\\{(?:[^{}\\n]++|(?1))*+\\})|\"[^\"\\n]*\"|'[^'\\n]*'"
	};
	struct fg_regex_match match;
	fg_strings in_order = { 0 }, sorted = { 0 };
	size_t length = strlen(text);
	bool found = false;

	for (size_t at = 0;
	     sorted.count < MAX_VALUES && fg_regex_search(&value, text, length, at, &match);
	     at = match.groups[0].end)
		add_value(&in_order, &sorted, text + match.groups[0].start,
			  match.groups[0].end - match.groups[0].start);
	for (size_t i = 0; i < sorted.count; i++)
		for (size_t j = 0; j < i; j++)
			found |= fg_equal(sorted.items[i], sorted.items[j]) &&
				 !fg_equal(in_order.items[i], in_order.items[j]);
	fg_strings_release(&in_order);
	fg_strings_release(&sorted);
	return found;
}

static int note(struct fg_buf *why, int weight, const char *what, const char *quoted, size_t length)
{
	if (why)
		fg_buf_addf(why, "%s%s", why->length ? "; " : "", what);
	if (why && length)
		fg_buf_addf(why, " '%.*s'", (int)length, quoted);
	return weight;
}

static int weigh_text(struct fg_regex *sign, const char *text, int weight, const char *what,
		      struct fg_buf *why)
{
	struct fg_regex_match match;

	if (!sign->source || !fg_regex_search(sign, text, strlen(text), 0, &match))
		return 0;
	return note(why, weight, what, text + match.groups[0].start,
		    match.groups[0].end - match.groups[0].start);
}

static int weigh_failure(const struct fg_audit_failure *failure, size_t row, struct fg_buf *why)
{
	if (fg_equal(signs[row].axis, "seeds") &&
	    (fg_shows_other_order(failure->message) ||
	     fg_shows_other_order(*failure->detail ? failure->detail : failure->output)))
		return note(why, BY_SURE_SIGN, "its failure shows the same items in another order",
			    "", 0);
	if (fg_equal(signs[row].axis, "network") && fg_is_network_error(failure->headline))
		return note(why, BY_SURE_SIGN, "its failure is a network error", "", 0);
	return weigh_text(&signs[row].message, failure->headline, BY_MESSAGE, "its failure says",
			  why);
}

int fg_clues_weigh(const struct fg_clues *clues, const struct fg_audit *audit, const char *axis,
		   struct fg_buf *why)
{
	const struct fg_audit_failure *failure = fg_audit_failures_sought(&audit->failures);
	int weight = 0;

	/*
	 * Many a sound test fails on a stalled machine or at midnight. So until a failure is known
	 * to compare with, the source must not bring such an axis forward.
	 */
	for (size_t row = 0; failure && row < FG_LENGTH(signs); row++) {
		if (!fg_equal(signs[row].axis, axis))
			continue;
		weight += weigh_failure(failure, row, why);
		if (fg_regex_matches(&signs[row].cause, clues->cause))
			weight += note(why, BY_CAUSE, "its history suggests", clues->cause,
				       strlen(clues->cause));
		weight += weigh_text(&signs[row].source, clues->source, BY_SOURCE, "the test has",
				     why);
	}
	return weight;
}
