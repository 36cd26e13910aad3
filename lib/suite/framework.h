/*
 * What fg-test knows about one test framework. Each has a file here and a row in frameworks.c.
 *
 * A failed run can be green only if it is accounted for: something shows that the failed tests are
 * its only fault, so that it would have exited with 0 had they passed. The steps are:
 *
 *   1. The framework is recognised in the command by `programs`, past any launchers.
 *   2. `prepare` adds what is needed to gather evidence: a hook, a reporter, a variable.
 *   3. The suite runs, and its reports are read.
 *   4. If it failed, the `signs` are sought in its console output and `account` is called.
 *   5. If the answer is not FG_SUITE_ONLY_TESTS_FAILED or FG_SUITE_SECOND_FAULT, the screen runs
 * the command again and requires status 0. So when in doubt give no answer: that costs time, but is
 * never wrong.
 *
 * A rerun of one test is like the run. It has the same folder and environment, without what
 * `prepare` added, and the framework's runner is given two lists by pipelines/lib/runner.sh:
 *
 *   - `choose_command` sets $framework to the command's launchers and program, such as
 *     "env A=1 npx jest" or "go test". $from_suite is then not empty.
 *   - The words that `rerun_options` kept come first in the runner's arguments, after the id.
 */
#ifndef FG_SUITE_FRAMEWORK_H
#define FG_SUITE_FRAMEWORK_H

#include "io/json.h"
#include "screen/inputs/run_results.h"
#include "screen/inputs/suite_run.h"

/* One run of the suite. A framework reads the fields, and changes them by the functions below. */
struct fg_suite {
	const struct fg_framework *framework; /* NULL if the command is opaque */
	fg_strings launcher;  /* the words up to the program and its subcommand, and with them */
	fg_strings arguments; /* the user's words after those */
	const char *program;  /* the entry of `programs` that matched */
	char *scratch;	      /* a private folder, new for each run and removed at the end */

	/* Set by `prepare`. */
	fg_strings first, last, environment;
	char *own_report;

	/* Known once it has run. */
	int status;
	struct fg_buf console;	   /* both streams without colours, if the framework reads them */
	fg_strings reports;	   /* the paths of the reports that it wrote */
	const char *rows;	   /* the path of their observations, skipped tests included */
	struct fg_run_results run; /* the same, as an outcome for each test that ran */
	long failed;		   /* outcomes that failed, and passed no retry */

	enum fg_suite_diagnosis account;
	char *why;
	bool partial;
};

/* A line of console output that shows a second fault, or that tests were left out. */
struct fg_sign {
	const char *pattern; /* PCRE2; ^ and $ match at each line */
	enum fg_suite_diagnosis account;
	const char *why; /* as for fg_suite_answer() */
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
	bool reads_console; /* implied by `signs` */
	/* Ends with { 0 }. They are also sought for an opaque command that may not be run again. */
	const struct fg_sign *signs;
	/* Called if the status is not 0. It calls fg_suite_answer() for whatever it can show. */
	void (*account)(struct fg_suite *suite);
	/* Adds the arguments that a rerun of one test keeps; see fg_suite_keep_options(). */
	void (*rerun_options)(const struct fg_suite *suite, fg_strings *kept);
	/* Whether the command asks for part of the suite, so that few tests are no surprise. */
	bool (*is_partial)(const struct fg_suite *suite);
};

/* The table, which ends with NULL. */
extern const struct fg_framework *const fg_frameworks[];

/* Fills in the first four members of a zeroed suite. An opaque command is all `launcher`. */
void fg_suite_recognise(struct fg_suite *suite, char *const *command);
void fg_suite_release(struct fg_suite *suite);

/*
 * For `recognises`: whether the program is a shell script that may do more than start the real one.
 * That is so unless it ends in "exec", or if it mentions `variable`, which may be NULL.
 */
bool fg_suite_program_is_wrapper(const struct fg_suite *suite, const char *variable);

/* For `prepare`: a word before the user's arguments, or after them but before any "--". */
void fg_suite_add_first(struct fg_suite *suite, const char *format, ...) FG_PRINTF(2, 3);
void fg_suite_add_last(struct fg_suite *suite, const char *format, ...) FG_PRINTF(2, 3);

/* The value that the framework will see, even if "env NAME=VALUE" gives it; "" if there is none. */
const char *fg_suite_getenv(const struct fg_suite *suite, const char *name);
void fg_suite_setenv(struct fg_suite *suite, const char *name, const char *format, ...)
	FG_PRINTF(3, 4);
/* Adds to the end of a variable such as NODE_OPTIONS, after `separator` unless it is empty. */
void fg_suite_extend_env(struct fg_suite *suite, const char *name, const char *separator,
			 const char *value);

/* The path of `name` in the scratch folder, or of a file in pipelines/lib. The caller frees it. */
char *fg_suite_path(const struct fg_suite *suite, const char *name);
char *fg_suite_shipped(const char *name);

/* Names a report in the scratch folder, which is read if the command writes no other. */
const char *fg_suite_own_report(struct fg_suite *suite, const char *name);

/*
 * For `account`. Of several answers the gravest counts, and of those the first. `why` completes
 * "could not tell: ", as in "the coverage is below its floor".
 */
void fg_suite_answer(struct fg_suite *suite, enum fg_suite_diagnosis account, const char *why, ...)
	FG_PRINTF(3, 4);

/*
 * Answers FG_SUITE_ONLY_TESTS_FAILED if the framework's own count of failed tests is that of the
 * reports.
 */
void fg_suite_answer_by_count(struct fg_suite *suite, long failed);

/* Adds the bytes of a file in the scratch folder. False if the run did not write it. */
bool fg_suite_read(const struct fg_suite *suite, const char *name, struct fg_buf *out);
/* The same for a JSON value, which the caller deletes; NULL if it is missing or cut off. */
cJSON *fg_suite_read_json(const struct fg_suite *suite, const char *name);

/* How often a pattern, as in struct fg_sign, matches the console output. */
long fg_suite_said(const struct fg_suite *suite, const char *pattern);
/* The same for any text. */
long fg_count_matches(const struct fg_buf *text, const char *pattern);
/* Whether it matches in a file; false if there is none. */
bool fg_file_matches(const char *path, const char *pattern);
/* The sum of the numbers that its first group matches there; -1 if it never matches. */
long fg_suite_sum(const struct fg_suite *suite, const char *pattern);

/*
 * In what follows, `names` are globs with spaces between, such as "-k --maxfail -Dtest". They match
 * an argument up to any "=".
 */
bool fg_suite_has_option(const struct fg_suite *suite, const char *names);
/* The last one's value, after "=" or in the next word; NULL if it is not given. */
const char *fg_suite_option(const struct fg_suite *suite, const char *names);

struct fg_option_names {
	const char *valued;   /* those that take the next word, unless they have "=" */
	const char *plain;    /* those that do not */
	const char *dropped;  /* those, of either kind, that a rerun must not have */
	bool has_no_operands; /* so every word that is no option is a value */
};

/*
 * Splits the arguments into the options that are not dropped, with their values, and the operands.
 * Either list may be NULL. An option of unknown kind takes the next word, unless that is an option
 * or names a file or folder. What follows "--" is operands.
 */
void fg_suite_keep_options(const struct fg_suite *suite, const struct fg_option_names *names,
			   fg_strings *kept, fg_strings *operands);

/* Whether one of those operands matches none of the globs in `usual`. */
bool fg_suite_names_other_than(const struct fg_suite *suite, const struct fg_option_names *names,
			       const char *usual);

#endif
