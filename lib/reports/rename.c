#include "reports/rename.h"

#include "base/regex.h"
#include "secrets/redact.h"

#include <stdlib.h>
#include <string.h>

/* Ids that never recur would fill the cache, so it starts afresh now and then. */
enum { ID_LIMIT = 2000, STEP_LIMIT = 50000, HEAP_KILOBYTES = 8192, CACHE_LIMIT = 1 << 17 };

struct fg_id_rule {
	const char *text, *replacement;
	struct fg_regex regex;
	bool warned;
};

static struct fg_regex regex_of(const char *pattern)
{
	return (struct fg_regex){ .source = pattern,
				  .options = PCRE2_UTF | PCRE2_NEVER_BACKSLASH_C,
				  .max_steps = STEP_LIMIT,
				  .max_kibibytes = HEAP_KILOBYTES };
}

/* PCRE2 reads a replacement only on a match, so try it with a pattern that always has one. */
static void check_replacement(const struct fg_id_rule *rule, const char *pattern)
{
	char *always = fg_format("|%s", pattern);
	struct fg_regex regex = regex_of(always);
	char out[ID_LIMIT + 1];
	int error = fg_regex_compile(&regex, &(struct fg_regex_error){ 0 })
			    ? fg_regex_replace(&regex, "", rule->replacement, out, sizeof(out))
			    : 0;

	fg_regex_release(&regex);
	free(always);
	if (error < 0)
		fg_die("bad id-rule '%s': %s in the replacement; $1 is the first group, and $$ a "
		       "dollar sign",
		       rule->text, fg_regex_error(error).text);
}

static struct fg_id_rule *parse_rule(const char *text)
{
	const char *arrow = NULL;
	struct fg_regex_error error;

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
	rule->regex = regex_of(pattern);
	if (!fg_regex_compile(&rule->regex, &error))
		fg_die("bad id-rule '%s': %s, at byte %zu of the pattern", text, error.text,
		       error.offset);
	check_replacement(rule, pattern);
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
		fg_regex_release(&renamer->rules.items[i]->regex);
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
							: fg_regex_error(error).text);
	rule->warned = true;
}

/* A new string, or NULL if the id stays as it is. */
static char *apply_rules(struct fg_renamer *renamer, const char *id)
{
	char *renamed = fg_strdup(id);

	for (size_t i = 0; i < renamer->rules.count; i++) {
		struct fg_id_rule *rule = renamer->rules.items[i];
		char out[ID_LIMIT + 1];
		int matches = fg_regex_replace(&rule->regex, renamed, rule->replacement, out,
					       sizeof(out));

		if (matches < 0 || !*fg_trim(out)) {
			warn_once(rule, id, matches);
		} else if (matches) {
			free(renamed);
			renamed = fg_strdup(fg_trim(out));
		}
	}
	if (renamer->redacts_secrets) {
		char *redacted = fg_redacted_test_id(renamed);

		free(renamed);
		renamed = redacted;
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
 * Where a rule merges two tests, their last tries get the same number. Otherwise one test's failure
 * at try 1 would seem to be followed by a pass at try 2, which is really the other test's.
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
		const struct fg_reported_result *result = &report->results.items[i];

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

	report->has_id_rules = renamer->rules.count > 0 || renamer->redacts_secrets;
	for (size_t i = 0; report->has_id_rules && i < report->results.count; i++) {
		struct fg_reported_result *result = &report->results.items[i];
		const char *renamed = look_up(renamer, fg_results_text(report, result->test));
		fg_text_offset kept =
			renamed ? fg_results_keep(report, renamed, strlen(renamed)) : 0;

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
