#include "condition/faketime.h"

#include "base/diag.h"
#include "base/text.h"

#include <fcntl.h>
#include <glob.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>
#ifdef __linux__
#include <link.h>
#endif

enum { HEAD = 8192, POLL_MS = 2, PROBE_SECONDS = 20 };

char *fg_faketime_find(void)
{
	static const char *const places[] = {
		"/usr/local/lib*/faketime/libfaketime.so.1",
		"/usr/lib/*/faketime/libfaketime.so.1",
		"/usr/lib*/faketime/libfaketime.so.1",
		"/usr/lib*/libfaketime.so.1",
	};
	char *path = NULL;

	for (size_t i = 0; !path && i < FG_LENGTH(places); i++) {
		glob_t found = { 0 };

		if (glob(places[i], 0, NULL, &found) == 0)
			path = fg_strdup(found.gl_pathv[0]);
		globfree(&found);
	}
	return path;
}

void fg_faketime_clean_up(pid_t pid)
{
	static const char *const names[] = { "faketime_shm", "sem.faketime_sem" };

	for (size_t i = 0; i < FG_LENGTH(names); i++) {
		char *path = fg_format("/dev/shm/%s_%ld", names[i], (long)pid);

		unlink(path);
		free(path);
	}
}

/* Asks date(1), because a preloaded library that fails to load causes only a warning. */
static bool moves_the_clock(const char *library)
{
	int status = 0;
	pid_t pid = fork();

	if (pid == 0) {
		setenv("LD_PRELOAD", library, 1);
		setenv("FAKETIME", "@2001-06-01 12:00:00", 1);
		close(STDERR_FILENO);
		alarm(PROBE_SECONDS);
		execl("/bin/sh", "sh", "-c", "test \"$(date +%Y)\" = 2001", (char *)NULL);
		_exit(127);
	}
	if (pid < 0 || waitpid(pid, &status, 0) < 0)
		return false;
	fg_faketime_clean_up(pid);
	return status == 0;
}

bool fg_faketime_works(const char *library)
{
	static char known_to_work[PATH_MAX];

	if (!library || (!fg_equal(library, known_to_work) && !moves_the_clock(library)))
		return false;
	snprintf(known_to_work, sizeof(known_to_work), "%s", library);
	return true;
}

/* Reads the start of a file, ends it with a NUL, and frees `path`. */
static size_t read_head(char *path, char head[HEAD])
{
	int fd = open(path, O_RDONLY | O_NONBLOCK);
	ssize_t length = fd < 0 ? 0 : read(fd, head, HEAD - 1);

	if (fd >= 0)
		close(fd);
	free(path);
	head[FG_MAX(length, 0)] = '\0';
	return (size_t)FG_MAX(length, 0);
}

/* A static program loads no library, and Go asks the kernel for the time itself. Frees `path`. */
static bool is_unaffected(char *path)
{
	char head[HEAD];
	size_t length = read_head(path, head);
#ifdef __linux__
	static const char go_note[] = "\4\0\0\0Go\0";
	ElfW(Ehdr) file;
	ElfW(Phdr) part;

	if (length < sizeof(file) || memcmp(head, ELFMAG, SELFMAG) != 0)
		return false;
	for (size_t at = 0; at + sizeof(go_note) <= length; at += 4)
		if (!memcmp(head + at, go_note, sizeof(go_note)))
			return true;
	memcpy(&file, head, sizeof(file));
	for (size_t i = 0; i < file.e_phnum && file.e_phoff < length &&
			   file.e_phoff + (i + 1) * sizeof(part) <= length;
	     i++) {
		memcpy(&part, head + file.e_phoff + i * sizeof(part), sizeof(part));
		if (part.p_type == PT_INTERP)
			return false;
	}
#endif
	return length > 0;
}

void fg_faketime_check_command(char *const *command, struct fg_buf *name)
{
	for (char *const *word = command; word && *word && !name->length; word++)
		if (access(*word, X_OK) == 0 && is_unaffected(fg_strdup(*word)))
			fg_buf_adds(name, *word);
}

/* The first such process below `root`, or 0. */
static long find_unaffected(long root)
{
	FG_ARRAY(long) descendants = { 0 };
	long found = 0;

	FG_PUSH(descendants, root);
	for (size_t i = 0; !found && i < descendants.count; i++) {
		char children[HEAD], *at = children;
		long pid = descendants.items[i];

		read_head(fg_format("/proc/%ld/task/%ld/children", pid, pid), children);
		for (long child; (child = strtol(at, &at, 10)) > 0;)
			FG_PUSH(descendants, child);
		if (i && is_unaffected(fg_format("/proc/%ld/exe", pid)))
			found = pid;
	}
	free(descendants.items);
	return found;
}

static _Noreturn void run_monitor(pid_t parent, int fd)
{
	char name[HEAD];

	while (getppid() == parent) {
		long found = find_unaffected(parent);

		if (found && read_head(fg_format("/proc/%ld/comm", found), name)) {
			(void)!write(fd, name, strcspn(name, "\n"));
			break;
		}
		poll(NULL, 0, POLL_MS);
	}
	_exit(0);
}

void fg_faketime_monitor_start(struct fg_faketime_monitor *monitor)
{
	pid_t parent = getpid();
	int ends[2];

	if (pipe(ends) != 0)
		fg_die_errno("cannot make a pipe");
	monitor->pid = fork();
	if (monitor->pid < 0)
		fg_die_errno("cannot start a process");
	if (monitor->pid == 0)
		run_monitor(parent, ends[1]);
	close(ends[1]);
	monitor->fd = ends[0];
	fcntl(monitor->fd, F_SETFD, FD_CLOEXEC);
}

void fg_faketime_monitor_stop(struct fg_faketime_monitor *monitor, struct fg_buf *name)
{
	char received[64];

	kill(monitor->pid, SIGKILL);
	waitpid(monitor->pid, NULL, 0);
	ssize_t length = read(monitor->fd, received, sizeof(received));

	if (length > 0)
		fg_buf_add(name, received, (size_t)length);
	close(monitor->fd);
}
