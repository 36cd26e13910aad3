/*
 * The entry point of fg-fetch(1), which copies a project's test history from a CI service into the
 * store and prints a manifest of the new jobs. This folder knows no particular service.
 *
 * Requests are rationed, so the steps in fetch/steps/ go in order of importance:
 *
 *	run_list.c	lists the runs in the window, and marks those on the mainline
 *	windows.c	does that listing, where it is too long to repeat each time
 *	required.c	downloads what the history would be biased without, mostly red jobs' reports
 *	sampling.c	downloads some green reports, and more while the budget lasts
 *	screened.c	downloads the records that fg-screen left as artifacts
 *	prune.c		removes downloads that are no longer needed
 *	manifest.c	prints the jobs that the store's tables do not have yet
 *
 * fetch/context/ has what the steps work on: the settings, the runs, the downloads and the files
 * that are saved after every request, so that a fetch which stops early can simply be run again.
 */
#ifndef FG_FETCH_FETCH_H
#define FG_FETCH_FETCH_H

#include "fetch/context/settings.h"
#include "remote/ci_source.h"
#include "remote/code_host.h"
#include "remote/tracker.h"

#include <stdio.h>

/* Any may be NULL. The tracker and the code host supply the tickets and the quarantine list. */
struct fg_fetch_services {
	const struct fg_ci_source *source;
	const struct fg_tracker *tracker;
	const struct fg_code_host *host;
	bool host_is_elsewhere; /* so the source does not know its default branch */
};

/*
 * Makes the store if need be, and locks it until the process ends. Returns FG_EXIT_OK, or
 * FG_EXIT_AGAIN if it stopped early; the manifest is valid either way. It dies of a failure that
 * running again would not cure, such as a bad token.
 */
int fg_fetch(const struct fg_fetch_settings *settings, const struct fg_fetch_services *services,
	     FILE *manifest);

/*
 * fg-fetch --run; see steps/change.c. It writes only in the folder `into`, so nothing of a fork's
 * can reach the store. It returns as fg_fetch() does, but prints nothing if it stopped early.
 */
int fg_fetch_run(const struct fg_fetch_settings *settings, const struct fg_ci_source *source);

#endif
