/*
 * The summary record of a triage: how many jobs failed, and when each job passed on the mainline.
 * From those passes the gate tells a flake from a break, and a failure that has stopped from a job
 * that no longer runs. `fg-cause --summary` prints it; see flakeguard-records(5).
 */
#ifndef FG_TRIAGE_SUMMARY_H
#define FG_TRIAGE_SUMMARY_H

/*
 * Prints the record for the manifest at `path`, from `fg-fetch --logs`, and returns how many failed
 * jobs have a log. If `mainline` is NULL or empty, the manifest tells it. A bad manifest ends the
 * program.
 */
long fg_triage_print_summary(const char *path, const char *mainline);

#endif
