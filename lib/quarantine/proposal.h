/*
 * A proposal is the quarantine line that a test's record calls for: the cells in which it flakes,
 * and the signatures of the failures that have proved flaky. fg-gate makes one to decide whether
 * the list needs a change, and fg-act makes the same one to write it.
 */
#ifndef FG_QUARANTINE_PROPOSAL_H
#define FG_QUARANTINE_PROPOSAL_H

#include "quarantine/list.h"
#include "records/test_record.h"

struct fg_proposal {
	struct fg_quarantine_line line; /* the caller releases it */
	long new_cells, new_signatures; /* beyond what the list already covers */
	bool narrows; /* it puts exact signatures in the place of none, or of looser ones */
};

/*
 * For a test that is not listed, this is a new line. For a listed one it is its first line, widened
 * to what has proved flaky since, and narrowed to the failures that were seen.
 */
struct fg_proposal fg_proposal_make(const struct fg_quarantine *list,
				    const struct fg_test_record *record);

/* Whether the proposal for a listed test differs from its line in what it covers. */
bool fg_proposal_changes(const struct fg_proposal *proposal);

/*
 * A failure that may be a real break hiding in quarantine: it is not on the test's line, keeps
 * coming, and has not proved flaky. NULL if the test has none.
 */
const struct fg_record_signature *fg_proposal_new_failure(const struct fg_quarantine *list,
							  const struct fg_test_record *record);

/* How often the test failed per execution while it was flaky; 0 if the record does not say. */
double fg_proposal_flake_rate(const struct fg_test_record *record);

#endif
