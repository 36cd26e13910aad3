/* The verdicts that fg-classify gives to tests. flakeguard-verdicts(7) says what each means. */
#ifndef FG_RECORDS_VERDICT_H
#define FG_RECORDS_VERDICT_H

#include <stdbool.h>

enum fg_verdict {
	FG_NO_VERDICT,
	FG_VERDICT_REGRESSION,
	FG_VERDICT_ENVIRONMENT_BREAK,
	FG_VERDICT_BROKEN,
	FG_VERDICT_PLATFORM_SPECIFIC,
	FG_VERDICT_CHRONIC,
	FG_VERDICT_FLAKY,
	FG_VERDICT_UNCLEAR,
	FG_VERDICT_RECOVERED,
	FG_VERDICT_HEALTHY,
	FG_VERDICTS
};

/* The names used in records. The list ends with NULL, and the name of FG_NO_VERDICT is "". */
extern const char *const fg_verdict_names[FG_VERDICTS + 1];

/* Neither holds for platform_specific, which can be a break or a flake, as the evidence says. */
bool fg_verdict_is_break(enum fg_verdict verdict);
bool fg_verdict_is_flake(enum fg_verdict verdict);

/* Recovered or healthy. */
bool fg_verdict_is_passing(enum fg_verdict verdict);

#endif
