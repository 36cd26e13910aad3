#include "secrets/redact_rules.h"

#include "base/regex.h"
#include "base/text.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_ENTRIES = 24, HINT_LENGTH = 3, HINT_BITS = 15 };

struct entry {
	const char *name; /* of a part */
	struct fg_buf pattern;
	struct fg_regex
		regex; /* compiled on first use, since most programs never need most rules */
};

struct entries {
	struct entry items[MOST_ENTRIES];
	unsigned count;
};

#include "secrets/redact_rules.txt.inc"

static char source[sizeof(redact_rules_txt)]; /* a copy that parsing can cut into strings */

static struct entries parts, rules;
static fg_secret_rules credential_rules;
static fg_secret_rules rules_by_hint[1 << HINT_BITS];
static pthread_once_t read_once = PTHREAD_ONCE_INIT;

static struct entry *add_entry(struct entries *entries)
{
	if (entries->count == MOST_ENTRIES)
		fg_die("redact_rules.txt has over %d parts or rules", MOST_ENTRIES);
	return &entries->items[entries->count++];
}

static struct entry *find_part(const char *name, size_t length)
{
	for (unsigned i = 0; i < parts.count; i++)
		if (strlen(parts.items[i].name) == length &&
		    !memcmp(parts.items[i].name, name, length))
			return &parts.items[i];
	return NULL;
}

static void add_expanded(struct fg_buf *pattern, const char *line)
{
	while (*line) {
		size_t length = *line == '{' ? strcspn(line + 1, "}") : 0;
		const struct entry *part = length ? find_part(line + 1, length) : NULL;

		if (part)
			fg_buf_adds(pattern, fg_buf_text(&part->pattern));
		else
			fg_buf_addc(pattern, *line);
		line += part ? length + 2 : 1;
	}
}

/* A hint is looked up by the low five bits of each character, which ignores letter case. */
static unsigned next_hint(unsigned hint, char byte)
{
	return (hint << 5 | ((unsigned char)byte & 31)) & ((1 << HINT_BITS) - 1);
}

static void index_hint(const char *text, unsigned rule)
{
	unsigned hint = 0;

	if (strlen(text) != HINT_LENGTH)
		fg_die("redact_rules.txt: the hint '%s' needs %d characters", text, HINT_LENGTH);
	for (; *text; text++)
		hint = next_hint(hint, *text);
	rules_by_hint[hint] |= 1u << rule;
}

static struct entry *read_heading(char *line)
{
	const char *kind = strsep(&line, " ");
	bool is_part = fg_equal(kind, "part");
	struct entry *entry = add_entry(is_part ? &parts : &rules);

	entry->name = line;
	if (fg_equal(kind, "credential"))
		credential_rules |= 1u << (rules.count - 1);
	for (const char *hint; !is_part && (hint = strsep(&line, " "));)
		index_hint(hint, rules.count - 1);
	return entry;
}

static void read_rules(void)
{
	struct entry *entry = NULL;
	char *rest = memcpy(source, redact_rules_txt, sizeof(source));

	for (char *line; (line = strsep(&rest, "\n"));)
		if (*line == '\t' && entry) {
			add_expanded(&entry->pattern, line + 1);
			entry->regex.source = entry->pattern.data;
		} else if (*line && *line != '#') {
			entry = read_heading(line);
		}
}

fg_secret_rules fg_secret_rules_for(const char *text)
{
	fg_secret_rules found = 0;
	unsigned hint = 0;

	pthread_once(&read_once, read_rules);
	for (; *text; text++) {
		hint = next_hint(hint, *text);
		found |= rules_by_hint[hint];
	}
	return found;
}

fg_secret_rules fg_credential_rules(void)
{
	pthread_once(&read_once, read_rules);
	return credential_rules;
}

void fg_find_secrets(unsigned rule, const char *text, size_t length,
		     void (*found)(void *context, size_t start, size_t end), void *context)
{
	struct fg_regex_match match = { .gave_up = false };
	size_t at = 0;

	for (; at < length && fg_regex_search(&rules.items[rule].regex, text, length, at, &match);
	     at = match.groups[0].end) {
		struct fg_regex_group secret = match.groups[match.last];

		if (match.last && secret.start < secret.end)
			found(context, secret.start, secret.end);
	}
	/* If the search gives up, all that is left counts as secret. */
	if (match.gave_up)
		found(context, at, length);
}

bool fg_secret_part_matches(const char *name, const char *text)
{
	pthread_once(&read_once, read_rules);
	return fg_regex_matches(&find_part(name, strlen(name))->regex, text);
}
