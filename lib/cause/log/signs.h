/* What a line of a log is: a diagnosis, a failed test, a count, the edge of a step, or nothing. */
#ifndef FG_CAUSE_LOG_SIGNS_H
#define FG_CAUSE_LOG_SIGNS_H

#include "base/regex.h"

enum fg_sign_role {
	FG_SIGN_NOISE,
	FG_SIGN_STEP,	   /* a step begins */
	FG_SIGN_AFTERMATH, /* the job's script is over, and the runner tidies up */
	FG_SIGN_EXIT,	   /* the runner says that a step failed, and not why */
	FG_SIGN_VERDICT,   /* the runner says why */
	FG_SIGN_ERROR,	   /* says what went wrong */
	FG_SIGN_HEADING,   /* says which test or task; the error follows */
	FG_SIGN_COUNT,	   /* sums up */
};

struct fg_sign {
	enum fg_sign_role role;
	int weight;	   /* up to 100 */
	int before, after; /* lines of context that usually belong to it */
	struct fg_regex regex;
};

/* Sign 0 is noise, and stands for every line that says nothing. */
#define FG_SIGNS 26
extern struct fg_sign fg_signs[FG_SIGNS];

/* The number of the first sign that the cleaned line shows. */
unsigned fg_sign_of(const char *text, size_t length);

#endif
