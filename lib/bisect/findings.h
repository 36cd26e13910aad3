/* What the probes of a search have shown, as records and as sentences; see fg-bisect(1). */
#ifndef FG_BISECT_FINDINGS_H
#define FG_BISECT_FINDINGS_H

#include "bisect/round.h"
#include "bisect/span.h"
#include "io/jsonl.h"

struct fg_commit_findings {
	const cJSON *failure; /* its first probe that failed */
	long others_in_a_row; /* failures without the signature, since a run last counted */
	bool untestable;
};

struct fg_findings {
	const struct fg_bisect_plan *plan;
	struct fg_search *search;
	struct fg_span span;
	struct fg_commit_findings *commits; /* by their numbers */
	fg_record_list probes;
	const cJSON *failure, *skip; /* a probe of each sort that holds output */
	const cJSON *obstacle;	     /* one that found its commit untestable */
	long runs, failures, others;
	bool hopeless; /* given up, because nothing could run */
};

void fg_findings_open(struct fg_findings *findings, const struct fg_bisect_plan *plan);
void fg_findings_release(struct fg_findings *findings);

/* Takes a probe from the log, or makes one of an errand that has ended, and tells the search. */
void fg_findings_replay(struct fg_findings *findings, cJSON *probe);
const cJSON *fg_findings_add(struct fg_findings *findings, const struct fg_errand *errand);

/* Sets `candidates` to at most so many of the likeliest commits, and `unchanged`. */
void fg_findings_set_candidates(const struct fg_findings *findings, cJSON *record, size_t most,
				bool with_subjects);

/* The last record, which the caller deletes, and the same for people. */
cJSON *fg_findings_conclude(const struct fg_findings *findings);
void fg_findings_tell(const struct fg_findings *findings, const cJSON *conclusion);

#endif
