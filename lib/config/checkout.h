/*
 * Tells whether a path lies in a checkout of a repository, whose files are not trusted (see
 * trust.h). Symbolic links are followed, since a checkout can hold one that leads anywhere.
 *
 * The current checkout is the nearest folder with a .git, from the current folder up. Without one,
 * as in an unpacked archive, it is the current folder.
 */
#ifndef FG_CONFIG_CHECKOUT_H
#define FG_CONFIG_CHECKOUT_H

#include <stdbool.h>

/* A file or folder whose name ends so is untrusted wherever it is, so that a copy of it is too. */
#define FG_CHECKOUT_SUFFIX ".flakeguard"

/* Whether the file is in any checkout, or is reached through a link that is. */
bool fg_is_checkout_file(const char *path);

/* Whether the file is in the current checkout, and that is one of git's. */
bool fg_is_in_current_repository(const char *path);

/* Whether the path, which need not exist, leads into the current checkout, and not to its .git. */
bool fg_path_stays_in_checkout(const char *path);

/* The same for a folder and for the links in its first two levels. */
bool fg_folder_stays_in_checkout(const char *path);

#endif
