/* Puts what fg-scan learned of each flaky test into words, a command and a finding for the store.
 */
#ifndef FG_SCAN_FLAKES_H
#define FG_SCAN_FLAKES_H

#include "records/finding.h"
#include "scan/state.h"

/* From the likeliest to turn a build red to the least. */
enum fg_scan_rank {
	FG_SCAN_ORDINARY,
	FG_SCAN_PROVOKED,
	FG_SCAN_REORDERED,
	FG_SCAN_REPEATED,
	FG_SCAN_UNEXPLAINED
};

/* Its strings are in the scan's arena, and hold no secrets. */
struct fg_scan_flake {
	const struct fg_scan_test *test;
	enum fg_scan_rank rank;
	struct fg_tally tally;	   /* over the runs of the suite */
	struct fg_finding finding; /* flakes with the same `detail` form a group */
};

typedef FG_ARRAY(struct fg_scan_flake) fg_scan_flakes;

/* Lists the flaky tests by rank, with each group together. The caller frees `items`. */
void fg_scan_list_flakes(struct fg_scan_state *scan, fg_scan_flakes *flakes);

#endif
