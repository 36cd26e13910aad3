/* Jest. The evidence is its JSON report, and a hook that watches who sets the exit status. */
#include "formats/common/json_report.h"
#include "suite/frameworks/javascript.h"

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

static const struct fg_suite_option_names names = {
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

/* The parts of Jest's JSON report that stand beside its tests. */
struct snapshots {
	bool failure;
	long unchecked, files_removed;
};

struct totals {
	long broken_files, failed;
	bool interrupted;
	struct snapshots snapshot;
};

/* clang-format off */
static const struct fg_schema snapshots_schema = FG_SCHEMA(
	struct snapshots,
	{ FG_KEY(struct snapshots, failure, FLAG, REQUIRED) },
	{ FG_KEY(struct snapshots, unchecked, COUNT, REQUIRED) },
	{ FG_KEY_AS("filesRemoved", struct snapshots, files_removed, COUNT, REQUIRED) });

static const struct fg_schema totals_schema = FG_SCHEMA(
	struct totals,
	{ FG_KEY_AS("numRuntimeErrorTestSuites", struct totals, broken_files, COUNT, REQUIRED) },
	{ FG_KEY_AS("numFailedTests", struct totals, failed, COUNT, REQUIRED) },
	{ FG_KEY_AS("wasInterrupted", struct totals, interrupted, FLAG, REQUIRED) },
	{ FG_KEY(struct totals, snapshot, OBJECT, REQUIRED), .schema = &snapshots_schema });
/* clang-format on */

static void diagnose_totals(void *context, const cJSON *json)
{
	struct fg_suite *suite = context;
	struct totals totals;

	fg_suite_parse_evidence(suite, json, &totals_schema, &totals);
	if (totals.broken_files)
		fg_suite_diagnose(suite, FG_SUITE_SECOND_FAULT,
				  "a file of tests did not load, or failed outside its tests");
	if (totals.interrupted)
		fg_suite_diagnose(suite, FG_SUITE_CUT_SHORT, "Jest was interrupted");
	if (totals.snapshot.failure && (totals.snapshot.unchecked || totals.snapshot.files_removed))
		fg_suite_diagnose(suite, FG_SUITE_LIKELY_FAULT, "some snapshots are obsolete");
	fg_suite_diagnose_by_count(suite, totals.failed);
}

static bool has_keys(const fg_strings *keys)
{
	return fg_strings_have(keys, "numRuntimeErrorTestSuites");
}

static void diagnose_report(struct fg_suite *suite, const char *path)
{
	static const struct fg_json_report_format totals = {
		.has_keys = has_keys,
		.summary = { "numRuntimeErrorTestSuites", "numFailedTests", "wasInterrupted",
			     "snapshot" },
		.end = diagnose_totals,
	};
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	struct fg_stream in = fg_stream_of_fd(&fd);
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

static void diagnose(struct fg_suite *suite)
{
	if (!fg_javascript_diagnose(suite, 1))
		return;
	if (suite->own_report)
		diagnose_report(suite, suite->own_report);
	for (size_t i = 0; !suite->own_report && i < suite->reports.count; i++)
		diagnose_report(suite, suite->reports.items[i]);
	if (suite->diagnosis == FG_SUITE_NO_EVIDENCE)
		fg_suite_diagnose(suite, FG_SUITE_LIKELY_FAULT,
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
			list = !strchr(word, '=') && fg_suite_word_matches(word, LISTS) ? word
											: NULL;
		if (word != list)
			FG_PUSH(copy.arguments,
				list ? fg_format("%s=%s", list, word) : fg_strdup(word));
	}
	return copy;
}

static void rerun_options(const struct fg_suite *suite, fg_strings *kept)
{
	struct fg_suite spelt = with_lists_spelt_out(suite);

	fg_suite_split_arguments(&spelt, &names, kept, NULL);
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
	.console_patterns =
		(const struct fg_console_pattern[]){
			{ "^Jest: .*(?:threshold|Coverage data for)", FG_SUITE_LIKELY_FAULT,
			  "the coverage is below its floor" },
			{ "^ +\\S+ Test suite failed to run$", FG_SUITE_LIKELY_FAULT,
			  "a file of tests did not load, or failed outside its tests" },
			{ "^Test Suites: (?!.*skipped).* \\d+ of \\d+ total$", FG_SUITE_CUT_SHORT,
			  "Jest stopped before its last file" },
			{ 0 },
		},
	.diagnose = diagnose,
	.rerun_options = rerun_options,
	.is_partial = is_partial,
};
