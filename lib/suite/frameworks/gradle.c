/* Gradle. The evidence comes from pipelines/lib/suite.gradle, which looks at every task. */
#include "suite/interface/command.h"

#include <stdlib.h>
#include <string.h>

#define EVIDENCE "gradle.json"

static const struct fg_suite_option_names options = {
	.valued = "-D --system-prop -P --project-prop -p --project-dir -g --gradle-user-home -I "
		  "--init-script -b --build-file -c --settings-file -x --exclude-task --tests "
		  "--console --warning-mode --max-workers --priority --include-build "
		  "--project-cache-dir -F --dependency-verification --configuration-cache-problems",
	.plain = "*",
	.dropped = "--tests --*fail-fast --rerun* --scan --console --configuration-cache "
		   "--refresh-dependencies",
};

static void prepare(struct fg_suite *suite)
{
	char *script = fg_suite_shipped("suite.gradle"), *evidence = fg_suite_path(suite, EVIDENCE);

	fg_suite_add_first(suite, "--init-script=%s", script);
	fg_suite_setenv(suite, "FLAKEGUARD_GRADLE_EVIDENCE", "%s", evidence);
	free(evidence);
	free(script);
}

struct evidence {
	long failed;
	const char *broken, *unfinished; /* the first such task, or "" */
};

/* clang-format off */
static const struct fg_schema evidence_schema = FG_SCHEMA(
	struct evidence,
	{ FG_KEY(struct evidence, failed, COUNT, REQUIRED) },
	{ FG_KEY(struct evidence, broken, TEXT, REQUIRED) },
	{ FG_KEY(struct evidence, unfinished, TEXT, REQUIRED) });
/* clang-format on */

static void diagnose(struct fg_suite *suite)
{
	struct evidence evidence;

	if (!fg_suite_read_evidence(suite, EVIDENCE, &evidence_schema, &evidence))
		return;
	if (*evidence.broken)
		fg_suite_diagnose(suite, FG_SUITE_SECOND_FAULT,
				  "%s failed, and not because of a test", evidence.broken);
	if (*evidence.unfinished)
		fg_suite_diagnose(suite, FG_SUITE_CUT_SHORT, "Gradle did not finish %s",
				  evidence.unfinished);
	fg_suite_diagnose_by_count(suite, evidence.failed);
}

/* A task writes its reports to test-results/TASK. */
static void add_failed_task(const char *report, fg_strings *tasks)
{
	static const char folder[] = "/test-results/";
	const char *name = strstr(report, folder);

	if (!name || !fg_suite_file_matches(report, "<failure\\b"))
		return;
	name += strlen(folder);
	char *task = fg_strndup(name, strcspn(name, "/"));

	if (name[strlen(task)] && *task != '-' && !fg_strings_have(tasks, task))
		fg_strings_add(tasks, task);
	free(task);
}

/* The rerun has only the tasks that failed: the user's may clean, or publish. */
static void rerun_options(const struct fg_suite *suite, fg_strings *kept)
{
	for (size_t i = 0; i < suite->reports.count; i++)
		add_failed_task(suite->reports.items[i], kept);
	fg_suite_split_arguments(suite, &options, kept, NULL);
}

static bool is_partial(const struct fg_suite *suite)
{
	fg_strings tasks = { 0 };
	bool partial = fg_suite_has_option(suite, "--tests");

	fg_suite_split_arguments(suite, &options, NULL, &tasks);
	for (size_t i = 0; i < tasks.count; i++)
		partial |= strchr(tasks.items[i], ':') != NULL;
	fg_strings_release(&tasks);
	return partial;
}

const struct fg_framework fg_gradle_framework = {
	.name = "gradle",
	.programs = (const char *const[]){ "gradle", "gradlew", NULL },
	.prepare = prepare,
	.diagnose = diagnose,
	.rerun_options = rerun_options,
	.is_partial = is_partial,
};
