/* What fg-audit needs of the isolation axis besides the axis itself, which is in audit.h. */
#ifndef FG_AUDIT_ISOLATION_H
#define FG_AUDIT_ISOLATION_H

#include "base/text.h"

/* Adds the ids in a test report (a name that ends in .xml) or in a list. Dies if it has none. */
void fg_isolation_read_others(const char *path, fg_strings *ids);

#endif
