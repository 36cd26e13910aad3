/* Reads the text of a CODEOWNERS file, so that a ticket or a job can name a test's owners. */
#ifndef FG_GIT_CODEOWNERS_H
#define FG_GIT_CODEOWNERS_H

#include "base/text.h"

/*
 * GitLab's has sections such as "[Docs] @default", each of which names owners by itself, and
 * exclusions such as "!a.py". A pattern there matches at any depth unless it starts with a slash.
 */
enum fg_codeowners_dialect { FG_CODEOWNERS_GITHUB, FG_CODEOWNERS_GITLAB };

/* Adds the users and teams ("@name") of each section's last rule that matches `path`, each once. */
void fg_codeowners_find(const char *codeowners, enum fg_codeowners_dialect dialect,
			const char *path, fg_strings *owners);

#endif
