/*
 * `fg-store check` and `fg-store repair`: finding the files of a store that are damaged or missing,
 * and going on without them.
 */
#ifndef FG_STORE_MAINTENANCE_CHECK_H
#define FG_STORE_MAINTENANCE_CHECK_H

#include "store/tables/update.h"

/* Verifies every file, prints a line for each problem with its remedy, and returns their number. */
long fg_check_report(const char *store);

/*
 * Removes what is missing or damaged from the update, and moves the damaged files to
 * FG_STORE_DAMAGED. Prints a line for each, and returns their number. The caller commits the
 * update.
 */
long fg_check_repair(struct fg_update *update);

#endif
