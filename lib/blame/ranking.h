/* Orders a range's files and commits by how well they fit a test's clues. */
#ifndef FG_BLAME_RANKING_H
#define FG_BLAME_RANKING_H

#include "blame/range.h"
#include "blame/relevance.h"

struct fg_blame_suspect {
	size_t index; /* into the range's files or commits */
	double score;
	const char *path; /* of a file */
};

/* Likeliest first. The caller frees `items`. */
typedef FG_ARRAY(struct fg_blame_suspect) fg_blame_suspects;

/* `onset` is the commit at which the test most likely began to fail. */
void fg_blame_rank(const struct fg_range *range, const struct fg_relevance *clues,
		   const char *onset, fg_blame_suspects *files, fg_blame_suspects *commits);

#endif
