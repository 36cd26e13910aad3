/* Finds the text of the audited test, in which clues.c looks for signs of a cause. */
#ifndef FG_AUDIT_CLUES_SOURCE_H
#define FG_AUDIT_CLUES_SOURCE_H

/*
 * The test's own lines, which are found by its name and their indentation, or "". `file` is where
 * it is written, or "" to search the files that git tracks. The caller frees them.
 */
char *fg_test_source(const char *test, const char *file);

#endif
