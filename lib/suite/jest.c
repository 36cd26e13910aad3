/* Jest. Its JSON report tells of the files and the tests, and a hook of the exit status. */
#include "formats/common/json_report.h"
#include "suite/arguments.h"
#include "suite/javascript.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#define FILTERS                                                                                      \
	"-t --testNamePattern --test-name-pattern --testPathPattern* --test-path-pattern* --shard "  \
	"-o --onlyChanged -f --onlyFailures --lastCommit --changedSince --changedFilesWithAncestor " \
	"--findRelatedTests --runTestsByPath"

#define LISTS                                                                                        \
	"--roots --projects --selectProjects --ignoreProjects --setupFiles* --reporters --module*s " \
	"--testMatch --testRegex --*Patterns --coverageReporters --snapshotSerializers"

static const struct fg_option_names names = {
	.valued =
		"-c --config --rootDir --roots --projects --env --testEnvironment --setupFiles* --outputFile "
		"--reporters --coverageDirectory --cacheDirectory --global* --testSequencer --filter "
		"--testResultsProcessor --testPathPattern* --testPathIgnorePatterns --modulePaths -t --testNamePattern",
	.plain =
		"-i --runInBand --ci --coverage --collectCoverage --json --silent --verbose --no-* --forceExit "
		"--detectOpenHandles --passWithNoTests --colors --randomize --findRelatedTests --runTestsByPath",
	.dropped = FILTERS
	" -i --runInBand -w --maxWorkers --max-workers --ci --coverage --collectCoverage --no-coverage "
	"--json --outputFile --reporters -b --bail --watch* -u --updateSnapshot --testResultsProcessor",
};

static void prepare(struct fg_suite *suite)
{
	fg_javascript_preload(suite);
	if (fg_suite_has_option(suite, "--json --outputFile"))
		return;
	fg_suite_add_first(suite, "--json");
	fg_suite_add_first(suite, "--outputFile=%s", fg_suite_own_report(suite, "jest.json"));
}

static ssize_t read_file(struct fg_stream *in, char *into, size_t room)
{
	return fg_stream_read_fd(in, *(int *)in->source, into, room);
}

static void judge_totals(void *context, const cJSON *totals)
{
	struct fg_suite *suite = context;

	if (fg_json_count(totals, "numRuntimeErrorTestSuites"))
		fg_suite_answer(suite, FG_SUITE_SECOND_FAULT,
				"a file of tests did not load, or failed outside its tests");
	if (fg_json_flag(totals, "wasInterrupted"))
		fg_suite_answer(suite, FG_SUITE_CUT_SHORT, "Jest was interrupted");
	if (fg_json_flag(totals, "snapshot.failure") &&
	    (fg_json_count(totals, "snapshot.unchecked") ||
	     fg_json_count(totals, "snapshot.filesRemoved")))
		fg_suite_answer(suite, FG_SUITE_LIKELY_FAULT, "some snapshots are obsolete");
	fg_suite_answer_by_count(suite, fg_json_count(totals, "numFailedTests"));
}

static bool has_keys(const fg_strings *keys)
{
	return fg_strings_have(keys, "numRuntimeErrorTestSuites");
}

static void judge_report(struct fg_suite *suite, const char *path)
{
	static const struct fg_json_report_format totals = {
		.has_keys = has_keys,
		.summary = { "numRuntimeErrorTestSuites", "numFailedTests", "wasInterrupted",
			     "snapshot" },
		.end = judge_totals,
	};
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	struct fg_stream in = { .read = read_file, .source = &fd };
	struct fg_results problems = { 0 };

	if (fd < 0)
		return;
	fg_stream_peek(&in, FG_STREAM_BLOCK);
	if (fg_json_report_in_view(&in, &totals))
		fg_json_report_read(&in, &totals, suite, &problems);
	fg_results_release(&problems);
	fg_stream_release(&in);
	close(fd);
}

static void account(struct fg_suite *suite)
{
	if (!fg_javascript_account(suite, 1))
		return;
	if (suite->own_report)
		judge_report(suite, suite->own_report);
	for (size_t i = 0; !suite->own_report && i < suite->reports.count; i++)
		judge_report(suite, suite->reports.items[i]);
	if (suite->account == FG_SUITE_NO_EVIDENCE)
		fg_suite_answer(suite, FG_SUITE_LIKELY_FAULT,
				"Jest stopped before it wrote its JSON report");
}

/* Jest's lists take every word up to the next option. This gives each word its option's name. */
static struct fg_suite with_lists_spelt_out(const struct fg_suite *suite)
{
	struct fg_suite copy = { 0 };
	const char *list = NULL;

	for (size_t i = 0; i < suite->arguments.count; i++) {
		const char *word = suite->arguments.items[i];

		if (*word == '-')
			list = !strchr(word, '=') && fg_word_matches(word, LISTS) ? word : NULL;
		if (word != list)
			FG_PUSH(copy.arguments,
				list ? fg_format("%s=%s", list, word) : fg_strdup(word));
	}
	return copy;
}

static void rerun_options(const struct fg_suite *suite, fg_strings *kept)
{
	struct fg_suite spelt = with_lists_spelt_out(suite);

	fg_suite_keep_options(&spelt, &names, kept, NULL);
	fg_strings_release(&spelt.arguments);
}

static bool is_partial(const struct fg_suite *suite)
{
	struct fg_suite spelt = with_lists_spelt_out(suite);
	bool partial = fg_javascript_is_partial(&spelt, &names, 0,
						FILTERS " --selectProjects --ignoreProjects");

	fg_strings_release(&spelt.arguments);
	return partial;
}

const struct fg_framework fg_jest_framework = {
	.name = "jest",
	.programs = (const char *const[]){ "jest", "jest.js", NULL },
	.prepare = prepare,
	/* The lines that a failed test did not reach may be all that the coverage lacks. */
	.signs =
		(const struct fg_sign[]){
			{ "^Jest: .*(?:threshold|Coverage data for)", FG_SUITE_LIKELY_FAULT,
			  "the coverage is below its floor" },
			{ "^ +\\S+ Test suite failed to run$", FG_SUITE_LIKELY_FAULT,
			  "a file of tests did not load, or failed outside its tests" },
			{ "^Test Suites: (?!.*skipped).* \\d+ of \\d+ total$", FG_SUITE_CUT_SHORT,
			  "Jest stopped before its last file" },
			{ 0 },
		},
	.account = account,
	.rerun_options = rerun_options,
	.is_partial = is_partial,
};
