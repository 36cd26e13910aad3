/*
 * Classifies the lines of a CI log by a table of patterns: an error, a failed test's heading,
 * totals, the edge of a step, or noise. A line's kind decides how much it is worth to the excerpt.
 */
#ifndef FG_CAUSE_LOG_LINE_KINDS_H
#define FG_CAUSE_LOG_LINE_KINDS_H

#include "base/regex.h"

enum fg_line_role {
	FG_LINE_NOISE,
	FG_LINE_STEP,	      /* a step begins */
	FG_LINE_CLEANUP,      /* the job's script is over, and the runner tidies up */
	FG_LINE_EXIT,	      /* the runner says that a step failed, and not why */
	FG_LINE_RUNNER_ERROR, /* the runner says why */
	FG_LINE_WRAPPER,      /* Docker or kubectl says that its command failed, and not why */
	FG_LINE_BOILERPLATE,  /* a runner or Docker prints it around any failure */
	FG_LINE_ERROR,	      /* says what went wrong */
	FG_LINE_HEADING,      /* says which test or task; the error follows */
	FG_LINE_TOTALS,	      /* counts the failures */
};

struct fg_line_kind {
	enum fg_line_role role;
	int weight;	   /* its worth to the excerpt, up to 100 */
	int before, after; /* lines of context that usually belong to it */
	struct fg_regex regex;
};

/* Kind 0 is noise, and stands for every line that says nothing. */
#define FG_LINE_KINDS 28
extern struct fg_line_kind fg_line_kinds[FG_LINE_KINDS];

/* The index of the first kind that matches a line from fg_clean_line(). */
unsigned fg_line_kind_of(const char *text, size_t length);

/* Whether a runner or a container's tool prints this line whatever the fault was. */
bool fg_line_is_stock(const char *text);

#endif
