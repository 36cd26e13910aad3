#include "secrets/redact_rules.h"

#include "base/regex.h"
#include "base/text.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_ENTRIES = 24, MOST_GROUPS = 16, HINT_LENGTH = 3, HINT_BITS = 15 };

struct entry {
	const char *name; /* of a part */
	struct fg_buf pattern;
	pcre2_code *code; /* compiled on first use, since most programs never need most rules */
};

struct entries {
	struct entry items[MOST_ENTRIES];
	unsigned count;
};

static char source[] = {
#include "secrets/redact_rules.txt.inc"
};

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
	char *rest = source;

	for (char *line; (line = strsep(&rest, "\n"));)
		if (*line == '\t' && entry)
			add_expanded(&entry->pattern, line + 1);
		else if (*line && *line != '#')
			entry = read_heading(line);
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

static const pcre2_code *compiled(struct entry *entry)
{
	static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
	PCRE2_SIZE where;
	int error;

	pthread_mutex_lock(&lock);
	if (!entry->code) {
		entry->code = pcre2_compile((PCRE2_SPTR)entry->pattern.data, entry->pattern.length,
					    0, &error, &where, NULL);
		if (!entry->code)
			fg_die("redact_rules.txt: cannot compile '%s'", entry->pattern.data);
		pcre2_jit_compile(entry->code, PCRE2_JIT_COMPLETE);
	}
	pthread_mutex_unlock(&lock);
	return entry->code;
}

void fg_find_secrets(unsigned rule, const char *text, size_t length,
		     void (*found)(void *context, size_t start, size_t end), void *context)
{
	const pcre2_code *code = compiled(&rules.items[rule]);
	pcre2_match_data *match = fg_allocated(pcre2_match_data_create(MOST_GROUPS, NULL));
	const PCRE2_SIZE *spans = pcre2_get_ovector_pointer(match);

	for (size_t at = 0; at < length; at = spans[1]) {
		int groups = fg_pattern_match(code, text, length, at, match, NULL);

		/* If the search gives up, all that is left counts as secret. */
		if (groups <= 0 && groups != PCRE2_ERROR_NOMATCH)
			found(context, at, length);
		if (groups <= 0)
			break;
		if (groups > 1 && spans[2 * groups - 2] < spans[2 * groups - 1])
			found(context, spans[2 * groups - 2], spans[2 * groups - 1]);
	}
	pcre2_match_data_free(match);
}

bool fg_secret_part_matches(const char *name, const char *text)
{
	pthread_once(&read_once, read_rules);
	pcre2_match_data *match = fg_allocated(pcre2_match_data_create(1, NULL));
	int found = fg_pattern_match(compiled(find_part(name, strlen(name))), text, strlen(text), 0,
				     match, NULL);

	pcre2_match_data_free(match);
	return found >= 0;
}
