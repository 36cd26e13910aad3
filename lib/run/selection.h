/*
 * The tests that fg-rerun or fg-audit was asked to run, and the loop over them. They are named by
 * --test flags, or by the test records on the input. Each test is held as a JSON record, to which
 * the program adds its findings.
 */
#ifndef FG_RUN_SELECTION_H
#define FG_RUN_SELECTION_H

#include "io/jsonl.h"
#include "run/single_run.h"

/* Zero it to start. */
struct fg_selection {
	/* The targets of the program's options. */
	fg_strings ids;	  /* from --test */
	const char *file; /* from --file, or NULL */

	/* Set by fg_selection_read(). */
	fg_record_list records; /* may include records of other kinds, which pass through */
	long tests;		/* how many of them are of tests */
	char usage_error[80];	/* private: holds the message that it returns */
};

bool fg_selection_is_test(const cJSON *record);

/*
 * Prepares the launcher with the command in `args`, and fills `records`. With no `ids`, it reads
 * all of the input. With `ids`, it keeps only those tests' records from the files in `args`, or
 * makes new records if no file is named.
 *
 * Returns NULL, or a message for fg_usage_error(). It dies on bad input, or if no test is selected.
 */
const char *fg_selection_read(struct fg_selection *selection, struct fg_launcher *launcher,
			      const struct fg_args *args) __attribute__((warn_unused_result));

/* The source file of a selected test, or "". */
const char *fg_selection_file(const struct fg_selection *selection, const cJSON *record);

/*
 * Calls `examine`, which returns an exit status, for each test. With `print`, every record is then
 * printed in its turn. Returns the overall status, in which FG_EXIT_NO outweighs FG_EXIT_TROUBLE.
 */
int fg_selection_for_each(const struct fg_selection *selection,
			  int (*examine)(void *context, cJSON *record), void *context, bool print);
void fg_selection_release(struct fg_selection *selection);

#endif
