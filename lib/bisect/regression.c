#include "bisect/regression.h"

#include "bisect/failure_filter.h"
#include "git/git.h"
#include "signature/signature.h"
#include "store/store.h"
#include "store/sweeps/lookup.h"

cJSON *fg_regression_in_store(const char *store, const char *test)
{
	fg_record_list tests = { 0 };

	if (!fg_store_exists(store))
		fg_die("there is no store at %s to give the range; give --good and --bad, or --store",
		       store);
	const cJSON *found = fg_sweep_find_test(store, test, &tests);

	if (!found)
		fg_die("the last sweep found no trouble with '%s'; give --good and --bad", test);
	cJSON *record = fg_allocated(cJSON_Duplicate(found, true));

	fg_record_list_release(&tests);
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
 * Adds the signatures that first appeared with the regression, or failing that, all that have been
 * seen since. Version 1 is used, because an edit to the failing statement within the range does not
 * change it.
 */
static void add_known_signatures(const cJSON *record, fg_strings *filter)
{
	static const char *const times[] = { "first", "last" };
	fg_time onset = fg_json_time(record, "onset.time");
	size_t given = filter->count;
	const cJSON *signature;

	for (size_t i = 0; i < FG_LENGTH(times) && filter->count == given; i++)
		cJSON_ArrayForEach (signature, fg_json_get(record, "signatures"))
			if (fg_json_time(signature, times[i]) >= onset &&
			    *fg_json_text(signature, "message"))
				fg_strings_add(
					filter,
					fg_signature_v1(fg_json_text(signature, "message")).text);
	if (filter->count == given)
		fg_die("the record of '%s' has no failure's message; leave out --signature " FG_FAILURE_FILTER_KNOWN,
		       fg_json_text(record, "test"));
}

static void replace_known(const cJSON *record, fg_strings *filter)
{
	fg_strings all = { 0 };

	for (size_t i = 0; i < filter->count; i++)
		if (fg_equal(filter->items[i], FG_FAILURE_FILTER_KNOWN))
			add_known_signatures(record, &all);
		else
			fg_strings_add(&all, filter->items[i]);
	fg_strings_release(filter);
	*filter = all;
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

/* CI's counts include every kind of failure, but the search counts only those that match. */
static void keep_matching_failures(const cJSON *record, struct fg_bisect_settings *settings)
{
	struct fg_search_options *search_options = &settings->search_options;
	long all = 0, old = 0;
	const cJSON *signature;

	cJSON_ArrayForEach (signature, fg_json_get(record, "signatures")) {
		if (!fg_strings_have(&settings->filter, fg_json_text(signature, "signature")) &&
		    !fg_failure_filter_matches(&settings->filter,
					       fg_json_text(signature, "message"), "", ""))
			continue;
		all += fg_json_count(signature, "failures");
		if (fg_json_time(signature, "first") < fg_json_time(record, "onset.time"))
			old += fg_json_count(signature, "failures");
	}
	search_options->before.failures = FG_MIN(search_options->before.failures, old);
	search_options->after.failures = FG_MIN(search_options->after.failures, all);
	if (all <= 0 || old < 0)
		search_options->before = search_options->after = (struct fg_tally){ 0 };
}

void fg_regression_apply(const cJSON *record, struct fg_bisect_settings *settings)
{
	const char *cell = fg_json_string(cJSON_GetArrayItem(fg_json_get(record, "cells"), 0));
	struct fg_search_options *search_options = &settings->search_options;

	settings->test = fg_json_text(record, "test");
	if (!settings->file)
		settings->file = fg_json_text(record, "file");
	settings->range_from_record = !settings->good || !settings->bad;
	if (!settings->good)
		settings->good = end_of_range(record, "onset.last_good", "--good");
	/* A failure that shows only at times may have begun after its likeliest onset. */
	if (!settings->bad)
		settings->bad = end_of_range(record,
					     fg_json_get(record, "onset.latest") ? "onset.latest"
										 : "onset.commit",
					     "--bad");
	replace_known(record, &settings->filter);
	if (!fg_json_is(record, "verdict", "regression"))
		return;
	search_options->before = tally_at(record, "change.before");
	search_options->after = tally_at(record, "change.after");
	if (settings->filter.count)
		keep_matching_failures(record, settings);
	if (search_options->after.executions)
		fg_warn("in CI, %s failed %ld of %ld times before it regressed, and %ld of %ld since",
			settings->test, search_options->before.failures,
			search_options->before.executions, search_options->after.failures,
			search_options->after.executions);
	if (*cell)
		fg_warn("it regressed only in some cells, such as %s; this machine must be like them",
			cell);
}
