/*
 * The `problem` record: something that a stage could not do and that a person has to put right,
 * such as a pull request that the service refused. fg-fetch and fg-act add these to the file of
 * --problems, and fg-report opens with them, so that the remedy is not only in a log.
 */
#ifndef FG_RECORDS_PROBLEM_H
#define FG_RECORDS_PROBLEM_H

#include "base/diag.h"
#include "records/schema.h"

struct fg_problem {
	const char *message;
	const char *url; /* a page on which to put it right, or "" */
};

extern const struct fg_schema fg_problem_schema;

/* The row of that flag in a program's table of options. */
#define FG_PROBLEMS_OPTION(path)                                                                   \
	FG_OPTION(TEXT, "problems", path, "FILE", "add what went wrong there, for fg-report")

/* Names the file, or none with NULL. The message of fg_die() is then added to it too. */
void fg_problems_to(const char *path);

/* Like fg_warn(), and it also adds a record to the file. `url` may be NULL. */
void fg_problem(const char *url, const char *format, ...) FG_PRINTF(2, 3);

#endif
