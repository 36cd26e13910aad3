#include "condition/hang_up.h"

#include "condition/netns.h"

#include <netinet/in.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MAX_PORTS = 256, MAX_INHERITED = 1024 };

struct ports {
	uint16_t numbers[MAX_PORTS];
	size_t count;
};

static void add_listening(struct ports *ports, const char *table)
{
	FILE *file = fopen(table, "re");
	char line[512], port[5], state[3];

	while (file && ports->count < MAX_PORTS && fgets(line, sizeof(line), file))
		if (sscanf(line, "%*s %*[^:]:%4s %*s %2s", port, state) == 2 && state[1] == 'A')
			ports->numbers[ports->count++] = (uint16_t)strtol(port, NULL, 16);
	if (file)
		fclose(file);
}

static int listen_on(uint16_t port)
{
	struct sockaddr_in address = { .sin_family = AF_INET,
				       .sin_port = htons(port),
				       .sin_addr.s_addr = htonl(INADDR_LOOPBACK) };
	int fd = socket(AF_INET, SOCK_STREAM, 0);

	if (fd >= 0 && (bind(fd, (struct sockaddr *)&address, sizeof(address)) != 0 ||
			listen(fd, SOMAXCONN) != 0)) {
		close(fd);
		return -1;
	}
	return fd;
}

/* Its parent exits once the ports are open, which lets the test start. */
static _Noreturn void stand_in(const struct ports *ports)
{
	struct pollfd listeners[MAX_PORTS];

	for (int fd = 0; fd < MAX_INHERITED; fd++)
		close(fd);
	for (size_t i = 0; i < ports->count; i++)
		listeners[i] =
			(struct pollfd){ .fd = listen_on(ports->numbers[i]), .events = POLLIN };
	pid_t child = fork();

	while (child == 0 && poll(listeners, ports->count, -1) > 0)
		for (size_t i = 0; i < ports->count; i++) {
			int caller =
				listeners[i].revents ? accept(listeners[i].fd, NULL, NULL) : -1;

			if (caller >= 0)
				close(caller);
		}
	_exit(child < 0);
}

bool fg_hang_up_enter(void)
{
	struct ports ports = { 0 };
	int status = 0;

	add_listening(&ports, "/proc/net/tcp");
	add_listening(&ports, "/proc/net/tcp6");
	if (!fg_netns_enter_loopback())
		return false;
	pid_t child = fork();

	if (child == 0)
		stand_in(&ports);
	return child > 0 && waitpid(child, &status, 0) == child && status == 0;
}
