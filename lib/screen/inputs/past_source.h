/*
 * Reads the history for past_runs.h: from the files that the user named, or from the store. Of a
 * store it takes the baseline and the rows that came after it, if that is sure to give the same
 * history, and otherwise all rows. Where the baseline is all there is, it has to do.
 *
 * No file is trusted that the change under test edits.
 */
#ifndef FG_SCREEN_INPUTS_PAST_SOURCE_H
#define FG_SCREEN_INPUTS_PAST_SOURCE_H

#include "git/changeset.h"
#include "screen/inputs/past_runs.h"

/* Whether the folder is a store, or holds the baseline of one. */
bool fg_past_source_exists(const char *store);

/* Whether it holds a baseline that is whole, and that this release can read. */
bool fg_past_source_has_baseline(const char *store);

void fg_past_runs_read_files(struct fg_past_runs *past, const fg_strings *files,
			     const struct fg_changeset *change);

/* It dies if the store is damaged, or has nothing but a baseline that cannot be read. */
void fg_past_runs_read_store(struct fg_past_runs *past, const char *store,
			     const struct fg_changeset *change);

#endif
