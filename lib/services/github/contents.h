/* A repository's branches and files. It only reads. On failure `reply` says why. */
#ifndef FG_SERVICES_GITHUB_CONTENTS_H
#define FG_SERVICES_GITHUB_CONTENTS_H

#include "services/github/client.h"

/* The commit at the tip of `branch`, which the caller frees; NULL in *commit if there is none. */
bool fg_github_tip(struct fg_github *github, const char *branch, char **commit,
		   struct fg_github_reply *reply);

/* Leaves in reply->json a file at a branch or commit, or a folder's array of entries. */
bool fg_github_contents(struct fg_github *github, const char *file, const char *ref,
			struct fg_github_reply *reply);

/* Adds the bytes of such a file, which are none if it is over 1 MB. False if they are damaged. */
bool fg_github_decode(const cJSON *file, struct fg_buf *bytes);

/* Its text, which the caller frees. Dies rather than give a part, whose edit would lose the rest.
 */
char *fg_github_whole_text(const cJSON *file);

/* Both steps at once; NULL in *text if the file is absent. */
bool fg_github_file(struct fg_github *github, const char *path, const char *ref, char **text,
		    struct fg_github_reply *reply);

#endif
