/* Which tests a program is asked to run, and the loop over them. */
#ifndef FG_RUN_GATHER_H
#define FG_RUN_GATHER_H

#include "io/jsonl.h"
#include "run/one.h"

/* Zero it. The options fill in the first part. */
struct fg_gathering {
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
void fg_gather_tests(struct fg_gathering *gathering, struct fg_launcher *launcher,
		     const struct fg_args *args);

/* The source file of a gathered test, or "". */
const char *fg_gathered_file(const struct fg_gathering *gathering, const cJSON *record);

/*
 * Calls `examine` for each test, and prints every record in its turn if `print`. Returns the exit
 * status of them all, in which a no outweighs trouble.
 */
int fg_examine_gathered(const struct fg_gathering *gathering,
			int (*examine)(void *context, cJSON *record), void *context, bool print);
void fg_gathering_release(struct fg_gathering *gathering);

#endif
