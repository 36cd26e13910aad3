/*
 * fg-rerun --fixed. It takes the difference between the unfixed code and the user's as a patch,
 * and verifies that against the one test.
 */
#ifndef FG_VERIFY_FIXED_H
#define FG_VERIFY_FIXED_H

#include "io/json.h"
#include "verify/settings.h"

struct fg_fixed_code {
	const char *unfixed;  /* the revision that the user named, or NULL */
	const char *found_at; /* the commit of the test's finding, or NULL */
	const char *revision; /* of the fixed code; NULL for the checkout's files or index */
	bool staged;
};

/*
 * Writes the record's `rerun` object, as fg_repeat_describe() would and with `fixed`. Returns the
 * exit status. It ignores the `patch` and the `revision` of the settings.
 */
int fg_verify_fixed(cJSON *record, struct fg_verify_settings settings,
		    const struct fg_fixed_code *code);

#endif
