#include "process/foreground.h"

#include "base/text.h"
#include "process/process.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/wait.h>
#include <termios.h>
#include <unistd.h>

enum { CHUNK = 1 << 16, LAST_BYTES = 1 << 21, LONGEST_LINE = 1 << 20, CONSOLE_LIMIT = 1 << 28 };

static const int watched[] = { SIGCHLD, SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGPIPE };
static struct sigaction displaced[FG_LENGTH(watched)];
static volatile sig_atomic_t interrupt;
static int wake[2];  /* a signal writes here, so that poll() cannot miss it */
static pid_t target; /* the command, or minus its process group */

/* One of the command's streams, on its way through us. */
struct relay {
	int from, to, copy; /* `from` is -1 if the stream goes straight to `to` */
	int child_end;
	struct fg_buf line;
};

static void on_signal(int number, siginfo_t *info, void *unused)
{
	int saved = errno;

	(void)unused;
	if (number != SIGCHLD && number != SIGPIPE) {
		interrupt = number;
		/* A terminal signals the whole group, and a second Ctrl-C would cut the tidying
		 * short. */
		if (target < 0 || info->si_pid || number == SIGHUP)
			kill(target, number);
	}
	(void)!write(wake[1], "", 1);
	errno = saved;
}

static void open_pipe(int ends[2])
{
	if (pipe(ends) != 0)
		fg_die_errno("cannot make a pipe");
}

/* With a pipe in place of a terminal, a suite would lose its colours and its progress line. */
static bool open_terminal(int like, int ends[2])
{
	struct termios modes;
	struct winsize size;

	if (tcgetattr(like, &modes) != 0 || (ends[0] = posix_openpt(O_RDWR | O_NOCTTY)) < 0)
		return false;
	const char *name = grantpt(ends[0]) || unlockpt(ends[0]) ? NULL : ptsname(ends[0]);

	if (!name || (ends[1] = open(name, O_RDWR | O_NOCTTY)) < 0) {
		close(ends[0]);
		return false;
	}
	modes.c_oflag &= ~(tcflag_t)OPOST;
	tcsetattr(ends[1], TCSANOW, &modes);
	if (ioctl(like, TIOCGWINSZ, &size) == 0)
		ioctl(ends[1], TIOCSWINSZ, &size);
	return true;
}

static struct relay open_relay(int to, bool wanted, const char *copy)
{
	struct relay relay = { .from = -1, .to = to, .copy = -1, .child_end = to };
	int ends[2];

	if (!wanted && !copy)
		return relay;
	/* On a terminal, bats and others print something other than their report. */
	if (copy || !open_terminal(to, ends))
		open_pipe(ends);
	relay.from = ends[0];
	relay.child_end = ends[1];
	fcntl(ends[0], F_SETFD, FD_CLOEXEC);
	fcntl(ends[1], F_SETFD, FD_CLOEXEC);
	fcntl(ends[0], F_SETFL, O_NONBLOCK);
	if (copy && (relay.copy = open(copy, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600)) < 0)
		fg_die_errno("cannot write %s", copy);
	return relay;
}

static bool write_whole(int fd, const char *bytes, size_t length)
{
	while (length) {
		ssize_t written = write(fd, bytes, length);

		/* Node makes the descriptors that it shares with us non-blocking. */
		if (written < 0 && errno == EAGAIN)
			poll(&(struct pollfd){ .fd = fd, .events = POLLOUT }, 1, -1);
		else if (written < 0 && errno != EINTR)
			return false;
		bytes += FG_MAX(written, 0);
		length -= (size_t)FG_MAX(written, 0);
	}
	return true;
}

static void end_line(struct fg_foreground *command, struct fg_buf *line)
{
	command->lost |= command->console->length > CONSOLE_LIMIT;
	for (size_t at = 0; at < line->length && command->console->length <= CONSOLE_LIMIT;) {
		size_t skipped = fg_ansi_length(line->data + at);

		if (!skipped && line->data[at])
			fg_buf_addc(command->console, line->data[at]);
		at += skipped ? skipped : 1;
	}
	if (command->console->length <= CONSOLE_LIMIT)
		fg_buf_addc(command->console, '\n');
	fg_buf_cut(line, 0);
}

/* Returns how many bytes it passed on. */
static size_t pass_chunk(struct fg_foreground *command, struct relay *relay)
{
	char chunk[CHUNK];
	ssize_t length = relay->from < 0 ? 0 : read(relay->from, chunk, sizeof(chunk));

	if (length <= 0) {
		if (relay->from >= 0 && (!length || (errno != EAGAIN && errno != EINTR))) {
			close(relay->from);
			relay->from = -1;
		}
		return 0;
	}
	write_whole(relay->to, chunk, (size_t)length);
	if (relay->copy >= 0 && !write_whole(relay->copy, chunk, (size_t)length))
		command->lost = true;
	for (ssize_t i = 0; command->console && i < length; i++) {
		if (chunk[i] == '\n' ||
		    (chunk[i] == '\r' && i + 1 < length && chunk[i + 1] != '\n'))
			end_line(command, &relay->line);
		else if (chunk[i] != '\r' && relay->line.length < LONGEST_LINE)
			fg_buf_addc(&relay->line, chunk[i]);
	}
	return (size_t)length;
}

/* A child that was left running may hold the pipe for ever, so its end is not waited for. */
static void close_relay(struct fg_foreground *command, struct relay *relay)
{
	for (size_t total = 0, length = 1; length && total < LAST_BYTES; total += length)
		length = pass_chunk(command, relay);
	if (relay->line.length)
		end_line(command, &relay->line);
	if (relay->from >= 0)
		close(relay->from);
	if (relay->copy >= 0 && close(relay->copy) != 0)
		command->lost = true;
	fg_buf_release(&relay->line);
}

/* Only the terminal's own process group may read from it, as a debugger in a test would. */
static bool has_terminal(void)
{
	int terminal = open("/dev/tty", O_RDONLY | O_NOCTTY | O_CLOEXEC);

	if (terminal >= 0)
		close(terminal);
	return terminal >= 0;
}

static _Noreturn void become(const struct fg_foreground *command, const struct relay *relays,
			     int report)
{
	for (char *const *change = command->environment; change && *change; change++)
		putenv(*change);
	if (dup2(relays[0].child_end, STDOUT_FILENO) >= 0 &&
	    dup2(relays[1].child_end, STDERR_FILENO) >= 0)
		execvp(command->argv[0], command->argv);
	int problem = errno;

	(void)!write(report, &problem, sizeof(problem));
	_exit(problem == ENOENT ? 127 : 126);
}

static void watch_signals(void)
{
	struct sigaction action = { .sa_sigaction = on_signal,
				    .sa_flags = SA_SIGINFO | SA_RESTART };

	open_pipe(wake);
	fcntl(wake[0], F_SETFL, O_NONBLOCK);
	fcntl(wake[1], F_SETFL, O_NONBLOCK);
	for (size_t i = 0; i < FG_LENGTH(watched); i++) {
		sigaction(watched[i], NULL, &displaced[i]);
		/* Under nohup, a hangup is meant to be ignored. */
		if (watched[i] == SIGCHLD || displaced[i].sa_handler != SIG_IGN)
			sigaction(watched[i], &action, NULL);
	}
}

static pid_t start(struct fg_foreground *command, const struct relay *relays)
{
	bool own_group = !has_terminal();
	sigset_t all, before;
	int report[2];

	open_pipe(report);
	fcntl(report[0], F_SETFD, FD_CLOEXEC);
	fcntl(report[1], F_SETFD, FD_CLOEXEC);
	/* Signals wait until there is a command to pass them on to. */
	sigfillset(&all);
	sigprocmask(SIG_BLOCK, &all, &before);
	fflush(NULL);
	pid_t pid = fork();

	if (pid < 0)
		fg_die_errno("cannot start %s", command->argv[0]);
	if (!pid) {
		if (own_group)
			setpgid(0, 0);
		sigprocmask(SIG_SETMASK, &before, NULL);
		become(command, relays, report[1]);
	}
	watch_signals();
	close(report[1]);
	/* The exec closes this pipe, so by its end the group exists. */
	(void)!read(report[0], &command->start_error, sizeof(command->start_error));
	close(report[0]);
	target = own_group ? -pid : pid;
	sigprocmask(SIG_SETMASK, &before, NULL);
	return pid;
}

void fg_foreground_run(struct fg_foreground *command)
{
	struct relay relays[] = { open_relay(command->output, command->console, command->copy),
				  open_relay(STDERR_FILENO, command->console, NULL) };
	pid_t pid = start(command, relays), ended;
	int how = 0;

	for (size_t i = 0; i < FG_LENGTH(relays); i++)
		if (relays[i].from >= 0)
			close(relays[i].child_end);
	while (!(ended = waitpid(pid, &how, WNOHANG))) {
		struct pollfd fds[] = { { .fd = wake[0], .events = POLLIN },
					{ .fd = relays[0].from, .events = POLLIN },
					{ .fd = relays[1].from, .events = POLLIN } };
		char bytes[64];

		poll(fds, FG_LENGTH(fds), -1);
		(void)!read(wake[0], bytes, sizeof(bytes));
		pass_chunk(command, &relays[0]);
		pass_chunk(command, &relays[1]);
	}
	if (ended < 0)
		fg_die_errno("cannot wait for %s", command->argv[0]);
	close_relay(command, &relays[0]);
	close_relay(command, &relays[1]);
	for (size_t i = 0; i < FG_LENGTH(watched); i++)
		sigaction(watched[i], &displaced[i], NULL);
	close(wake[0]);
	close(wake[1]);
	command->signal = WIFSIGNALED(how) ? WTERMSIG(how) : 0;
	command->status = command->signal ? 128 + command->signal : WEXITSTATUS(how);
	if (interrupt)
		fg_process_exit_by_signal(interrupt);
}
