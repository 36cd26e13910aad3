/*
 * The findings of one run of fg-review(1). That script runs the linter, a language model, reruns
 * and the statistics, and joins their output with `fg-lint --review`, which is built on this
 * folder.
 *
 * This file reads the findings and merges the model's with the linter's. reruns.h and history.h
 * then add what they know, and may change a finding's severity or its rank.
 */
#ifndef FG_REVIEW_REVIEW_H
#define FG_REVIEW_REVIEW_H

#include "io/jsonl.h"
#include "lint/linter.h"
#include "records/schema.h"

/* A finding record; see flakeguard-records(5). The members mirror the keys of `json`. */
struct fg_review_finding {
	cJSON *json; /* owned; it is what gets printed */
	const char *rule, *file;
	const char *source; /* what made it, such as "model" or "rerun" */
	const char *test;   /* "" if the line is in no single test */
	long line;
	enum fg_severity severity;
	bool has_flaked; /* its test has flaked before; see history.h */
	size_t order;	 /* its position before sorting, which breaks ties */
};

/* Zero it to start. */
struct fg_review {
	FG_ARRAY(struct fg_review_finding) findings;
	struct fg_arena arena; /* holds the strings of all that was parsed */
};

/*
 * Reads the findings in `paths`, which ends with NULL, and skips other records. The model's
 * findings are dropped if `disabled` names their rule. Where the model and the linter flag one
 * line, the model's finding replaces the linter's, at no lower a severity. It dies on a malformed
 * finding.
 */
void fg_review_read(struct fg_review *review, const char *const *paths, const fg_strings *disabled);
void fg_review_release(struct fg_review *review);

/* Takes over a finding record and appends it. Returns NULL, or what is wrong with the record. */
const char *fg_review_add(struct fg_review *review, cJSON *json);

void fg_review_set_severity(struct fg_review_finding *finding, enum fg_severity severity);

/* Appends a sentence to the finding's message. */
void fg_review_say(struct fg_review_finding *finding, const char *format, ...) FG_PRINTF(2, 3);

/* Prints the records: those on tests that have flaked first, then by severity, file and line. */
void fg_review_print(struct fg_review *review);

#endif
