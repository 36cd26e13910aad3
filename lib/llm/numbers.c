#include "llm/numbers.h"

#include "base/regex.h"
#include "base/text.h"

#include <ctype.h>
#include <string.h>

enum { SHORTEST_HASH = 7 };

/* Group 1 is a hash; the groups after it are the kinds of number. */
static const char token_pattern[] =
	"\\b((?=[a-f]*+[0-9])(?=[0-9]*+[a-f])[0-9a-f]{7,64})\\b"
	"|([0-9]{4}-[0-9]{2}-[0-9]{2}(?![0-9]))"
	"|([0-9]{2}:[0-9]{2}:[0-9]{2}(?![0-9]))"
	"|((?:(?<![\\w.])\\.)?\\p{N}++(?:\\.\\p{N}++|,[0-9]{3}(?![0-9]))*+(?:e[-+]?[0-9]++)?)"
	"(\\h?(?:%|per ?cent\\b))?"
	"|(?<![a-z])((?:twen|thir|for|fif|six|seven|eigh|nine)ty(?:-(?:one|two|three|four|five|six|seven|"
	"eight|nine))?|(?:thir|four|fif|six|seven|eigh|nine)teen|two|three|four|five|six|seven|"
	"eight|nine|ten|eleven|twelve|(?:dozen|hundred|thousand|million|billion)s?)(?![a-z])"
	"(\\h?(?:%|per ?cent\\b))?";

enum { HASH = 1, DATE, CLOCK, DIGITS, DIGITS_PERCENT, WORD, WORD_PERCENT };

static const struct {
	const char *word;
	int value;
} number_words[] = {
	{ "one", 1 },	     { "two", 2 },	 { "three", 3 },     { "four", 4 },
	{ "five", 5 },	     { "six", 6 },	 { "seven", 7 },     { "eight", 8 },
	{ "nine", 9 },	     { "ten", 10 },	 { "eleven", 11 },   { "twelve", 12 },
	{ "thirteen", 13 },  { "fourteen", 14 }, { "fifteen", 15 },  { "sixteen", 16 },
	{ "seventeen", 17 }, { "eighteen", 18 }, { "nineteen", 19 }, { "twenty", 20 },
	{ "thirty", 30 },    { "forty", 40 },	 { "fifty", 50 },    { "sixty", 60 },
	{ "seventy", 70 },   { "eighty", 80 },	 { "ninety", 90 },
};

struct scan {
	struct fg_buf text;
	size_t start, end;   /* of the current token in `text` */
	struct fg_buf token; /* in the one spelling under which it is known */
	bool hash;
};

static void scan_open(struct scan *scan, const char *text)
{
	*scan = (struct scan){ 0 };
	fg_buf_add_utf8(&scan->text, text, strlen(text));
}

static void scan_close(struct scan *scan)
{
	fg_buf_release(&scan->text);
	fg_buf_release(&scan->token);
}

/* Turns "twenty-one" into "21". A vague word such as "dozens" stays as it is. */
static void spell_in_digits(struct fg_buf *token)
{
	int sum = 0;

	for (const char *part = fg_buf_text(token); *part; part += *part == '-') {
		size_t length = strcspn(part, "-");

		for (size_t i = 0; i < FG_LENGTH(number_words); i++)
			if (strlen(number_words[i].word) == length &&
			    strncmp(part, number_words[i].word, length) == 0)
				sum += number_words[i].value;
		part += length;
	}
	if (sum > 0) {
		fg_buf_cut(token, 0);
		fg_buf_addf(token, "%d", sum);
	}
}

static bool scan_next(struct scan *scan)
{
	const char *text = fg_buf_text(&scan->text);
	static struct fg_regex regex = { .source = token_pattern,
					 .options = PCRE2_UTF | PCRE2_CASELESS };
	struct fg_regex_match match;
	bool found = fg_regex_search(&regex, text, scan->text.length, scan->end, &match);

	if (match.gave_up)
		fg_die("cannot check a text for numbers: the search ran into a limit");
	if (!found)
		return false;
	int kind = match.last;
	bool percent = kind == DIGITS_PERCENT || kind == WORD_PERCENT;

	kind -= percent;
	scan->start = match.groups[0].start;
	scan->end = match.groups[0].end;
	scan->hash = kind == HASH;
	fg_buf_cut(&scan->token, 0);
	for (size_t i = match.groups[kind].start; i < match.groups[kind].end; i++)
		fg_buf_addc(&scan->token, (char)tolower((unsigned char)text[i]));
	if (kind == WORD)
		spell_in_digits(&scan->token);
	if (percent)
		fg_buf_addc(&scan->token, '%');
	return true;
}

void fg_llm_numbers_add(struct fg_map *known, const char *text)
{
	struct scan scan;

	scan_open(&scan, text);
	while (scan_next(&scan)) {
		size_t length = scan.token.length;

		do
			fg_map_add(known, scan.token.data, length);
		while (scan.hash && --length >= SHORTEST_HASH);
	}
	scan_close(&scan);
}

char *fg_llm_numbers_find_unknown(const struct fg_map *known, const char *text)
{
	struct scan scan;
	char *unknown = NULL;

	scan_open(&scan, text);
	while (!unknown && scan_next(&scan))
		if (fg_map_finds(known, fg_buf_text(&scan.token)) == FG_NONE)
			unknown = fg_strndup(scan.text.data + scan.start, scan.end - scan.start);
	scan_close(&scan);
	return unknown;
}

/* Adds each string and number in `value` on a line of its own. */
static void add_leaves(struct fg_buf *out, const cJSON *value)
{
	const cJSON *item;

	if (cJSON_IsNumber(value) || cJSON_IsRaw(value))
		fg_buf_add_json(out, value);
	fg_buf_addf(out, "%s\n", fg_json_string(value));
	cJSON_ArrayForEach (item, value)
		add_leaves(out, item);
}

char *fg_llm_numbers_find_unknown_json(const cJSON *evidence, const cJSON *answer)
{
	struct fg_buf given = { 0 }, said = { 0 };
	struct fg_map known = { 0 };

	add_leaves(&given, evidence);
	add_leaves(&said, answer);
	fg_llm_numbers_add(&known, fg_buf_text(&given));
	char *unknown = fg_llm_numbers_find_unknown(&known, fg_buf_text(&said));

	fg_map_release(&known);
	fg_buf_release(&given);
	fg_buf_release(&said);
	return unknown;
}
