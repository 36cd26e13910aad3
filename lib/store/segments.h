/*
 * A stored table is a folder of segments, FIRST-LAST.tsv.zst, which never change once they are
 * there. Each has a list of its jobs in the index. See flakeguard-store(5).
 */
#ifndef FG_STORE_SEGMENTS_H
#define FG_STORE_SEGMENTS_H

#include "base/files.h"
#include "base/map.h"
#include "store/rows.h"

struct fg_segment {
	long first, last;
	char *path;
};

struct fg_segments {
	const struct fg_stored_table *table;
	const char *store;
	char *folder, *index_folder;
	int folder_fd; /* or -1; its shared lock says that somebody may be reading */
	FG_ARRAY(struct fg_segment) live; /* oldest first */
	fg_strings superseded;		  /* paths of those whose range lies within another's */
};

/* `store` must outlive it. The live segments can be read until it is closed, whatever joins them.
 */
void fg_segments_open(struct fg_segments *segments, const char *store,
		      const struct fg_stored_table *table);
void fg_segments_close(struct fg_segments *segments);

/* The rest needs the store's lock. */

/*
 * Removes what a killed program left behind, and hands superseded segments to the saved sweeps.
 * While the table is open elsewhere, those stay for a later call.
 */
void fg_segments_tidy(struct fg_segments *segments);

/* Whether the segment has a row of any of these jobs. It rebuilds a missing list of jobs. */
bool fg_segment_has_any(const struct fg_segments *segments, const struct fg_segment *segment,
			const struct fg_map *jobs);

/* Makes the file the newest segment. `jobs` are the keys of all the jobs in it. */
void fg_segments_append(struct fg_segments *segments, struct fg_aside *file,
			const struct fg_map *jobs);

/* Joins all segments into one, which supersedes them. */
void fg_segments_compact(struct fg_segments *segments);

/* Joins small neighbours, where that pays. Its work is bounded unless many have piled up. */
void fg_segments_compact_some(struct fg_segments *segments);

/* Replaces all segments with one that has only the rows that stay. `job` is the row's key. */
typedef bool fg_row_filter(void *context, const char *job, const struct fg_table *row);
void fg_segments_filter(struct fg_segments *segments, fg_row_filter *stays, void *context);

#endif
