/*
 * The file names of store format 1, for reading and migrating such a store. That format has no
 * catalog. A segment, or file of rows, is named FIRST-LAST.tsv.zst for the range of additions that
 * it holds, and is superseded if its range lies within another's.
 */
#ifndef FG_STORE_TABLES_FORMAT1_H
#define FG_STORE_TABLES_FORMAT1_H

#include "store/tables/catalog.h"

bool fg_format1_is_segment(const char *name);

/* Sorts the segments by range, and moves those that are superseded to `superseded`. */
void fg_format1_sort(fg_segment_list *segments, fg_segment_list *superseded);

/* Warns of each gap in the ranges of sorted segments, which means that a file was lost. */
void fg_format1_warn_of_gaps(const fg_segment_list *segments);

#endif
