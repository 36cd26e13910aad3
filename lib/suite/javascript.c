#include "suite/javascript.h"

#include <stdlib.h>

char *fg_javascript_hook(struct fg_suite *suite)
{
	char *name = fg_format("evidence-%s.cjs", suite->framework->name);
	char *path = fg_suite_shipped(name);

	fg_suite_setenv(suite, "FLAKEGUARD_EVIDENCE", "%s", suite->scratch);
	free(name);
	return path;
}

void fg_javascript_preload(struct fg_suite *suite)
{
	char *path = fg_javascript_hook(suite);
	struct fg_buf option = { 0 };

	fg_buf_adds(&option, "--require \"");
	for (const char *at = path; *at; at++)
		fg_buf_addf(&option, "%s%c", *at == '"' || *at == '\\' ? "\\" : "", *at);
	fg_buf_addc(&option, '"');
	fg_suite_extend_env(suite, "NODE_OPTIONS", " ", option.data);
	fg_buf_release(&option);
	free(path);
}

bool fg_javascript_account(struct fg_suite *suite, long own_statuses)
{
	cJSON *facts = fg_suite_read_json(suite, "facts.json");
	long errors = fg_json_count(facts, "errors"), unrun = fg_json_count(facts, "unrun");

	if (!facts)
		return false;
	if (errors)
		fg_suite_answer(suite, FG_SUITE_SECOND_FAULT,
				"the suite had %ld error%s outside its tests", errors,
				fg_plural(errors));
	if (unrun)
		fg_suite_answer(suite, FG_SUITE_CUT_SHORT, "a failure kept %ld test%s from running",
				unrun, fg_plural(unrun));
	if (*fg_json_text(facts, "stopped"))
		fg_suite_answer(suite, FG_SUITE_CUT_SHORT, "%.200s",
				fg_json_text(facts, "stopped"));
	if (fg_json_count(facts, "failed") > suite->failed)
		fg_suite_answer(
			suite, FG_SUITE_LIKELY_FAULT, "%s counts %ld failures, and its reports %ld",
			suite->framework->name, fg_json_count(facts, "failed"), suite->failed);
	if (*fg_json_text(facts, "doubt"))
		fg_suite_answer(suite, FG_SUITE_LIKELY_FAULT, "%.200s",
				fg_json_text(facts, "doubt"));
	if (fg_json_count(facts, "statusSet") > own_statuses ||
	    fg_json_count(facts, "status") != suite->status)
		fg_suite_answer(suite, FG_SUITE_LIKELY_FAULT,
				"something besides the failed tests set the exit status");
	if (fg_json_get(facts, "failed"))
		fg_suite_answer_by_count(suite, fg_json_count(facts, "failed"));
	cJSON_Delete(facts);
	return true;
}

bool fg_javascript_is_partial(const struct fg_suite *suite, const struct fg_option_names *names,
			      size_t usual, const char *filters)
{
	fg_strings operands = { 0 };

	fg_suite_keep_options(suite, names, NULL, &operands);
	bool partial = operands.count > usual || fg_suite_has_option(suite, filters);

	fg_strings_release(&operands);
	return partial;
}

void fg_javascript_keep_all(const struct fg_suite *suite, const struct fg_option_names *names,
			    fg_strings *kept)
{
	fg_strings operands = { 0 };

	fg_suite_keep_options(suite, names, kept, &operands);
	for (size_t i = 0; i < operands.count; i++)
		fg_strings_add(kept, operands.items[i]);
	fg_strings_release(&operands);
}
