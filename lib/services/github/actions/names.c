#include "services/github/actions/names.h"

#include "base/glob.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define ARROW "=>"

enum { MAX_WORDS = 64, SHORT_HASH = 7 };

static bool is_generic(const char *word)
{
	return !strcasecmp(word, "test") || !strcasecmp(word, "tests");
}

static bool is_word_byte(char byte)
{
	return isalnum((unsigned char)byte) || (unsigned char)byte >= 0x80;
}

/* Adds the parts of `text` between `separators`, with `glue` between them and a hyphen before. */
static void add_joined(struct fg_buf *out, const char *text, const char *separators,
		       const char *glue)
{
	for (const char *before = "-"; *(text += strspn(text, separators)); before = glue) {
		size_t length = strcspn(text, separators);

		fg_buf_adds(out, out->length ? before : "");
		fg_buf_add(out, text, length);
		text += length;
	}
}

/* Inserts the word in order of length, and its bit at the same place in `is_value`. */
static void add_word(struct fg_github_job_name *name, const struct fg_buf *word, bool value)
{
	size_t at = name->words.count;

	if (!word->length || at == MAX_WORDS)
		return;
	fg_strings_add(&name->words, word->data);
	for (char **words = name->words.items; at && strlen(words[at - 1]) < word->length; at--) {
		char *longer = words[at];

		words[at] = words[at - 1];
		words[at - 1] = longer;
	}
	uint64_t bit = (uint64_t)1 << at, before = name->is_value & (bit - 1);

	name->is_value = before | (name->is_value - before) << 1 | (value ? bit : 0);
}

/* A dot does not end a word: 3.12 is one, and is also spelt 312. */
static void add_words(struct fg_github_job_name *name, const char *text, bool value)
{
	struct fg_buf word = { 0 };

	do {
		if (is_word_byte(*text)) {
			fg_buf_addc(&word, (char)tolower((unsigned char)*text));
		} else if (*text != '.') {
			add_word(name, &word, value);
			fg_buf_cut(&word, 0);
		}
	} while (*text++);
	fg_buf_release(&word);
}

/* Among several values, "not slow" becomes one word, so that its cell does not match "*-slow". */
static void add_values(struct fg_github_job_name *name, struct fg_buf *joined, char *list)
{
	const char *glue = strchr(list, ',') ? "" : "-";
	char *rest;

	for (char *value = strtok_r(list, ",", &rest); value; value = strtok_r(NULL, ",", &rest)) {
		fg_strings_add(&name->values, fg_trim(value));
		add_joined(joined, name->values.items[name->values.count - 1], " \t\r\n(", glue);
	}
}

void fg_github_job_name_parse(struct fg_github_job_name *name, const char *text)
{
	struct fg_buf stem = { 0 }, values = { 0 }, cell = { 0 };

	*name = (struct fg_github_job_name){ 0 };
	/* GitHub cuts a long name short, so the closing bracket may be missing. */
	for (bool inside = false; *text; inside = !inside) {
		size_t length = strcspn(text, inside ? ")" : "(");
		char *part = fg_strndup(text, length);

		if (inside)
			add_values(name, &values, part);
		else
			add_joined(&stem, part, " \t\r\n/,:|-)", "-");
		text += length + (text[length] != '\0');
		free(part);
	}
	name->stem = fg_strdup(fg_buf_text(&stem));
	add_words(name, name->stem, false);
	add_words(name, fg_buf_text(&values), true);
	if (!values.length || !is_generic(name->stem))
		fg_buf_adds(&cell, name->stem);
	add_joined(&cell, fg_buf_text(&values), "", "");
	name->cell = fg_strdup(cell.length ? cell.data : "job");
	fg_buf_release(&stem);
	fg_buf_release(&values);
	fg_buf_release(&cell);
}

void fg_github_job_name_release(struct fg_github_job_name *name)
{
	free(name->stem);
	free(name->cell);
	fg_strings_release(&name->values);
	fg_strings_release(&name->words);
}

/* The length of the commit hash at `text`, or 0 if there is none. */
static size_t hash_length(const char *text)
{
	size_t length = strspn(text, "0123456789abcdef");

	return length >= SHORT_HASH && !is_word_byte(text[length]) &&
			       strspn(text, "0123456789") < length
		       ? length
		       : 0;
}

void fg_github_artifact_tokens(fg_strings *tokens, const char *text)
{
	for (const char *at = text; *at && tokens->count < MAX_WORDS;) {
		size_t length = at == text || !is_word_byte(at[-1]) ? hash_length(at) : 0;

		if (length || !is_word_byte(*at)) {
			at += FG_MAX(length, 1);
			continue;
		}
		while (is_word_byte(at[length]) &&
		       !isdigit((unsigned char)at[length]) == !isdigit((unsigned char)*at))
			length++;
		char *token = fg_strndup(at, length);

		for (size_t i = 0; i < length; i++)
			token[i] = (char)tolower((unsigned char)token[i]);
		FG_PUSH(*tokens, token);
		at += length;
	}
}

/* The first consecutive unused tokens that together spell `word`, as bits; 0 if there are none. */
static uint64_t find_word(const char *word, const fg_strings *tokens, uint64_t used)
{
	for (size_t first = 0; first < tokens->count; first++) {
		const char *rest = word;
		uint64_t bits = 0;

		for (size_t i = first; *rest && i < tokens->count && !(used >> i & 1) &&
				       fg_starts_with(rest, tokens->items[i]);
		     i++) {
			rest += strlen(tokens->items[i]);
			bits |= (uint64_t)1 << i;
		}
		if (!*rest)
			return bits;
	}
	return 0;
}

struct fg_github_name_match fg_github_name_match(const struct fg_github_job_name *job,
						 const fg_strings *tokens)
{
	struct fg_github_name_match match = { .all_values = job->is_value != 0 };

	for (size_t i = 0; i < job->words.count; i++) {
		const char *word = job->words.items[i];
		uint64_t bits = find_word(word, tokens, match.used);

		match.used |= bits;
		match.missing += !bits;
		if (bits)
			match.score += is_generic(word) ? 1 : 2 * (long)strlen(word);
		else if (job->is_value >> i & 1)
			match.all_values = false;
	}
	return match;
}

bool fg_github_token_is_unmatched(const fg_strings *tokens, struct fg_github_name_match match,
				  const char *token)
{
	for (size_t i = 0; i < tokens->count; i++)
		if (!(match.used >> i & 1) && fg_equal(tokens->items[i], token))
			return true;
	return false;
}

char *fg_github_artifact_kind(const struct fg_github_job_name *job, const fg_strings *tokens)
{
	uint64_t used = fg_github_name_match(job, tokens).used;
	struct fg_buf kind = { 0 };

	fg_buf_addf(&kind, "%s:", job->stem);
	for (size_t i = 0; i < tokens->count; i++)
		if (!(used >> i & 1) && !isdigit((unsigned char)*tokens->items[i]))
			fg_buf_addf(&kind, " %s", tokens->items[i]);
	return fg_buf_take(&kind);
}

bool fg_github_job_rule_is_valid(const char *rule)
{
	const char *arrow = strstr(rule, ARROW);

	return arrow && rule + strspn(rule, " ") != arrow &&
	       arrow[strlen(ARROW) + strspn(arrow + strlen(ARROW), " ")];
}

char *fg_github_job_rule_apply(const char *rule, const char *text,
			       const struct fg_github_job_name *name, bool as_glob)
{
	char *copy = fg_strdup(rule), *arrow = fg_allocated(strstr(copy, ARROW));
	struct fg_buf out = { 0 };

	*arrow = '\0';
	bool applies = fg_glob_match(fg_trim(copy), text);

	for (const char *at = fg_trim(arrow + strlen(ARROW)); applies && *at; at++) {
		if (*at != '{' || at[1] < '1' || at[1] > '9' || at[2] != '}') {
			fg_buf_addc(&out, *at);
			continue;
		}
		size_t number = (size_t)(at[1] - '1');

		if (number < name->values.count)
			(as_glob ? fg_glob_escape : fg_buf_adds)(&out, name->values.items[number]);
		at += 2;
	}
	free(copy);
	return applies ? fg_buf_take(&out) : NULL;
}
