/*
 * How alike two failures read: the cosine of their words and pairs of words, where rare ones weigh
 * more and numbers count for nothing. A changed line costs only its own words.
 */
#ifndef FG_CAUSE_SIMILAR_LIKENESS_H
#define FG_CAUSE_SIMILAR_LIKENESS_H

#include "base/map.h"

struct fg_posting {
	uint32_t text;
	bool in_message;
};

struct fg_postings {
	FG_ARRAY(struct fg_posting) list;
};

/* Texts are numbered 0, 1, 2, ... as they are added. Zero it to start. */
struct fg_likeness {
	struct fg_map terms;
	FG_ARRAY(struct fg_postings) postings; /* by term */
	uint32_t count;
	double *lengths; /* by text; NULL until the first question */
};

/* A failure is its message and what surrounds it, which weighs less. */
void fg_likeness_add(struct fg_likeness *index, const char *message, const char *context);

/* A score from 0 to 1 for each text, which the caller frees. */
double *fg_likeness_scores(struct fg_likeness *index, const char *message, const char *context);

void fg_likeness_release(struct fg_likeness *index);

#endif
