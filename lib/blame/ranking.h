/* Ranks the files and commits of a range by how likely each is to have broken a test. */
#ifndef FG_BLAME_RANKING_H
#define FG_BLAME_RANKING_H

#include "blame/relevance.h"
#include "git/commit_range.h"

struct fg_blame_suspect {
	size_t index;	  /* into the range's files or commits */
	double score;	  /* from 0 to 1 */
	const char *path; /* a file's, pointing into the range; NULL for a commit */
};

typedef FG_ARRAY(struct fg_blame_suspect) fg_blame_suspects;

/*
 * Fills two empty lists, likeliest first; the caller frees their `items`. A commit scores as its
 * most relevant file does, and less if it came after `onset`, the commit at which the test most
 * likely began to fail.
 */
void fg_blame_rank(const struct fg_commit_range *range, const struct fg_relevance *relevance,
		   const char *onset, fg_blame_suspects *files, fg_blame_suspects *commits);

#endif
