/*
 * Compresses a file in place, as gzip(1) does. trim.c uses it on the outputs in saved sweeps.
 * Errors end the program.
 */
#ifndef FG_STORE_SWEEPS_GZIP_H
#define FG_STORE_SWEEPS_GZIP_H

/* Replaces `path` by `path`.gz. A program that is killed may leave both, and each is whole. */
void fg_gzip_file(const char *path);

#endif
