#include "scan/hooks.h"

#include "io/files.h"
#include "suite/frameworks/javascript.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* A shuffle stands in for the reverse order where a framework has none. */
static long shuffle_seed(const struct fg_scan_conditions *conditions)
{
	return labs(conditions->order);
}

static void copy_hook(const struct fg_suite *suite, const char *name, const char *as)
{
	char *from = fg_suite_shipped(name), *to = fg_suite_path(suite, as);
	struct fg_buf text = { 0 };

	fg_read_file(from, &text);
	fg_replace_file(to, text.data, text.length);
	chmod(to, 0700);
	fg_buf_release(&text);
	free(from);
	free(to);
}

static void hook_pytest(struct fg_suite *suite, const struct fg_scan_conditions *conditions)
{
	(void)conditions;
	copy_hook(suite, "flakeguard_scan.py", "flakeguard_scan.py");
	copy_hook(suite, "flakeguard_repeat.py", "flakeguard_repeat.py");
	fg_suite_extend_env(suite, "PYTHONPATH", ":", suite->scratch);
	fg_suite_extend_env(suite, "PYTEST_PLUGINS", ",", "flakeguard_scan");
}

static void hook_javascript(struct fg_suite *suite, const struct fg_scan_conditions *conditions)
{
	char *hook = fg_suite_shipped("scan.cjs");

	(void)conditions;
	fg_javascript_require(suite, hook);
	free(hook);
}

static void hook_rspec(struct fg_suite *suite, const struct fg_scan_conditions *conditions)
{
	char *hook = fg_suite_shipped("scan-rspec.rb");
	struct fg_buf option = { 0 };

	(void)conditions;
	fg_buf_adds(&option, "--require ");
	fg_buf_add_shell_word(&option, hook);
	fg_suite_extend_env(suite, "SPEC_OPTS", " ", option.data);
	fg_buf_release(&option);
	free(hook);
}

/* Any -count keeps Go from replaying its cache. */
static void adjust_go(struct fg_suite *suite, const struct fg_scan_conditions *conditions)
{
	bool direct = suite->program && fg_equal(suite->program, "go test");
	void (*add)(struct fg_suite *, const char *, ...) =
		fg_suite_has_option(suite, "-args --args") ? fg_suite_add_first : fg_suite_add_last;
	fg_strings flags = { 0 };

	FG_PUSH(flags, fg_format("-count=%ld", FG_MAX(conditions->under.repeat, 1)));
	fg_strings_add(&flags, "-failfast=false");
	if (conditions->order)
		FG_PUSH(flags, fg_format("-shuffle=%ld", shuffle_seed(conditions)));
	if (direct)
		fg_suite_add_first(suite, "-json");
	for (size_t i = 0; i < flags.count; i++)
		if (direct)
			add(suite, "%s", flags.items[i]);
		else
			fg_suite_extend_env(suite, "GOFLAGS", " ", flags.items[i]);
	fg_strings_release(&flags);
}

static void adjust_ctest(struct fg_suite *suite, const struct fg_scan_conditions *conditions)
{
	if (conditions->order)
		fg_suite_add_last(suite, "--schedule-random");
}

static void adjust_prove(struct fg_suite *suite, const struct fg_scan_conditions *conditions)
{
	fg_suite_add_first(suite, "--verbose");
	if (conditions->order)
		fg_suite_add_first(suite, "--%s", conditions->order > 0 ? "shuffle" : "reverse");
}

/* JUnit 5 keeps the order of a class that asks for one. */
static void adjust_junit(struct fg_suite *suite, const struct fg_scan_conditions *conditions)
{
	char *options = fg_format(
		"-Djunit.jupiter.testmethod.order.default=org.junit.jupiter.api.MethodOrderer$Random "
		"-Djunit.jupiter.testclass.order.default=org.junit.jupiter.api.ClassOrderer$Random "
		"-Djunit.jupiter.execution.order.random.seed=%ld",
		shuffle_seed(conditions));

	if (conditions->order)
		fg_suite_extend_env(suite, "JAVA_TOOL_OPTIONS", " ", options);
	free(options);
}

static void adjust_maven(struct fg_suite *suite, const struct fg_scan_conditions *conditions)
{
	adjust_junit(suite, conditions);
	fg_suite_add_last(suite, "-Dmaven.test.failure.ignore=true");
	if (!conditions->order)
		return;
	fg_suite_add_last(suite, "-Dsurefire.runOrder=%s",
			  conditions->order > 0 ? "random" : "reversealphabetical");
	fg_suite_add_last(suite, "-Dsurefire.runOrder.random.seed=%ld", shuffle_seed(conditions));
}

static void adjust_gradle(struct fg_suite *suite, const struct fg_scan_conditions *conditions)
{
	adjust_junit(suite, conditions);
	fg_suite_add_last(suite, "--continue");
	fg_suite_add_last(suite, "--rerun-tasks");
}

/* The command may start any framework, so each gets its hook. */
static void hook_all(struct fg_suite *suite, const struct fg_scan_conditions *conditions)
{
	hook_pytest(suite, conditions);
	hook_javascript(suite, conditions);
	hook_rspec(suite, conditions);
	if (fg_exists("go.mod")) {
		adjust_go(suite, conditions);
		copy_hook(suite, "scan-go", "bin/go");
	}
	if (fg_exists("Cargo.toml"))
		copy_hook(suite, "scan-cargo", "bin/cargo");
	fg_suite_setenv(suite, "PATH", "%s/bin:%s", suite->scratch, fg_suite_getenv(suite, "PATH"));
}

/*
 * Node gets no seed: its workers would all draw the same numbers, and so the same names for their
 * files. Go, Java and Rust have no seed to set, and libfaketime is lost on Go and stalls Java.
 */
enum {
	ANY = FG_SCAN_ZONE | FG_SCAN_LOAD,
	SCRIPT = ANY | FG_SCAN_SEED | FG_SCAN_CLOCK,
	NODE = ANY | FG_SCAN_CLOCK
};

static const struct fg_scan_framework frameworks[] = {
	{ "pytest", SCRIPT | FG_SCAN_ORDER | FG_SCAN_REPEAT, NULL, hook_pytest },
	{ "go", ANY | FG_SCAN_ORDER | FG_SCAN_REPEAT, "subtests", adjust_go },
	{ "jest", NODE | FG_SCAN_ORDER | FG_SCAN_REPEAT, NULL, hook_javascript },
	{ "vitest", NODE | FG_SCAN_ORDER | FG_SCAN_REPEAT, NULL, hook_javascript },
	{ "mocha", NODE | FG_SCAN_ORDER | FG_SCAN_REPEAT, NULL, hook_javascript },
	{ "node", NODE, NULL, NULL },
	{ "playwright", ANY, NULL, NULL },
	{ "rspec", SCRIPT | FG_SCAN_ORDER | FG_SCAN_REPEAT, NULL, hook_rspec },
	{ "ctest", SCRIPT | FG_SCAN_ORDER, "the cases within a test program", adjust_ctest },
	{ "prove", SCRIPT | FG_SCAN_ORDER, "the tests within a file", adjust_prove },
	{ "maven", ANY | FG_SCAN_ORDER, "the methods of JUnit 4 and TestNG", adjust_maven },
	{ "gradle", ANY | FG_SCAN_ORDER, "the tests of JUnit 4 and TestNG", adjust_gradle },
	{ "cargo", NODE, NULL, NULL },
	{ "bats", SCRIPT, NULL, NULL },
	{ NULL, SCRIPT, NULL, hook_all },
};

const struct fg_scan_framework *fg_scan_framework(const struct fg_framework *framework)
{
	const struct fg_scan_framework *row = frameworks;

	while (row->name && !(framework && fg_equal(row->name, framework->name)))
		row++;
	return row;
}

void fg_scan_adjust(struct fg_suite *suite, const void *context)
{
	const struct fg_scan_conditions *conditions = context;
	const struct fg_scan_framework *framework = fg_scan_framework(suite->framework);

	fg_suite_setenv(suite, "FLAKEGUARD_SCAN", "%s", suite->scratch);
	fg_suite_setenv(suite, "FLAKEGUARD_SCAN_REPEAT", "%ld",
			FG_MAX(conditions->under.repeat, 1));
	if (conditions->order > 0)
		fg_suite_setenv(suite, "FLAKEGUARD_SCAN_ORDER", "%ld", conditions->order);
	else
		fg_suite_setenv(suite, "FLAKEGUARD_SCAN_ORDER", "%s",
				conditions->order ? "reverse" : "");
	fg_suite_own_report(suite, "reports");
	if (framework->adjust)
		framework->adjust(suite, conditions);
}

void fg_scan_hooked_command(const struct fg_suite *suite, fg_strings *words)
{
	char *path = fg_suite_path(suite, "command");
	struct fg_buf bytes = { 0 };

	if (fg_exists(path))
		fg_read_file(path, &bytes);
	for (size_t at = 0; at < bytes.length; at += strlen(bytes.data + at) + 1)
		fg_strings_add(words, bytes.data + at);
	fg_buf_release(&bytes);
	free(path);
}
