#include "reports/rename.h"

#include "secrets/redact.h"

#include <stdlib.h>
#include <string.h>

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

/* Ids that never recur would fill the cache, so it starts afresh now and then. */
enum { ID_LIMIT = 2000, STEP_LIMIT = 50000, HEAP_KILOBYTES = 8192, CACHE_LIMIT = 1 << 17 };

#define SUBSTITUTION (PCRE2_SUBSTITUTE_GLOBAL | PCRE2_SUBSTITUTE_UNSET_EMPTY)

struct fg_id_rule {
	const char *text, *replacement;
	pcre2_code *code;
	pcre2_match_context *limits;
	bool warned;
};

struct words {
	char text[ID_LIMIT + 1];
};

static struct words explain(int error)
{
	struct words words;

	pcre2_get_error_message(error, (PCRE2_UCHAR *)words.text, sizeof(words.text));
	return words;
}

static pcre2_code *compile(const char *pattern, int *error, size_t *where)
{
	return pcre2_compile((PCRE2_SPTR)pattern, PCRE2_ZERO_TERMINATED,
			     PCRE2_UTF | PCRE2_NEVER_BACKSLASH_C, error, where, NULL);
}

/* Returns the number of matches, or PCRE2's error. */
static int substitute(const struct fg_id_rule *rule, const char *id, struct words *out)
{
	PCRE2_SIZE room = sizeof(out->text);

	return pcre2_substitute(rule->code, (PCRE2_SPTR)id, PCRE2_ZERO_TERMINATED, 0, SUBSTITUTION,
				NULL, rule->limits, (PCRE2_SPTR)rule->replacement,
				PCRE2_ZERO_TERMINATED, (PCRE2_UCHAR *)out->text, &room);
}

/* PCRE2 reads a replacement only on a match, so try it with a pattern that always has one. */
static void check_replacement(struct fg_id_rule rule, const char *pattern)
{
	char *always = fg_format("|%s", pattern);
	struct words out;
	size_t where;
	int error;

	rule.code = compile(always, &error, &where);
	error = rule.code ? substitute(&rule, "", &out) : 0;
	pcre2_code_free(rule.code);
	free(always);
	if (error < 0)
		fg_die("bad id-rule '%s': %s in the replacement; $1 is the first group, and $$ a "
		       "dollar sign",
		       rule.text, explain(error).text);
}

static struct fg_id_rule *parse_rule(const char *text)
{
	const char *arrow = NULL;
	size_t where;
	int error;

	for (const char *at = text; (at = strstr(at, "=>")); at++)
		arrow = at;
	if (!arrow || arrow == text + strspn(text, " \t") || strpbrk(text, "\r\n"))
		fg_die("bad id-rule '%s': expected PATTERN => REPLACEMENT on one line, such as "
		       "0x[0-9a-f]+ => ADDRESS",
		       text);
	struct fg_id_rule *rule = fg_alloc(1, sizeof(*rule));
	char *head = fg_strndup(text, (size_t)(arrow - text)), *pattern = fg_trim(head);

	rule->text = text;
	rule->replacement = arrow + 2 + strspn(arrow + 2, " \t");
	rule->code = compile(pattern, &error, &where);
	if (!rule->code)
		fg_die("bad id-rule '%s': %s, at byte %zu of the pattern", text,
		       explain(error).text, where);
	rule->limits = fg_allocated(pcre2_match_context_create(NULL));
	pcre2_set_match_limit(rule->limits, STEP_LIMIT);
	pcre2_set_heap_limit(rule->limits, HEAP_KILOBYTES);
	check_replacement(*rule, pattern);
	free(head);
	return rule;
}

void fg_renamer_compile(struct fg_renamer *renamer, const fg_strings *texts)
{
	for (size_t i = 0; i < texts->count; i++)
		FG_PUSH(renamer->rules, parse_rule(texts->items[i]));
}

static void forget(struct fg_renamer *renamer)
{
	while (renamer->renamed.count)
		free(renamer->renamed.items[--renamer->renamed.count]);
	fg_map_release(&renamer->known);
}

void fg_renamer_release(struct fg_renamer *renamer)
{
	for (size_t i = 0; i < renamer->rules.count; i++) {
		pcre2_code_free(renamer->rules.items[i]->code);
		pcre2_match_context_free(renamer->rules.items[i]->limits);
		free(renamer->rules.items[i]);
	}
	forget(renamer);
	free((void *)renamer->rules.items);
	free((void *)renamer->renamed.items);
}

/* One odd id in somebody's report must not stop every later sweep, so this is no error. */
static void warn_once(struct fg_id_rule *rule, const char *id, int error)
{
	if (!rule->warned)
		fg_warn("warning: id-rule '%s' is passed over for '%.200s' and any like it: %s",
			rule->text, id,
			error >= 0			? "it leaves no id"
			: error == PCRE2_ERROR_NOMEMORY ? "the id would be over 2000 bytes"
							: explain(error).text);
	rule->warned = true;
}

/* A new string, or NULL if the id stays as it is. */
static char *apply_rules(struct fg_renamer *renamer, const char *id)
{
	char *renamed = fg_strdup(id);

	for (size_t i = 0; i < renamer->rules.count; i++) {
		struct words out;
		int matches = substitute(renamer->rules.items[i], renamed, &out);

		if (matches < 0 || !*fg_trim(out.text)) {
			warn_once(renamer->rules.items[i], id, matches);
		} else if (matches) {
			free(renamed);
			renamed = fg_strdup(fg_trim(out.text));
		}
	}
	if (renamer->clears_secrets) {
		char *cleared = fg_redacted_test_id(renamed);

		free(renamed);
		renamed = cleared;
	}
	if (!fg_equal(renamed, id))
		return renamed;
	free(renamed);
	return NULL;
}

static const char *look_up(struct fg_renamer *renamer, const char *id)
{
	if (renamer->renamed.count == CACHE_LIMIT)
		forget(renamer);
	uint32_t number = fg_map_adds(&renamer->known, id);

	if (number == renamer->renamed.count)
		FG_PUSH(renamer->renamed, apply_rules(renamer, id));
	return renamer->renamed.items[number];
}

/*
 * Gives merged tests the same last try. Else one's failure at try 1 would seem mended by another's
 * pass at try 2.
 */
static void align_tries(struct fg_results *report)
{
	size_t count = report->results.count;
	struct {
		uint32_t own, merged;		/* a result's two ids, as numbers */
		uint32_t own_last, merged_last; /* by those numbers */
	} *at = fg_alloc(count, sizeof(*at));
	struct fg_map own = { 0 }, merged = { 0 };

	for (size_t i = 0; i < count; i++) {
		const struct fg_reported *result = &report->results.items[i];

		at[i].own = fg_map_adds(&own, fg_results_text(report, fg_reported_id(result)));
		at[i].merged = fg_map_adds(&merged, fg_results_text(report, result->test));
		at[at[i].own].own_last = FG_MAX(at[at[i].own].own_last, result->try);
		at[at[i].merged].merged_last = FG_MAX(at[at[i].merged].merged_last, result->try);
	}
	for (size_t i = 0; i < count; i++)
		report->results.items[i].try +=
			at[at[i].merged].merged_last - at[at[i].own].own_last;
	fg_map_release(&own);
	fg_map_release(&merged);
	free(at);
}

void fg_rename(struct fg_renamer *renamer, struct fg_results *report)
{
	bool changed = false, retried = false;

	report->ruled = renamer->rules.count > 0 || renamer->clears_secrets;
	for (size_t i = 0; report->ruled && i < report->results.count; i++) {
		struct fg_reported *result = &report->results.items[i];
		const char *renamed = look_up(renamer, fg_results_text(report, result->test));
		fg_text_at kept = renamed ? fg_results_keep(report, renamed, strlen(renamed)) : 0;

		retried |= result->try > 1;
		if (!kept)
			continue;
		result->reported_as = result->test;
		result->test = kept;
		changed = true;
	}
	if (changed && retried)
		align_tries(report);
}
