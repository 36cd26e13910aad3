/* Compresses a file in place, as gzip(1) does. trim.c uses it on the outputs in saved sweeps. */
#ifndef FG_STORE_SWEEPS_GZIP_H
#define FG_STORE_SWEEPS_GZIP_H

#include <stdbool.h>

/*
 * Replaces `path` by `path`.gz. A program that is killed may leave both, and each is whole. If the
 * copy fails, as on a full disk, it warns, keeps `path` and returns false. Other errors end the
 * program.
 */
bool fg_gzip_file(const char *path);

#endif
