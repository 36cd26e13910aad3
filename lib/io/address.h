/*
 * Addresses of other machines, where a user may give one for a folder or with a password in it.
 * The parser of settings and lib/sync use this.
 */
#ifndef FG_IO_ADDRESS_H
#define FG_IO_ADDRESS_H

#include "base/text.h"

/* Whether it is spelled as s3://a, git:a, rclone:a or me@host:a are, and so names no folder. */
bool fg_is_address(const char *text);

/*
 * The address without what may be secret: a URL's user, password and query, and the parameters in
 * rclone's "name,key=value:path". Those parts are added to `secrets`, unless that is NULL. The
 * caller frees the result.
 */
char *fg_address_shown(const char *address, fg_strings *secrets);

#endif
