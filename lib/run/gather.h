/* Which tests a program is asked to run. */
#ifndef FG_RUN_GATHER_H
#define FG_RUN_GATHER_H

#include "base/options.h"
#include "base/records.h"

bool fg_record_is_test(const cJSON *record);

/*
 * With no `tests`, all records of the input. Otherwise just theirs: from the files if there are
 * any, or else new ones. It dies on a test with no id, and on one that the files lack.
 */
void fg_gather_tests(fg_record_list *list, const fg_strings *tests, const struct fg_args *args);

#endif
