/* Reads the text of a CODEOWNERS file, so that a ticket or a job can name a test's owners. */
#ifndef FG_GIT_CODEOWNERS_H
#define FG_GIT_CODEOWNERS_H

#include "base/text.h"

/* Adds the users and teams ("@name") of the last rule that matches `path`, each once. */
void fg_codeowners_find(const char *codeowners, const char *path, fg_strings *owners);

#endif
