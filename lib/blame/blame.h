/*
 * The work of fg-blame(1): naming the commits and files that may have broken a test. It reads what
 * changed between the last commit at which the test passed and the onset of its failures, and ranks
 * that by its relevance to the test. It runs no test.
 */
#ifndef FG_BLAME_BLAME_H
#define FG_BLAME_BLAME_H

#include "base/map.h"
#include "git/git.h"
#include "records/test_record.h"
#include "remote/code_host.h"

/* Set git.folder and the three members after it, and zero the rest. */
struct fg_blame {
	struct fg_git git;		 /* the local clone, which is tried first */
	const struct fg_code_host *host; /* or NULL to do without */
	long max_commits, max_files;

	/* Private caches. The tests of one break share a range, and often a file. */
	struct fg_map range_keys, file_keys;
	FG_ARRAY(struct fg_blame_range) ranges;
	fg_strings file_texts; /* NULL for a missing file */
	char *tree_commit;
	fg_strings tree_paths;
};

/*
 * Sets the key `blame` in `record`, which is the JSON that `test` was read from. Returns false if
 * the changes could not be read, which that key then says too.
 */
bool fg_blame_record(struct fg_blame *blame, const struct fg_test_record *test, cJSON *record);
void fg_blame_release(struct fg_blame *blame);

#endif
