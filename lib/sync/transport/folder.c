/* The transport for a folder, such as one on a shared disk. Others may change it at any moment. */
#include "io/files.h"
#include "store/store.h"
#include "sync/transport/kind.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#define PARTIAL ".partial" /* the folder in which a file is written before it gets its name */

enum { ABANDONED_SECONDS = 86400 };

static bool failed(struct fg_transport *remote, const char *path)
{
	fg_buf_cut(&remote->problem, 0);
	fg_buf_addf(&remote->problem, "%s: %s", path, strerror(errno));
	return false;
}

/* A disk that is not mounted, or a mistyped name, must not pass for a remote that is empty. */
static void check_root(struct fg_transport *remote)
{
	fg_strings names = { 0 };

	if (remote->ready)
		return;
	if (!fg_exists(remote->target))
		fg_die("the remote %s does not exist; to start one there, make the folder",
		       remote->shown);
	if (fg_store_exists(remote->target))
		fg_die("%s is a store, not a remote; give another folder, or use fg-store merge",
		       remote->shown);
	fg_list_folder(remote->target, &names);
	bool ours = names.count == (size_t)fg_strings_have(&names, "lost+found");

	for (size_t i = 0; i < names.count; i++)
		ours |= FG_EQUALS_ANY(names.items[i], FG_AREAS);
	if (!ours)
		fg_die("%s holds '%s' and is not a remote; give an empty folder", remote->shown,
		       names.items[0]);
	fg_strings_release(&names);
	remote->ready = true;
}

static bool list(struct fg_transport *remote, const char *area, fg_strings *paths)
{
	check_root(remote);
	for (const char *const *each = FG_WORDS(FG_AREAS); *each; each++) {
		fg_strings names = { 0 };

		if (!area || fg_equal(area, *each))
			fg_store_list(remote->target, *each, &names);
		for (size_t i = 0; i < names.count; i++)
			FG_PUSH(*paths, fg_format("%s/%s", *each, names.items[i]));
		fg_strings_release(&names);
	}
	return true;
}

/* A link or a pipe in a file's place is fetched as an empty file, which fails its check. */
static bool get_file(struct fg_transport *remote, const char *path)
{
	char *from = fg_store_path(remote->target, path), block[1 << 16];
	int fd = open(from, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
	bool gone = fd < 0 && errno == ENOENT, worked = fd >= 0 || gone || errno == ELOOP;
	struct fg_buf bytes = { 0 };
	struct stat status;
	ssize_t got = 0;

	if (fd >= 0 && !fstat(fd, &status) && S_ISREG(status.st_mode))
		while ((got = read(fd, block, sizeof(block))) > 0)
			fg_buf_add(&bytes, block, (size_t)got);
	if (!worked || got < 0)
		worked = failed(remote, from);
	else if (!gone)
		fg_transport_write(remote->in, path, fg_buf_text(&bytes), bytes.length);
	if (fd >= 0)
		close(fd);
	fg_buf_release(&bytes);
	free(from);
	return worked;
}

static bool get(struct fg_transport *remote, const char *area, const fg_strings *paths)
{
	fg_strings listed = { 0 };
	struct fg_file_id id;
	bool worked = !area || list(remote, area, &listed);

	if (area)
		paths = &listed;
	for (size_t i = 0; worked && i < paths->count; i++)
		worked = !fg_file_id_parse(paths->items[i], &id) ||
			 get_file(remote, paths->items[i]);
	fg_strings_release(&listed);
	return worked;
}

static bool put_file(struct fg_transport *remote, const char *path)
{
	char *from = fg_store_path(remote->out, path), *to = fg_store_path(remote->target, path);
	char *partial = fg_format("%s/" PARTIAL "/%ld-%s", remote->target, (long)getpid(),
				  fg_file_name(path));
	char *area = fg_strndup(to, (size_t)(fg_file_name(to) - to));
	struct fg_buf bytes = { 0 };

	fg_read_file(from, &bytes);
	fg_make_parent(partial);
	fg_make_parent(to);
	int fd = open(partial, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC | O_NOFOLLOW, 0666);

	if (fd >= 0)
		fg_write_all(fd, partial, fg_buf_text(&bytes), bytes.length);
	bool worked = (fd >= 0 && !fsync(fd) && !rename(partial, to)) || failed(remote, to);

	if (fd >= 0)
		close(fd);
	if (worked)
		fg_sync_folder(area);
	fg_buf_release(&bytes);
	free(area);
	free(partial);
	free(to);
	free(from);
	return worked;
}

static bool put(struct fg_transport *remote)
{
	check_root(remote);
	for (size_t i = 0; i < remote->staged.count; i++)
		if (!put_file(remote, remote->staged.items[i]))
			return false;
	return true;
}

static void remove_abandoned(const struct fg_transport *remote)
{
	fg_strings names = { 0 };
	struct stat status;

	fg_store_list(remote->target, PARTIAL, &names);
	for (size_t i = 0; i < names.count; i++) {
		char *path = fg_format("%s/" PARTIAL "/%s", remote->target, names.items[i]);

		if (!lstat(path, &status) && time(NULL) - status.st_mtime > ABANDONED_SECONDS)
			unlink(path);
		free(path);
	}
	fg_strings_release(&names);
}

static bool remove_files(struct fg_transport *remote, const fg_strings *paths)
{
	bool worked = true;

	for (size_t i = 0; i < paths->count; i++) {
		char *path = fg_store_path(remote->target, paths->items[i]);

		if (unlink(path) && errno != ENOENT)
			worked = failed(remote, path);
		free(path);
	}
	remove_abandoned(remote);
	return worked;
}

const struct fg_transport_kind fg_folder_transport = { "", list, get, put, remove_files };
