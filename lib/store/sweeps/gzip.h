/* Compresses a finished file in place. Trouble ends the program. */
#ifndef FG_STORE_SWEEPS_GZIP_H
#define FG_STORE_SWEEPS_GZIP_H

/* Replaces `path` by `path`.gz. A program that is killed may leave both, and each is whole. */
void fg_gzip_file(const char *path);

#endif
