
#include "suite/interface/framework.h"

#include "base/regex.h"
#include "io/files.h"
#include "io/jsonl.h"
#include "process/installed.h"
#include "process/scratch.h"

#include <stdlib.h>
#include <string.h>

void fg_suite_add_first(struct fg_suite *suite, const char *format, ...)
{
	struct fg_buf word = { 0 };

	FG_BUF_ADD_VARARGS(&word, format);
	FG_PUSH(suite->first, fg_buf_take(&word));
}

void fg_suite_add_last(struct fg_suite *suite, const char *format, ...)
{
	struct fg_buf word = { 0 };

	FG_BUF_ADD_VARARGS(&word, format);
	FG_PUSH(suite->last, fg_buf_take(&word));
}

static const char *last_value(const fg_strings *words, const char *name)
{
	for (size_t i = words->count; i--;)
		if (fg_starts_with(words->items[i], name) && words->items[i][strlen(name)] == '=')
			return words->items[i] + strlen(name) + 1;
	return NULL;
}

const char *fg_suite_getenv(const struct fg_suite *suite, const char *name)
{
	const char *value = last_value(&suite->environment, name);

	if (!value)
		value = last_value(&suite->invocation, name);
	if (!value)
		value = getenv(name);
	return value ? value : "";
}

void fg_suite_setenv(struct fg_suite *suite, const char *name, const char *format, ...)
{
	struct fg_buf entry = { 0 };

	fg_buf_addf(&entry, "%s=", name);
	FG_BUF_ADD_VARARGS(&entry, format);
	FG_PUSH(suite->environment, fg_buf_take(&entry));
}

void fg_suite_extend_env(struct fg_suite *suite, const char *name, const char *separator,
			 const char *value)
{
	const char *old = fg_suite_getenv(suite, name);

	fg_suite_setenv(suite, name, "%s%s%s", old, *old ? separator : "", value);
}

char *fg_suite_path(const struct fg_suite *suite, const char *name)
{
	return fg_format("%s/%s", suite->scratch, name);
}

char *fg_suite_shipped(const char *name)
{
	char *folder = fg_installed_path("share/flakeguard/lib");
	char *path = fg_format("%s/%s", folder, name);

	free(folder);
	return path;
}

const char *fg_suite_own_report(struct fg_suite *suite, const char *name)
{
	free(suite->own_report);
	suite->own_report = fg_suite_path(suite, name);
	return suite->own_report;
}

void fg_suite_diagnose(struct fg_suite *suite, enum fg_suite_diagnosis diagnosis, const char *why,
		       ...)
{
	struct fg_buf text = { 0 };

	if (diagnosis <= suite->diagnosis)
		return;
	suite->diagnosis = diagnosis;
	FG_BUF_ADD_VARARGS(&text, why);
	free(suite->why);
	suite->why = fg_buf_take(&text);
}

void fg_suite_diagnose_by_count(struct fg_suite *suite, long failed)
{
	if (failed > 0 && failed == suite->failed)
		fg_suite_diagnose(suite, FG_SUITE_ONLY_TESTS_FAILED,
				  "the reports hold every failure");
	else if (failed >= 0)
		fg_suite_diagnose(suite, FG_SUITE_UNCERTAIN,
				  "%s counts %ld failure%s, and its reports %ld",
				  suite->framework->name, failed, fg_plural(failed), suite->failed);
}

cJSON *fg_suite_read_json(const struct fg_suite *suite, const char *name)
{
	char *path = fg_suite_path(suite, name);
	cJSON *json = fg_json_load(path);

	free(path);
	return json;
}

void fg_suite_parse_evidence(struct fg_suite *suite, const cJSON *json,
			     const struct fg_schema *schema, void *evidence)
{
	const char *problem = fg_schema_read(schema, json, evidence, &suite->arena);

	if (problem)
		fg_suite_diagnose(suite, FG_SUITE_UNCERTAIN, "the evidence from %s is damaged: %s",
				  suite->framework->name, problem);
}

bool fg_suite_read_evidence(struct fg_suite *suite, const char *name,
			    const struct fg_schema *schema, void *evidence)
{
	cJSON *json = fg_suite_read_json(suite, name);

	if (!json)
		return false;
	fg_suite_parse_evidence(suite, json, schema, evidence);
	cJSON_Delete(json);
	return true;
}

/* Returns the number of matches, and adds the number in each one's first group to `sum`. */
static long search(const struct fg_buf *subject, const char *pattern, long *sum)
{
	const char *text = fg_buf_text(subject);
	struct fg_regex regex = { .source = pattern, .options = PCRE2_MULTILINE };
	struct fg_regex_match match;
	long count = 0;

	for (size_t at = 0;
	     at <= subject->length && fg_regex_search(&regex, text, subject->length, at, &match);
	     at = FG_MAX(match.groups[0].end, at + 1), count++)
		if (fg_regex_has_group(&match, 1))
			*sum += (long)FG_MIN(strtoul(text + match.groups[1].start, NULL, 10),
					     1000000000UL);
	fg_regex_release(&regex);
	return count;
}

long fg_suite_count_matches(const struct fg_buf *text, const char *pattern)
{
	long sum = 0;

	return search(text, pattern, &sum);
}

long fg_suite_console_count(const struct fg_suite *suite, const char *pattern)
{
	return fg_suite_count_matches(&suite->console, pattern);
}

bool fg_suite_file_matches(const char *path, const char *pattern)
{
	struct fg_buf text = { 0 };

	if (fg_exists(path))
		fg_read_file(path, &text);
	bool found = fg_suite_count_matches(&text, pattern) > 0;

	fg_buf_release(&text);
	return found;
}

long fg_suite_console_sum(const struct fg_suite *suite, const char *pattern)
{
	long sum = 0;

	return search(&suite->console, pattern, &sum) ? sum : -1;
}

void fg_suite_release(struct fg_suite *suite)
{
	fg_strings *lists[] = { &suite->invocation, &suite->arguments,	 &suite->first,
				&suite->last,	    &suite->environment, &suite->reports };

	for (size_t i = 0; i < FG_LENGTH(lists); i++)
		fg_strings_release(lists[i]);
	if (suite->scratch)
		fg_scratch_remove(suite->scratch);
	free(suite->scratch);
	free(suite->own_report);
	free(suite->why);
	fg_buf_release(&suite->console);
	fg_arena_release(&suite->arena);
	*suite = (struct fg_suite){ 0 };
}
