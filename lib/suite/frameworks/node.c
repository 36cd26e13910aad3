/* node --test. A reporter counts the failures, and a hook watches the process of each file. */
#include "io/files.h"
#include "suite/frameworks/javascript.h"

#include <stdlib.h>
#include <string.h>

#define FILTERS "--test-name-pattern --test-skip-pattern --test-shard"

static const struct fg_suite_option_names names = {
	.valued = FILTERS
	" -r --require --import --loader --experimental-loader -C --conditions --env-file* "
	"--test-reporter* --test-concurrency --test-timeout --test-coverage-* --test-isolation "
	"--test-global-setup --disable-warning",
	.plain = "*",
	.dropped = FILTERS
	" --test --test-reporter* --watch* --experimental-test-coverage --test-coverage-* "
	"--test-update-snapshots --test-rerun-failures",
};

/* After the name of a script, --test is the script's own option. */
static bool recognises(const struct fg_suite *suite)
{
	const fg_strings *words = &suite->arguments;

	for (size_t i = 0; i < words->count && *words->items[i] == '-'; i++) {
		if (fg_equal(words->items[i], "--test"))
			return true;
		i += !strchr(words->items[i], '=') &&
		     fg_suite_word_matches(words->items[i], names.valued);
	}
	return false;
}

static void add_reporter(struct fg_suite *suite, const char *reporter, const char *destination)
{
	fg_suite_add_first(suite, "--test-reporter=%s", reporter);
	fg_suite_add_first(suite, "--test-reporter-destination=%s", destination);
}

/* Node pairs reporters with destinations by their order, and a lone reporter needs none. */
static void prepare(struct fg_suite *suite)
{
	bool has_reporter = fg_suite_has_option(suite, "--test-reporter");

	/* With no process for each file, the tests' own exit status cannot be watched. */
	if (strstr(fg_suite_getenv(suite, "NODE_OPTIONS"), "--test-reporter") ||
	    fg_suite_has_option(
		    suite,
		    "--test-isolation --experimental-test-isolation --experimental-*config-file"))
		return;
	char *hook = fg_javascript_hook(suite);

	fg_javascript_preload(suite);
	add_reporter(suite, hook, "stdout");
	if (!has_reporter) {
		fg_suite_setenv(suite, "FLAKEGUARD_DEFAULT_REPORTER", "1");
		add_reporter(suite, "junit", fg_suite_own_report(suite, "report.xml"));
	} else if (!fg_suite_has_option(suite, "--test-reporter-destination")) {
		fg_suite_add_first(suite, "--test-reporter-destination=stdout");
	}
	free(hook);
}

/* What the hook wrote in the process of one test file. */
struct file_facts {
	const char *doubt;
};

/* clang-format off */
static const struct fg_schema file_facts_schema = FG_SCHEMA(
	struct file_facts,
	{ FG_KEY(struct file_facts, doubt, TEXT, REQUIRED) });
/* clang-format on */

static void check_files(struct fg_suite *suite)
{
	fg_strings files = { 0 };

	fg_list_folder(suite->scratch, &files);
	for (size_t i = 0; i < files.count; i++) {
		if (!fg_starts_with(files.items[i], "file-"))
			continue;
		struct file_facts facts;

		if (!fg_suite_read_evidence(suite, files.items[i], &file_facts_schema, &facts))
			fg_suite_diagnose(suite, FG_SUITE_LIKELY_FAULT,
					  "the process of a file of tests was killed");
		else if (*facts.doubt)
			fg_suite_diagnose(suite, FG_SUITE_LIKELY_FAULT, "%.200s", facts.doubt);
	}
	fg_strings_release(&files);
}

static void diagnose(struct fg_suite *suite)
{
	if (fg_javascript_diagnose(suite, 0))
		check_files(suite);
}

static void rerun_options(const struct fg_suite *suite, fg_strings *kept)
{
	fg_javascript_keep_all(suite, &names, kept);
}

static bool is_partial(const struct fg_suite *suite)
{
	return fg_javascript_is_partial(suite, &names, 0, FILTERS " --test-only");
}

const struct fg_framework fg_node_framework = {
	.name = "node",
	.programs = (const char *const[]){ "node", NULL },
	.recognises = recognises,
	.prepare = prepare,
	.diagnose = diagnose,
	.rerun_options = rerun_options,
	.is_partial = is_partial,
};
