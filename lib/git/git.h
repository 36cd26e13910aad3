/* Asks git, as a program, about a local clone. It never prompts and never uses the network. */
#ifndef FG_GIT_GIT_H
#define FG_GIT_GIT_H

#include "base/buf.h"

#include <stdbool.h>

/* Zero it and set `folder`. Each call replaces `out` and `problem`. */
struct fg_git {
	const char *folder;
	bool as_in_hook;   /* obey GIT_DIR and GIT_INDEX_FILE: git commit -a has an index of its own
			    */
	struct fg_buf out; /* standard output */
	struct fg_buf problem; /* after a failure, one line that says why */
};

/* Runs git with the arguments, which end with NULL. True if it exits 0 and its output is whole. */
bool fg_git(struct fg_git *git, ...) __attribute__((sentinel));
void fg_git_release(struct fg_git *git);

/* Steps through what git printed with -z. Start with NULL; NULL comes back after the last. */
const char *fg_git_field(const struct fg_buf *out, const char *previous);

/* The one line that git printed. The caller frees it, as it does the next two answers. */
char *fg_git_line(struct fg_git *git);

/* What `git rev-parse QUESTION` says of the repository around the current folder. Dies outside one.
 */
char *fg_git_rev_parse(const char *question);

/* The whole hash of the commit that `revision` names there, or NULL. */
char *fg_git_resolve_commit(const char *revision);

/* Whether untrusted text is a whole or short commit hash, and so safe as an argument or in a URL.
 */
bool fg_git_is_hash(const char *text);

/* In place. Git puts an unusual name in quotes, with C's escapes and its bytes in octal. */
void fg_git_unquote(char *path);

#endif
