#include "store/store.h"

#include "base/number.h"
#include "io/files.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

/* Names the descriptor through which a parent holds the lock. */
#define LOCK_VARIABLE "FLAKEGUARD_LOCK_FD"

enum { TRIES_A_SECOND = 20, LOCK_FD_FLOOR = 20, OPEN_FOLDERS = 16 };

char *fg_store_path(const char *store, const char *name)
{
	return fg_format("%s/%s", store, name);
}

bool fg_store_has(const char *store, const char *name)
{
	char *path = fg_store_path(store, name);
	bool found = fg_exists(path);

	free(path);
	return found;
}

bool fg_store_read(const char *store, const char *name, struct fg_buf *out)
{
	char *path = fg_store_path(store, name);
	bool found = fg_exists(path);

	if (found)
		fg_read_file(path, out);
	free(path);
	return found;
}

void fg_store_write(const char *store, const char *name, const void *bytes, size_t length)
{
	char *path = fg_store_path(store, name);

	fg_replace_file(path, bytes, length);
	free(path);
}

bool fg_store_exists(const char *path)
{
	return fg_store_has(path, FG_STORE_FORMAT_FILE);
}

long fg_store_check(const char *store)
{
	struct fg_buf text = { 0 };
	long format;

	if (!fg_store_read(store, FG_STORE_FORMAT_FILE, &text))
		fg_die("there is no store at %s yet; give fg-sweep some reports to start one, "
		       "or give --store",
		       store);
	if (!text.length || !fg_parse_count(fg_trim(text.data), &format) || !format)
		fg_die("%s/" FG_STORE_FORMAT_FILE
		       ": expected the number of the store's format, such as %d",
		       store, FG_STORE_FORMAT);
	if (format > FG_STORE_FORMAT)
		fg_die("the store at %s has format %ld, and this release reads up to %d; upgrade "
		       "FlakeGuard",
		       store, format, FG_STORE_FORMAT);
	fg_buf_release(&text);
	return format;
}

/* A mistyped --store must not turn somebody's project into a folder that git ignores. */
void fg_store_check_vacant(const char *store)
{
	fg_strings names = { 0 };

	if (fg_is_folder(store))
		fg_list_folder(store, &names);
	for (size_t i = 0; i < names.count; i++)
		if (!FG_EQUALS_ANY(names.items[i], "lost+found", FG_STORE_BASELINE) &&
		    !fg_store_exists(store))
			fg_die("%s holds '%s' and is not a store; give --store a new or empty folder",
			       store, names.items[i]);
	fg_strings_release(&names);
}

void fg_store_write_format(const char *store)
{
	char *text = fg_format("%d\n", FG_STORE_FORMAT);

	fg_store_write(store, FG_STORE_FORMAT_FILE, text, strlen(text));
	fg_sync_folder(store);
	free(text);
}

void fg_store_make(const char *store)
{
	if (!fg_store_exists(store)) {
		fg_store_check_vacant(store);
		fg_store_write_format(store);
	}
	fg_store_check(store);
	if (!fg_store_has(store, FG_STORE_GITIGNORE))
		fg_store_write(store, FG_STORE_GITIGNORE, "*\n", 2);
}

static int inherited_lock(const char *path)
{
	const char *text = getenv(LOCK_VARIABLE);
	struct stat held, wanted;
	long fd;

	if (!text || !fg_parse_count(text, &fd) || fd > INT_MAX || fstat((int)fd, &held) ||
	    stat(path, &wanted))
		return -1;
	return held.st_dev == wanted.st_dev && held.st_ino == wanted.st_ino ? (int)fd : -1;
}

/* Opens the file on a descriptor above those that shell scripts redirect. Returns -1 on failure. */
static int open_high(const char *path, int flags)
{
	int low = open(path, flags, 0666);
	int fd = low < 0 ? -1 : fcntl(low, F_DUPFD, LOCK_FD_FLOOR);

	if (fd >= 0)
		close(low);
	return fd;
}

static int own_lock = -1;

static int open_lock(const char *path)
{
	int fd = inherited_lock(path);
	char number[16];

	if (fd >= 0)
		return fd;
	own_lock = open_high(path, O_RDWR | O_CREAT);
	snprintf(number, sizeof(number), "%d", own_lock);
	return own_lock < 0 || setenv(LOCK_VARIABLE, number, 1) ? -1 : own_lock;
}

/*
 * We use flock() because the system releases it however its holder ends, and children inherit it.
 */
void fg_store_lock(const char *store, long wait)
{
	const struct timespec pause = { .tv_nsec = 1000000000 / TRIES_A_SECOND };
	char *path = fg_store_path(store, FG_STORE_LOCK);
	int fd = open_lock(path);

	if (fd < 0)
		fg_die_errno("cannot open %s", path);
	for (long tries = 0; flock(fd, LOCK_EX | LOCK_NB); tries++) {
		if (errno != EWOULDBLOCK && errno != EINTR)
			fg_die_errno("cannot lock %s", path);
		if (tries / TRIES_A_SECOND >= wait) {
			fg_warn("another program is using the store at %s; try again later, or "
				"raise --lock-wait",
				store);
			_Exit(FG_EXIT_AGAIN);
		}
		if (!tries && isatty(STDERR_FILENO))
			fg_warn("waiting for another program to finish with %s", store);
		nanosleep(&pause, NULL);
	}
	free(path);
}

bool fg_store_try_lock(const char *store)
{
	char *path = fg_store_path(store, FG_STORE_LOCK);
	int fd = open_lock(path);

	free(path);
	return fd >= 0 && !flock(fd, LOCK_EX | LOCK_NB);
}

void fg_store_unlock(void)
{
	if (own_lock < 0)
		return;
	close(own_lock);
	own_lock = -1;
	unsetenv(LOCK_VARIABLE);
}

static int open_tables(const char *store)
{
	char *path = fg_store_path(store, FG_STORE_OBSERVATIONS);
	int fd = open_high(path, O_RDONLY);

	free(path);
	return fd;
}

int fg_store_start_reading(const char *store)
{
	int fd = open_tables(store);

	if (fd >= 0)
		flock(fd, LOCK_SH);
	return fd;
}

int fg_store_exclude_readers(const char *store)
{
	int fd = open_tables(store);

	/*
	 * Any other error means that the file system cannot lock a folder, so no reader has it
	 * locked.
	 */
	if (fd < 0 || !flock(fd, LOCK_EX | LOCK_NB) || errno != EWOULDBLOCK)
		return fd;
	close(fd);
	return -1;
}

void fg_store_list(const char *store, const char *folder, fg_strings *names)
{
	char *path = fg_store_path(store, folder);

	if (fg_exists(path))
		fg_list_folder(path, names);
	free(path);
}

void fg_store_remove_stale(const char *store, const char *folder)
{
	char *path = fg_store_path(store, folder);

	fg_atomic_file_remove_stale(path);
	free(path);
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place)
{
	(void)status, (void)type, (void)place;
	return remove(path);
}

void fg_store_remove(const char *path)
{
	if (nftw(path, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS) && errno != ENOENT)
		fg_die_errno("cannot remove %s", path);
}

void fg_store_move_in(const char *store, const char *from_name, const char *to_name)
{
	char *from = fg_store_path(store, from_name), *to = fg_store_path(store, to_name);

	if (rename(from, to))
		fg_die_errno("cannot move %s to %s", from, to);
	free(to);
	free(from);
}

void fg_store_remove_in(const char *store, const char *name)
{
	char *path = fg_store_path(store, name);

	fg_store_remove(path);
	free(path);
}
