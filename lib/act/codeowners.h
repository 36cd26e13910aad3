/* Reads a repository's CODEOWNERS file, so that a new issue can name the owners of its test. */
#ifndef FG_ACT_CODEOWNERS_H
#define FG_ACT_CODEOWNERS_H

#include "base/text.h"
#include "remote/code_host.h"

/* Sets `*text` to the file that the host would use, which the caller frees, or to NULL if none. */
bool fg_codeowners_read(const struct fg_code_host *host, const char *branch, char **text,
			struct fg_remote_error *error);

/* Adds the users and teams ("@name") of the last rule that matches `path`, each once. */
void fg_codeowners_find(const char *codeowners, const char *path, fg_strings *owners);

#endif
