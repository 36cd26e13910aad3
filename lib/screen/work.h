/* The work tree: which changed files a test exercises, and whether it holds still for a re-run. */
#ifndef FG_SCREEN_WORK_H
#define FG_SCREEN_WORK_H

#include "base/sha256.h"
#include "screen/results.h"
#include "screen/terms.h"

#include <time.h>

/* How closely a test is tied to the change, from the loosest. */
enum fg_tie { FG_UNTOUCHED, FG_FILE_UNKNOWN, FG_EXERCISES_CHANGE, FG_FILE_CHANGED };

/* Zero it and set the first two. */
struct fg_work {
	struct fg_changeset *change;
	const struct fg_terms *terms;

	fg_strings files; /* tracked or changed, listed when first needed */
	size_t tracked;	  /* these come first */
	bool listed;
	struct fg_map names;	    /* of those files, without folder and extension */
	FG_ARRAY(fg_strings) named; /* the files, by number in `names` */
	struct fg_map groups;	    /* the files and classes whose tie has been asked for */
	FG_ARRAY(enum fg_tie) ties; /* by number in `groups` */
	struct timespec reported;   /* when the results were written; zero if unknown */
};

struct fg_link {
	char *why;     /* "src/cart.py (imported by the test)", or NULL if there is no link */
	bool found;    /* the test's file or Go package is known */
	bool own_file; /* is among the changed */
};

/* The changed file that a failed test most plainly exercises. The caller frees `why`. */
struct fg_link fg_work_link(struct fg_work *work, const struct fg_outcome *outcome);

/* For any test, from its id and the file that its report names, which may be NULL. */
enum fg_tie fg_work_tie(struct fg_work *work, const char *test, const char *file);

/* The test's own file from the top of the repository, as a new string; NULL if it is not found. */
char *fg_work_file_of(struct fg_work *work, const char *test, const char *file);

/* Notes the age of a file of results; "-" is standard input, and a pipe has none. */
void fg_work_note_results(struct fg_work *work, const char *path);

/* A file that was written after the results, or NULL. */
const char *fg_work_edited_since(struct fg_work *work);

/* It differs if a tracked file or a changed source file does. */
struct fg_sha256 fg_work_fingerprint(struct fg_work *work);
void fg_work_release(struct fg_work *work);

#endif
