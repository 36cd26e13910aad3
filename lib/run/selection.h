/* Which tests a program is asked to run, and the loop over them. */
#ifndef FG_RUN_SELECTION_H
#define FG_RUN_SELECTION_H

#include "io/jsonl.h"
#include "run/single_run.h"

/* Zero it. The options fill in the first part. */
struct fg_selection {
	fg_strings ids;
	const char *file; /* NULL if not given */

	fg_record_list records;
	long tests; /* how many of the records are of tests */
};

bool fg_record_is_test(const cJSON *record);

/*
 * Prepares the launcher, then gathers records. With no `ids` that is all of the input. Otherwise it
 * is just theirs: from the files if there are any, or else new ones. It dies unless each test can
 * be run.
 */
void fg_selection_read(struct fg_selection *gathering, struct fg_launcher *launcher,
		       const struct fg_args *args);

/* The source file of a gathered test, or "". */
const char *fg_selection_file(const struct fg_selection *gathering, const cJSON *record);

/*
 * Calls `examine` for each test, and prints every record in its turn if `print`. Returns the exit
 * status of them all, in which a no outweighs trouble.
 */
int fg_selection_for_each(const struct fg_selection *gathering,
			  int (*examine)(void *context, cJSON *record), void *context, bool print);
void fg_selection_release(struct fg_selection *gathering);

#endif
