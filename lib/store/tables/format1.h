/*
 * In format 1 a segment is named FIRST-LAST.tsv.zst, and one whose range of numbers lies within
 * another's is superseded. There is no catalog. This is what the migration needs to know of that.
 */
#ifndef FG_STORE_TABLES_FORMAT1_H
#define FG_STORE_TABLES_FORMAT1_H

#include "store/tables/catalog.h"

bool fg_format1_is_segment(const char *name);

/* Puts such segments in order, and moves those that are superseded to the end of `superseded`. */
void fg_format1_arrange(fg_segment_list *segments, fg_segment_list *superseded);

/* Warns of each gap in the numbers of arranged segments, since a file was lost there. */
void fg_format1_warn_of_gaps(const fg_segment_list *segments);

#endif
