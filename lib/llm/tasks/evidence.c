#include "llm/tasks/evidence.h"

#include "base/text.h"
#include "render/record/strip.h"
#include "render/text/sanitize.h"

#include <stdlib.h>
#include <string.h>

enum {
	MOST_SIGNATURES = 3,
	MOST_CELLS = 10,
	MOST_CHANGES = 20,
	STRIP_RUNS = 20,
	LONGEST_DETAIL = 1500,
	LONGEST_EXCERPT = 8000,
	RECENT_DAYS = 14,
	CHRONIC_DAYS = 30,
};

#define BEYOND_CHANCE 0.01

static void show_key(cJSON *evidence, const char *key, const cJSON *from, const char *path)
{
	fg_sanitize_set(evidence, key, fg_json_text(from, path), FG_MAX_PHRASE);
}

static void show_date(cJSON *evidence, const char *key, const cJSON *from, const char *path)
{
	fg_json_set_nonempty(evidence, key, fg_date_text(fg_json_time(from, path)).text);
}

static void show_cells(cJSON *evidence, const cJSON *from)
{
	const cJSON *globs = fg_json_get(from, "cell_globs"), *glob;
	cJSON *cells = globs ? fg_json_set_array(evidence, "cells") : NULL;

	cJSON_ArrayForEach (glob, globs)
		if (cJSON_GetArraySize(cells) < MOST_CELLS)
			fg_sanitize_set(cells, NULL, fg_json_string(glob), FG_MAX_PHRASE);
}

static void show_rate(cJSON *evidence, const char *key, const cJSON *counts)
{
	double failures = fg_json_real(counts, "failures");
	double executions = fg_json_real(counts, "executions");

	if (executions <= 0)
		return;
	fg_json_set_text(evidence, key,
			 failures <= 0		      ? "never"
			 : failures >= executions     ? "always"
			 : failures * 2 > executions  ? "mostly"
			 : failures * 10 > executions ? "often"
						      : "now and then");
}

static cJSON *new_evidence(const cJSON *record)
{
	cJSON *evidence = fg_json_object();

	if (fg_json_is(record, "kind", "log")) {
		show_key(evidence, "workflow", record, "workflow");
		show_key(evidence, "cell", record, "cell");
	} else {
		show_key(evidence, "test", record, "test");
		show_key(evidence, "file", record, "file");
	}
	return evidence;
}

static int latest_first(const void *left, const void *right)
{
	const cJSON *a = *(const cJSON *const *)left, *b = *(const cJSON *const *)right;
	int order = FG_COMPARE(fg_json_time(b, "last"), fg_json_time(a, "last"));

	return order ? order : strcmp(fg_json_text(a, "signature"), fg_json_text(b, "signature"));
}

static bool has_text(const cJSON *signature)
{
	return *fg_json_text(signature, "message") || *fg_json_text(signature, "detail");
}

/* The latest signatures, because which are commonest changes as the window moves. */
static bool show_signatures(cJSON *evidence, const cJSON *record)
{
	FG_ARRAY(const cJSON *) signatures = { 0 };
	const cJSON *signature;

	cJSON_ArrayForEach (signature, fg_json_get(record, "signatures"))
		if (has_text(signature))
			FG_PUSH(signatures, signature);
	if (has_text(fg_json_get(record, "screen")))
		FG_PUSH(signatures, fg_json_get(record, "screen"));
	FG_SORT(signatures, latest_first);
	cJSON *list = signatures.count ? fg_json_set_array(evidence, "latest_failures") : NULL;

	for (size_t i = 0; i < FG_MIN(signatures.count, (size_t)MOST_SIGNATURES); i++) {
		cJSON *item = fg_json_set_object(list, NULL);

		show_key(item, "message", signatures.items[i], "message");
		fg_sanitize_set(item, "detail", fg_json_text(signatures.items[i], "detail"),
				LONGEST_DETAIL);
	}
	free(signatures.items);
	return list;
}

/* Line numbers are left out, since they would let almost any small number pass for evidence. */
static bool show_excerpt(cJSON *evidence, const cJSON *record)
{
	struct fg_buf text = { 0 };
	const cJSON *line;

	cJSON_ArrayForEach (line, fg_json_get(record, "cause.excerpt"))
		fg_buf_addf(&text, "%s\n", fg_json_text(line, "text"));
	fg_sanitize_set(evidence, "log_excerpt", fg_buf_text(&text), LONGEST_EXCERPT);
	fg_buf_release(&text);
	if (fg_json_flag(record, "passed_on_rerun"))
		fg_json_set_flag(evidence, "passed_on_rerun", true);
	return fg_json_get(evidence, "log_excerpt");
}

static bool show_failure(cJSON *evidence, const cJSON *record)
{
	return fg_json_is(record, "kind", "log") ? show_excerpt(evidence, record)
						 : show_signatures(evidence, record);
}

/* The latest runs, up to the last failure. In a strip, "." is a pass and "s" is a skip. */
static void show_strip(cJSON *evidence, const cJSON *record)
{
	char *strip = fg_strdup(fg_json_text(record, "strip"));

	for (size_t end = strlen(strip); end && strchr(".s", strip[end - 1]); end--)
		strip[end - 1] = '\0';
	struct fg_strip_text marks = fg_strip_text(strip, STRIP_RUNS);

	fg_json_set_nonempty(evidence, "latest_failing_runs",
			     marks.text + strspn(marks.text, ".s"));
	free(strip);
}

static void show_span(cJSON *evidence, const cJSON *record)
{
	fg_time first = fg_json_time(record, "first_failure.time");
	fg_time last = fg_json_time(record, "last_failure.time");

	if (first == FG_NO_TIME || last == FG_NO_TIME)
		return;
	fg_json_set_text(evidence, "failures_span",
			 last - first >= CHRONIC_DAYS * FG_DAY	? "30 days or more"
			 : last - first >= RECENT_DAYS * FG_DAY ? "between 14 and 30 days"
								: "under 14 days");
}

static const char *since_last_failure(const cJSON *record)
{
	if (!fg_json_count(record, "clean.runs"))
		return "it has had no clean run";
	return fg_json_get(record, "clean.chance") &&
			       fg_json_real(record, "clean.chance") < BEYOND_CHANCE
		       ? "it has passed for longer than its old rate explains"
		       : "it has passed, as its old rate may explain";
}

static void show_same_code(cJSON *evidence, const cJSON *record)
{
	const cJSON *count;
	bool seen = false;

	cJSON_ArrayForEach (count, fg_json_get(record, "same_code"))
		seen |= cJSON_GetNumberValue(count) > 0;
	fg_json_set_flag(evidence, "passed_and_failed_on_unchanged_code", seen);
}

static void show_concentration(cJSON *evidence, const cJSON *concentration)
{
	if (!fg_json_flag(concentration, "confined"))
		return;
	cJSON *place = fg_json_set_object(evidence, "failures_gather_in");

	show_cells(place, concentration);
	show_rate(place, "fails_there", fg_json_get(concentration, "inside"));
	show_rate(place, "fails_elsewhere", fg_json_get(concentration, "outside"));
}

static void show_change(cJSON *evidence, const cJSON *change)
{
	if (!fg_json_get(change, "first_bad") || !fg_json_get(change, "last_good"))
		return;
	cJSON *onset = fg_json_set_object(evidence, "possible_onset");

	show_date(onset, "date", change, "first_bad.time");
	show_key(onset, "commit", change, "first_bad.commit");
	fg_json_set_flag(onset, "commit_had_passed", fg_json_flag(change, "commit_had_passed"));
	show_cells(onset, change);
	show_rate(onset, "failed_before", fg_json_get(change, "before"));
	show_rate(onset, "fails_since", fg_json_get(change, "after"));
}

static void show_history(cJSON *evidence, const cJSON *record)
{
	if (!fg_json_get(record, "last_failure"))
		return;
	show_rate(evidence, "fails", fg_json_get(record, "counted"));
	show_strip(evidence, record);
	show_span(evidence, record);
	show_date(evidence, "last_failure", record, "last_failure.time");
	fg_json_set_text(evidence, "since_then", since_last_failure(record));
	show_same_code(evidence, record);
	show_concentration(evidence, fg_json_get(record, "concentration"));
	show_change(evidence, fg_json_get(record, "change"));
	if (fg_json_get(record, "together"))
		fg_json_set_flag(evidence, "fails_together_with_other_tests", true);
}

static cJSON *kept_if(bool enough, cJSON *evidence)
{
	if (enough)
		return evidence;
	cJSON_Delete(evidence);
	return NULL;
}

cJSON *fg_llm_evidence_for_opinion(const cJSON *record)
{
	cJSON *evidence = new_evidence(record);

	show_history(evidence, record);
	show_signatures(evidence, record);
	return kept_if(fg_json_get(record, "verdict") && fg_json_get(record, "last_failure"),
		       evidence);
}

cJSON *fg_llm_evidence_for_cause(const cJSON *record)
{
	cJSON *evidence = new_evidence(record);

	return kept_if(show_failure(evidence, record), evidence);
}

/* The `key` of the first items of a list. Returns whether there was any. */
static bool show_each(cJSON *evidence, const char *name, const cJSON *items, const char *key)
{
	cJSON *list = fg_json_set_array(evidence, name);
	const cJSON *item;

	cJSON_ArrayForEach (item, items)
		if (cJSON_GetArraySize(list) < MOST_CHANGES)
			show_key(list, NULL, item, key);
	return list->child;
}

cJSON *fg_llm_evidence_for_suspect(const cJSON *record)
{
	cJSON *evidence = new_evidence(record);

	show_failure(evidence, record);
	show_each(evidence, "commit_subjects", fg_json_get(record, "blame.commits"), "subject");
	return kept_if(
		show_each(evidence, "changed_files", fg_json_get(record, "blame.files"), "path"),
		evidence);
}

cJSON *fg_llm_evidence_for_prose(const cJSON *record)
{
	cJSON *evidence = new_evidence(record);

	fg_sanitize_set(evidence, "verdict",
			fg_json_get(record, "screen") ? "flaky" : fg_json_text(record, "verdict"),
			FG_MAX_PHRASE);
	show_cells(evidence, record);
	show_key(evidence, "cause", record, "cause.name");
	show_key(evidence, "suspect_commit",
		 cJSON_GetArrayItem(fg_json_get(record, "blame.commits"), 0), "subject");
	return kept_if(show_failure(evidence, record), evidence);
}
