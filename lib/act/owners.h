/* Who owns a file, by a repository's CODEOWNERS. */
#ifndef FG_ACT_OWNERS_H
#define FG_ACT_OWNERS_H

#include "services/github/client.h"

/* The text that GitHub would use, which the caller frees; NULL in *text if there is none. */
bool fg_owners_read(struct fg_github *github, const char *branch, char **text,
		    struct fg_github_reply *reply);

/* Adds the users and teams ("@name") of the last rule that matches `path`, each once. */
void fg_owners_of(const char *codeowners, const char *path, fg_strings *owners);

#endif
