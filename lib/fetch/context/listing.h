/*
 * The runs that earlier fetches have listed, and the windows of time that they have covered. It is
 * one compressed file in the store, and losing it costs only requests. fetch/steps/windows.c
 * decides which windows to list again.
 */
#ifndef FG_FETCH_CONTEXT_LISTING_H
#define FG_FETCH_CONTEXT_LISTING_H

#include "base/map.h"
#include "remote/ci_run.h"

struct fg_listed_window {
	fg_time from, to;	      /* both included */
	fg_time first_listed, listed; /* FG_NO_TIME until it has been listed */
	fg_time newest;		      /* when the newest run that was then known had been created */
	long total;		      /* its runs, wanted or not; an estimate until it is listed */
	long waited;		      /* how many fetches have since passed over it */
	bool unfinished;	      /* one of its runs was still going */
	bool chosen;		      /* this fetch is to list it. Not saved. */
};

typedef FG_ARRAY(struct fg_listed_window) fg_listed_windows;

/* Zero it to start. The text of the runs is in arenas that it does not own. */
struct fg_listing {
	fg_listed_windows windows; /* newest first; none overlap */
	FG_ARRAY(struct fg_ci_run) runs;
	struct fg_map ids; /* a run's number is its place in `runs` */
};

/*
 * `key` names whatever decided which runs were kept. A file that is missing or damaged, or was
 * saved under another key, reads as empty. What is older than `oldest` is left out.
 */
void fg_listing_load(struct fg_listing *listing, const char *store, const char *key, fg_time oldest,
		     struct fg_arena *arena);

/* It keeps only the members of a run that a fetch of the history reads. */
void fg_listing_save(const struct fg_listing *listing, const char *store, const char *key);

/* Adds the run, or replaces what is known of it unless that is from a later attempt. */
void fg_listing_add(struct fg_listing *listing, const struct fg_ci_run *run);

void fg_listing_release(struct fg_listing *listing);

#endif
