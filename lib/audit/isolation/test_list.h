/* Reads the file of fg-audit --others: the tests that may run before the audited one. */
#ifndef FG_AUDIT_ISOLATION_TEST_LIST_H
#define FG_AUDIT_ISOLATION_TEST_LIST_H

#include "base/text.h"

/*
 * Appends the ids in a test report, if the name ends in .xml, or else in a list with one on each
 * line. Dies if the file is malformed or names no test.
 */
void fg_test_list_read(const char *path, fg_strings *ids);

#endif
