#include "suite/frameworks/javascript.h"

#include <stdlib.h>

char *fg_javascript_hook(struct fg_suite *suite)
{
	char *name = fg_format("evidence-%s.cjs", suite->framework->name);
	char *path = fg_suite_shipped(name);

	fg_suite_setenv(suite, "FLAKEGUARD_EVIDENCE", "%s", suite->scratch);
	free(name);
	return path;
}

void fg_javascript_require(struct fg_suite *suite, const char *path)
{
	struct fg_buf option = { 0 };

	fg_buf_adds(&option, "--require \"");
	for (const char *at = path; *at; at++)
		fg_buf_addf(&option, "%s%c", *at == '"' || *at == '\\' ? "\\" : "", *at);
	fg_buf_addc(&option, '"');
	fg_suite_extend_env(suite, "NODE_OPTIONS", " ", option.data);
	fg_buf_release(&option);
}

void fg_javascript_preload(struct fg_suite *suite)
{
	char *path = fg_javascript_hook(suite);

	fg_javascript_require(suite, path);
	free(path);
}

/* What pipelines/lib/evidence.cjs writes. */
struct facts {
	long errors;	     /* outside any test */
	long unrun;	     /* tests that a failure kept from running */
	const char *stopped; /* what else a failure kept from running, or "" */
	const char *doubt;   /* anything else that may have failed the run, or "" */
	long status, times_status_set;
	bool has_failed; /* Jest's hook cannot count the failed tests */
	long failed;
};

/* clang-format off */
static const struct fg_schema facts_schema = FG_SCHEMA(
	struct facts,
	{ FG_KEY(struct facts, errors, COUNT, REQUIRED) },
	{ FG_KEY(struct facts, unrun, COUNT, REQUIRED) },
	{ FG_KEY(struct facts, stopped, TEXT, REQUIRED) },
	{ FG_KEY(struct facts, doubt, TEXT, REQUIRED) },
	{ FG_KEY(struct facts, status, COUNT, REQUIRED) },
	{ FG_KEY_AS("statusSet", struct facts, times_status_set, COUNT, REQUIRED) },
	{ FG_KEY_HAS(struct facts, failed, COUNT) });
/* clang-format on */

bool fg_javascript_diagnose(struct fg_suite *suite, long own_statuses)
{
	struct facts facts;

	if (!fg_suite_read_evidence(suite, "facts.json", &facts_schema, &facts))
		return false;
	if (facts.errors)
		fg_suite_diagnose(suite, FG_SUITE_SECOND_FAULT,
				  "the suite had %ld error%s outside its tests", facts.errors,
				  fg_plural(facts.errors));
	if (facts.unrun)
		fg_suite_diagnose(suite, FG_SUITE_CUT_SHORT,
				  "a failure kept %ld test%s from running", facts.unrun,
				  fg_plural(facts.unrun));
	if (*facts.stopped)
		fg_suite_diagnose(suite, FG_SUITE_CUT_SHORT, "%.200s", facts.stopped);
	if (facts.failed > suite->failed)
		fg_suite_diagnose(suite, FG_SUITE_LIKELY_FAULT,
				  "%s counts %ld failures, and its reports %ld",
				  suite->framework->name, facts.failed, suite->failed);
	if (*facts.doubt)
		fg_suite_diagnose(suite, FG_SUITE_LIKELY_FAULT, "%.200s", facts.doubt);
	if (facts.times_status_set > own_statuses || facts.status != suite->status)
		fg_suite_diagnose(suite, FG_SUITE_LIKELY_FAULT,
				  "something besides the failed tests set the exit status");
	if (facts.has_failed)
		fg_suite_diagnose_by_count(suite, facts.failed);
	return true;
}

bool fg_javascript_is_partial(const struct fg_suite *suite,
			      const struct fg_suite_option_names *names, size_t usual,
			      const char *filters)
{
	fg_strings operands = { 0 };

	fg_suite_split_arguments(suite, names, NULL, &operands);
	bool partial = operands.count > usual || fg_suite_has_option(suite, filters);

	fg_strings_release(&operands);
	return partial;
}

void fg_javascript_keep_all(const struct fg_suite *suite, const struct fg_suite_option_names *names,
			    fg_strings *kept)
{
	fg_strings operands = { 0 };

	fg_suite_split_arguments(suite, names, kept, &operands);
	for (size_t i = 0; i < operands.count; i++)
		fg_strings_add(kept, operands.items[i]);
	fg_strings_release(&operands);
}
