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

/* The rows of an option table that fg-classify and fg-hindsight share. */
#define FG_CLASSIFY_SETTINGS(settings)                                                             \
	FG_SETTING(COUNT, "chronic-days", &(settings)->chronic_days, "N",                          \
		   "a test that has flaked for so long is chronic"),                               \
		FG_SETTING(                                                                        \
			SHARE, "recovery-chance", &(settings)->recovery_chance, "SHARE",           \
			"recovered once its old rate gives its clean streak less often than this")

/* Sets the verdict, and the members that go with it, from the record's evidence. */
void fg_classify(struct fg_test_record *test, const struct fg_classify_settings *settings,
		 struct fg_arena *arena);

/*
 * Sets the verdict and the keys that go with it in a test's record, whose other keys stay as they
 * are. Returns NULL, or a message in `arena` if the evidence is missing or wrong, and then leaves
 * the record alone.
 */
const char *fg_classify_json(cJSON *record, const struct fg_classify_settings *settings,
			     struct fg_arena *arena);

#endif
