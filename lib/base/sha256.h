/* SHA-256, for names that must be the same on every machine and in every release. */
#ifndef FG_BASE_SHA256_H
#define FG_BASE_SHA256_H

#include <stdbool.h>
#include <stddef.h>

enum { FG_SHA256_DIGITS = 64 };

struct fg_sha256 {
	char hex[FG_SHA256_DIGITS + 1];
};

/* The first `digits` lower-case hexadecimal digits of the hash, 64 at most. */
struct fg_sha256 fg_sha256(const void *bytes, size_t length, size_t digits);

/* The same for all that an open file holds, wherever its offset is. `path` is for a message. */
struct fg_sha256 fg_sha256_fd(int fd, const char *path);
struct fg_sha256 fg_sha256_file(const char *path);

/* Whether `name` is a whole hash followed by `suffix`, as with a file named by its content. */
bool fg_sha256_is_file_name(const char *name, const char *suffix);

#endif
