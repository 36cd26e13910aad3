/* Each rule of the classifier, beside the nearest case in which it must not fire. */
#include "unit.h"

#include "edits.h"

#include "classify/classify.h"

/* A test that failed once, too little to judge by. */
static const char evidence[] =
	"kind=test test=t as_of=2026-06-30 runs=100 failures=1 rate=0.01 by_cell=[] signatures=[] "
	"counted={'executions':100,'failures':1,'runs':100,'failing_runs':1,'rate':0.01} "
	"same_code={'retries':0,'other_branches':0,'isolated':0} "
	"readings={'break':0,'rise':0,'flaky':0.4,'quiet':0.4} flake={'rate':0.01,'runs':1} "
	"clean={'runs':0} last_failure.run='99' last_run.run='100'";

#define FLAKE "flake.runs=2 readings.flaky=0.8 readings.quiet=0.05 "
#define QUIET "readings.quiet=0.9 clean.runs=60 clean.chance=0.01 "
#define CHANGE                                                                                     \
	"readings.break=0.9 change.to=always "                                                     \
	"change.after={'executions':6,'failures':6,'runs':6,'failing_runs':6} "
#define ONSET                                                                                      \
	CHANGE "change.before={'executions':40,'failures':0,'runs':40,'failing_runs':0} "          \
	       "change.first_bad={'run':'41','commit':'c41','time':'2026-06-21'} "                 \
	       "change.last_good={'run':'40','commit':'c40'} "
#define CONFINED                                                                                   \
	"concentration={'confined':true,'cells':['win-1','win-2'],'cell_globs':['win-*']} "        \
	"concentration.inside={'executions':50,'failures':9} "                                     \
	"concentration.outside={'executions':50,'failures':0} "
#define TOGETHER "together={'by':'commit','key':'k','tests':3} "

static const struct {
	const char *edits;
	enum fg_verdict verdict;
	double confidence;
	const char *why; /* a part of it */
} cases[] = {
	{ "counted.failures=0", FG_VERDICT_HEALTHY, 0.4, "It passed 100 of 100 times." },
	{ "counted.failures=0 same_code.isolated=1", FG_VERDICT_FLAKY, 0.4, "Run alone" },
	{ "counted.executions=0", FG_VERDICT_UNCLEAR, 0, "no result that counts" },
	{ "counted.executions=0 same_code.other_branches=2", FG_VERDICT_UNCLEAR, 0,
	  "On other branches it passed on a retry 2 times." },

	{ ONSET, FG_VERDICT_REGRESSION, 0.9,
	  "Since commit c41 (2026-06-21) it has failed 6 of 6 times, in 6 of 6 runs. Before that it failed 0 of 40. It last passed at commit c40." },
	{ ONSET "readings.break=1", FG_VERDICT_REGRESSION, 0.99, "" },
	{ ONSET "readings.break=0.25 readings.rise=0.25", FG_VERDICT_REGRESSION, 0.5, "" },
	{ ONSET "readings.break=0.49", FG_VERDICT_UNCLEAR, 0, "the start of a break" },
	{ ONSET "change.after.failures=1", FG_VERDICT_UNCLEAR, 0, "the start of a break" },
	{ ONSET "change.commit_had_passed=true", FG_VERDICT_ENVIRONMENT_BREAK, 0.9,
	  "Since run 41 " },
	{ ONSET "change.commit_had_passed=true change.to=often", FG_VERDICT_REGRESSION, 0.9,
	  "The rise began at some point after commit c40." },
	{ ONSET "-change.first_bad.commit", FG_VERDICT_BROKEN, 0.9, "With no commit recorded" },
	{ ONSET "-change.first_bad.commit change.to=often", FG_VERDICT_UNCLEAR, 0.9,
	  "With no commit recorded" },
	{ CHANGE, FG_VERDICT_BROKEN, 0.9, "6 of 6 times, over 6 runs, with no onset in view." },
	{ CHANGE "change.cells=['a','b','c'] change.cell_globs=['a','b','c']",
	  FG_VERDICT_PLATFORM_SPECIFIC, 0.9, "times in a, b and c, over" },
	{ CHANGE "change.cells=['a','b','c','d'] change.cell_globs=['a','b','c','d']",
	  FG_VERDICT_PLATFORM_SPECIFIC, 0.9, "times in 4 cells, over" },

	{ QUIET, FG_VERDICT_RECOVERED, 0.9, "passed 60 runs in a row; its old rate gives that 1" },
	{ QUIET "clean.chance=0", FG_VERDICT_RECOVERED, 0.9, "gives that under 0.1" },
	{ QUIET "clean.chance=0.05", FG_VERDICT_UNCLEAR, 0, "" },
	{ QUIET "-clean.chance", FG_VERDICT_UNCLEAR, 0, "" },
	{ QUIET "readings.quiet=0.49", FG_VERDICT_UNCLEAR, 0, "" },
	{ QUIET "same_code.retries=9", FG_VERDICT_RECOVERED, 0.9, "" },

	{ FLAKE, FG_VERDICT_FLAKY, 0.8, "It keeps passing again after it fails." },
	{ FLAKE "flake.runs=1", FG_VERDICT_UNCLEAR, 0, "One failing run is too little" },
	{ "flake.runs=5", FG_VERDICT_FLAKY, 0.4, "" },
	{ "flake.runs=4 counted.failing_runs=4", FG_VERDICT_UNCLEAR, 0, "It may be a rare flake" },
	{ "same_code.retries=1", FG_VERDICT_FLAKY, 0.4, "It passed on a retry 1 time." },
	{ "same_code.retries=1 readings.break=0.5", FG_VERDICT_UNCLEAR, 0, "" },
	{ "same_code.commits=1", FG_VERDICT_UNCLEAR, 0, "" },
	{ FLAKE "flake.days=30 flake.commits=2", FG_VERDICT_CHRONIC, 0.8, "gone on for 30 days" },
	{ FLAKE "flake.days=29 flake.commits=2", FG_VERDICT_FLAKY, 0.8, "" },
	{ FLAKE "flake.days=30 flake.commits=1", FG_VERDICT_FLAKY, 0.8, "" },
	{ FLAKE CONFINED, FG_VERDICT_PLATFORM_SPECIFIC, 0.8,
	  "9 of 50 times in win-*, and 0 of 50 elsewhere" },
	{ FLAKE CONFINED "concentration.confined=false", FG_VERDICT_FLAKY, 0.8, "" },
	{ FLAKE CONFINED "concentration.cells=[] concentration.cell_globs=[]", FG_VERDICT_UNCLEAR,
	  0, "in cells where it no longer runs" },

	{ "counted.pending=1", FG_VERDICT_UNCLEAR, 0, "Many tests have just failed together" },
	{ "failures=3", FG_VERDICT_UNCLEAR, 0, "2 failures in incidents" },
	{ "gone=true idle.runs=12", FG_VERDICT_UNCLEAR, 0, "It has not run in the last 12 runs." },
	{ ONSET TOGETHER, FG_VERDICT_REGRESSION, 0.9, "2 other tests broke with it." },
	{ FLAKE TOGETHER "together.by=family", FG_VERDICT_FLAKY, 0.8, "failed in the same way" },
};

/* Classifies the JSON, and reads it back as the gate would. */
static struct fg_test_record classified(const char *edits, struct fg_arena *arena)
{
	cJSON *json = edit(edit(fg_json_object(), evidence), edits);
	struct fg_test_record test;

	assert_null(fg_classify_json(json, &fg_classify_defaults, arena));
	assert_null(fg_test_record_read(&test, json, FG_AFTER_CLASSIFY, arena));
	cJSON_Delete(json);
	return test;
}

TEST(each_case_gets_its_verdict)
{
	struct fg_arena arena = { 0 };

	for (size_t i = 0; i < FG_LENGTH(cases); i++) {
		struct fg_test_record test = classified(cases[i].edits, &arena);

		if (test.verdict != cases[i].verdict || test.confidence != cases[i].confidence ||
		    !strstr(test.why, cases[i].why))
			fail_msg("%s\ngives %s, %g: %s", cases[i].edits,
				 fg_verdict_names[test.verdict], test.confidence, test.why);
	}
	fg_arena_release(&arena);
}

TEST(a_verdict_brings_its_onset_and_cells_and_drops_old_ones)
{
	struct fg_arena arena = { 0 };
	struct fg_test_record test =
		classified(ONSET "change.latest_bad={'run':'43','commit':'c43'}", &arena);

	assert_string_equal(test.onset.commit, "c41");
	assert_string_equal(test.onset.last_good, "c40");
	assert_string_equal(test.onset.latest, "c43");
	assert_false(test.scope.has_cells);
	test = classified(FLAKE CONFINED, &arena);
	assert_true(fg_text_list_has(test.scope.cells, "win-2"));
	assert_true(fg_text_list_has(test.scope.cell_globs, "win-*"));
	test = classified("verdict=7 onset.commit=old cells=['old'] group=old", &arena);
	assert_false(test.has_onset || test.scope.has_cells || *test.group);
	fg_arena_release(&arena);
}

TEST(only_a_break_or_a_live_flake_joins_a_group)
{
	struct fg_arena arena = { 0 };
	const char *group = classified(ONSET TOGETHER, &arena).group;

	assert_true(fg_starts_with(group, "g-"));
	assert_string_equal(classified(FLAKE TOGETHER, &arena).group, group);
	assert_string_not_equal(classified(FLAKE TOGETHER "together.key=other", &arena).group,
				group);
	assert_string_equal(classified(TOGETHER, &arena).group, "");
	assert_string_equal(classified(TOGETHER "flake.runs=5 readings.quiet=0.45", &arena).group,
			    "");
	fg_arena_release(&arena);
}

TEST(bad_evidence_gets_no_verdict)
{
	static const char *const bad[][2] = {
		{ "-readings.break", "has no 'readings.break'" },
		{ "-counted", "has no 'counted'" },
		{ "counted.failures='1'", "bad 'counted.failures'" },
		{ ONSET "change.to=sometimes", "unknown change.to 'sometimes'" },
		{ ONSET "-change.after", "has no 'change.after'" },
	};
	struct fg_arena arena = { 0 };

	for (size_t i = 0; i < FG_LENGTH(bad); i++) {
		cJSON *json = edit(edit(fg_json_object(), evidence), bad[i][0]);
		const char *error = fg_classify_json(json, &fg_classify_defaults, &arena);

		if (!error || !strstr(error, bad[i][1]) || fg_json_get(json, "verdict"))
			fail_msg("%s gives: %s", bad[i][0], error ? error : "no error");
		cJSON_Delete(json);
	}
	fg_arena_release(&arena);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(each_case_gets_its_verdict),
		cmocka_unit_test(a_verdict_brings_its_onset_and_cells_and_drops_old_ones),
		cmocka_unit_test(only_a_break_or_a_live_flake_joins_a_group),
		cmocka_unit_test(bad_evidence_gets_no_verdict),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
