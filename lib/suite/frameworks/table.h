/* The test frameworks that fg-test knows. suite/interface/framework.h says how to add one. */
#ifndef FG_SUITE_FRAMEWORKS_TABLE_H
#define FG_SUITE_FRAMEWORKS_TABLE_H

#include "suite/interface/framework.h"

/* Ends with NULL. The first framework that recognises a command is used. */
extern const struct fg_framework *const fg_frameworks[];

#endif
