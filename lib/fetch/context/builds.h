/*
 * What the store has of a source that `has_builds` (remote/ci_source.h). history.c uses it, so that
 * a build counts once and a test has one id.
 *
 * A build may be there because it was fetched, or because it pushed its own results. Its number
 * alone does not say so, since the numbers start again when a job is made anew. And the service's
 * test report names a test otherwise than the files from which it was made, so the store's first
 * rows of a job decide which of the two is read from then on.
 */
#ifndef FG_FETCH_CONTEXT_BUILDS_H
#define FG_FETCH_CONTEXT_BUILDS_H

#include "base/map.h"
#include "io/table.h"
#include "remote/ci_run.h"

/* Zero it to start. */
struct fg_fetch_builds {
	struct fg_map ids;
	FG_ARRAY(struct fg_fetch_build_times) times; /* by number in `ids` */
	bool has_test_reports, has_files;
};

/* The length of a stored run's id, less what the store added to tell it from an earlier one. */
int fg_fetch_own_id_length(const char *run);

/* Add every row of the store's manifests, and then its results. */
void fg_fetch_builds_add_manifest_row(struct fg_fetch_builds *builds, const char *workflow,
				      const struct fg_table *row);
void fg_fetch_builds_add_results(struct fg_fetch_builds *builds, const char *workflow,
				 const char *store);

bool fg_fetch_build_was_fetched(const struct fg_fetch_builds *builds, const struct fg_ci_run *run);
bool fg_fetch_build_was_pushed(const struct fg_fetch_builds *builds, const struct fg_ci_run *run);

void fg_fetch_builds_release(struct fg_fetch_builds *builds);

#endif
