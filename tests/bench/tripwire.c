/*
 * Preloaded by disturb.py into every process of a sweep. Each start of a program, and each call
 * that changes a file, is a step, and adds a line of one size to $TRIPWIRE_LOG. Just before step
 * number $TRIPWIRE_STEP it kills the process group, or with $TRIPWIRE_ALONE only the group's
 * leader.
 */
#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier) */
#include <dlfcn.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { LINE = 128, LINGER_MICROSECONDS = 100000 };

#define NEXT(name) ((__typeof__(&(name)))dlsym(RTLD_NEXT, #name))

static char stage[32];

static const char *last_name(const char *path)
{
	return strrchr(path, '/') ? strrchr(path, '/') + 1 : path;
}

static void step(const char *call, const char *path)
{
	const char *log = getenv("TRIPWIRE_LOG"), *fatal = getenv("TRIPWIRE_STEP");
	int fd = log ? open(log, O_WRONLY | O_APPEND) : -1;
	char line[LINE + 1];

	if (fd < 0)
		return;
	snprintf(line, sizeof(line), "%-31.31s %-15.15s %-79.79s\n", stage, call, last_name(path));
	long number = NEXT(write)(fd, line, LINE) == LINE ? lseek(fd, 0, SEEK_CUR) / LINE : -1;

	close(fd);
	if (!fatal || number != strtol(fatal, NULL, 10))
		return;
	kill(getenv("TRIPWIRE_ALONE") ? getpgrp() : 0, SIGKILL);
	usleep(LINGER_MICROSECONDS); /* so that the next sweep meets this orphan at work */
}

__attribute__((constructor)) static void start(int argc, char **argv)
{
	const char *name = last_name(argv[0]), *verb = "";

	for (int i = argc - 1; i > 0 && !strcmp(name, "fg-store"); i--)
		verb = argv[i][0] != '-' ? argv[i] : verb;
	for (int i = 1; i < argc; i++)
		if (!strcmp(argv[i], "--print-config") || !strcmp(argv[i], "--help"))
			name = "settings", verb = "";
	if (strncmp(name, "fg-", 3) != 0 && strcmp(name, "settings") != 0)
		name = "shell";
	snprintf(stage, sizeof(stage), "%s%s%s", name, *verb ? ":" : "", verb);
	step("start", argv[0]);
}

// NOLINTBEGIN(bugprone-macro-parentheses): the lists bring their own
#define WATCH(type, name, parameters, arguments, path)                                             \
	type name parameters                                                                       \
	{                                                                                          \
		step(#name, path);                                                                 \
		return NEXT(name) arguments;                                                       \
	}
// NOLINTEND(bugprone-macro-parentheses)

WATCH(ssize_t, write, (int fd, const void *bytes, size_t length), (fd, bytes, length), "-")
WATCH(int, fsync, (int fd), (fd), "-")
WATCH(int, fflush, (FILE * file), (file), "-")
WATCH(int, mkdir, (const char *path, mode_t mode), (path, mode), path)
WATCH(int, rename, (const char *from, const char *to), (from, to), to)
WATCH(int, link, (const char *from, const char *to), (from, to), to)
WATCH(int, remove, (const char *path), (path), path)
WATCH(int, unlink, (const char *path), (path), path)
WATCH(int, unlinkat, (int at, const char *path, int flags), (at, path, flags), path)
