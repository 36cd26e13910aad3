/*
 * The interface between fg-test and one test framework. To add a framework, write a file in
 * suite/frameworks that defines a struct fg_framework, list it in table.c there, and add a runner
 * of the same name to pipelines/runners. bats.c is a short example.
 *
 * Its purpose is to diagnose a failed run: were the failed tests its only fault, so that it would
 * have exited with 0 had they passed? (See screen/inputs/suite_run.h.) The steps are:
 *
 *   1. The framework is recognised in the command by `programs`, after any launchers such as npx.
 *   2. `prepare` adds what is needed to gather evidence: a hook, a reporter, a variable.
 *   3. The suite runs, and its reports are read.
 *   4. If it failed, its output is searched for `console_patterns`, and `diagnose` is called.
 *   5. Unless the diagnosis is FG_SUITE_ONLY_TESTS_FAILED or FG_SUITE_SECOND_FAULT, a green
 *      verdict needs a second run. So when in doubt give no diagnosis: that only costs time.
 *
 * A rerun of one test must be like the original run. It has the same folder and environment,
 * without what `prepare` added. Through pipelines/lib/runner.sh, the runner also gets the command's
 * `invocation`, and the options that `rerun_options` kept.
 */
#ifndef FG_SUITE_INTERFACE_FRAMEWORK_H
#define FG_SUITE_INTERFACE_FRAMEWORK_H

#include "base/text.h"
#include "records/schema.h"
#include "screen/inputs/suite_run.h"

/* One run of the suite. A framework reads the members, and changes them by the functions below. */
struct fg_suite {
	const struct fg_framework *framework; /* NULL if none was recognised, as in `make test` */
	fg_strings invocation; /* the command up to the program and its subcommand: "npx jest" */
	fg_strings arguments;  /* the rest of the command */
	const char *program;   /* the entry of `programs` that matched */
	char *scratch;	       /* a private folder, new for each run and removed at the end */

	/* What `prepare` added. */
	fg_strings first, last; /* words before and after `arguments` */
	fg_strings environment;
	char *own_report; /* see fg_suite_own_report() */

	/* Known once it has run. */
	int status;
	struct fg_buf console; /* both streams without colours, if there are `console_patterns` */
	fg_strings reports;    /* the paths of the reports that it wrote */
	long failed; /* tests in them that failed and passed no retry; set if the status is not 0 */
	bool partial; /* the answer of `is_partial` */

	enum fg_suite_diagnosis diagnosis;
	char *why;
	struct fg_arena arena; /* holds the strings of the evidence that was read */
};

/* A line of output that shows a second fault, or that tests were left out. */
struct fg_console_pattern {
	const char *pattern; /* PCRE2; ^ and $ match at each line */
	enum fg_suite_diagnosis diagnosis;
	const char *why; /* as for fg_suite_diagnose() */
};

/* Only the first two members are required. */
struct fg_framework {
	const char *name; /* also that of its runner in pipelines/runners */
	/*
	 * Ends with NULL. Each is a glob for a file name or for the module after "python -m", and
	 * then any words that must follow it: "jest", "mvnw", "go test", "cargo nextest run".
	 */
	const char *const *programs;
	/* False if the arguments make it something else, as "node" is without --test. */
	bool (*recognises)(const struct fg_suite *suite);
	/* It must not change which tests run, their results, or the user's own reports. */
	void (*prepare)(struct fg_suite *suite);
	/* Ends with { 0 }. These are also tried on an unknown command that may not be run again. */
	const struct fg_console_pattern *console_patterns;
	/* Called if the status is not 0. It calls fg_suite_diagnose() for whatever it can show. */
	void (*diagnose)(struct fg_suite *suite);
	/* Appends the arguments that a rerun of one test keeps; see fg_suite_split_arguments(). */
	void (*rerun_options)(const struct fg_suite *suite, fg_strings *kept);
	/* Whether the command asks for part of the suite, so that few tests are no surprise. */
	bool (*is_partial)(const struct fg_suite *suite);
};

/* Removes the scratch folder too, and leaves the suite zeroed. */
void fg_suite_release(struct fg_suite *suite);

/* For `prepare`: adds a word before the user's arguments, or after them but before any "--". */
void fg_suite_add_first(struct fg_suite *suite, const char *format, ...) FG_PRINTF(2, 3);
void fg_suite_add_last(struct fg_suite *suite, const char *format, ...) FG_PRINTF(2, 3);

/* The value that the framework will see, even if "env NAME=VALUE" gives it; "" if there is none. */
const char *fg_suite_getenv(const struct fg_suite *suite, const char *name);
void fg_suite_setenv(struct fg_suite *suite, const char *name, const char *format, ...)
	FG_PRINTF(3, 4);

/* Appends to a variable such as NODE_OPTIONS, with `separator` in between unless it was empty. */
void fg_suite_extend_env(struct fg_suite *suite, const char *name, const char *separator,
			 const char *value);

/*
 * The path of `name`: in the scratch folder, or among the installed files of pipelines/lib. The
 * caller frees it.
 */
char *fg_suite_path(const struct fg_suite *suite, const char *name);
char *fg_suite_shipped(const char *name);

/*
 * Sets and returns `own_report`, a path in the scratch folder. Have the framework write a report
 * there; it is read if the user's command writes no other.
 */
const char *fg_suite_own_report(struct fg_suite *suite, const char *name);

/*
 * Records a diagnosis, unless one at least as grave is already recorded. `why` completes "could not
 * tell: ", as in "the coverage is below its floor".
 */
void fg_suite_diagnose(struct fg_suite *suite, enum fg_suite_diagnosis diagnosis, const char *why,
		       ...) FG_PRINTF(3, 4);

/*
 * Diagnoses FG_SUITE_ONLY_TESTS_FAILED if the framework's own count of failed tests agrees with the
 * reports, and otherwise FG_SUITE_UNCERTAIN. A negative count is unknown, and does nothing.
 */
void fg_suite_diagnose_by_count(struct fg_suite *suite, long failed);

/*
 * Parses a JSON file in the scratch folder; NULL if it is missing or cut off. The caller frees the
 * result with cJSON_Delete().
 */
cJSON *fg_suite_read_json(const struct fg_suite *suite, const char *name);

/*
 * Parses evidence into the struct that `schema` describes. A required key that is missing, or any
 * of the wrong type, is diagnosed as FG_SUITE_UNCERTAIN, so damaged evidence can never make a run
 * green.
 */
void fg_suite_parse_evidence(struct fg_suite *suite, const cJSON *json,
			     const struct fg_schema *schema, void *evidence);

/*
 * The two above in one call. False, with `evidence` untouched, if the file is missing or cut off.
 */
bool fg_suite_read_evidence(struct fg_suite *suite, const char *name,
			    const struct fg_schema *schema, void *evidence);

/* These take patterns as in struct fg_console_pattern. A file that does not exist has no match. */
long fg_suite_count_matches(const struct fg_buf *text, const char *pattern);
bool fg_suite_file_matches(const char *path, const char *pattern);
long fg_suite_console_count(const struct fg_suite *suite, const char *pattern);

/* The sum of the numbers that the first group matches on the console; -1 if it never matches. */
long fg_suite_console_sum(const struct fg_suite *suite, const char *pattern);

#endif
