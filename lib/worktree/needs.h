/*
 * Finds the withheld variables that a failed run may have needed. Running it again with them would
 * settle that, but would give the secrets away, so this looks for their names instead.
 */
#ifndef FG_WORKTREE_NEEDS_H
#define FG_WORKTREE_NEEDS_H

#include "base/text.h"
#include "io/json.h"

/* Zero it and set `withheld`. Each of the searches below adds to `found`. */
struct fg_needs {
	const fg_strings *withheld;
	fg_strings found;
};

void fg_needs_search_text(struct fg_needs *needs, const char *text);
void fg_needs_search_file(struct fg_needs *needs, const char *path);

/* The text of a command, which may be NULL, and the scripts that its words name. */
void fg_needs_search_command(struct fg_needs *needs, const char *command);
void fg_needs_search_words(struct fg_needs *needs, char *const *words);

/* The code of a commit of the user's repository, or with NULL of its index. */
void fg_needs_search_code(struct fg_needs *needs, const char *commit);

/* The lines of code that a commit changes. */
void fg_needs_search_change(struct fg_needs *needs, const char *commit);

/*
 * The output of a check that has never passed. A library may read a variable that nothing names, so
 * a complaint about credentials stands for all of them.
 */
void fg_needs_search_output(struct fg_needs *needs, const char *output);

/* Adds a sentence with what was found and the remedy. */
void fg_needs_explain(struct fg_buf *out, const struct fg_needs *needs);

/* Sets the record's `withheld` and, if any was found, `needs`. */
void fg_needs_describe(cJSON *record, const struct fg_needs *needs);
void fg_needs_release(struct fg_needs *needs);

#endif
