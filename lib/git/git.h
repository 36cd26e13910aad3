/*
 * Runs the git program on a local clone and captures what it prints. Git never prompts and never
 * uses the network here, and it is stopped after two minutes.
 *
 *	struct fg_git git = { .folder = "." };
 *
 *	if (!fg_git(&git, "ls-files", "-z", NULL))
 *		fg_die("%s", fg_buf_text(&git.problem));
 *	for (const char *path = NULL; (path = fg_git_field(&git.out, path));)
 *		puts(path);
 *	fg_git_release(&git);
 */
#ifndef FG_GIT_GIT_H
#define FG_GIT_GIT_H

#include "base/buf.h"

#include <stdbool.h>

/* Set `folder` and zero the rest. It can be reused: each call replaces `out` and `problem`. */
struct fg_git {
	const char *folder;
	/*
	 * Keep GIT_DIR, GIT_WORK_TREE and GIT_INDEX_FILE, which are otherwise unset. A pre-commit
	 * hook needs them, because `git commit -a` stages into a temporary index.
	 */
	bool as_in_hook;
	struct fg_buf out;     /* standard output */
	struct fg_buf problem; /* after a failure, one line that says why */
};

/* Runs git with arguments that end with NULL. True if it exits with 0 and no output was lost. */
bool fg_git(struct fg_git *git, ...) __attribute__((sentinel));
void fg_git_release(struct fg_git *git);

/*
 * Iterates over output that git printed with -z. Give NULL for the first field, and then the
 * previous result. It returns NULL after the last field.
 */
const char *fg_git_field(const struct fg_buf *out, const char *previous);

/* The last call's output without its final newline. The caller frees it. */
char *fg_git_line(struct fg_git *git);

/*
 * The output of `git rev-parse OPTION` in the current folder, which the caller frees. It dies
 * outside a repository.
 */
char *fg_git_rev_parse(const char *option);

/*
 * The full hash of the commit that `revision` names in the current folder's repository, or NULL.
 * The caller frees it.
 */
char *fg_git_resolve_commit(const char *revision);

/* Whether untrusted text is a full or short hash, and so is safe as an argument or in a URL. */
bool fg_git_is_hash(const char *text);

/* Decodes, in place, a path that git printed in double quotes with C escapes and octal bytes. */
void fg_git_unquote(char *path);

#endif
