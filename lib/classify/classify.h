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
 * Sets the verdict and the keys that go with it in a test's record, whose other keys stay as they
 * are. Returns NULL, or a message in `arena` if the evidence is missing or wrong, and then leaves
 * the record alone.
 */
const char *fg_classify_json(cJSON *record, const struct fg_classify_settings *settings,
			     struct fg_arena *arena);

#endif
