#include "records/shard.h"

#include "base/text.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define SEPARATORS " ,-_/:.#="

/* A longer number is a year, a build or a port. */
enum { MOST_DIGITS = 3 };

static const char *const sure_labels[] = { "shard", "part",  "partition", "split",
					   "chunk", "slice", NULL };

/* These also label other things, as in "node-20". */
static const char *const other_labels[] = { "group",  "batch",	   "bucket", "node", "index",
					    "worker", "container", "runner", NULL };

static bool is_digit(char byte)
{
	return isdigit((unsigned char)byte);
}

static bool is_letter(char byte)
{
	return isalpha((unsigned char)byte) || (unsigned char)byte >= 0x80;
}

static bool is_in_word(const char *name, size_t at)
{
	return is_letter(name[at]) || is_digit(name[at]) ||
	       (name[at] == '.' && at && is_digit(name[at - 1]) && is_digit(name[at + 1]));
}

/* The length of the number at `at`, or 0 if it is none, too long or part of a version. */
static size_t number_at(const char *name, size_t at)
{
	size_t length = 0;

	if (at && !is_letter(name[at - 1]) && is_in_word(name, at - 1))
		return 0;
	while (length <= MOST_DIGITS && is_digit(name[at + length]))
		length++;
	if (length > MOST_DIGITS || (name[at + length] == '.' && is_in_word(name, at + length)))
		return 0;
	return length;
}

/* Where one of the labels starts, if it stands just before `at`; otherwise `at`. */
static size_t label_before(const char *name, size_t at, const char *const *labels)
{
	size_t end = at;

	while (end && strchr(" -_:.#=", name[end - 1]))
		end--;
	for (; *labels; labels++) {
		size_t length = strlen(*labels), start = end - length;

		if (length > end || strncasecmp(name + start, *labels, length) != 0)
			continue;
		/* The capital in "unitShard2" starts a word too. */
		if (!start || !is_letter(name[start - 1]) ||
		    (isupper((unsigned char)name[start]) &&
		     islower((unsigned char)name[start - 1])))
			return start;
	}
	return at;
}

/* Takes in a "/4" or an "of 4" that follows the shard's number. */
static void take_total(const char *name, struct fg_shard *shard)
{
	size_t at = shard->end + strspn(name + shard->end, " -_");

	if (name[at] != '/' && strncasecmp(name + at, "of", 2) != 0)
		return;
	at += name[at] == '/' ? 1 : 2;
	at += strspn(name + at, " -_");
	size_t length = number_at(name, at);
	long total = length ? strtol(name + at, NULL, 10) : 0;

	if (total && total >= shard->index && !is_letter(name[at + length])) {
		shard->total = total;
		shard->end = at + length;
	}
}

bool fg_shard_in_name(const char *name, struct fg_shard *shard)
{
	bool found = false;

	for (size_t at = 0; name[at]; at++) {
		size_t length = number_at(name, at);

		if (!length)
			continue;
		struct fg_shard here = { label_before(name, at, sure_labels), at + length,
					 strtol(name + at, NULL, 10), 0 };
		bool labelled = here.start < at;

		take_total(name, &here);
		if (!labelled)
			here.start = label_before(name, at, other_labels);
		if (is_letter(name[here.end]) ||
		    (!labelled && (!here.total || (here.start && is_letter(name[here.start - 1])))))
			continue;
		/* The last one wins, since CI systems add theirs at the end. */
		*shard = here;
		found = true;
		at = here.end - 1;
	}
	return found;
}

bool fg_shard_next_word(const char *name, struct fg_shard *word)
{
	size_t start = word->end;

	while (name[start] && !is_in_word(name, start))
		start++;
	size_t end = start;

	while (is_in_word(name, end))
		end++;
	size_t digits = end;

	while (digits > start && is_digit(name[digits - 1]))
		digits--;
	if (digits < end && number_at(name, digits))
		*word = (struct fg_shard){ label_before(name, digits, other_labels), end,
					   strtol(name + digits, NULL, 10), 0 };
	else
		*word = (struct fg_shard){ start, end, -1, 0 };
	return end > start;
}

char *fg_name_without(const char *name, const struct fg_shard *shard)
{
	size_t start = shard->start, end = shard->end;

	if (start && name[end] && strchr("([", name[start - 1]) && strchr(")]", name[end])) {
		start--;
		end++;
	}
	/* In "ci2-linux" the separator is still needed. */
	while (start && strchr(SEPARATORS, name[start - 1]))
		start--;
	if (!start || strchr("([", name[start - 1]))
		end += strspn(name + end, SEPARATORS);
	return fg_format("%.*s%s", (int)start, name, name + end);
}

char *fg_name_without_shard(const char *name)
{
	struct fg_shard shard;

	return fg_shard_in_name(name, &shard) ? fg_name_without(name, &shard) : NULL;
}
