#include "bisect/regression.h"

#include "bisect/wanted.h"
#include "explain/subject.h"
#include "git/git.h"
#include "signature/signature.h"
#include "store/store.h"

#include <stdlib.h>

cJSON *fg_regression_in_store(const char *store, const char *test)
{
	struct fg_subject subject;

	if (!fg_store_exists(store))
		fg_die("there is no store at %s to give the range; give --good and --bad, or --store",
		       store);
	if (!fg_subject_load(&subject, store, test))
		fg_die("the last sweep found no trouble with '%s'; give --good and --bad", test);
	cJSON *record = subject.record;

	subject.record = NULL;
	fg_subject_release(&subject);
	return record;
}

cJSON *fg_regression_in_files(const char *const *paths, const char *test)
{
	struct fg_jsonl in;
	cJSON *chosen = NULL;

	fg_jsonl_open(&in, paths);
	for (cJSON *record; (record = fg_jsonl_next(&in));) {
		const char *id = fg_json_text(record, "test");

		if (test ? !fg_equal(id, test) || !fg_json_get(record, "verdict")
			 : !fg_json_is(record, "verdict", "regression")) {
			cJSON_Delete(record);
			continue;
		}
		if (chosen && !fg_json_is(chosen, "test", id))
			fg_die("both '%s' and '%s' are regressions; choose one with --test",
			       fg_json_text(chosen, "test"), id);
		cJSON_Delete(chosen);
		chosen = record;
	}
	if (!chosen && test)
		fg_die("the input has no verdict on '%s'; it should come from fg-classify", test);
	if (!chosen)
		fg_die("the input holds no regression; give --good and --bad");
	return chosen;
}

static const char *end_of_range(const cJSON *record, const char *key, const char *flag)
{
	const char *test = fg_json_text(record, "test"), *commit = fg_json_text(record, key);

	if (!fg_json_is(record, "verdict", "regression"))
		fg_die("the verdict on '%s' is '%s', not 'regression', so it gives no range; give "
		       "--good and --bad",
		       test, fg_json_text(record, "verdict"));
	if (!fg_git_is_hash(commit))
		fg_die("the record of '%s' has no commit's hash in %s; give %s", test, key, flag);
	return commit;
}

/*
 * The ways of failing that came with the regression; else all that have been seen since. They are
 * named by version 1, which an edit to the failing statement within the range does not change.
 */
static void add_known_signatures(const cJSON *record, fg_strings *wanted)
{
	static const char *const times[] = { "first", "last" };
	fg_time onset = fg_json_time(record, "onset.time");
	size_t given = wanted->count;
	const cJSON *way;

	for (size_t i = 0; i < FG_LENGTH(times) && wanted->count == given; i++)
		cJSON_ArrayForEach (way, fg_json_get(record, "signatures"))
			if (fg_json_time(way, times[i]) >= onset && *fg_json_text(way, "message"))
				fg_strings_add(wanted,
					       fg_signature_v1(fg_json_text(way, "message")).text);
	if (wanted->count == given)
		fg_die("the record of '%s' has no failure's message; leave out --signature " FG_WANTED_KNOWN,
		       fg_json_text(record, "test"));
}

static void replace_known(const cJSON *record, fg_strings *wanted)
{
	fg_strings all = { 0 };

	for (size_t i = 0; i < wanted->count; i++)
		if (fg_equal(wanted->items[i], FG_WANTED_KNOWN))
			add_known_signatures(record, &all);
		else
			fg_strings_add(&all, wanted->items[i]);
	fg_strings_release(wanted);
	*wanted = all;
}

static struct fg_tally tally_at(const cJSON *record, const char *key)
{
	const cJSON *side = fg_json_get(record, key);
	struct fg_tally tally = { fg_json_count(side, "executions"),
				  fg_json_count(side, "failures") };

	if (tally.failures < 0 || tally.failures > tally.executions)
		fg_die("the record of '%s' has impossible counts in %s",
		       fg_json_text(record, "test"), key);
	return tally;
}

/* CI's tallies hold every way of failing, and the search will count only some. */
static void keep_wanted_failures(const cJSON *record, struct fg_bisect_plan *plan)
{
	struct fg_search_terms *terms = &plan->terms;
	long all = 0, old = 0;
	const cJSON *way;

	cJSON_ArrayForEach (way, fg_json_get(record, "signatures")) {
		if (!fg_strings_have(&plan->wanted, fg_json_text(way, "signature")) &&
		    !fg_wanted_matches(&plan->wanted, fg_json_text(way, "message"), "", ""))
			continue;
		all += fg_json_count(way, "failures");
		if (fg_json_time(way, "first") < fg_json_time(record, "onset.time"))
			old += fg_json_count(way, "failures");
	}
	terms->before.failures = FG_MIN(terms->before.failures, old);
	terms->after.failures = FG_MIN(terms->after.failures, all);
	if (all <= 0 || old < 0)
		terms->before = terms->after = (struct fg_tally){ 0 };
}

void fg_regression_apply(const cJSON *record, struct fg_bisect_plan *plan)
{
	const char *cell = fg_json_string(cJSON_GetArrayItem(fg_json_get(record, "cells"), 0));
	struct fg_search_terms *terms = &plan->terms;

	plan->test = fg_json_text(record, "test");
	if (!plan->file)
		plan->file = fg_json_text(record, "file");
	plan->range_from_record = !plan->good || !plan->bad;
	if (!plan->good)
		plan->good = end_of_range(record, "onset.last_good", "--good");
	/* A failure that shows only at times may have begun after its likeliest onset. */
	if (!plan->bad)
		plan->bad = end_of_range(record,
					 fg_json_get(record, "onset.latest") ? "onset.latest"
									     : "onset.commit",
					 "--bad");
	replace_known(record, &plan->wanted);
	if (!fg_json_is(record, "verdict", "regression"))
		return;
	terms->before = tally_at(record, "change.before");
	terms->after = tally_at(record, "change.after");
	if (plan->wanted.count)
		keep_wanted_failures(record, plan);
	if (terms->after.executions)
		fg_warn("in CI, %s failed %ld of %ld times before it regressed, and %ld of %ld since",
			plan->test, terms->before.failures, terms->before.executions,
			terms->after.failures, terms->after.executions);
	if (*cell)
		fg_warn("it regressed only in some cells, such as %s; this machine must be like them",
			cell);
}
