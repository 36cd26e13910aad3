/* Finds the damage in a store, and gets a damaged store going again. */
#ifndef FG_STORE_MAINTENANCE_CHECK_H
#define FG_STORE_MAINTENANCE_CHECK_H

#include "store/tables/update.h"

/* Reads every file, prints a line for each problem with its remedy, and returns how many. */
long fg_check_report(const char *store);

/*
 * Takes what is missing or damaged out of the update, and moves the damaged files to the folder
 * "damaged". Prints a line for each, and returns how many.
 */
long fg_check_repair(struct fg_update *update);

#endif
