/* The files of a repository as a code host's API gives them, for the services that are one. */
#ifndef FG_SERVICES_REST_FILES_H
#define FG_SERVICES_REST_FILES_H

#include "services/rest/connection.h"

/*
 * The text of a file whose `content` is in base64, which the caller frees. It is NULL unless that
 * has all `size` bytes, and no NUL.
 */
char *fg_rest_decode_file(const cJSON *file);

/*
 * A git blob's hash names its contents, so a copy in the settings' cache never goes stale. Loading
 * gives NULL if there is none, and else text that the caller frees.
 */
char *fg_rest_load_blob(const struct fg_rest *rest, const char *hash);
void fg_rest_save_blob(const struct fg_rest *rest, const char *hash, const char *text);

#endif
