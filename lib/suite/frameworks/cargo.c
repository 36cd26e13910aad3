/* cargo-nextest. The evidence is its exit status, which names the cause, and its summary. */
#include "suite/interface/command.h"

#include "io/files.h"

#include <stdlib.h>
#include <string.h>

#define TEST_RUN_FAILED 100

#define FILTERS "-E --filterset --filter-expr --partition"
#define STOPS "--fail-fast --no-fail-fast --ff --nff --max-fail"

/* The choice of packages and targets is kept, since it decides which features are built. */
static const struct fg_suite_option_names options = {
	.valued = FILTERS " -p --package --exclude --bin --example --test --bench -F --features -P "
			  "--profile --cargo-profile --target --*-dir --*-path --*-file --*-remap "
			  "--*-metadata --*-format --*-level --*-output --config -Z -j --*jobs "
			  "--test-threads --retries --flaky-result --max-fail --run-ignored "
			  "--no-tests --color --extract-to --platform-filter --show-progress "
			  "--max-progress-running --stress-* --message-format-version",
	.plain = "*",
	.dropped = FILTERS " " STOPS " --retries --flaky-result --failure-output --*status-level "
			   "--message-format* --color --stress-* --no-capture --nocapture",
};

static const struct fg_console_pattern console_patterns[] = {
	{ "^ +Summary \\[.*\\] +\\d+/\\d+ tests? run: ", FG_SUITE_CUT_SHORT,
	  "nextest stopped before its last test" },
	{ 0 },
};

/* A tool's settings rank below the project's, so a report that the project asks for stays. */
static void ask_for_a_report(struct fg_suite *suite)
{
	char *path = fg_suite_path(suite, "nextest.toml");
	const char *report = fg_suite_own_report(suite, "nextest.xml");
	char *text = fg_format("[profile.default.junit]\npath = '%s'\n", report);

	/* These cannot stand in a literal string of TOML. */
	if (!strpbrk(report, "'\n")) {
		fg_replace_file(path, text, strlen(text));
		fg_suite_add_last(suite, "--tool-config-file=flakeguard-suite:%s", path);
	}
	free(text);
	free(path);
}

static void prepare(struct fg_suite *suite)
{
	/* By default nextest stops at the first failure, so every flake would cost a second run. */
	if (!fg_suite_has_option(suite, STOPS " --no-run"))
		fg_suite_add_last(suite, "--no-fail-fast");
	ask_for_a_report(suite);
}

static void diagnose(struct fg_suite *suite)
{
	long ran = fg_suite_console_sum(suite, "^ +Summary \\[.*\\] +(\\d+) tests? run: ");
	long passed =
		fg_suite_console_sum(suite, "^ +Summary \\[.*\\] +\\d+ tests? run: (\\d+) passed");

	if (suite->status == TEST_RUN_FAILED && passed >= 0)
		fg_suite_diagnose_by_count(suite, ran - passed);
}

static void rerun_options(const struct fg_suite *suite, fg_strings *kept)
{
	fg_suite_split_arguments(suite, &options, kept, NULL);
	if (fg_suite_has_option(suite, "--ignored --include-ignored"))
		fg_strings_add(kept, "--run-ignored=all");
}

static bool is_partial(const struct fg_suite *suite)
{
	return fg_suite_has_unusual_operand(suite, &options, "") ||
	       fg_suite_has_option(suite, FILTERS
				   " -p --package --exclude --lib --bin --test --partition");
}

const struct fg_framework fg_cargo_framework = {
	.name = "cargo",
	.programs = (const char *const[]){ "cargo nextest run|r", "cargo +* nextest run|r", NULL },
	.prepare = prepare,
	.console_patterns = console_patterns,
	.diagnose = diagnose,
	.rerun_options = rerun_options,
	.is_partial = is_partial,
};
