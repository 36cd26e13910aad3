/* What a failing test reveals about the files that it depends on, and how a path fits that. */
#ifndef FG_BLAME_RELEVANCE_H
#define FG_BLAME_RELEVANCE_H

#include "base/map.h"
#include "base/text.h"
#include "io/json.h"

struct fg_relevance {
	char *file;		/* the test's file as reported, or "" */
	struct fg_map modules;	/* what its id may call that file: "tests/test_cart" */
	fg_strings mentioned;	/* the paths in its failures since the onset */
	struct fg_map words;	/* of their messages, in lower case */
	struct fg_map imported; /* modules, with slashes */
	struct fg_map tails;	/* the last two parts of each of those */
	char *found;		/* the test's file in the repository, or NULL */
};

void fg_relevance_init(struct fg_relevance *clues, const cJSON *test);

/* The one of `paths` that is the test's own file; NULL if none is, or several fit equally. */
const char *fg_relevance_find_test_file(const struct fg_relevance *clues, const fg_strings *paths);

/* Takes in the test's own file and what it imports. */
void fg_relevance_add_test_file(struct fg_relevance *clues, const char *path, const char *source);

/* From 0 to 1, how likely a change to `path` is to matter. The reasons go to `why`. */
double fg_relevance_score(const struct fg_relevance *clues, const char *path, struct fg_buf *why);
void fg_relevance_release(struct fg_relevance *clues);

#endif
