#define _GNU_SOURCE /* NOLINT: unshare() */
#include "condition/netns.h"

#include "base/text.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#ifdef __linux__
#include <fcntl.h>
#include <net/if.h>
#include <sched.h>
#include <sys/ioctl.h>
#include <sys/socket.h>

/* Frees `text`. */
static bool write_proc_file(const char *path, char *text)
{
	int fd = open(path, O_WRONLY | O_CLOEXEC);
	bool written = fd >= 0 && write(fd, text, strlen(text)) > 0;

	if (fd >= 0)
		close(fd);
	free(text);
	return written;
}

/* The user keeps the same ids in it, and loses its privileges at the exec. */
static bool enter_user_namespace(void)
{
	long user = geteuid(), group = getegid();

	return unshare(CLONE_NEWUSER) == 0 &&
	       write_proc_file("/proc/self/setgroups", fg_strdup("deny")) &&
	       write_proc_file("/proc/self/uid_map", fg_format("%ld %ld 1", user, user)) &&
	       write_proc_file("/proc/self/gid_map", fg_format("%ld %ld 1", group, group));
}

static bool raise_loopback(void)
{
	struct ifreq request = { .ifr_name = "lo", .ifr_flags = IFF_UP };
	int fd = socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0);

	return fd >= 0 && ioctl(fd, SIOCSIFFLAGS, &request) == 0 && close(fd) == 0;
}

/* Unsharing the host name takes the same privilege as the network does, and has no effect. */
bool fg_netns_enter_control(void)
{
	return unshare(CLONE_NEWUTS) == 0 || enter_user_namespace();
}

bool fg_netns_enter_loopback(void)
{
	return fg_netns_enter_control() && unshare(CLONE_NEWNET) == 0 && raise_loopback();
}
#else
bool fg_netns_enter_control(void)
{
	errno = ENOSYS;
	return false;
}

bool fg_netns_enter_loopback(void)
{
	return fg_netns_enter_control();
}
#endif

int fg_netns_check(void)
{
	int status = 0;
	pid_t pid = fork();

	if (pid == 0)
		_exit(fg_netns_enter_loopback() ? 0 : errno);
	if (pid < 0 || waitpid(pid, &status, 0) < 0)
		return errno;
	return WIFEXITED(status) ? WEXITSTATUS(status) : EPERM;
}
