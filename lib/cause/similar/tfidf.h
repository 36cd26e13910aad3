/*
 * Text similarity by TF-IDF: the cosine between the words and pairs of words of two failures, where
 * rare terms weigh more and words with digits are ignored. An inverted index makes a query cost
 * only as much as the texts that share a term with it.
 */
#ifndef FG_CAUSE_SIMILAR_TFIDF_H
#define FG_CAUSE_SIMILAR_TFIDF_H

#include "base/map.h"

/* A text in which a term occurs. */
struct fg_posting {
	uint32_t text;
	bool in_message;
};

struct fg_postings {
	FG_ARRAY(struct fg_posting) list;
};

/* Texts are numbered 0, 1, 2, ... as they are added. Zero it to start. */
struct fg_tfidf {
	struct fg_map terms;
	FG_ARRAY(struct fg_postings) postings; /* by term */
	uint32_t count;
	double *lengths; /* by text; NULL until the first query */
};

/* A failure is its message and what surrounds it, which weighs less. */
void fg_tfidf_add(struct fg_tfidf *index, const char *message, const char *context);

/* A score from 0 to 1 for each text, which the caller frees. */
double *fg_tfidf_scores(struct fg_tfidf *index, const char *message, const char *context);

void fg_tfidf_release(struct fg_tfidf *index);

#endif
