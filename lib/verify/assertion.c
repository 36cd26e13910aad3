#include "verify/assertion.h"

#include "base/map.h"
#include "base/regex.h"
#include "base/text.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* Group 1 is a token. What matches without it is passed over: timeouts, and the key of a sort. */
static struct fg_regex token = {
	.source =
		"(?i:\\b\\w*(?:timeout|deadline)\\w*|\\bsleep)\\s*[=:( ]\\s*[\\d._]+|"
		"(?:\\d+\\s*\\*\\s*)?time\\.(?:Milli|Micro)?[Ss]econd\\b|"
		"\\bkey=(?:lambda\\b(?:[^()]|\\([^()]*\\))*|[\\w.]+(?:\\([^()]*\\))?)|"
		"(?<=sort\\()\\(\\w+,\\s*\\w+\\)\\s*=>(?:[^()]|\\([^()]*\\))*|=>|:=|"
		"\\b(?:self|assert|expect|require|to|should)\\b|"
		"(\"(?:[^\"\\\\]|\\\\.)*+\"|\\d[\\w.]*|\\w+|[=!<>]=+|&&|\\|\\||[-+*/%<>!?&|^]|(?<=\\[):)"
};

#define EQUAL_IN_ANY_ORDER                                                                         \
	"assertCountEqual|assertItemsEqual|assertSameElements|ElementsMatch|JSONEq|ConsistOf|"     \
	"match_array|contain_exactly|containsExactlyInAnyOrder|toIncludeSameMembers|members|"      \
	"assert_same_elements"

static struct fg_regex equality = {
	.source = "^(?:===?|assert(?:Dict|List|Set|Tuple|Sequence)?Equals?|assert_eq(?:ual)?|Equal|"
		  "eql?|equal|(?:deep|strict|deepStrict)Equal|to(?:Strict)?Equal|toBe|isEqualTo|"
		  "containsExactly|" EQUAL_IN_ANY_ORDER ")$"
};
static struct fg_regex ordering = {
	.source = "^(?:sort|sorted|toSorted|sort_by|sortBy|set|Set|frozenset|to_set|Counter|loads|"
		  "parse|parse_qs|parse_qsl|" EQUAL_IN_ANY_ORDER ")$"
};
/* These only come along with an ordering. */
static struct fg_regex conversion = {
	.source = "^(?:list|tuple|dict|new|json|JSON|collections|slice|have|deep|Array|from|split)$"
};
static struct fg_regex clock_word = {
	.source = "^(?:time|datetime|date|Date|Time|timezone|now|Now|utcnow|today|new|getTime)$"
};

struct counts {
	long before, after;
};

struct tokens {
	struct fg_map names;
	FG_ARRAY(struct counts) counts;
	struct fg_buf order[2]; /* of the tokens before and after */
	long orderings;		/* how many more the edited one has */
};

static void count_tokens(struct tokens *tokens, const char *text, bool after)
{
	struct fg_regex_match match;
	size_t length = strlen(text);

	for (size_t at = 0; fg_regex_search(&token, text, length, at, &match);
	     at = match.groups[0].end) {
		if (!fg_regex_has_group(&match, 1))
			continue;
		char *word = fg_strndup(text + match.groups[1].start,
					match.groups[1].end - match.groups[1].start);
		uint32_t number = fg_map_adds(&tokens->names,
					      fg_regex_matches(&equality, word) ? "==" : word);

		if (number == tokens->counts.count)
			FG_PUSH(tokens->counts, (struct counts){ 0 });
		tokens->counts.items[number].before += !after;
		tokens->counts.items[number].after += after;
		tokens->orderings += fg_regex_matches(&ordering, word) * (after ? 1 : -1);
		if (!fg_equal(word, "await"))
			fg_buf_addf(&tokens->order[after], "%u ", number);
		free(word);
	}
}

static void release_tokens(struct tokens *tokens)
{
	fg_map_release(&tokens->names);
	free(tokens->counts.items);
	fg_buf_release(&tokens->order[0]);
	fg_buf_release(&tokens->order[1]);
}

static bool is_value(const char *word)
{
	return *word == '"' || isdigit((unsigned char)*word) ||
	       FG_EQUALS_ANY(word, "True", "False", "None", "true", "false", "nil", "null");
}

static bool loses_clock(const struct tokens *tokens)
{
	for (uint32_t i = 0; i < tokens->counts.count; i++)
		if (tokens->counts.items[i].after < tokens->counts.items[i].before &&
		    fg_regex_matches(&clock_word, fg_map_key(&tokens->names, i)))
			return true;
	return false;
}

bool fg_assertion_is_kept(const char *before, const char *after, const char *language)
{
	struct tokens tokens = { 0 };

	count_tokens(&tokens, before, false);
	count_tokens(&tokens, after, true);
	bool sorts = tokens.orderings > 0, fixes_clock = loses_clock(&tokens);
	bool kept = sorts || fixes_clock ||
		    fg_equal(fg_buf_text(&tokens.order[0]), fg_buf_text(&tokens.order[1]));
	long new_names = 0;

	for (uint32_t i = 0; kept && i < tokens.counts.count; i++) {
		const char *word = fg_map_key(&tokens.names, i);
		struct counts counts = tokens.counts.items[i];

		if (counts.after == counts.before ||
		    (counts.after > counts.before && fg_equal(word, "await")))
			continue;
		/* Python's sort() returns None, so any two lists would be equal. */
		if (fg_equal(word, "sort") && language && fg_equal(language, "python"))
			kept = false;
		else if (sorts &&
			 (fg_regex_matches(&ordering, word) || fg_regex_matches(&conversion, word)))
			continue;
		else if (!fixes_clock || !fg_regex_matches(&clock_word, word))
			kept = fixes_clock && !counts.before && !is_value(word) &&
			       (isalpha((unsigned char)*word) || *word == '_') && ++new_names == 1;
	}
	release_tokens(&tokens);
	return kept;
}

bool fg_assertion_keeps_values(const char *before, const char *after)
{
	struct tokens tokens = { 0 };
	bool kept = true;

	count_tokens(&tokens, before, false);
	count_tokens(&tokens, after, true);
	for (uint32_t i = 0; i < tokens.counts.count; i++)
		kept &= tokens.counts.items[i].after >= tokens.counts.items[i].before ||
			!is_value(fg_map_key(&tokens.names, i));
	release_tokens(&tokens);
	return kept;
}

bool fg_assertion_only_grows(const char *before, const char *after)
{
	while (*before && *after) {
		char *ends[2];

		if (!isdigit((unsigned char)*before) || !isdigit((unsigned char)*after)) {
			if (*before++ != *after++)
				return false;
			continue;
		}
		double old = strtod(before, &ends[0]), new = strtod(after, &ends[1]);

		/* A range that starts later is shorter. */
		if (new < old || (new > old && (old < 2 || *ends[0] == ',')))
			return false;
		before = ends[0];
		after = ends[1];
	}
	return !*before && !*after;
}

enum fg_assertion_strength fg_assertion_strength(const char *text)
{
	static struct fg_regex filler = { .source =
						  "^(?:\\W+|is|be|ok|t|assert\\w+|to[A-Z]\\w+)$" };
	struct tokens tokens = { 0 };
	bool names = false, differs = false, equates = false, loose = false;

	count_tokens(&tokens, text, false);
	for (uint32_t i = 0; i < tokens.counts.count; i++) {
		const char *word = fg_map_key(&tokens.names, i);

		equates |= fg_equal(word, "==");
		loose |= FG_EQUALS_ANY(word, "or", "||", "not", "ANY", "anything");
		if (!is_value(word) && fg_regex_matches(&filler, word))
			continue;
		names |= !is_value(word);
		differs |= tokens.counts.items[i].before % 2;
	}
	release_tokens(&tokens);
	if (!names || !differs)
		return FG_ASSERTS_NOTHING;
	return equates && !loose ? FG_ASSERTS_EQUALITY : FG_ASSERTS_SOMETHING;
}
