/* Runs the test in a network namespace that has only loopback. */
#define _GNU_SOURCE /* NOLINT: unshare() */
#include "audit/means.h"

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

/* Takes `text`. */
static bool tell_kernel(const char *path, char *text)
{
	int fd = open(path, O_WRONLY | O_CLOEXEC);
	bool told = fd >= 0 && write(fd, text, strlen(text)) > 0;

	if (fd >= 0)
		close(fd);
	free(text);
	return told;
}

/* The user keeps the same ids in it, and loses its privileges at the exec. */
static bool enter_user_namespace(void)
{
	long user = geteuid(), group = getegid();

	return unshare(CLONE_NEWUSER) == 0 &&
	       tell_kernel("/proc/self/setgroups", fg_strdup("deny")) &&
	       tell_kernel("/proc/self/uid_map", fg_format("%ld %ld 1", user, user)) &&
	       tell_kernel("/proc/self/gid_map", fg_format("%ld %ld 1", group, group));
}

static bool raise_loopback(void)
{
	struct ifreq request = { .ifr_name = "lo", .ifr_flags = IFF_UP };
	int fd = socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0);

	return fd >= 0 && ioctl(fd, SIOCSIFFLAGS, &request) == 0 && close(fd) == 0;
}

/* Unsharing the host's name takes the same privilege as the network, and changes nothing. */
bool fg_network_keep(void)
{
	return unshare(CLONE_NEWUTS) == 0 || enter_user_namespace();
}

bool fg_network_cut(void)
{
	return fg_network_keep() && unshare(CLONE_NEWNET) == 0 && raise_loopback();
}
#else
bool fg_network_keep(void)
{
	errno = ENOSYS;
	return false;
}

bool fg_network_cut(void)
{
	return fg_network_keep();
}
#endif

/* Why no namespace can be made here, as an errno, or 0. */
static int refusal(void)
{
	int status = 0;
	pid_t pid = fork();

	if (pid == 0)
		_exit(fg_network_cut() ? 0 : errno);
	if (pid < 0 || waitpid(pid, &status, 0) < 0)
		return errno;
	return WIFEXITED(status) ? WEXITSTATUS(status) : EPERM;
}

static void examine(struct fg_audit *audit, struct fg_axis_finding *finding)
{
	struct fg_condition with = { .name = fg_strdup("with only loopback"),
				     .under.network = FG_NETWORK_LOOPBACK };
	struct fg_condition without = { .name = fg_strdup("with the network"),
					.under.network = FG_NETWORK_KEPT };
	int problem = refusal();

	if (problem == ENOSYS)
		fg_axis_conclude(finding, FG_AXIS_NOT_TRIED,
				 "This system has no network namespaces. Audit the test on Linux.");
	else if (problem)
		fg_axis_conclude(
			finding, FG_AXIS_NOT_TRIED,
			"No network namespace can be made: %s. Audit it as root, or where user namespaces are allowed; a container needs CAP_SYS_ADMIN and CAP_NET_ADMIN.",
			strerror(problem));
	else
		fg_audit_try(audit, (audit->runs + 3) / 4, &with, &without, finding);
	fg_condition_release(&with);
	fg_condition_release(&without);
}

const struct fg_axis fg_network_axis = {
	"network",
	"It needs a server that it does not start, on this machine or another. Use a fake, or have the test start its own on loopback; keep checks of the real service out of the suite that gates changes.",
	examine,
};
