/*
 * Small choices about how to present a record, which reports, tickets and fg-explain must all make
 * in the same way. The text is raw, and the caller escapes it.
 */
#ifndef FG_RENDER_RECORD_DESCRIBE_H
#define FG_RENDER_RECORD_DESCRIBE_H

#include "records/annotated.h"

/* The verdict as people write it: "environment break". */
const char *fg_describe_verdict(const struct fg_annotated_record *record);

/* Whether a cause of this name says more than the failure's message does. */
bool fg_describe_cause_is_useful(const char *name);

/*
 * The failure to show for a test: its commonest, or for a break its newest, which old flakes may
 * outnumber. If it has none, the message and the detail are "".
 */
const struct fg_record_signature *fg_describe_main_failure(const struct fg_test_record *test,
							   bool is_break);

/* The cells that the verdict concerns, as globs if there are any, else by name. Empty for all. */
fg_text_list fg_describe_cells(const struct fg_test_record *test);

/* Sets `*places` to the latest red runs, or else to the last failure, and returns how many. */
size_t fg_describe_failed_runs(const struct fg_test_record *test,
			       const struct fg_record_place **places);

/* The job in which fg-screen saw the test. */
struct fg_record_place fg_describe_screened_job(const struct fg_annotated_record *record);

#endif
