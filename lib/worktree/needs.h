/*
 * Tells whether a command in a worktree may have failed only because it needs an environment
 * variable that was withheld as secret (withheld.h). Such a failure must not be blamed on the code.
 * Running the command again with the variable would settle the question but give the secret away.
 * So we search the command, its code and its output for the variable's name instead.
 */
#ifndef FG_WORKTREE_NEEDS_H
#define FG_WORKTREE_NEEDS_H

#include "base/text.h"
#include "io/json.h"

/*
 * Set `withheld` and zero the rest. Each search adds the withheld names that it meets to `found`.
 */
struct fg_needs {
	const fg_strings *withheld;
	fg_strings found;
};

/* A name matches as a whole word, in any letter case. An unreadable or large file is skipped. */
void fg_needs_search_text(struct fg_needs *needs, const char *text);
void fg_needs_search_file(struct fg_needs *needs, const char *path);

/* Search a shell command, or an argv, and the scripts that it names. Either may be NULL. */
void fg_needs_search_command(struct fg_needs *needs, const char *command);
void fg_needs_search_words(struct fg_needs *needs, char *const *words);

/* Searches all the code in a commit of the user's repository, or with NULL in its index. */
void fg_needs_search_code(struct fg_needs *needs, const char *commit);

/* Searches the lines of code that a commit changes. */
void fg_needs_search_change(struct fg_needs *needs, const char *commit);

/*
 * Searches the output of a command that has never passed. A library may read a variable that
 * nothing names. So if no name has been found, an error such as "access denied" adds them all.
 */
void fg_needs_search_output(struct fg_needs *needs, const char *output);

/* Appends two sentences for the user: what was found, and how to let it through. */
void fg_needs_explain(struct fg_buf *out, const struct fg_needs *needs);

/* Adds the lists of names to a JSON record: as `withheld` and, unless `found` is empty, `needs`. */
void fg_needs_describe(cJSON *record, const struct fg_needs *needs);

/* Empties `found`. The struct can then be used again. */
void fg_needs_release(struct fg_needs *needs);

#endif
