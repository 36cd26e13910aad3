/* From a test's evidence to its verdict. It reads numbers and computes none. */
#ifndef FG_CLASSIFY_VERDICT_H
#define FG_CLASSIFY_VERDICT_H

#include "io/json.h"

struct fg_verdict_settings {
	long chronic_days;
	double recovery_chance;
};

/* Adds `verdict`, `confidence` and `why`, and `onset`, `cells` and `group` where they apply. */
void fg_classify(cJSON *record, const struct fg_verdict_settings *settings);

#endif
