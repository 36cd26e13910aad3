/* RSpec. The evidence comes from pipelines/lib/suite-rspec.rb, which watches the process end. */
#include "suite/interface/command.h"

#include <stdlib.h>
#include <string.h>

#define EVIDENCE "rspec.json"

static const struct fg_suite_option_names options = {
	.valued = "-I -r --require -O --options --order --seed -f --format -o --out -t --tag -e "
		  "--example -E --example-matches -P --pattern --exclude-pattern --default-path "
		  "--deprecation-out --failure-exit-code --error-exit-code --drb-port",
	.plain = "--no-* --color --force-color --fail-fast --only-failures --next-failure -n -b "
		 "--backtrace -w --warnings -I?* -r?* -f?* -t?*",
	.dropped = "-f* --format -o --out --deprecation-out -e --example -E --example-matches "
		   "--only-failures -n --next-failure --fail-fast -p --profile --color "
		   "--force-color --failure-exit-code",
};

static const struct fg_console_pattern console_patterns[] = {
	{ "^\\d+ examples?, \\d+ failures?.*, \\d+ errors? occurred outside of examples",
	  FG_SUITE_SECOND_FAULT, "an error occurred outside the examples" },
	{ 0 },
};

/* RUBYOPT is read before .rspec, so the hook's exit handler is the last to run. */
static void prepare(struct fg_suite *suite)
{
	char *hook = fg_suite_shipped("suite-rspec.rb"), *flag = fg_format("-r%s", hook);
	char *evidence = fg_suite_path(suite, EVIDENCE);

	/* RUBYOPT has no way to quote a space. */
	if (!strpbrk(hook, " \t\n")) {
		fg_suite_extend_env(suite, "RUBYOPT", " ", flag);
		fg_suite_setenv(suite, "FLAKEGUARD_RSPEC_EVIDENCE", "%s", evidence);
		fg_suite_setenv(suite, "FLAKEGUARD_RSPEC_PROCESS", "%s", "");
	}
	free(evidence);
	free(flag);
	free(hook);
}

struct evidence {
	long failed;
	bool error_outside, other_exit, unfinished, coverage_floor;
};

/* clang-format off */
static const struct fg_schema evidence_schema = FG_SCHEMA(
	struct evidence,
	{ FG_KEY(struct evidence, failed, COUNT, REQUIRED) },
	{ FG_KEY(struct evidence, error_outside, FLAG, REQUIRED) },
	{ FG_KEY(struct evidence, other_exit, FLAG, REQUIRED) },
	{ FG_KEY(struct evidence, unfinished, FLAG, REQUIRED) },
	{ FG_KEY(struct evidence, coverage_floor, FLAG, REQUIRED) });
/* clang-format on */

static void diagnose(struct fg_suite *suite)
{
	struct evidence evidence;

	if (!fg_suite_read_evidence(suite, EVIDENCE, &evidence_schema, &evidence))
		return;

	if (evidence.error_outside)
		fg_suite_diagnose(suite, FG_SUITE_SECOND_FAULT,
				  "an error occurred outside the examples");
	if (evidence.other_exit)
		fg_suite_diagnose(suite, FG_SUITE_SECOND_FAULT,
				  "an example or an exit handler ended the process");
	if (evidence.unfinished)
		fg_suite_diagnose(suite, FG_SUITE_CUT_SHORT,
				  "RSpec stopped before its last example");
	if (evidence.coverage_floor)
		fg_suite_diagnose(suite, FG_SUITE_CUT_SHORT,
				  "SimpleCov checks its floor only when every example passes");
	fg_suite_diagnose_by_count(suite, evidence.failed);
}

static void rerun_options(const struct fg_suite *suite, fg_strings *kept)
{
	fg_suite_split_arguments(suite, &options, kept, NULL);
}

static bool is_partial(const struct fg_suite *suite)
{
	return fg_suite_has_unusual_operand(suite, &options, "spec spec/ ./spec") ||
	       fg_suite_has_option(suite, "-e --example -E --example-matches -t --tag -P --pattern "
					  "--exclude-pattern --only-failures -n --next-failure");
}

const struct fg_framework fg_rspec_framework = {
	.name = "rspec",
	.programs = (const char *const[]){ "rspec", NULL },
	.prepare = prepare,
	.console_patterns = console_patterns,
	.diagnose = diagnose,
	.rerun_options = rerun_options,
	.is_partial = is_partial,
};
