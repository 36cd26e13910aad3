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

enum { CHUNK = 1 << 16, MAX_FINAL_BYTES = 1 << 21, MAX_LINE = 1 << 20, CONSOLE_LIMIT = 1 << 28 };

static const int watched[] = { SIGCHLD, SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGPIPE };
static struct sigaction old_actions[FG_LENGTH(watched)];
static volatile sig_atomic_t interrupt;
static int self_pipe[2]; /* a signal writes here, so that poll() cannot miss it */
static pid_t target;	 /* the command, or minus its process group */

/* Copies one of the command's output streams to its destination, so that we can see it too. */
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
		/*
		 * A terminal has already signalled the command, unless that has a group of its own.
		 * A second Ctrl-C would cut its cleanup short.
		 */
		if (target < 0 || info->si_pid || number == SIGHUP)
			kill(target, number);
	}
	(void)!write(self_pipe[1], "", 1);
	errno = saved;
}

static void open_pipe(int ends[2])
{
	if (pipe(ends) != 0)
		fg_die_errno("cannot make a pipe");
}

/* With a pipe in place of a terminal, a suite would lose its colours and its progress line. */
static bool open_pty(int model, int ends[2])
{
	struct termios modes;
	struct winsize size;

	if (tcgetattr(model, &modes) != 0 || (ends[0] = posix_openpt(O_RDWR | O_NOCTTY)) < 0)
		return false;
	const char *name = grantpt(ends[0]) || unlockpt(ends[0]) ? NULL : ptsname(ends[0]);

	if (!name || (ends[1] = open(name, O_RDWR | O_NOCTTY)) < 0) {
		close(ends[0]);
		return false;
	}
	modes.c_oflag &= ~(tcflag_t)OPOST;
	tcsetattr(ends[1], TCSANOW, &modes);
	if (ioctl(model, TIOCGWINSZ, &size) == 0)
		ioctl(ends[1], TIOCSWINSZ, &size);
	return true;
}

static struct relay open_relay(int to, bool captured, const char *copy)
{
	struct relay relay = { .from = -1, .to = to, .copy = -1, .child_end = to };
	int ends[2];

	if (!captured && !copy)
		return relay;
	/* On a terminal, bats and others print something other than their report. */
	if (copy || !open_pty(to, ends))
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

static bool write_fully(int fd, const char *bytes, size_t length)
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
	command->truncated |= command->console->length > CONSOLE_LIMIT;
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

/* Returns how many bytes it copied. */
static size_t relay_chunk(struct fg_foreground *command, struct relay *relay)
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
	write_fully(relay->to, chunk, (size_t)length);
	if (relay->copy >= 0 && !write_fully(relay->copy, chunk, (size_t)length))
		command->truncated = true;
	for (ssize_t i = 0; command->console && i < length; i++) {
		if (chunk[i] == '\n' ||
		    (chunk[i] == '\r' && i + 1 < length && chunk[i + 1] != '\n'))
			end_line(command, &relay->line);
		else if (chunk[i] != '\r' && relay->line.length < MAX_LINE)
			fg_buf_addc(&relay->line, chunk[i]);
	}
	return (size_t)length;
}

/* A process that was left running may keep the pipe open for ever, so we do not wait for EOF. */
static void close_relay(struct fg_foreground *command, struct relay *relay)
{
	for (size_t total = 0, length = 1; length && total < MAX_FINAL_BYTES; total += length)
		length = relay_chunk(command, relay);
	if (relay->line.length)
		end_line(command, &relay->line);
	if (relay->from >= 0)
		close(relay->from);
	if (relay->copy >= 0 && close(relay->copy) != 0)
		command->truncated = true;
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

/* Runs in the child. If the exec fails, its errno goes to the parent through `error_pipe`. */
static _Noreturn void exec_child(const struct fg_foreground *command, const struct relay *relays,
				 int error_pipe)
{
	for (char *const *change = command->environment; change && *change; change++)
		putenv(*change);
	if (dup2(relays[0].child_end, STDOUT_FILENO) >= 0 &&
	    dup2(relays[1].child_end, STDERR_FILENO) >= 0)
		execvp(command->argv[0], command->argv);
	int problem = errno;

	(void)!write(error_pipe, &problem, sizeof(problem));
	_exit(problem == ENOENT ? 127 : 126);
}

static void watch_signals(void)
{
	struct sigaction action = { .sa_sigaction = on_signal,
				    .sa_flags = SA_SIGINFO | SA_RESTART };

	open_pipe(self_pipe);
	fcntl(self_pipe[0], F_SETFL, O_NONBLOCK);
	fcntl(self_pipe[1], F_SETFL, O_NONBLOCK);
	for (size_t i = 0; i < FG_LENGTH(watched); i++) {
		sigaction(watched[i], NULL, &old_actions[i]);
		/* Under nohup, a hangup is meant to be ignored. */
		if (watched[i] == SIGCHLD || old_actions[i].sa_handler != SIG_IGN)
			sigaction(watched[i], &action, NULL);
	}
}

static pid_t start(struct fg_foreground *command, const struct relay *relays)
{
	bool own_group = !has_terminal();
	sigset_t all, before;
	int error_pipe[2];

	open_pipe(error_pipe);
	fcntl(error_pipe[0], F_SETFD, FD_CLOEXEC);
	fcntl(error_pipe[1], F_SETFD, FD_CLOEXEC);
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
		exec_child(command, relays, error_pipe[1]);
	}
	watch_signals();
	close(error_pipe[1]);
	/* The exec closes this pipe, so once the read returns the group exists. */
	(void)!read(error_pipe[0], &command->start_error, sizeof(command->start_error));
	close(error_pipe[0]);
	target = own_group ? -pid : pid;
	sigprocmask(SIG_SETMASK, &before, NULL);
	return pid;
}

void fg_foreground_run(struct fg_foreground *command)
{
	struct relay relays[] = { open_relay(command->output, command->console, command->copy),
				  open_relay(STDERR_FILENO, command->console, NULL) };
	pid_t pid = start(command, relays), ended;
	int wait_status = 0;

	for (size_t i = 0; i < FG_LENGTH(relays); i++)
		if (relays[i].from >= 0)
			close(relays[i].child_end);
	while (!(ended = waitpid(pid, &wait_status, WNOHANG))) {
		struct pollfd fds[] = { { .fd = self_pipe[0], .events = POLLIN },
					{ .fd = relays[0].from, .events = POLLIN },
					{ .fd = relays[1].from, .events = POLLIN } };
		char bytes[64];

		poll(fds, FG_LENGTH(fds), -1);
		(void)!read(self_pipe[0], bytes, sizeof(bytes));
		relay_chunk(command, &relays[0]);
		relay_chunk(command, &relays[1]);
	}
	if (ended < 0)
		fg_die_errno("cannot wait for %s", command->argv[0]);
	close_relay(command, &relays[0]);
	close_relay(command, &relays[1]);
	for (size_t i = 0; i < FG_LENGTH(watched); i++)
		sigaction(watched[i], &old_actions[i], NULL);
	close(self_pipe[0]);
	close(self_pipe[1]);
	command->signal = WIFSIGNALED(wait_status) ? WTERMSIG(wait_status) : 0;
	command->status = command->signal ? 128 + command->signal : WEXITSTATUS(wait_status);
	if (interrupt)
		fg_process_exit_by_signal(interrupt);
}
