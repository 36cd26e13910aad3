#include "process/process.h"

#include "base/alloc.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { USUAL_LIMIT = 1 << 20, USUAL_GRACE = 2, CHUNK = 1 << 16, LAST_CHUNKS = 32 };

static const int watched[] = { SIGCHLD, SIGINT, SIGTERM, SIGHUP, SIGQUIT };
static struct sigaction displaced[FG_LENGTH(watched)];
static volatile sig_atomic_t interrupt;
static int wake[2] = { -1, -1 }; /* a signal writes here, so that poll() cannot miss it */
static FG_ARRAY(struct fg_process *) started;
static void (*last_tidy)(void);

double fg_process_clock(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static void on_signal(int number)
{
	int saved = errno;

	if (number != SIGCHLD)
		interrupt = number;
	(void)!write(wake[1], "", 1);
	errno = saved;
}

static void open_pipe(int ends[2])
{
	if (pipe(ends) != 0)
		fg_die_errno("cannot make a pipe");
	fcntl(ends[0], F_SETFD, FD_CLOEXEC);
	fcntl(ends[1], F_SETFD, FD_CLOEXEC);
}

static void kill_all(void)
{
	for (size_t i = 0; i < started.count; i++)
		if (started.items[i]->ending == FG_PROCESS_RUNNING)
			kill(-started.items[i]->pid, SIGKILL);
}

static void watch_signals(void)
{
	struct sigaction action = { .sa_handler = on_signal, .sa_flags = SA_RESTART };

	if (wake[0] < 0) {
		open_pipe(wake);
		fcntl(wake[0], F_SETFL, O_NONBLOCK);
		fcntl(wake[1], F_SETFL, O_NONBLOCK);
		atexit(kill_all);
	}
	for (size_t i = 0; i < FG_LENGTH(watched); i++) {
		sigaction(watched[i], NULL, &displaced[i]);
		/* Under nohup, a hangup is meant to be ignored. */
		if (watched[i] == SIGCHLD || displaced[i].sa_handler != SIG_IGN)
			sigaction(watched[i], &action, NULL);
	}
}

static void restore_signals(void)
{
	for (size_t i = 0; i < FG_LENGTH(watched); i++)
		sigaction(watched[i], &displaced[i], NULL);
}

static void change_environment(const char *const *changes)
{
	for (; changes && *changes; changes++) {
		if (strchr(*changes, '='))
			putenv((char *)*changes);
		else
			unsetenv(*changes);
	}
}

static _Noreturn void become(const struct fg_process *process, int out, int err, int report)
{
	int nothing = open("/dev/null", O_RDONLY | O_CLOEXEC);

	restore_signals();
	signal(SIGPIPE, SIG_DFL);
	change_environment(process->environment);
	/* A session, not just a group: a background group that touched our terminal would stop. */
	if (setsid() >= 0 && nothing >= 0 && dup2(nothing, STDIN_FILENO) >= 0 &&
	    dup2(out, STDOUT_FILENO) >= 0 && dup2(err, STDERR_FILENO) >= 0 &&
	    (!process->prepare || process->prepare()) &&
	    (!process->folder || chdir(process->folder) == 0))
		execvp(process->argv[0], (char *const *)process->argv);
	int problem = errno;

	(void)!write(report, &problem, sizeof(problem));
	_exit(127);
}

static void spawn(struct fg_process *process)
{
	int out[2], err[2], report[2];

	open_pipe(out);
	open_pipe(err);
	open_pipe(report);
	process->pid = fork();
	if (process->pid == 0)
		become(process, out[1], process->merge ? out[1] : err[1], report[1]);
	if (process->pid < 0)
		process->code = errno;
	close(out[1]);
	close(err[1]);
	close(report[1]);
	process->out.fd = out[0];
	process->err.fd = err[0];
	fcntl(out[0], F_SETFL, O_NONBLOCK);
	fcntl(err[0], F_SETFL, O_NONBLOCK);
	/* The exec closes this pipe, so by its end the group exists and can be signalled. */
	if (process->pid < 0) {
		process->ending = FG_PROCESS_NOT_STARTED;
	} else if (read(report[0], &process->code, sizeof(process->code)) > 0) {
		process->ending = FG_PROCESS_NOT_STARTED;
		waitpid(process->pid, NULL, 0);
	}
	close(report[0]);
}

void fg_process_start(struct fg_process *process)
{
	if (!started.count)
		watch_signals();
	process->ending = process->stopped_as = FG_PROCESS_RUNNING;
	process->code = 0;
	process->out = process->err = (struct fg_process_capture){ .fd = -1 };
	process->started = fg_process_clock();
	process->deadline = process->timeout > 0 ? process->started + process->timeout : INFINITY;
	if (interrupt)
		process->ending = FG_PROCESS_INTERRUPTED;
	else
		spawn(process);
	FG_PUSH(started, process);
}

static size_t limit_of(const struct fg_process *process)
{
	return process->limit ? process->limit : USUAL_LIMIT;
}

static void drop_middle(struct fg_process_capture *capture, size_t limit)
{
	if (capture->text.length <= limit)
		return;
	size_t head = limit / 2, excess = capture->text.length - limit;

	memmove(capture->text.data + head, capture->text.data + head + excess, limit - head);
	fg_buf_cut(&capture->text, limit);
	capture->dropped += excess;
}

static void close_capture(struct fg_process_capture *capture)
{
	if (capture->fd >= 0)
		close(capture->fd);
	capture->fd = -1;
}

/* Returns whether there may be more to read at once. */
static bool read_chunk(struct fg_process_capture *capture, size_t limit)
{
	char chunk[CHUNK];

	if (capture->fd < 0)
		return false;
	ssize_t length = read(capture->fd, chunk, sizeof(chunk));

	if (length <= 0) {
		if (length == 0 || errno != EAGAIN)
			close_capture(capture);
		return false;
	}
	fg_buf_add(&capture->text, chunk, (size_t)length);
	for (ssize_t i = 0; i < length; i++)
		capture->lines += chunk[i] == '\n';
	if (capture->text.length / 2 > limit)
		drop_middle(capture, limit);
	return true;
}

/* A daemon that left the group may hold the pipe for ever, so its end is not waited for. */
static void finish_capture(struct fg_process_capture *capture, size_t limit)
{
	for (int i = 0; i < LAST_CHUNKS && read_chunk(capture, limit); i++)
		;
	close_capture(capture);
	drop_middle(capture, limit);
}

static void notice_end(struct fg_process *process)
{
	siginfo_t info = { 0 };

	/* Left unreaped until its group is killed, so that the id cannot be somebody else's. */
	if (waitid(P_PID, (id_t)process->pid, &info, WEXITED | WNOHANG | WNOWAIT) != 0)
		fg_die_errno("cannot wait for %s", process->argv[0]);
	if (!info.si_pid)
		return;
	kill(-process->pid, SIGKILL);
	waitpid(process->pid, NULL, 0);
	process->code = info.si_status;
	process->ending = info.si_code == CLD_EXITED ? FG_PROCESS_EXITED : FG_PROCESS_CRASHED;
	if (process->stopped_as != FG_PROCESS_RUNNING)
		process->ending = process->stopped_as;
}

static void stop_if_due(struct fg_process *process)
{
	bool overdue = fg_process_clock() >= process->deadline;

	if (process->stopped_as == FG_PROCESS_RUNNING && (interrupt || overdue)) {
		process->stopped_as = interrupt ? FG_PROCESS_INTERRUPTED : FG_PROCESS_TIMED_OUT;
		process->deadline =
			fg_process_clock() + (process->grace > 0 ? process->grace : USUAL_GRACE);
		kill(-process->pid, SIGTERM);
	} else if (overdue) {
		process->deadline = INFINITY;
		kill(-process->pid, SIGKILL);
	}
}

static void await_news(void)
{
	struct pollfd *fds = fg_alloc(2 * started.count + 1, sizeof(*fds));
	double deadline = fg_process_clock() + 3600;
	size_t count = 0;
	char bytes[64];

	fds[count++] = (struct pollfd){ .fd = wake[0], .events = POLLIN };
	for (size_t i = 0; i < started.count; i++) {
		fds[count++] = (struct pollfd){ .fd = started.items[i]->out.fd, .events = POLLIN };
		fds[count++] = (struct pollfd){ .fd = started.items[i]->err.fd, .events = POLLIN };
		deadline = fmin(deadline, started.items[i]->deadline);
	}
	if (poll(fds, (nfds_t)count, (int)ceil(fmax(deadline - fg_process_clock(), 0) * 1000)) <
		    0 &&
	    errno != EINTR)
		fg_die_errno("cannot wait for a command");
	free(fds);
	(void)!read(wake[0], bytes, sizeof(bytes));
	for (size_t i = 0; i < started.count; i++) {
		read_chunk(&started.items[i]->out, limit_of(started.items[i]));
		read_chunk(&started.items[i]->err, limit_of(started.items[i]));
	}
}

static struct fg_process *hand_back(size_t index)
{
	struct fg_process *process = started.items[index];

	process->seconds = fg_process_clock() - process->started;
	finish_capture(&process->out, limit_of(process));
	finish_capture(&process->err, limit_of(process));
	started.items[index] = started.items[--started.count];
	if (!started.count)
		restore_signals();
	return process;
}

struct fg_process *fg_process_wait(void)
{
	while (started.count) {
		for (size_t i = 0; i < started.count; i++) {
			if (started.items[i]->ending == FG_PROCESS_RUNNING)
				notice_end(started.items[i]);
			if (started.items[i]->ending != FG_PROCESS_RUNNING)
				return hand_back(i);
			stop_if_due(started.items[i]);
		}
		await_news();
	}
	return NULL;
}

bool fg_process_run(struct fg_process *process)
{
	fg_process_start(process);
	fg_process_wait();
	return fg_process_trial(process) == FG_TRIAL_PASSED;
}

void fg_process_release(struct fg_process *process)
{
	fg_buf_release(&process->out.text);
	fg_buf_release(&process->err.text);
}

void fg_process_on_interrupt(void (*tidy)(void))
{
	last_tidy = tidy;
}

void fg_process_exit_if_interrupted(void)
{
	if (!interrupt)
		return;
	kill_all();
	if (last_tidy)
		last_tidy();
	signal(interrupt, SIG_DFL);
	raise(interrupt);
}

void fg_process_exit_by_signal(int number)
{
	interrupt = number;
	fg_process_exit_if_interrupted();
}

enum fg_trial fg_process_trial(const struct fg_process *process)
{
	if (process->ending == FG_PROCESS_CRASHED || process->ending == FG_PROCESS_TIMED_OUT)
		return FG_TRIAL_FAILED;
	if (process->ending != FG_PROCESS_EXITED || (process->code >= 125 && process->code <= 127))
		return FG_TRIAL_NOT_RUN;
	return process->code ? FG_TRIAL_FAILED : FG_TRIAL_PASSED;
}

void fg_process_describe(struct fg_buf *out, const struct fg_process *process)
{
	if (process->ending == FG_PROCESS_EXITED)
		fg_buf_addf(out, "exited with %d", process->code);
	else if (process->ending == FG_PROCESS_CRASHED)
		fg_buf_addf(out, "was killed by signal %d", process->code);
	else if (process->ending == FG_PROCESS_TIMED_OUT)
		fg_buf_addf(out, "timed out after %g s", process->timeout);
	else if (process->ending == FG_PROCESS_NOT_STARTED)
		fg_buf_addf(out, "could not start: %s", strerror(process->code));
	else
		fg_buf_adds(out, "was interrupted");
}
