/* Adds `blame` to the records of tests that began to fail; see fg-blame(1). */
#ifndef FG_BLAME_BLAME_H
#define FG_BLAME_BLAME_H

#include "base/map.h"
#include "blame/range.h"
#include "git/git.h"
#include "services/github/client.h"

struct fg_blame {
	struct fg_git git;
	struct fg_github *github; /* opened, or NULL to do without */
	long max_commits, max_files;

	/* The tests of one break share a range and often a file, so each is read once. */
	struct fg_map spans, sources;
	FG_ARRAY(struct fg_range) ranges; /* by span */
	fg_strings texts;		  /* by source; NULL for a missing file */
	char *listed;			  /* the commit whose paths are held */
	fg_strings paths;
};

/* Returns false if the changes could not be read, which the record then says too. */
bool fg_blame_record(struct fg_blame *blame, cJSON *test);
void fg_blame_release(struct fg_blame *blame);

#endif
