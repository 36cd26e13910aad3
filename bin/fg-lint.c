#include "config/options.h"
#include "git/changeset.h"
#include "lint/formats.h"
#include "lint/inputs.h"
#include "review/history.h"
#include "review/reruns.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

static struct fg_lint_session session;
static fg_strings test_paths, disabled, reruns, histories;
static const char *base, *review_step, *format_name = "text", *fail_on = "never";
static bool staged, json, findings_only, no_flaky;

static const struct fg_option options[] = {
	FG_OPTION(FLAG, "staged", &staged, NULL, "check what is about to be committed"),
	FG_OPTION(TEXT, "base", &base, "REF", "check the commits since HEAD left REF"),
	FG_OPTION(TEXT, "format", &format_name, "NAME", "text, json, sarif or github"),
	FG_OPTION(FLAG, "json", &json, NULL, "the same as --format json"),
	FG_SETTING(TEXT, "fail-on", &fail_on, "SEVERITY",
		   "exit 1 from info, low, medium, high or critical up"),
	FG_SETTING(LIST, "disable-rule", &disabled, "RULE", "switch a rule off"),
	FG_SETTING(LIST, "test-path", &test_paths, "GLOB",
		   "where the tests are; with ! before it, where they are not"),
	/* Only fg-review acts on this. A pipeline's settings are read and checked by its stages. */
	FG_SETTING(FLAG, "no-flaky", &no_flaky, NULL, NULL),
	FG_OPTION(FLAG, "tests", &session.list_tests, NULL,
		  "list the new and edited tests instead"),
	FG_OPTION(FLAG, "findings", &findings_only, NULL,
		  "read finding records, and only print them"),
	FG_OPTION(TEXT, "review", &review_step, "STEP",
		  "do a step of fg-review: config, plan, rank or count"),
	FG_OPTION(LIST, "reruns", &reruns, "FILE", "for that, tests to rerun or their results"),
	FG_OPTION(LIST, "history", &histories, "FILE", "for that, the output of fg-classify"),
	{ 0 }
};

static struct fg_command command = {
	.name = "fg-lint",
	.operands = "[FILE|FOLDER...]",
	.summary = "Find what will make a test flaky, in a diff or in whole files.",
	.example = "git diff main | fg-lint --fail-on medium",
	.options = options,
};

static void disable_rule(const char *name)
{
	const struct fg_lint_rule *rule;
	struct fg_buf known = { 0 };

	for (size_t i = 0; (rule = fg_linter_rule(session.linter, i)); i++) {
		if (!strcasecmp(name, rule->name))
			break;
		fg_buf_addf(&known, "%s%s", i ? ", " : "", rule->name);
	}
	if (!rule)
		fg_usage_error("disable-rule: no rule is called '%s'; there are %s", name,
			       fg_buf_text(&known));
	fg_strings_add(&session.disabled, rule->name);
	fg_buf_release(&known);
}

static void apply_settings(void)
{
	for (size_t i = 0; i < disabled.count; i++)
		for (char *name = strtok(disabled.items[i], ", "); name; name = strtok(NULL, ", "))
			disable_rule(name);
	for (size_t i = 0; i < test_paths.count; i++)
		for (char *glob = strtok(test_paths.items[i], ","); glob; glob = strtok(NULL, ","))
			fg_test_paths_add(&session.project.test_paths, fg_trim(glob));
}

static int failing_severity(void)
{
	int severity = strcasecmp(fail_on, "never") ? fg_severity_named(fail_on) : INT_MAX;

	if (severity < 0)
		fg_usage_error("bad value '%s' for fail-on: expected info, low, medium, high, "
			       "critical or never",
			       fail_on);
	return severity;
}

static const struct fg_lint_format *chosen_format(void)
{
	const struct fg_lint_format *format = fg_lint_format(format_name);

	if (!format)
		fg_usage_error("bad value '%s' for --format: expected text, json, sarif or github",
			       format_name);
	if (!json && !session.list_tests)
		return format;
	if (!fg_equal(format->name, "text") && !fg_equal(format->name, "json"))
		fg_usage_error("--json and --tests print JSON lines, not %s", format->name);
	return fg_lint_format("json");
}

static void read_findings(const char *const *paths)
{
	struct fg_jsonl in;

	fg_jsonl_open(&in, paths);
	for (cJSON *record; (record = fg_jsonl_next(&in));) {
		if (!fg_json_is(record, "kind", "finding")) {
			cJSON_Delete(record);
			continue;
		}
		FG_PUSH(session.records, record);
		if (fg_severity_of_finding(record) < 0 || fg_json_count(record, "line") < 1 ||
		    !*fg_json_text(record, "file") || !*fg_json_text(record, "rule") ||
		    !*fg_json_text(record, "message"))
			fg_lines_die(&in.lines, "a finding needs a rule, a file, a line, a message "
						"and a severity from info to critical");
	}
}

static void read_input(const struct fg_args *args)
{
	if (staged + (base != NULL) + (args->count || findings_only) > 1)
		fg_usage_error("give only one of --staged, --base, --findings and files");
	if (findings_only && session.list_tests)
		fg_usage_error("give only one of --findings and --tests");
	if (staged)
		fg_lint_check_staged(&session);
	else if (base)
		fg_lint_check_since(&session, base);
	else if (!args->count && isatty(STDIN_FILENO))
		fg_usage_error("give a diff on standard input, --staged, --base REF or files");
	else if (findings_only)
		read_findings(fg_input_paths(args));
	else
		for (const char *const *path = fg_input_paths(args); *path; path++)
			fg_lint_check_operand(&session, *path);
}

/* With no output, the user could not tell clean tests from none being found. */
static void summarise(const struct fg_args *args)
{
	long count = (long)session.records.count;

	if (findings_only || session.list_tests)
		return;
	if (args->count && !session.files)
		fg_warn("found no test files to check; --test-path says where they are");
	else if (isatty(STDERR_FILENO))
		fg_warn("%ld finding%s in %ld test file%s", count, fg_plural(count), session.files,
			fg_plural(session.files));
}

/*
 * A change must not choose the settings of its own review: it could switch off the rule it breaks.
 */
static int print_old_settings(const struct fg_args *args)
{
	struct fg_changeset change;
	struct fg_buf old = { 0 };

	if (args->count != 1 || staged == (base != NULL) || (base && !fg_git_is_hash(base)))
		fg_usage_error("--review config needs a file, and either --staged or --base HASH");
	fg_changeset_init(&change);
	fg_changeset_read_commits(&change, base);
	bool edited = fg_changeset_alters(&change, args->operands[0]);

	if (edited)
		fg_changeset_old_contents(&change, args->operands[0], &old);
	fg_changeset_release(&change);

	fwrite(fg_buf_text(&old), 1, old.length, stdout);
	fg_buf_release(&old);
	return edited ? FG_EXIT_OK : FG_EXIT_NO;
}

/* Ends the list with NULL, as readers of several files expect. */
static const char *const *as_paths(fg_strings *files)
{
	FG_PUSH(*files, NULL);
	return (const char *const *)files->items;
}

static int do_review_step(const struct fg_args *args)
{
	struct fg_review review = { 0 };

	if (fg_equal(review_step, "config"))
		return print_old_settings(args);
	if (fg_equal(review_step, "count")) {
		fg_review_print_rerun_counts(fg_input_paths(args));
	} else if (fg_equal(review_step, "plan")) {
		fg_review_read(&review, fg_input_paths(args), &session.disabled);
		fg_review_plan_reruns(&review, as_paths(&reruns), session.project.here);
	} else if (fg_equal(review_step, "rank")) {
		fg_review_read(&review, fg_input_paths(args), &session.disabled);
		if (reruns.count)
			fg_review_add_reruns(&review, as_paths(&reruns));
		fg_review_add_history(&review, as_paths(&histories));
		fg_review_print(&review);
	} else {
		fg_usage_error("bad value '%s' for --review: expected config, plan, rank or count",
			       review_step);
	}
	fg_review_release(&review);
	return FG_EXIT_OK;
}

int main(int argc, char **argv)
{
	fg_program = command.name;
	fg_lint_session_open(&session);
	command.usual_config = fg_project_from_here(&session.project, FG_CONFIG_PATH);
	struct fg_args args = fg_parse_command(&command, argc, argv);
	const struct fg_lint_format *format = chosen_format();
	int failing = failing_severity(), status = FG_EXIT_OK;

	apply_settings();
	if (review_step) {
		status = do_review_step(&args);
		fg_lint_session_release(&session);
		return fg_finish(status);
	}
	if (reruns.count || histories.count)
		fg_usage_error("--reruns and --history need --review");
	read_input(&args);
	format->print(&session);
	for (size_t i = 0; i < session.records.count; i++)
		if (fg_severity_of_finding(session.records.items[i]) >= failing)
			status = FG_EXIT_NO;
	status = fg_finish(status);
	summarise(&args);
	fg_lint_session_release(&session);
	return status;
}
