/*
 * The baseline: the folder in which each sweep leaves all that is needed to judge one more run.
 * Other code makes and reads its files. This keeps their list, `contents`, which has each file's
 * checksum, and names the segments that the files were made from, or "cover".
 *
 * A reader takes a file, and then reads the segments that are not covered. Writers keep that true
 * (update.h): they remove the baseline before they take a row from a covered segment, and rename
 * the segments in its list when they join them.
 */
#ifndef FG_STORE_TABLES_BASELINE_H
#define FG_STORE_TABLES_BASELINE_H

#include "store/tables/catalog.h"

struct fg_baseline {
	const char *store;
	struct fg_map files;		   /* each key is a checksum, a tab and a name */
	struct fg_map segments[FG_TABLES]; /* their names */
};

/* Returns false, and leaves it empty, if there is none or its list is damaged. Release it anyway.
 */
bool fg_baseline_read(struct fg_baseline *baseline, const char *store);
void fg_baseline_release(struct fg_baseline *baseline);

/* Whether the folder is there, whole or not. It may be all that there is of a store. */
bool fg_store_has_baseline(const char *store);

/* Fills the empty `out` with a file named in layout.h. False if that is missing or damaged. */
bool fg_baseline_file(const struct fg_baseline *baseline, const char *name, struct fg_buf *out);

/*
 * The path of the store's FG_STORE_LEDGER or FG_STORE_TICKETS or, if it has none, of the baseline's
 * copy, if that is intact. The caller frees it.
 */
char *fg_baseline_path_of(const char *store, const char *name);

bool fg_baseline_covers(const struct fg_baseline *baseline, const struct fg_segment *segment);

enum fg_baseline_fit {
	FG_BASELINE_CURRENT,  /* the store has every segment that it covers */
	FG_BASELINE_DETACHED, /* it has none of them, as when only the baseline was copied */
	FG_BASELINE_OUTDATED, /* it may hold rows that the store has lost or forgotten */
};

/* `live` is the store's observations. */
enum fg_baseline_fit fg_baseline_fit(const struct fg_baseline *baseline,
				     const fg_segment_list *live);

/* The rest need the writers' lock. */

/*
 * Makes FG_STORE_NEW_BASELINE the baseline, with copies of the ledger and the tickets. Its files
 * must have been made from all of the catalog's segments. If the screen's file is not among them,
 * the old baseline stays.
 */
void fg_baseline_commit(const char *store, const struct fg_catalog *catalog);

/* The same for a FG_STORE_NEW_BASELINE that is whole already, as one from a remote is. */
void fg_baseline_install(const char *store);

/* Lists those of the catalog's segments that have `in_baseline`, in place of the old ones. */
void fg_baseline_relist(const struct fg_baseline *baseline, const struct fg_catalog *catalog);

void fg_baseline_remove(const char *store);

#endif
