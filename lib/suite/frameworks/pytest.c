/* pytest, whose evidence comes from the plugin pipelines/lib/flakeguard_evidence.py. */
#include "suite/interface/command.h"

#include "io/files.h"

#include <stdlib.h>
#include <string.h>

#define PLUGIN "flakeguard_evidence"
#define EVIDENCE "pytest.json"

/* Both variables are in the environment, so that a container gets neither or both. */
static void prepare(struct fg_suite *suite)
{
	char *shipped = fg_suite_shipped(PLUGIN ".py"), *copy = fg_suite_path(suite, PLUGIN ".py");
	struct fg_buf text = { 0 };

	if (!strchr(suite->scratch, ':')) {
		fg_read_file(shipped, &text);
		fg_replace_file(copy, text.data, text.length);
		fg_suite_extend_env(suite, "PYTHONPATH", ":", suite->scratch);
		fg_suite_extend_env(suite, "PYTEST_PLUGINS", ",", PLUGIN);
		fg_suite_own_report(suite, "pytest.xml");
	}
	fg_buf_release(&text);
	free(shipped);
	free(copy);
}

/* What the plugin writes. */
struct evidence {
	/* Each names the test, plugin or option that was seen to do this, or is "". */
	const char *not_collected, *raised, *status_set_by, *check_left_out, *skipped_for_failure,
		*skipped_after_failure, *failed_twice, *worker_crashed, *judging_hook;

	bool ended, stopped;
	long failed, not_run;
	double other_failures; /* pytest's count of failures less the plugin's, so it may be
				  negative */

	/* How pytest understood its command. */
	fg_text_list operands;
	const char *rootdir, *inifile;
	bool coverage;
};

/* clang-format off */
static const struct fg_schema evidence_schema = FG_SCHEMA(
	struct evidence,
	{ FG_KEY(struct evidence, not_collected, TEXT, REQUIRED) },
	{ FG_KEY(struct evidence, raised, TEXT, REQUIRED) },
	{ FG_KEY(struct evidence, status_set_by, TEXT, REQUIRED) },
	{ FG_KEY(struct evidence, check_left_out, TEXT, REQUIRED) },
	{ FG_KEY(struct evidence, skipped_for_failure, TEXT, REQUIRED) },
	{ FG_KEY(struct evidence, skipped_after_failure, TEXT, REQUIRED) },
	{ FG_KEY(struct evidence, failed_twice, TEXT, REQUIRED) },
	{ FG_KEY(struct evidence, worker_crashed, TEXT, REQUIRED) },
	{ FG_KEY(struct evidence, judging_hook, TEXT, REQUIRED) },
	{ FG_KEY(struct evidence, ended, FLAG, REQUIRED) },
	{ FG_KEY(struct evidence, stopped, FLAG, REQUIRED) },
	{ FG_KEY(struct evidence, failed, COUNT, REQUIRED) },
	{ FG_KEY(struct evidence, not_run, COUNT, REQUIRED) },
	{ FG_KEY(struct evidence, other_failures, REAL, REQUIRED) },
	{ FG_KEY(struct evidence, operands, TEXTS, REQUIRED) },
	{ FG_KEY(struct evidence, rootdir, TEXT, REQUIRED) },
	{ FG_KEY(struct evidence, inifile, TEXT, REQUIRED) },
	{ FG_KEY(struct evidence, coverage, FLAG, REQUIRED) });
/* clang-format on */

static void diagnose_notes(struct fg_suite *suite, const struct evidence *seen)
{
	const struct {
		const char *name;
		enum fg_suite_diagnosis diagnosis;
		const char *why;
	} notes[] = {
		{ seen->not_collected, FG_SUITE_SECOND_FAULT, "pytest could not collect %s" },
		{ seen->raised, FG_SUITE_LIKELY_FAULT, "%s was raised after the tests had run" },
		{ seen->status_set_by, FG_SUITE_LIKELY_FAULT, "%s set pytest's exit status" },
		{ seen->check_left_out, FG_SUITE_CUT_SHORT,
		  "with %s, a failed test hides a check" },
		{ seen->skipped_for_failure, FG_SUITE_CUT_SHORT,
		  "%s was skipped because a test failed" },
		{ seen->skipped_after_failure, FG_SUITE_UNCERTAIN,
		  "%s skipped itself after a test failed" },
		{ seen->failed_twice, FG_SUITE_UNCERTAIN, "%s failed in its teardown too" },
		{ seen->worker_crashed, FG_SUITE_UNCERTAIN, "an xdist worker crashed: %s" },
		{ seen->judging_hook, FG_SUITE_UNCERTAIN,
		  "%s may check more when every test passes" },
	};

	for (size_t i = 0; i < FG_LENGTH(notes); i++)
		if (*notes[i].name)
			fg_suite_diagnose(suite, notes[i].diagnosis, notes[i].why, notes[i].name);
}

static void diagnose(struct fg_suite *suite)
{
	struct evidence seen;

	if (!fg_suite_read_evidence(suite, EVIDENCE, &evidence_schema, &seen))
		return;
	diagnose_notes(suite, &seen);
	if (seen.stopped && seen.failed)
		fg_suite_diagnose(suite, FG_SUITE_CUT_SHORT,
				  "pytest was told to stop early, and left %ld test%s unrun",
				  seen.not_run, fg_plural(seen.not_run));
	else if (seen.not_run)
		fg_suite_diagnose(suite, FG_SUITE_UNCERTAIN, "%ld test%s did not finish",
				  seen.not_run, fg_plural(seen.not_run));
	/* The lines that a failed test did not reach may be all that the coverage lacks. */
	if (seen.other_failures > 0)
		fg_suite_diagnose(
			suite, FG_SUITE_LIKELY_FAULT, "%s",
			seen.coverage
				? "the coverage is below its floor, or a plugin failed the run"
				: "a plugin failed the run");
	if (suite->status == 1 && seen.ended)
		fg_suite_diagnose_by_count(suite, seen.failed);
}

static const struct fg_suite_option_names option_names = {
	.valued = "-c -k -m -n -o -p -r -W --basetemp --confcutdir --config-file --cov-config "
		  "--deselect --ignore --ignore-glob --junitxml --junit-xml --rootdir --html "
		  "--log-file --alluredir --report-log --json-report-file --ctrf --durations-path",
	.plain = "-q* -v* -s -x* -l -n?* -r?* --strict* --lf --ff --nf --sw --pyargs --pdb",
	/*
	 * Those that write the run's own files, share out its tests, retry, or wait for a person.
	 */
	.dropped =
		"--junitxml --junit-xml --html --self-contained-html --log-file --alluredir "
		"--clean-alluredir --report-log --json-report* --ctrf --basetemp "
		"-n* --numprocesses --maxprocesses --dist --tx --splits --group --store-durations "
		"--shard-id --num-shards --test-group* --reruns* --only-rerun "
		"--lf --last-failed* --lfnf --sw* --stepwise* --pyargs --pdb --trace",
};

/* Only pytest knows whether the word after a project's own option is its value or a path. */
static void leave_out_operands(fg_strings *words, fg_text_list operands)
{
	size_t at = words->count;

	for (size_t i = operands.count; i > 0 && at--;) {
		if (!fg_equal(words->items[at], operands.items[i - 1]))
			continue;
		/* An option of the same spelling has the word just before it. */
		if (at && fg_suite_word_matches(words->items[at - 1], "--cov") &&
		    !strchr(words->items[at - 1], '='))
			continue;
		free(words->items[at]);
		memmove((void *)(words->items + at), (void *)(words->items + at + 1),
			(--words->count - at) * sizeof(*words->items));
		i--;
	}
}

static void rerun_options(const struct fg_suite *suite, fg_strings *kept)
{
	cJSON *json = fg_suite_read_json(suite, EVIDENCE);
	struct evidence seen;
	struct fg_suite rest = { 0 };
	struct fg_suite_option_names names = option_names;

	/* A wrong key reads as empty here, and diagnose() has already reported it. */
	fg_schema_read(&evidence_schema, json, &seen, &rest.arena);
	for (size_t i = 0; i < suite->arguments.count; i++)
		fg_strings_add(&rest.arguments, suite->arguments.items[i]);
	leave_out_operands(&rest.arguments, seen.operands);
	names.has_no_operands = json != NULL;
	fg_suite_split_arguments(&rest, &names, kept, NULL);
	/* These two depend on the paths, which a rerun does not have. */
	if (*seen.rootdir)
		FG_PUSH(*kept, fg_format("--rootdir=%s", seen.rootdir));
	if (*seen.inifile) {
		fg_strings_add(kept, "-c");
		fg_strings_add(kept, seen.inifile);
	}
	/* One test's coverage must not replace the suite's. */
	if (seen.coverage)
		fg_strings_add(kept, "--no-cov");
	fg_suite_release(&rest);
	cJSON_Delete(json);
}

/* A folder does not make the run partial, nor does -m: many projects run their whole suite so. */
static bool is_partial(const struct fg_suite *suite)
{
	fg_strings operands = { 0 };
	bool partial = fg_suite_has_option(suite, "-k* --lf --last-failed --sw --stepwise --splits "
						  "--num-shards --test-group-count");

	fg_suite_split_arguments(suite, &option_names, NULL, &operands);
	for (size_t i = 0; i < operands.count; i++)
		partial |= !fg_is_folder(operands.items[i]);
	fg_strings_release(&operands);
	return partial;
}

static bool recognises(const struct fg_suite *suite)
{
	return !fg_suite_program_is_wrapper(suite, "PYTHONPATH");
}

const struct fg_framework fg_pytest_framework = {
	.name = "pytest",
	.programs = (const char *const[]){ "pytest", "py.test", "pytest-3", NULL },
	.recognises = recognises,
	.prepare = prepare,
	.diagnose = diagnose,
	.rerun_options = rerun_options,
	.is_partial = is_partial,
};
