#include "io/files.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#define TEMPORARY_PREFIX ".fg-aside-"

bool fg_exists(const char *path)
{
	struct stat status;

	if (!stat(path, &status))
		return true;
	/* "No permission" is not "no file": taking it so would forget a ledger or a quarantine. */
	if (errno != ENOENT && errno != ENOTDIR)
		fg_die_errno("cannot look at %s", path);
	return false;
}

bool fg_is_folder(const char *path)
{
	struct stat status;

	return !stat(path, &status) && S_ISDIR(status.st_mode);
}

bool fg_is_file(const char *path)
{
	struct stat status;

	return !stat(path, &status) && S_ISREG(status.st_mode);
}

long fg_file_size(const char *path)
{
	struct stat status;

	if (stat(path, &status))
		fg_die_errno("cannot look at %s", path);
	return (long)status.st_size;
}

const char *fg_file_name(const char *path)
{
	const char *slash = strrchr(path, '/');

	return slash ? slash + 1 : path;
}

char *fg_realpath(const char *path)
{
	char *real = realpath(path, NULL);

	if (!real)
		fg_die_errno("cannot find %s", path);
	return real;
}

const char *fg_path_inside(const char *path, const char *folder)
{
	if (!fg_starts_with(path, folder))
		return NULL;
	path += strlen(folder);
	return *path == '/' ? path + 1 : *path ? NULL : path;
}

bool fg_path_is_below(const char *path, const char *folder)
{
	return fg_path_inside(path, folder) && !fg_equal(path, folder);
}

char *fg_find_upwards(const char *from, const char *name)
{
	char *folder = fg_strdup(from);

	for (char *slash; (slash = strrchr(folder, '/')); *slash = '\0') {
		char *path = fg_format("%s/%s", folder, name);
		bool found = fg_exists(path);

		free(path);
		if (found)
			return folder;
	}
	free(folder);
	return NULL;
}

const char *fg_temporary_folder(void)
{
	const char *folder = getenv("TMPDIR");

	return folder && *folder == '/' ? folder : "/tmp";
}

char *fg_temporary_file(const struct fg_buf *contents)
{
	char *path = fg_format("%s/%s.XXXXXX", fg_temporary_folder(), fg_program);
	int fd = mkstemp(path);

	if (fd < 0)
		fg_die_errno("cannot make %s", path);
	fg_write_all(fd, path, fg_buf_text(contents), contents->length);
	close(fd);
	return path;
}

/* The length of the path up to and including its last slash. */
static int folder_length(const char *path)
{
	return (int)(fg_file_name(path) - path);
}

void fg_make_parent(const char *path)
{
	if (folder_length(path) < 2)
		return;
	char *parent = fg_strndup(path, (size_t)folder_length(path) - 1);

	fg_make_folder(parent);
	free(parent);
}

void fg_make_folder(const char *path)
{
	if (fg_is_folder(path))
		return;
	fg_make_parent(path);
	if (mkdir(path, 0777) && (errno != EEXIST || !fg_is_folder(path)))
		fg_die_errno("cannot make the folder %s", path);
}

void fg_list_folder(const char *path, fg_strings *names)
{
	DIR *folder = opendir(path);
	const struct dirent *entry;

	if (!folder)
		fg_die_errno("cannot open the folder %s", path);
	for (errno = 0; (entry = readdir(folder)); errno = 0)
		if (entry->d_name[0] != '.')
			fg_strings_add(names, entry->d_name);
	if (errno)
		fg_die_errno("cannot read the folder %s", path);
	closedir(folder);
	fg_strings_sort(names);
}

void fg_read_file(const char *path, struct fg_buf *out)
{
	FILE *file = fopen(path, "rb");
	char block[1 << 14];
	size_t got;

	if (!file)
		fg_die_errno("cannot open %s", path);
	while ((got = fread(block, 1, sizeof(block), file)))
		fg_buf_add(out, block, got);
	if (ferror(file))
		fg_die_errno("cannot read %s", path);
	fclose(file);
}

void fg_write_all(int fd, const char *path, const void *bytes, size_t length)
{
	for (size_t done = 0; done < length;) {
		ssize_t written = write(fd, (const char *)bytes + done, length - done);

		if (written < 0 && errno != EINTR)
			fg_die_errno("cannot write %s", path);
		done += written > 0 ? (size_t)written : 0;
	}
}

/* Not fcntl(): its lock is lost when a reader in this process closes the same file. */
int fg_lock_for_appending(const char *path)
{
	fg_make_parent(path);
	for (;;) {
		int fd = open(path, O_RDWR | O_APPEND | O_CREAT | O_CLOEXEC, 0666);
		struct stat locked, current;

		if (fd < 0 || flock(fd, LOCK_EX) || fstat(fd, &locked))
			fg_die_errno("cannot write %s", path);
		/* Whoever held the lock may have put another file in its place. */
		if (!stat(path, &current) && current.st_ino == locked.st_ino)
			return fd;
		close(fd);
	}
}

/* The paths of the temporary files that are neither committed nor discarded. */
static FG_ARRAY(char *) uncommitted;

/* Half a file would take room on a full disk, and git would commit one in the quarantine list. */
static void remove_uncommitted(void)
{
	for (size_t i = 0; i < uncommitted.count; i++)
		unlink(uncommitted.items[i]);
}

static void release_file(struct fg_atomic_file *file)
{
	for (size_t i = 0; i < uncommitted.count; i++)
		if (uncommitted.items[i] == file->path)
			uncommitted.items[i] = uncommitted.items[--uncommitted.count];
	free(file->path);
	file->path = NULL;
}

void fg_atomic_file_open(struct fg_atomic_file *file, const char *final_path)
{
	mode_t mask = umask(0);

	umask(mask);
	fg_make_parent(final_path);
	file->path =
		fg_format("%.*s" TEMPORARY_PREFIX "XXXXXX", folder_length(final_path), final_path);
	file->fd = mkstemp(file->path);
	if (file->fd >= 0)
		FG_PUSH(uncommitted, file->path);
	fg_at_die(remove_uncommitted);
	if (file->fd < 0 || fchmod(file->fd, 0666 & ~mask))
		fg_die_errno("cannot write beside %s", final_path);
}

void fg_atomic_file_close(struct fg_atomic_file *file, const char *final_path)
{
	if (file->fd >= 0 && (fsync(file->fd) || close(file->fd)))
		fg_die_errno("cannot write %s", final_path);
	file->fd = -1;
}

void fg_atomic_file_commit(struct fg_atomic_file *file, const char *final_path)
{
	fg_atomic_file_close(file, final_path);
	if (rename(file->path, final_path))
		fg_die_errno("cannot write %s", final_path);
	release_file(file);
}

void fg_atomic_file_discard(struct fg_atomic_file *file)
{
	if (file->fd >= 0)
		close(file->fd);
	unlink(file->path);
	release_file(file);
}

void fg_sync_folder(const char *path)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);

	/* Some network file systems cannot do it, and say so with EINVAL. */
	if (fd < 0 || (fsync(fd) && errno != EINVAL))
		fg_die_errno("cannot write the folder %s", path);
	close(fd);
}

void fg_atomic_file_remove_stale(const char *folder)
{
	DIR *entries = opendir(folder);
	const struct dirent *entry;

	if (!entries)
		return;
	while ((entry = readdir(entries)))
		if (fg_starts_with(entry->d_name, TEMPORARY_PREFIX) &&
		    unlinkat(dirfd(entries), entry->d_name, 0) && errno != ENOENT)
			fg_die_errno("cannot remove %s/%s", folder, entry->d_name);
	closedir(entries);
}

void fg_replace_file(const char *path, const void *bytes, size_t length)
{
	struct fg_atomic_file file;

	fg_atomic_file_open(&file, path);
	fg_write_all(file.fd, path, bytes, length);
	fg_atomic_file_commit(&file, path);
}
