/*
 * Chooses which green jobs' reports to download, since there are too many to take them all. A few
 * samples tell fg-stats which tests each cell runs, and it infers that they passed in the other
 * green jobs. But an inferred pass cannot show that a test has recovered, so spare requests go to
 * the reports that could show that.
 */
#ifndef FG_FETCH_STEPS_SAMPLING_H
#define FG_FETCH_STEPS_SAMPLING_H

#include "fetch/context/history.h"
#include "quarantine/list.h"

/* Downloads --samples green reports of each cell. These are required. */
void fg_fetch_sample_cells(struct fg_fetch_history *history);

/*
 * While requests can be spared: the latest reports of cells with a test that is quarantined, seems
 * to have recovered or failed lately, and the remaining logs and reports of recent failures.
 */
void fg_fetch_sample_recent(struct fg_fetch_history *history, const struct fg_quarantine *list);

/*
 * While requests can be spared: every report since a quarantined test's last failure. A rare flake
 * needs hundreds of reported passes before it can be released.
 */
void fg_fetch_sample_for_release(struct fg_fetch_history *history,
				 const struct fg_quarantine *list);

#endif
