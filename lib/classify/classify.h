/*
 * The classifier behind fg-classify: it turns the evidence in one test's record into a verdict.
 * It only compares numbers that fg-stats has computed. flakeguard-verdicts(7) explains the rules.
 */
#ifndef FG_CLASSIFY_CLASSIFY_H
#define FG_CLASSIFY_CLASSIFY_H

#include "records/test_record.h"

/* fg-classify(1) describes these. */
struct fg_classify_settings {
	long chronic_days;
	double recovery_chance;
};

extern const struct fg_classify_settings fg_classify_defaults;

/*
 * Replaces the members of `test` that fg_classification_schema lists. New strings go into `arena`,
 * and the others point to the test's evidence.
 */
void fg_classify(struct fg_test_record *test, const struct fg_classify_settings *settings,
		 struct fg_arena *arena);

/*
 * The same for a record in JSON, whose other keys stay as they are. Returns NULL, or a message in
 * `arena` if the evidence is missing or wrong, and then leaves the record alone.
 */
const char *fg_classify_json(cJSON *record, const struct fg_classify_settings *settings,
			     struct fg_arena *arena);

#endif
