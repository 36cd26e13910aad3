/*
 * The inputs that fg-lint accepts: source files, folders, saved diffs, and changes that git
 * reports. Each function reads one and checks it in the session, or ends the program if it cannot
 * be read.
 */
#ifndef FG_LINT_INPUTS_H
#define FG_LINT_INPUTS_H

#include "lint/session.h"

/* A source file, a folder, or a diff: "-", NAME.diff or NAME.patch. */
void fg_lint_check_operand(struct fg_lint_session *session, const char *operand);

/* What is about to be committed: the index against HEAD. */
void fg_lint_check_staged(struct fg_lint_session *session);

/* The commits since the merge base of HEAD and `ref`. */
void fg_lint_check_since(struct fg_lint_session *session, const char *ref);

#endif
