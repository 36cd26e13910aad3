/* pytest, whose evidence comes from the plugin pipelines/lib/flakeguard_evidence.py. */
#include "suite/framework.h"

#include "io/files.h"
#include "suite/arguments.h"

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

static void answer_for_notes(struct fg_suite *suite, const cJSON *seen)
{
	static const struct {
		const char *key;
		enum fg_suite_diagnosis account;
		const char *why;
	} notes[] = {
		{ "not_collected", FG_SUITE_SECOND_FAULT, "pytest could not collect %s" },
		{ "raised", FG_SUITE_LIKELY_FAULT, "%s was raised after the tests had run" },
		{ "status_set_by", FG_SUITE_LIKELY_FAULT, "%s set pytest's exit status" },
		{ "check_left_out", FG_SUITE_CUT_SHORT, "with %s, a failed test hides a check" },
		{ "skipped_for_failure", FG_SUITE_CUT_SHORT,
		  "%s was skipped because a test failed" },
		{ "skipped_after_failure", FG_SUITE_UNCERTAIN,
		  "%s skipped itself after a test failed" },
		{ "failed_twice", FG_SUITE_UNCERTAIN, "%s failed in its teardown too" },
		{ "worker_crashed", FG_SUITE_UNCERTAIN, "an xdist worker crashed: %s" },
		{ "judging_hook", FG_SUITE_UNCERTAIN, "%s may check more when every test passes" },
	};

	for (size_t i = 0; i < FG_LENGTH(notes); i++)
		if (*fg_json_text(seen, notes[i].key))
			fg_suite_answer(suite, notes[i].account, notes[i].why,
					fg_json_text(seen, notes[i].key));
}

static void account(struct fg_suite *suite)
{
	cJSON *seen = fg_suite_read_json(suite, EVIDENCE);
	long not_run = fg_json_count(seen, "not_run");

	answer_for_notes(suite, seen);
	if (fg_json_flag(seen, "stopped") && fg_json_count(seen, "failed"))
		fg_suite_answer(suite, FG_SUITE_CUT_SHORT,
				"pytest was told to stop early, and left %ld test%s unrun", not_run,
				fg_plural(not_run));
	else if (not_run)
		fg_suite_answer(suite, FG_SUITE_UNCERTAIN, "%ld test%s did not finish", not_run,
				fg_plural(not_run));
	/* The lines that a failed test did not reach may be all that the coverage lacks. */
	if (fg_json_count(seen, "other_failures") > 0)
		fg_suite_answer(
			suite, FG_SUITE_LIKELY_FAULT, "%s",
			fg_json_flag(seen, "coverage")
				? "the coverage is below its floor, or a plugin failed the run"
				: "a plugin failed the run");
	if (suite->status == 1 && fg_json_flag(seen, "ended"))
		fg_suite_answer_by_count(suite, fg_json_count(seen, "failed"));
	cJSON_Delete(seen);
}

static const struct fg_option_names option_names = {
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
static void leave_out_operands(fg_strings *words, const cJSON *operands)
{
	size_t at = words->count;

	for (int i = cJSON_GetArraySize(operands); i > 0 && at--;) {
		if (!fg_equal(words->items[at],
			      fg_json_string(cJSON_GetArrayItem(operands, i - 1))))
			continue;
		/* An option of the same spelling has the word just before it. */
		if (at && fg_word_matches(words->items[at - 1], "--cov") &&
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
	cJSON *seen = fg_suite_read_json(suite, EVIDENCE);
	struct fg_suite rest = { 0 };
	struct fg_option_names names = option_names;

	for (size_t i = 0; i < suite->arguments.count; i++)
		fg_strings_add(&rest.arguments, suite->arguments.items[i]);
	leave_out_operands(&rest.arguments, fg_json_get(seen, "operands"));
	names.has_no_operands = seen != NULL;
	fg_suite_keep_options(&rest, &names, kept, NULL);
	/* These two depend on the paths, which a rerun does not have. */
	if (*fg_json_text(seen, "rootdir"))
		FG_PUSH(*kept, fg_format("--rootdir=%s", fg_json_text(seen, "rootdir")));
	if (*fg_json_text(seen, "inifile")) {
		fg_strings_add(kept, "-c");
		fg_strings_add(kept, fg_json_text(seen, "inifile"));
	}
	/* One test's coverage must not replace the suite's. */
	if (fg_json_flag(seen, "coverage"))
		fg_strings_add(kept, "--no-cov");
	fg_suite_release(&rest);
	cJSON_Delete(seen);
}

/* A folder is no sign, nor is -m: that is how many projects run their whole suite. */
static bool is_partial(const struct fg_suite *suite)
{
	fg_strings operands = { 0 };
	bool partial = fg_suite_has_option(suite, "-k* --lf --last-failed --sw --stepwise");

	fg_suite_keep_options(suite, &option_names, NULL, &operands);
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
	.account = account,
	.rerun_options = rerun_options,
	.is_partial = is_partial,
};
