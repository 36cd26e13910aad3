/*
 * Questions about a record that is still JSON, for programs that want a key or two and decide
 * nothing by them. A missing key reads as empty. Code that decides or acts uses records/record.h.
 */
#ifndef FG_RECORDS_UNTYPED_H
#define FG_RECORDS_UNTYPED_H

#include "io/json.h"

/* Whether a test or a summary comes from fg-screen, and not from a history. */
bool fg_record_is_screened(const cJSON *record);

/*
 * The item of a test's `signatures` that best describes it, or NULL. That is the commonest; but for
 * a break it is the latest, which old flakes may outnumber.
 */
const cJSON *fg_record_main_signature(const cJSON *test, bool is_break);

/* After a run in which nearly all tests failed: how many of them have no record but this one. */
long fg_record_more_tests(const cJSON *test);

#endif
