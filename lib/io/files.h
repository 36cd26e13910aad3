/* Paths, files and folders, and replacing a file atomically. Any I/O error ends the program. */
#ifndef FG_IO_FILES_H
#define FG_IO_FILES_H

#include "base/text.h"

/* macOS has its own names for the times in struct stat. */
#ifdef __APPLE__
#define st_atim st_atimespec
#define st_ctim st_ctimespec
#define st_mtim st_mtimespec
#endif

/* fg_exists() dies if it cannot tell, as when permission is denied; fg_is_folder() says no. */
bool fg_exists(const char *path);
bool fg_is_folder(const char *path);
bool fg_is_file(const char *path); /* a regular one, or a link to that */
long fg_file_size(const char *path);

/* What follows the last slash. */
const char *fg_file_name(const char *path);

/* The absolute path with every link followed, which the caller frees. */
char *fg_realpath(const char *path);

/* What follows `folder` in `path`, by text alone: "" for the folder itself, NULL if outside. */
const char *fg_path_inside(const char *path, const char *folder);
bool fg_path_is_below(const char *path, const char *folder); /* false for the folder itself */

/* The nearest folder at or above the real path `from` that holds `name`, or NULL. Free it. */
char *fg_find_upwards(const char *from, const char *name);

/* TMPDIR, or else /tmp. It is absolute, so that it holds in any current folder. */
const char *fg_temporary_folder(void);

/* A new private file there, named after the program. The caller removes it and frees the path. */
char *fg_temporary_file(const struct fg_buf *contents);

/* mkdir -p, for a folder or for the folder that will hold a file. */
void fg_make_folder(const char *path);
void fg_make_parent(const char *path);

/* Adds the names in a folder, in natural order, without those that start with a dot. */
void fg_list_folder(const char *path, fg_strings *names);

/* Adds the file's bytes, as they are, to `out`. */
void fg_read_file(const char *path, struct fg_buf *out);

/* Writes all of `bytes` to `fd`; `path` is for the message. */
void fg_write_all(int fd, const char *path, const void *bytes, size_t length);

/* Makes the file if need be and waits for its lock, which lasts until the descriptor is closed. */
int fg_lock_for_appending(const char *path);

/*
 * Replaces a file atomically: write to `fd`, which is a hidden temporary file in the same folder,
 * and then commit, which renames it to a `final_path` in that folder. Readers see the old file or
 * the new one, never a part. fg_die() removes the temporary file, but a program that is killed
 * leaves it behind. Use these from one thread.
 */
struct fg_atomic_file {
	int fd;
	char *path;
};

void fg_atomic_file_open(struct fg_atomic_file *file, const char *final_path);
void fg_atomic_file_commit(struct fg_atomic_file *file, const char *final_path);
void fg_atomic_file_discard(struct fg_atomic_file *file);

/* Optional. Puts the bytes on disk ahead of the commit, which then cannot fail for lack of room. */
void fg_atomic_file_close(struct fg_atomic_file *file, const char *final_path);

/* Makes the renames in a folder last through a power cut. */
void fg_sync_folder(const char *path);

/* Removes the temporary files that were left in a folder. No one else may be writing there. */
void fg_atomic_file_remove_stale(const char *folder);

/* Opens, writes and commits an atomic file. It makes missing folders. */
void fg_replace_file(const char *path, const void *bytes, size_t length);

#endif
